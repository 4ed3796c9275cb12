//! How the app tells what happened: notices, toasts, its log and crashes.

use std::time::SystemTime;

use super::{App, Event};
use crate::page::{Kind, Part, Tone};

const TOAST_MS: u64 = 1500;
const LOG_LINES: usize = 500;

#[derive(Clone, Debug)]
pub(crate) struct Logged {
    pub at: SystemTime,
    pub error: bool,
    pub text: String,
}

impl App {
    pub(super) fn say(&mut self, tone: Tone, text: &str) {
        self.run.notice = Some(Part::text(tone, text).id("notice"));
    }

    /// The spinner, else the latest message.
    pub(super) fn notice(&self) -> Option<Part> {
        self.run.working.map(|label| Part::new(Kind::Spinner, label)).or_else(|| self.run.notice.clone())
    }

    pub(super) fn toast(&mut self, text: &'static str) {
        self.run.toast = Some(text);
        self.run.timers.retain(|timer| timer.event != Event::HideToast);
        self.after(TOAST_MS, Event::HideToast);
    }

    pub(super) fn log(&mut self, error: bool, text: &str) {
        if self.log.len() == LOG_LINES {
            self.log.pop_front();
        }
        self.log.push_back(Logged { at: SystemTime::now(), error, text: text.into() });
    }

    pub(super) fn crash(&mut self, cause: &'static str) {
        self.log(true, &format!("FATAL EXCEPTION: {cause}"));
        self.end();
        self.run.crash = Some(cause);
    }
}
