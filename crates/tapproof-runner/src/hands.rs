//! Performs steps for the model and for a route alike, and notes them for the next route.
//! Scrolling, the keyboard and spinners are dealt with here, at no model call.

use std::sync::Arc;

use tapproof_protocol::{
    Action, Code, Error, KeyboardCommand, Query, ScrollTo, Step, Trace, Wait, substitute,
};
use tapproof_record::{Ending, Origin};
use tapproof_screen::{Changes, Conditions, Keyboard, Node, Role, Screen, Visibility};
use tapproof_suite::{Leg, RouteAction};

use crate::Stage;

/// Longer than any platform shows a toast.
const TOAST_MS: u64 = 5000;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Outcome {
    Changed,
    /// A wait held, or the control already stood as wanted.
    Satisfied,
    NoEffect,
    /// Input was sent, and the app did not take it as given.
    Missed(Error),
    /// Nothing was sent.
    Refused(Error),
}

pub(crate) struct Hands<'a> {
    pub(crate) stage: &'a mut dyn Stage,
    pub(crate) screen: Arc<Screen>,
    pub(crate) done: Vec<RouteAction>,
    /// Notices that went away by themselves while the model was thinking.
    faded: Vec<String>,
}

impl<'a> Hands<'a> {
    pub(crate) fn new(stage: &'a mut dyn Stage) -> Result<Self, Ending> {
        let mut screen = stage.screen()?;
        if screen.is_busy() {
            screen = stage.rest()?;
        }
        Ok(Self { stage, screen, done: Vec::new(), faded: Vec::new() })
    }

    pub(crate) fn look_again(&mut self) -> Result<(), Ending> {
        let old = std::mem::replace(&mut self.screen, self.stage.screen()?);
        let gone = Changes::between(&old, &self.screen).removed.into_iter().map(|index| &old.nodes()[index]);
        self.faded.extend(
            gone.filter(|node| node.role == Role::Alert && !node.label.trim().is_empty())
                .map(|node| node.label.clone()),
        );
        Ok(())
    }

    pub(crate) fn check_time(&self) -> Result<(), Ending> {
        if self.stage.time_left().is_zero() {
            Err(Ending::Timeout("the case's time ran out".into()))
        } else {
            Ok(())
        }
    }

    /// The elements on the current screen that an action addresses.
    pub(crate) fn targets(&self, step: &Step) -> Vec<&Node> {
        let variables = self.stage.variables();
        let Ok(Step::Action(action)) = step.expand(|name| variables.value(name)) else { return Vec::new() };
        let suits = if matches!(action, Action::Fill(_)) { Node::is_editable } else { Node::is_control };
        let found = action.element().map_or_default(|element| match element.at {
            Some(point) => self.screen.node_at(point).into_iter().collect(),
            None => element.selector.find_among(&self.screen, suits),
        });
        found.into_iter().map(|index| &self.screen.nodes()[index]).collect()
    }

    pub(crate) fn perform(&mut self, step: &Step, origin: Origin, optional: bool) -> Result<Outcome, Ending> {
        self.check_time()?;
        self.uncover(step, origin)?;
        let before = Arc::clone(&self.screen);
        // What has been typed bears on an identity, and a replay asks before it types.
        let screen = self.stage.identify(&before);
        let trace = self.send(step, origin)?;
        let began_loading = self.screen.is_busy_since(&before);
        if trace.dispatched && (began_loading || !trace.settled) {
            self.screen = self.stage.rest()?;
            if began_loading && self.screen.is_busy() {
                return Err(Ending::Timeout(format!("the app never finished loading after `{step}`")));
            }
        }
        let mut step = step.clone();
        let outcome = match trace.error {
            Some(error) if error.code == Code::ValueMismatch && self.accept_formatting(&mut step) => {
                Outcome::Changed
            }
            Some(error) if trace.dispatched => Outcome::Missed(error),
            Some(error) => return Ok(Outcome::Refused(error)),
            None if trace.changed => Outcome::Changed,
            // An answer may arrive after the screen first came to rest.
            None if began_loading && Changes::between(&before, &self.screen).is_effect() => Outcome::Changed,
            None => match &step {
                Step::Action(Action::Tap(_) | Action::Press(_) | Action::Swipe(_) | Action::Type(_))
                    if before.keyboard == self.screen.keyboard
                        && before.focused() == self.screen.focused() =>
                {
                    Outcome::NoEffect
                }
                _ => Outcome::Satisfied,
            },
        };
        // How far a list moves, and whether a control already had its value, depend on the data.
        let must_change = matches!(step, Step::Action(Action::Tap(_) | Action::Press(_) | Action::Type(_)))
            || matches!(&step, Step::Action(Action::Swipe(swipe)) if !swipe.element.is_empty());
        let effect = must_change && outcome == Outcome::Changed;
        self.done.push(RouteAction { step: step.to_string(), screen, effect, optional });
        Ok(outcome)
    }

    /// Performs a step that stays out of the route.
    fn send(&mut self, step: &Step, origin: Origin) -> Result<Trace, Ending> {
        let trace = self.stage.perform(step, origin)?;
        if let Some(after) = &trace.after {
            self.screen = Arc::clone(after);
        }
        Ok(trace)
    }

    fn uncover(&mut self, step: &Step, origin: Origin) -> Result<(), Ending> {
        let Step::Action(action) = step else { return Ok(()) };
        let Some(element) = action.element().filter(|_| !matches!(action, Action::ScrollTo(_))) else {
            return Ok(());
        };
        let is_hidden = |hands: &Self| matches!(hands.targets(step)[..], [node] if matches!(node.visibility, Visibility::Offscreen | Visibility::Covered));
        if is_hidden(self) && self.screen.keyboard == Keyboard::Shown {
            self.send(&Step::Action(Action::Keyboard { command: KeyboardCommand::Hide }), origin)?;
        }
        if is_hidden(self) {
            self.send(
                &Step::Action(Action::ScrollTo(ScrollTo { element: element.clone(), direction: None })),
                origin,
            )?;
        }
        Ok(())
    }

    /// Whether the field took the text and only formatted it. If it did more, as a length limit
    /// does, the step learns to expect that, for the case may be about just this.
    fn accept_formatting(&self, step: &mut Step) -> bool {
        let held = self.targets(step).first().and_then(|field| field.value.clone());
        let variables = self.stage.variables();
        let (Step::Action(Action::Fill(fill)), Some(held)) = (step, held) else { return false };
        let Some(Ok(typed)) = fill.text.as_ref().map(|text| substitute(text, |name| variables.value(name)))
        else {
            return false;
        };
        // A point that moves or goes makes another amount.
        let bare = |text: &str| {
            text.to_lowercase()
                .replace(|c: char| (c.is_ascii_punctuation() && c != '.') || c.is_whitespace(), "")
        };
        let formatted =
            fill.expect_value.is_none() && held.len() >= typed.len() && bare(&typed) == bare(&held);
        if !formatted {
            fill.expect_value = Some(variables.by_name(&held));
        }
        formatted
    }

    /// A replay is quicker than a model, so it waits for the notices that the model outlasted. It
    /// then ends on the same screen, and the verdict can be reused.
    pub(crate) fn into_leg(mut self, prose: String) -> Leg {
        let ends_on = self.stage.identify(&self.screen);
        let variables = self.stage.variables();
        self.faded.dedup();
        self.faded.retain(|text| !self.screen.shows(text));
        if !self.faded.is_empty() {
            let faded: Vec<_> = self.faded.iter().map(|text| variables.by_name(text)).collect();
            let wait = Wait {
                conditions: Conditions::texts(&[], &faded),
                timeout: Some(TOAST_MS),
                ..Wait::default()
            };
            let step = Step::Query(Query::Wait(wait)).to_string();
            self.done.push(RouteAction { step, screen: ends_on.clone(), effect: false, optional: true });
        }
        Leg { prose, actions: self.done, ends_on }
    }
}
