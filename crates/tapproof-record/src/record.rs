//! The execution record: what happened in one attempt at a case. The engine writes it; no model does.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use serde::{Deserialize, Serialize};
use tapproof_protocol::{Conclusion, Crash, Result, Step, Trace, Wait};
use tapproof_screen::Screen;

use crate::stored::{self, step_text, wait_text};

/// It holds all that judging needs, so a stored run can be judged again with no target and no suite.
/// Pictures are paths from the run's folder, with `/` between their parts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Record {
    pub format_version: u32,
    pub case: String,
    /// The case's steps as its file has them: with placeholders, and exact ones in backticks.
    pub steps: Vec<String>,
    pub expected: Vec<Expected>,
    pub notes: String,
    /// The names of the secrets that the suite declares, which a judge behind a command must not inherit.
    pub secrets: Vec<String>,
    /// What each placeholder stood for in this attempt.
    pub variables: BTreeMap<String, String>,
    /// The screen just before the case's first step, once its presets were reached.
    pub first: Option<Arc<Screen>>,
    /// All that was done, in order, the presets' steps included.
    pub entries: Vec<Entry>,
    pub ending: Ending,
    /// The final screen. Its `misses` follow the exact expected results that are not `--seen`, in order.
    /// `None` when the steps did not complete.
    pub conclusion: Option<Conclusion>,
    /// The last picture of the attempt, however it ended.
    pub picture: Option<String>,
    pub crash: Option<Crash>,
    /// A replayed action, with placeholders, that had an effect when it was recorded and has none now.
    pub lost_effect: Option<String>,
    /// A model chose some of the case's own steps, so the judge must confirm that they were all done.
    pub improvised: bool,
    /// Why the attempt may not pass although its steps were sent, such as a route that ends on another screen.
    pub doubt: Option<String>,
}

/// One expected result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Expected {
    /// As written, with placeholders and without backticks.
    pub text: String,
    /// With values in place of placeholders. `None` for prose.
    #[serde(with = "wait_text")]
    pub exact: Option<Wait>,
}

/// One step that was performed, or tried.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    /// The preset that it helped to reach; `None` for the case's own steps.
    pub preset: Option<String>,
    pub origin: Origin,
    /// With placeholders.
    pub written: String,
    /// With values in their place.
    #[serde(with = "step_text")]
    pub step: Step,
    /// Steps that are no input, such as `relaunch`, have one too.
    pub trace: Trace,
    /// The screen just before a gesture.
    pub picture: Option<String>,
}

/// Who chose a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// The case or preset states it.
    #[default]
    Exact,
    /// A model, for a prose step.
    Model,
    /// A stored route, for a prose step.
    Route,
    /// A model, after a route stopped fitting.
    Healed,
}

/// How the steps ended. Each text is a reason that a person can read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "reason", rename_all = "snake_case")]
pub enum Ending {
    Completed,
    /// A setup command, the launch or a preset failed.
    PreconditionFailed(String),
    /// A step could not be performed.
    Stuck(String),
    /// An exact step was performed, and its own expectation was missed.
    Missed(String),
    Crashed,
    /// The case's time or the runner's actions ran out.
    Timeout(String),
    /// The target or the daemon went away.
    Disconnected(String),
    /// The default, so that a record which says nothing proves nothing.
    #[default]
    Interrupted,
}

impl Record {
    pub const VERSION: u32 = 1;

    pub fn read(path: &Path) -> Result<Self> {
        stored::read(path, Self::VERSION)
    }

    /// Whether a verdict takes a model: for prose, or to confirm the steps that one chose.
    pub fn needs_judge(&self) -> bool {
        self.improvised || self.expected.iter().any(|item| item.exact.is_none())
    }

    /// The entries of the case's own steps.
    pub fn own_entries(&self) -> impl DoubleEndedIterator<Item = &Entry> + Clone {
        self.entries.iter().filter(|entry| entry.preset.is_none())
    }

    /// The final screen, else the latest one read.
    pub fn last_screen(&self) -> Option<&Arc<Screen>> {
        let read = || self.entries.iter().rev().find_map(|entry| entry.trace.after.as_ref());
        self.conclusion.as_ref().map(|end| &end.screen).or_else(read).or(self.first.as_ref())
    }

    /// Every screen read after the case's first input, passing ones included, in order.
    pub fn screens_after_first_step(&self) -> impl Iterator<Item = &Arc<Screen>> {
        let entries = self.own_entries().skip_while(|entry| !entry.trace.dispatched).enumerate();
        let during = entries.flat_map(|(at, Entry { trace, .. })| {
            trace.before.iter().filter(move |_| at > 0).chain(&trace.passing).chain(&trace.after)
        });
        during.chain(self.conclusion.iter().flat_map(|end| end.passing.iter().chain([&end.screen])))
    }
}
