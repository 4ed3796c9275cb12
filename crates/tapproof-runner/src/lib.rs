//! Carries out prose steps: by replaying their route, or with a model that never sees the
//! expected results.
//!
//! The runner writes no evidence. It acts through a [`Stage`], and whoever provides that keeps
//! the record.

mod bounds;
mod command;
mod drive;
mod hands;
mod prompt;
mod replay;
mod stage;
#[cfg(test)]
mod tests;
mod view;

use tapproof_model::{Model, Transcript};
use tapproof_protocol::Action;
use tapproof_record::{Ending, Heal};
use tapproof_suite::Leg;

use crate::hands::Hands;
pub use crate::stage::Stage;

/// The most actions that a model may take for a case's steps, and again for its presets.
pub const ACTION_LIMIT: usize = 20;

/// All that a runner is told. It has no place for a title, an expected result or a note.
#[derive(Debug, Clone, Default)]
pub struct Brief {
    pub preconditions: String,
    /// The steps before these, for words such as "it" to refer to.
    pub earlier: Vec<Earlier>,
    /// Consecutive prose steps or a preset's hints, with their placeholders.
    pub steps: Vec<String>,
    /// The names of the suite's secrets.
    pub secrets: Vec<String>,
    /// The packages, bundle ids or web origins that count as the suite's app.
    pub apps: Vec<String>,
}

#[derive(Debug, Clone)]
pub enum Earlier {
    Prose(String),
    /// Shown without its `--expect-*` arguments.
    Exact(Box<Action>),
}

/// Something for the App Map's Known Issues.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pitfall {
    /// The identity of the screen.
    pub screen: String,
    pub text: String,
}

/// One attempt's runner. It starts knowing nothing of any other case.
#[derive(Debug, Default)]
pub struct Runner {
    model: Option<Model>,
    actions_taken: usize,
    /// What was done for each brief that was completed: the route, should the case pass.
    pub legs: Vec<Leg>,
    /// Each place where a route no longer fitted and the model took over.
    pub heals: Vec<Heal>,
    pub pitfalls: Vec<Pitfall>,
    pub transcript: Transcript,
    /// Why this attempt may not pass, although its steps were all sent.
    pub doubt: Option<String>,
    /// A replayed action that had an effect when it was recorded, and has none now.
    pub lost_effect: Option<String>,
}

impl Runner {
    pub fn new(model: Option<Model>) -> Self {
        Self { model, ..Self::default() }
    }

    /// Gives the case's own steps the whole action limit, once its presets are reached.
    pub fn renew_action_limit(&mut self) {
        self.actions_taken = 0;
    }

    /// Replays `route` as far as it fits, and has the model do the rest.
    pub fn carry_out(
        &mut self,
        brief: &Brief,
        route: Option<&Leg>,
        stage: &mut dyn Stage,
    ) -> Result<(), Ending> {
        if let Some(step) = &self.lost_effect {
            return Err(Ending::Stuck(format!("`{step}` no longer has any effect")));
        }
        let mut hands = Hands::new(stage)?;
        let calls = self.transcript.calls.len();
        match route {
            None => self.drive(brief, None, &mut hands)?,
            Some(route) => self.replay(brief, route, &mut hands)?,
        }
        // Identities are alike rather than equal, so a faithful replay keeps the stored ones and
        // the file stays as it is.
        let faithful = route.filter(|_| self.transcript.calls.len() == calls);
        self.legs.push(faithful.cloned().unwrap_or_else(|| hands.into_leg(brief.steps.join("\n"))));
        Ok(())
    }
}
