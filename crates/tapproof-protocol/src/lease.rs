//! A `qa` run's hold on one target. It lasts as long as its connection, so a killed run locks nothing.

use std::{sync::Arc, time::Duration};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tapproof_screen::{Conditions, Screen};

use crate::{
    Action, App, Caller, Cancel, Client, Conclusion, Control, Crash, Image, LogLine, PlatformKind, Request,
    Result, Secrets, Start, Target, Trace, Wait,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Want {
    /// This target. If the caller's task has it attached, it is borrowed and given back.
    Id(String),
    /// The task's target if it is on one of these platforms; else the only emulator or Simulator online on
    /// them, never a phone. With none, the error is `no_target`.
    Suitable(Vec<PlatformKind>),
    /// A target started for this lease and stopped with it.
    Started(Start),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeaseRequest {
    pub want: Want,
    /// What `fill --secret` may type, and what is redacted from everything that the lease returns.
    pub secrets: Secrets,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leased {
    pub target: Target,
    /// The app in front when the lease began.
    pub foreground_app: Option<String>,
}

/// How far a run is, for the panel.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    pub suite: String,
    /// What is happening now, such as a case's id and title.
    pub current: String,
    pub total: usize,
    pub passed: usize,
    pub failed: usize,
    pub inconclusive: usize,
    pub skipped: usize,
}

/// The wire form of [`Lease`]'s methods.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LeaseCall {
    Open(LeaseRequest),
    Act { action: Box<Action>, limit: Duration },
    Wait { wait: Box<Wait>, limit: Duration },
    Conclude { expected: Vec<Conditions>, patience: Duration, limit: Duration },
    Screen,
    Picture,
    Expose,
    Develop,
    Control { app: App, control: Control, limit: Duration },
    Crash,
    Logs { since: Option<String> },
    Publish(Progress),
    Keep,
    Release,
}

/// An `Err` from any method means that the request failed as a whole; see [`crate::Error::is_disconnection`].
#[derive(Debug)]
pub struct Lease {
    client: Client,
    pub target: Target,
    pub foreground_app: Option<String>,
}

impl Lease {
    /// `person` is asked to approve a phone; see [`Client::with_consent`].
    pub fn open(
        caller: Caller,
        request: &LeaseRequest,
        cancel: Cancel,
        person: impl FnOnce(&str) -> Option<bool>,
    ) -> Result<Self> {
        let mut client = Client::new(caller);
        client.cancel = cancel;
        let open = |client: &mut Client| client.call(Request::Lease(LeaseCall::Open(request.clone())));
        let Leased { target, foreground_app } = client.with_consent(open, person)?;
        client.pinned = true;
        Ok(Self { client, target, foreground_app })
    }

    fn call<T: DeserializeOwned>(&mut self, call: LeaseCall) -> Result<T> {
        self.client.call(Request::Lease(call))
    }

    /// Performs an action whose variables are expanded, within `limit`. Its own failure is in the trace.
    pub fn act(&mut self, action: &Action, limit: Duration) -> Result<Trace> {
        self.call(LeaseCall::Act { action: Box::new(action.clone()), limit })
    }

    /// Waits and requires; a miss is `condition_not_met` in the trace. `seen` is the caller's to decide.
    pub fn wait(&mut self, wait: &Wait, limit: Duration) -> Result<Trace> {
        self.call(LeaseCall::Wait { wait: Box::new(wait.clone()), limit })
    }

    /// Waits, for at most `limit`, until the screen is at rest and loading and spinners have ended. Then gives
    /// the positive conditions `patience` to hold together. Absences get none: each must hold from the first
    /// settled screen on, and through a quiet window of 500 ms. A crash check follows.
    /// With no conditions, this is a way to wait out loading.
    pub fn conclude(
        &mut self,
        expected: Vec<Conditions>,
        patience: Duration,
        limit: Duration,
    ) -> Result<Conclusion> {
        self.call(LeaseCall::Conclude { expected, patience, limit })
    }

    /// The screen now, given up to 2 s to come to rest.
    pub fn screen(&mut self) -> Result<Arc<Screen>> {
        self.call(LeaseCall::Screen)
    }

    /// A PNG in which the elements that show secrets are blanked.
    pub fn picture(&mut self) -> Result<Image> {
        self.call(LeaseCall::Picture)
    }

    /// Takes a picture for the film strip, without waiting for it.
    pub fn expose(&mut self) -> Result<()> {
        self.call(LeaseCall::Expose)
    }

    /// The picture that [`Self::expose`] took: like [`Self::picture`], but a JPEG where that is quicker.
    pub fn develop(&mut self) -> Result<Image> {
        self.call(LeaseCall::Develop)
    }

    /// Returns the settled screen that follows; after a launch, once it shows something. `None` after an install.
    pub fn control(&mut self, app: &App, control: Control, limit: Duration) -> Result<Option<Arc<Screen>>> {
        self.call(LeaseCall::Control { app: app.clone(), control, limit })
    }

    /// The app's crash since its launch, if any.
    pub fn crash(&mut self) -> Result<Option<Crash>> {
        self.call(LeaseCall::Crash)
    }

    pub fn logs(&mut self, since_action: Option<String>) -> Result<Vec<LogLine>> {
        self.call(LeaseCall::Logs { since: since_action })
    }

    pub fn publish(&mut self, progress: Progress) -> Result<()> {
        self.call(LeaseCall::Publish(progress))
    }

    /// Ends the lease but leaves the caller's task attached to the target, which is not stopped.
    pub fn keep(mut self) -> Result<()> {
        self.call(LeaseCall::Keep)
    }
}

/// Closing the connection would free the target too, but a moment later than the next command may need it.
impl Drop for Lease {
    fn drop(&mut self) {
        self.client.cancel = Cancel::default();
        let _ = self.call::<()>(LeaseCall::Release);
    }
}
