//! The engine's link to whoever called it: on whose behalf it works, how it is stopped, and who listens.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tapproof_protocol::{Caller, Cancel, Progress};
use tapproof_record::CaseReport;

#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    Notice(&'a str),
    Warning(&'a str),
    /// A case has started or ended.
    Progress(&'a Progress),
    Finished(&'a CaseReport),
    /// The cases that have ended so far, and how many there are in all.
    Interim(&'a [CaseReport], usize),
}

/// Events may come from several threads.
pub trait Listener: Send + Sync {
    fn hear(&self, event: Event<'_>);

    /// The index of the choice that a person makes; `None` when there is nobody to ask.
    fn ask(&self, _question: &str, _choices: &[&str]) -> Option<usize> {
        None
    }
}

impl<F: Fn(Event<'_>) + Send + Sync> Listener for F {
    fn hear(&self, event: Event<'_>) {
        self(event);
    }
}

#[derive(Clone)]
pub struct Job {
    pub caller: Caller,
    /// Raising this ends the run in good order: teardown runs, targets are freed, the report is written.
    pub cancel: Cancel,
    pub listener: Arc<dyn Listener>,
}

impl Job {
    pub fn new(caller: Caller, cancel: Cancel, listener: impl Listener + 'static) -> Self {
        Self { caller, cancel, listener: Arc::new(listener) }
    }

    pub fn notice(&self, text: impl AsRef<str>) {
        self.listener.hear(Event::Notice(text.as_ref()));
    }

    pub fn warn(&self, text: impl AsRef<str>) {
        self.listener.hear(Event::Warning(text.as_ref()));
    }

    /// A run may be named by its folder or by a file in it.
    pub(crate) fn run_folder(&self, named: &Path) -> PathBuf {
        let named = self.caller.environment.folder.join(named);
        if named.is_file() { named.parent().map_or_default(Path::to_path_buf) } else { named }
    }

    pub fn ask(&self, question: &str, choices: &[&str]) -> Option<usize> {
        self.listener.ask(question, choices)
    }
}
