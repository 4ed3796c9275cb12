//! The daemon's side of the live panel.

use std::sync::Arc;

use tapproof_protocol::{Code, Result};

use crate::daemon::{Call, Daemon};

#[derive(Default)]
pub(crate) struct Panel {}

impl Panel {
    /// Whether a tab is open.
    pub fn is_watched(&self) -> bool {
        false
    }
}

pub(crate) fn show(_: &Arc<Daemon>, _: &Call) -> Result<Vec<u8>> {
    Err(Code::Unsupported.error("this build has no panel"))
}

pub(crate) fn hide(daemon: &Arc<Daemon>, call: &Call) -> Result<Vec<u8>> {
    show(daemon, call)
}
