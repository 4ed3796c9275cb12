//! Walking through steps, and reaching the presets that a case starts from.

use std::collections::BTreeMap;
use std::{collections::HashSet, time::Duration};

use tapproof_protocol::{Code, Step};
use tapproof_record::{Ending, Origin, Record};
use tapproof_suite::{Item, Preset, Route};

use crate::{attempt::Attempt, prose::Player, stage::Stage};

/// How long presets may take when no case sets the time.
pub(crate) const REACH_TIME: Duration = Duration::from_mins(5);

impl Attempt<'_, '_> {
    /// Performs exact steps itself, and hands each run of prose steps to the player.
    pub fn walk(&mut self, items: &[Item], player: &mut Player<'_>) -> Result<(), Ending> {
        let items: Vec<_> = items.iter().filter(|item| !item.only_launches()).collect();
        for group in items.chunk_by(|a, b| a.exact.is_none() && b.exact.is_none()) {
            match &group[0].exact {
                Some(step) => self.exact(step)?,
                None => player.leg(self, &group.iter().map(|item| item.text.as_str()).collect::<Vec<_>>())?,
            }
        }
        Ok(())
    }

    fn exact(&mut self, step: &Step) -> Result<(), Ending> {
        let Some(error) = self.perform(step, Origin::Exact)?.error.clone() else { return Ok(()) };
        let sent = self.record.entries.last().map_or_default(|entry| entry.step.to_string());
        Err(match error.code {
            Code::ExpectationNotMet | Code::ConditionNotMet | Code::ValueMismatch => {
                Ending::Missed(error.message.clone())
            }
            Code::NoEffect => Ending::Stuck(format!(
                "`{sent}` proves nothing: {}. Put ${{UNIQUE}} in the text, or start the case with `reset: data`",
                error.message.trim_end_matches('.')
            )),
            _ => Ending::Stuck(format!("`{sent}` could not be performed: {}", error.message)),
        })
    }

    /// Reaches the named presets and those that they depend on. One whose `check` holds needs no steps, nor
    /// do its dependencies; one without a check is taken on trust if an earlier case reached it in this
    /// run of the app.
    pub fn reach(&mut self, names: &[String], player: &mut Player<'_>) -> Result<(), Ending> {
        let order = self.stage.run.suite.resolve(names);
        let mut wanted: HashSet<_> = names.iter().collect();
        let mut unmet = Vec::new();
        for preset in order.iter().rev() {
            let met = if preset.check.is_empty() {
                self.stage.reached.contains(&preset.name)
            } else {
                self.holds(preset)
            };
            if wanted.contains(&preset.name) && !met {
                wanted.extend(&preset.depends_on);
                unmet.push(preset);
            }
        }
        let reached = unmet.into_iter().rev().try_for_each(|preset| {
            self.preset = Some(preset.name.clone());
            self.reach_one(preset, player).map_err(|ending| match ending {
                Ending::Stuck(why) | Ending::Missed(why) => {
                    Ending::PreconditionFailed(format!("the preset `{}` was not reached: {why}", preset.name))
                }
                other => other,
            })
        });
        self.preset = None;
        self.stage.reached.extend(order.iter().map(|preset| preset.name.clone()));
        reached
    }

    fn reach_one(&mut self, preset: &Preset, player: &mut Player<'_>) -> Result<(), Ending> {
        if self.holds(preset) {
            return Ok(());
        }
        self.walk(&preset.steps, player)?;
        if self.latest.as_ref().is_none_or(|screen| screen.is_busy()) {
            self.rest()?;
        }
        self.walk(&preset.check, player)
    }

    /// Whether the preset has a check, and the latest screen meets it.
    pub fn holds(&self, preset: &Preset) -> bool {
        let holds = |item: &Item| {
            let step = item.exact.as_ref()?.expand(|name| self.record.variables.get(name).cloned()).ok()?;
            let Step::Query(query) = step else { return None };
            Some(query.wait()?.conditions.hold(self.latest.as_ref()?))
        };
        !preset.check.is_empty() && preset.check.iter().all(|item| holds(item) == Some(true))
    }
}

impl Stage<'_> {
    /// Reaches presets from the screen that is showing. The record's ending says whether it did.
    pub fn reach(
        &mut self,
        names: &[String],
        route: Option<&Route>,
        variables: BTreeMap<String, String>,
    ) -> Record {
        self.reached.clear();
        let mut player = Player::new(self.run, route.cloned(), "", None);
        let mut attempt = Attempt::with_variables(self, REACH_TIME, variables);
        let reached = attempt.screen().and_then(|_| attempt.reach(names, &mut player));
        Record { ending: reached.err().unwrap_or(Ending::Completed), first: attempt.latest, ..attempt.record }
    }
}
