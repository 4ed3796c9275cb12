//! What a report says about one case. Pictures are paths from the run's folder.

use std::fmt;

use serde::{Deserialize, Serialize};
use tapproof_protocol::{Crash, Gesture};
use tapproof_screen::{Rect, Viewport};

use crate::Origin;

/// Sorts in the order in which a report lists cases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Fail,
    #[default]
    Inconclusive,
    Skipped,
    Pass,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Fail => "Fail",
            Self::Inconclusive => "Inconclusive",
            Self::Skipped => "Skipped",
            Self::Pass => "Pass",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkipCause {
    /// `skip: true`.
    Marked,
    /// A regression run saw none of its screens change.
    Unaffected,
    /// A case that it depends on did not pass.
    Dependency,
    /// It did not fit in the time budget.
    Budget,
    /// The run ended before its turn.
    Stopped,
}

impl SkipCause {
    /// Whether the case was not meant to run, so that the run can still be green.
    pub const fn is_intended(self) -> bool {
        matches!(self, Self::Marked | Self::Unaffected)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct CaseReport {
    pub id: String,
    pub title: String,
    pub priority: String,
    pub tags: Vec<String>,
    /// The case's file, as a command would name it. Empty for a one-off case.
    pub file: String,
    pub verdict: Verdict,
    /// One or two sentences. Empty for a plain Pass.
    pub reason: String,
    /// Set when the verdict is Skipped.
    pub skip: Option<SkipCause>,
    /// Of all attempts.
    pub duration_ms: u64,
    pub model_calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// It both passed and did not, over retries or repeats.
    pub flaky: bool,
    /// The judge's verdict came from the cache.
    pub reused: bool,
    pub healed: Vec<Heal>,
    /// Every attempt in order. The fields below show the one that counts.
    pub attempts: Vec<Tried>,
    pub target: Option<String>,
    /// The command that runs this case again.
    pub rerun: String,
    pub items: Vec<ItemReport>,
    /// The space in which gestures and evidence are measured.
    pub viewport: Option<Viewport>,
    pub actions: Vec<Frame>,
    /// The last picture, on which the evidence is outlined.
    pub screenshot: Option<String>,
    pub crash: Option<Crash>,
    /// Such as a teardown command that failed.
    pub warnings: Vec<String>,
    /// The path of the execution record.
    pub record: Option<String>,
}

/// One attempt at a case.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Tried {
    pub verdict: Verdict,
    pub reason: String,
    pub duration_ms: u64,
    pub record: Option<String>,
    /// A retry, or a try on another target, counts in its place. A repeat replaces nothing.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub replaced: bool,
}

/// The part of a route that stopped fitting, and the steps that took its place.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Heal {
    pub old: String,
    pub new: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ItemVerdict {
    Pass,
    Fail,
    #[default]
    Unclear,
}

/// An expected result, or the missed expectation of a step, beside what was observed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ItemReport {
    /// With values in place of placeholders.
    pub expected: String,
    /// Decided by code rather than by a model.
    pub exact: bool,
    pub verdict: ItemVerdict,
    pub observed: String,
    pub evidence: Vec<Evidence>,
    /// From 0 to 1, for a model's verdict.
    pub confidence: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub quote: String,
    /// Where it is on the last picture, if it is there.
    pub bounds: Option<Rect>,
}

/// One frame of a case's film strip.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Frame {
    /// With values in place of placeholders.
    pub step: String,
    pub preset: Option<String>,
    pub origin: Origin,
    pub ok: bool,
    /// A few words such as `changed` or `no effect`, or the error.
    pub outcome: String,
    pub duration_ms: u64,
    pub gesture: Option<Gesture>,
    /// The screen just before the step, on which the gesture is drawn.
    pub screenshot: Option<String>,
}

impl CaseReport {
    /// Gives the case up without running it.
    pub fn skipped(self, cause: SkipCause, reason: impl Into<String>) -> Self {
        Self { verdict: Verdict::Skipped, skip: Some(cause), reason: reason.into(), ..self }
    }
}
