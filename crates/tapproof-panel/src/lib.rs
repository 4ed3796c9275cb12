//! The live panel: a page on loopback in which a person sees and operates a task's target.

mod guard;
mod hands;
mod inspect;
mod message;
mod record;
mod room;
mod server;
mod socket;
mod timeline;

use std::sync::Arc;

use serde::Serialize;
use tapproof_protocol::{Progress, Result, Target};
use tapproof_surface::Surface;

pub use record::{Draft, Recorder};
pub use server::{Panel, Shown};

/// What the panel needs from the daemon. It polls `attached` and `approvals`, so those do no I/O.
pub trait Host: Send + Sync {
    fn attached(&self, task: &str) -> Option<Attached>;

    fn reconnect(&self, task: &str) -> Result<()>;

    /// The phones that wait for a person's answer, whichever task asks.
    fn approvals(&self) -> Vec<Approval>;

    fn decide(&self, identity: &str, approve: bool);
}

/// A task's target, or that of its `qa` run.
pub struct Attached {
    pub target: Target,
    pub surface: Arc<dyn AsRef<Surface> + Send + Sync>,
    /// Differs after a reconnect, when the mirror must start again.
    pub connection: usize,
    /// A `qa` run is using the target, and a person's input would spoil it.
    pub leased: bool,
    pub progress: Option<Progress>,
}

impl Attached {
    fn surface(&self) -> &Surface {
        (*self.surface).as_ref()
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Approval {
    pub target: Target,
    pub task: String,
}
