//! Puts a runner on an attempt. The runner gets the steps; the attempt keeps the record.

use std::sync::Arc;
use std::time::Duration;

use jiff::civil::Date;
use tapproof_map::{AppMap, Identity, Typed};
use tapproof_model::{Usage, Variables};
use tapproof_protocol::{Action, Step, Trace};
use tapproof_record::{Ending, Entry, Heal, Origin};
use tapproof_runner::{Brief, Earlier, Pitfall, Runner, Stage};
use tapproof_screen::Screen;
use tapproof_suite::{Leg, Route};

use super::legs::{bound_prose, steps_of, suits};
use super::models::stored;
use crate::attempt::Attempt;
use crate::run::Run;

pub(crate) struct Player<'r> {
    run: &'r Run,
    runner: Runner,
    /// The stored legs that have not been played yet.
    unplayed: Vec<Leg>,
    /// The prose of all stored legs.
    order: Vec<String>,
    preconditions: String,
    map: Option<&'r AppMap>,
    earlier: Vec<Earlier>,
    /// How many of the record's entries `earlier` accounts for.
    told: usize,
    is_past_presets: bool,
}

#[derive(Default)]
pub(crate) struct Played {
    pub legs: Vec<Leg>,
    pub heals: Vec<Heal>,
    pub pitfalls: Vec<Pitfall>,
    pub usage: Usage,
}

impl<'r> Player<'r> {
    pub fn new(run: &'r Run, route: Option<Route>, preconditions: &str, map: Option<&'r AppMap>) -> Self {
        let unplayed = route.map_or_default(|route| route.legs);
        Self {
            run,
            runner: Runner::new(run.models.runner.clone()),
            order: unplayed.iter().map(|leg| steps_of(leg).into()).collect(),
            unplayed,
            preconditions: preconditions.into(),
            map,
            earlier: Vec::new(),
            told: 0,
            is_past_presets: false,
        }
    }

    /// Carries out consecutive prose steps, or a preset's hints.
    pub fn leg(&mut self, attempt: &mut Attempt<'_, '_>, prose: &[&str]) -> Result<(), Ending> {
        let is_own = attempt.preset.is_none();
        if is_own && !std::mem::replace(&mut self.is_past_presets, true) {
            self.runner.renew_action_limit();
        }
        let brief = self.brief(attempt, prose);
        let stored_leg = self.unplayed.iter().position(|leg| steps_of(leg) == brief.steps.join("\n"));
        let route = stored_leg.map(|index| self.unplayed.remove(index));
        let route = route.filter(|leg| suits(leg, &attempt.record.variables));
        let calls = self.runner.transcript.calls.len();
        let map_text =
            self.map.filter(|_| self.run.models.runner.is_some()).map(|map| map.runner_text(today()));
        let mut scene = Scene { attempt, map: self.map, map_text };
        let outcome = self.runner.carry_out(&brief, route.as_ref(), &mut scene);
        let typed = scene.typed();
        for pitfall in &mut self.runner.pitfalls {
            pitfall.text = typed.mask(&pitfall.text);
        }

        let has_asked = self.runner.transcript.calls.len() > calls;
        if let Some(leg) = self.runner.legs.last_mut().filter(|_| outcome.is_ok()) {
            leg.prose = bound_prose(leg, &attempt.record.variables);
        }
        attempt.record.improvised |= is_own && has_asked;
        attempt.record.doubt.clone_from(&self.runner.doubt);
        attempt.record.lost_effect.clone_from(&self.runner.lost_effect);
        if has_asked && let Some((name, json)) = attempt.film.as_ref().zip(stored(&self.runner.transcript)) {
            let kept = self.run.evidence.keep(&format!("evidence/{name}-runner.json"), json.as_bytes());
            kept.err().inspect(|error| self.run.warn(&error.message));
        }
        self.told = attempt.record.entries.len();
        self.earlier.extend(brief.steps.into_iter().map(Earlier::Prose));
        outcome
    }

    fn brief(&mut self, attempt: &Attempt<'_, '_>, prose: &[&str]) -> Brief {
        let exact =
            attempt.record.entries[self.told..].iter().filter_map(|entry| match entry.written.parse() {
                Ok(Step::Action(action)) => Some(Earlier::Exact(Box::new(action))),
                Ok(Step::Query(_)) | Err(_) => None,
                Ok(_) => Some(Earlier::Prose(entry.written.clone())),
            });
        self.earlier.extend(exact);
        // They describe the state before the first step, which a preset has yet to reach and a step may have left.
        let is_first = attempt.preset.is_none() && attempt.record.own_entries().next().is_none();
        let launched = attempt.record.entries.first().and_then(|entry| entry.trace.before.as_ref());
        let fronts = launched.into_iter().chain(&attempt.latest).filter_map(|screen| screen.app.clone());
        // Up to the third slash, a URL is its origin.
        let app = attempt.stage.launched.as_ref().map_or(&attempt.stage.app, |(app, _)| app);
        let app = app.0.split('/').take(3).collect::<Vec<_>>().join("/");
        Brief {
            preconditions: if is_first { self.preconditions.clone() } else { String::new() },
            earlier: self.earlier.clone(),
            steps: prose.iter().map(|step| self.run.redact(step)).collect(),
            secrets: self.run.suite.secrets.clone(),
            apps: fronts.chain([app]).collect(),
        }
    }

    pub fn finish(self) -> Played {
        let Runner { legs, heals, pitfalls, transcript, .. } = self.runner;
        // A preset that already held this time will be needed another time.
        let mut all = self.unplayed;
        all.extend(legs);
        // Legs keep the order that the file gave them, so that it changes only where they do.
        all.sort_by_key(|leg| {
            self.order.iter().position(|prose| prose == steps_of(leg)).unwrap_or(usize::MAX)
        });
        Played { legs: all, heals, pitfalls, usage: transcript.usage() }
    }
}

fn today() -> Date {
    jiff::ZonedDateTime::now().date()
}

/// The attempt and the App Map, as a runner may use them.
struct Scene<'s, 'a, 'r> {
    attempt: &'s mut Attempt<'a, 'r>,
    map: Option<&'s AppMap>,
    map_text: Option<String>,
}

impl Scene<'_, '_, '_> {
    /// A screen may be titled after what was typed, which differs between runs and belongs in no route.
    fn typed(&self) -> Typed {
        let mut typed = Typed::default();
        self.attempt.record.variables.get("UNIQUE").inspect(|value| typed.add("UNIQUE", value));
        for Entry { step, .. } in &self.attempt.record.entries {
            if let Step::Action(Action::Fill(fill)) = step {
                fill.text.as_ref().filter(|text| text.len() > 3).inspect(|text| typed.add("text", text));
            }
        }
        typed
    }

    fn identity(&self, screen: &Screen) -> Identity {
        Identity::of(&self.typed().mask_screen(screen))
    }
}

impl Stage for Scene<'_, '_, '_> {
    fn screen(&mut self) -> Result<Arc<Screen>, Ending> {
        self.attempt.screen()
    }

    fn perform(&mut self, step: &Step, origin: Origin) -> Result<Trace, Ending> {
        self.attempt.perform(step, origin).cloned()
    }

    fn rest(&mut self) -> Result<Arc<Screen>, Ending> {
        self.attempt.rest()
    }

    fn picture(&mut self) -> Result<Vec<u8>, Ending> {
        self.attempt.picture().map(|image| image.bytes)
    }

    fn time_left(&self) -> Duration {
        self.attempt.deadline.remaining()
    }

    fn variables(&self) -> Variables {
        Variables(self.attempt.record.variables.clone())
    }

    fn identify(&self, screen: &Screen) -> String {
        self.identity(screen).to_string()
    }

    fn recognises(&self, identity: &str, screen: &Screen) -> bool {
        identity.parse::<Identity>().is_ok_and(|stored| stored.matches(&self.identity(screen)))
    }

    fn map_text(&self) -> Option<&str> {
        self.map_text.as_deref().filter(|text| !text.trim().is_empty())
    }

    fn name_of(&self, screen: &Screen) -> Option<String> {
        self.map?.name_of(screen).map(Into::into)
    }

    fn path(&self, from: &Screen, to: &str) -> Option<Vec<Step>> {
        Some(self.map?.path(from, to)?.into_iter().map(|hop| Step::Action(hop.action)).collect())
    }
}
