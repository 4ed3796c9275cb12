//! The latest actions of a connection, for `logs --since` and the panel.

use std::{collections::VecDeque, sync::Arc, time::SystemTime};

use parking_lot::Mutex;
use tapproof_protocol::{Action, Error, Fill, Gesture, Redactor, Set, Trace, Type, epoch_ms};
use tapproof_screen::{Screen, text::shorten};

const IDS_KEPT: usize = 1000;
const ACTIONS_KEPT: usize = 50;
/// Older actions lose their screens once this many nodes are held.
const NODES_KEPT: usize = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Recent {
    pub action_id: String,
    /// The action as an exact step.
    pub step: String,
    /// Set once the input is sent.
    pub gesture: Option<Gesture>,
    /// Set once the action has ended.
    pub outcome: Option<Outcome>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub error: Option<Error>,
    pub changed: bool,
    pub skipped: bool,
    pub duration_ms: u64,
    /// Before the input and after it.
    pub screens: Option<(Arc<Screen>, Arc<Screen>)>,
}

struct Entry {
    action: Action,
    dispatched: bool,
    recent: Recent,
}

#[derive(Default)]
pub(crate) struct Timeline {
    began: VecDeque<(String, SystemTime)>,
    entries: VecDeque<Entry>,
}

impl Timeline {
    /// Returns the action's id. Ids grow with time and never repeat in a process, so they also order folders.
    pub fn begin(&mut self, action: &Action) -> String {
        static LAST: Mutex<u64> = Mutex::new(0);
        let now = SystemTime::now();
        let mut last = LAST.lock();
        *last = (*last + 1).max(epoch_ms(now));
        let id = format!("a{:x}", *last);
        self.began.truncate(IDS_KEPT);
        self.began.push_front((id.clone(), now));
        let recent = Recent { action_id: id.clone(), step: String::new(), gesture: None, outcome: None };
        self.entries.truncate(ACTIONS_KEPT);
        self.entries.push_front(Entry { action: action.clone(), dispatched: false, recent });
        id
    }

    pub fn dispatched(&mut self, trace: &Trace) {
        if let Some(entry) = self.entry(trace) {
            (entry.dispatched, entry.recent.gesture) = (true, trace.gesture);
        }
    }

    pub fn end(&mut self, trace: &Trace) {
        let &Trace { changed, skipped, duration_ms, .. } = trace;
        let screens = trace.before.clone().zip(trace.after.clone());
        if let Some(entry) = self.entry(trace) {
            entry.dispatched &=
                trace.error.as_ref().is_none_or(|e| e.code != tapproof_protocol::Code::SecureField);
            entry.recent.outcome =
                Some(Outcome { error: trace.error.clone(), changed, skipped, duration_ms, screens });
        }
        let mut held = 0;
        for outcome in self.entries.iter_mut().filter_map(|entry| entry.recent.outcome.as_mut()) {
            outcome.screens.take_if(|_| held > NODES_KEPT);
            held += outcome
                .screens
                .as_ref()
                .map_or(0, |(before, after)| before.nodes().len() + after.nodes().len());
        }
    }

    pub fn began(&self, id: &str) -> Option<SystemTime> {
        self.began.iter().find(|action| action.0 == id).map(|action| action.1)
    }

    pub fn recent(&self, redactor: &Redactor) -> Vec<Recent> {
        let worded = |entry: &Entry| {
            let mut action = entry.action.clone();
            // Text that was not sent may be a password that a secure field refused.
            if let Action::Fill(Fill { text: Some(text), .. })
            | Action::Set(Set { value: Some(text), .. })
            | Action::Type(Type { text, .. }) = &mut action
            {
                *text =
                    if entry.dispatched { shorten(&redactor.redact(text), 200).into() } else { "…".into() };
            }
            Recent { step: redactor.redact(&action.to_string()).into(), ..entry.recent.clone() }
        };
        self.entries.iter().rev().map(worded).collect()
    }

    fn entry(&mut self, trace: &Trace) -> Option<&mut Entry> {
        self.entries.iter_mut().find(|entry| entry.recent.action_id == trace.action_id)
    }
}
