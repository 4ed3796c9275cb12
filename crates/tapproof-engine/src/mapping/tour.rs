//! Lets an exploration drive the suite's app.

use std::collections::BTreeMap;
use std::{sync::Arc, time::Duration};

use tapproof_explore::{Adviser, Guide, Plan, Reach, Start};
use tapproof_map::{Crossings, Trail, Walk, signs_in, sounds_harmful};
use tapproof_protocol::{
    Action, Cancel, Code, Deadline, Error, Image, PlatformKind, Progress, Result, Step, Trace,
};
use tapproof_record::{Ending, Origin};
use tapproof_screen::{Role, Screen};
use tapproof_suite::{Case, Item, Preset, Route, Suite};

use super::{Mapping, proposal::Proposal, walks::follow};
use crate::{Event, attempt::Attempt, commands::Shell, presets::REACH_TIME, stage::Stage};

/// How long one step, or the loading after it, may take.
const STEP_TIME: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Bounds {
    /// Stop exploring after this many actions
    #[arg(long, value_name = "N", default_value_t = Self::default().max_actions, value_parser = clap::value_parser!(u32).range(1..))]
    pub max_actions: u32,
    /// Stop exploring after this long
    #[arg(long, value_name = "SECONDS", default_value_t = Self::default().max_time, value_parser = clap::value_parser!(u32).range(1..))]
    pub max_time: u32,
}

impl Default for Bounds {
    fn default() -> Self {
        Self { max_actions: 250, max_time: 180 }
    }
}

/// Whether reaching the preset changes no data: it does nothing but follow tabs and links, or sign in.
pub(super) fn is_harmless(preset: &Preset) -> bool {
    let navigates = |item: &Item| match &item.exact {
        Some(Step::Action(Action::Tap(tap))) => {
            matches!(tap.element.selector.role, Some(Role::Tab | Role::Link)) && !sounds_harmful(&item.text)
        }
        Some(step) => matches!(step, Step::Query(_) | Step::Action(Action::ScrollTo(_))),
        None => false,
    };
    preset.steps.iter().all(navigates) || only_signs_in(preset)
}

fn only_signs_in(preset: &Preset) -> bool {
    signs_in(
        &preset
            .steps
            .iter()
            .filter(|item| !item.is_condition())
            .map(|item| item.text.as_str())
            .collect::<Vec<_>>(),
    )
}

/// The suite's first preset that signs in.
pub(super) fn sign_in(suite: &Suite) -> Option<Vec<String>> {
    let signs = |preset: &&Preset| {
        only_signs_in(preset)
            && suite.resolve(std::slice::from_ref(&preset.name)).into_iter().all(is_harmless)
    };
    let fewest = suite
        .presets
        .values()
        .filter(signs)
        .min_by_key(|preset| suite.resolve(std::slice::from_ref(&preset.name)).len());
    fewest.map(|preset| vec![preset.name.clone()])
}

struct Tour<'a, 'r> {
    stage: &'a mut Stage<'r>,
    /// Routes that may replay the presets' prose.
    routes: Vec<(Vec<String>, Route)>,
    /// The presets whose setup has run, and the teardown that is owed for it.
    set_up: Option<(Vec<String>, Vec<String>)>,
    /// A setup, the presets that rest on it and its teardown share one `${UNIQUE}`.
    variables: BTreeMap<String, String>,
    conduct: &'a mut Conduct,
}

/// What the tours of one command share.
#[derive(Default)]
pub(super) struct Conduct {
    /// Counts the pictures kept so far, which names the next.
    pub pictures: usize,
    /// Each launch clears the app's data, as every case that is about to run would.
    pub clears_data: bool,
}

impl Mapping<'_> {
    /// Explores from the app's first screen and from behind its sign-in, for the score and the map.
    pub(super) fn explore(
        &mut self,
        stage: &mut Stage<'_>,
        cases: &[Case],
        reach: Reach,
        bounds: Bounds,
    ) -> Result<()> {
        let run = self.run;
        let trails: Vec<Trail> =
            self.stored.trails().filter(|(route, _)| route.passed).map(|(_, trail)| trail).collect();
        let passages = tapproof_map::passages(&trails);
        let starts = [Some(Vec::new()), sign_in(&run.suite)].into_iter().flatten();
        let starts = starts.map(|presets| Start { presets, passages: passages.clone() }).collect();
        let adviser = run.models.runner.clone().map(Adviser);
        let walk = self.tour(
            stage,
            cases,
            &plan(reach, starts, &[], bounds, adviser.as_ref()),
            &mut Conduct::default(),
        )?;
        self.survey.learn(&walk, None, self.stored.map.as_ref());
        self.survey.withhold(&self.gathered.lock().entered);
        self.survey.screens.iter_mut().for_each(|learnt| learnt.surveyed = true);
        if let Some(map) = &self.stored.map {
            let mut evidence = tapproof_map::Evidence::new(&trails);
            evidence.add(&walk);
            let changes =
                tapproof_map::drift(&[(&evidence, trails.iter().collect())], Some(map), &self.survey);
            self.survey.forget(map, &changes);
        }
        let language = self.stored.map.as_ref().map_or(run.suite.language, tapproof_map::AppMap::language);
        if let Some(Err(error)) = adviser.map(|adviser| adviser.name(&mut self.survey, language)) {
            run.warn(&format!("The screens keep their own titles as names, since the model failed: {error}"));
        }
        let stored = self.stored.map.as_ref();
        self.explored = Proposal::new(run, self.survey.clone(), Vec::new())
            .applied_to(stored)
            .or_else(|| stored.cloned());
        Ok(())
    }

    pub(super) fn tour(
        &self,
        stage: &mut Stage<'_>,
        cases: &[Case],
        plan: &Plan,
        conduct: &mut Conduct,
    ) -> Result<Walk> {
        let replays = |presets: &[String]| {
            let mut routes =
                cases.iter().filter(|case| case.presets == presets).filter_map(|case| self.route(case));
            routes.find(|route| !route.legs.is_empty())
        };
        let routes =
            plan.starts.iter().filter_map(|start| Some((start.presets.clone(), replays(&start.presets)?)));
        let routes = routes.collect();
        let mut tour = Tour { stage, routes, set_up: None, variables: BTreeMap::new(), conduct };
        let found = tapproof_explore::explore(&mut tour, plan);
        tour.tear_down();
        // Whatever follows starts the app afresh.
        tour.stage.launched = None;
        let found = found?;
        found.notices.iter().for_each(|notice| self.run.warn(notice));
        if found.cut_short {
            self.run.warn(&format!(
                "The exploration reached its limit after {} actions, so some screens may be unseen.",
                found.actions
            ));
        }
        Ok(found.walk)
    }
}

pub(super) fn plan<'a>(
    reach: Reach,
    starts: Vec<Start>,
    trails: &[&'a Trail],
    bounds: Bounds,
    adviser: Option<&'a Adviser>,
) -> Plan<'a> {
    let max_time = Duration::from_secs(bounds.max_time.into());
    Plan {
        reach,
        starts,
        crossings: Crossings::of(trails.iter().copied()),
        max_actions: bounds.max_actions as usize,
        max_time,
        adviser,
    }
}

/// The endings after which nothing more can be explored.
fn fatal(ending: &Ending) -> Option<Error> {
    match ending {
        Ending::Interrupted => Some(Code::Cancelled.error("the exploration was stopped")),
        Ending::Disconnected(why) => Some(Code::TargetOffline.error(why)),
        _ => None,
    }
}

impl Tour<'_, '_> {
    fn tear_down(&mut self) {
        let (run, cancel) = (self.stage.run, Cancel::default());
        let attempt = Attempt::with_variables(self.stage, REACH_TIME, self.variables.clone());
        for script in self.set_up.take().map_or_default(|(_, teardown)| teardown) {
            let shell = Shell { deadline: Deadline::after(REACH_TIME), cancel: &cancel, ..attempt.shell() };
            shell.run("The teardown", &script).err().inspect(|error| run.warn(&error.message));
        }
    }
}

impl Guide for Tour<'_, '_> {
    fn start(&mut self, presets: &[String], walk: &mut Walk) -> Result<Option<Arc<Screen>>> {
        let run = self.stage.run;
        let state = run.suite.state_for(&Case { presets: presets.to_vec(), ..Case::default() });
        if self.set_up.as_ref().is_none_or(|(done, _)| done != presets) {
            self.tear_down();
            self.variables = run.variables();
            self.set_up = Some((presets.to_vec(), state.teardown.clone()));
            let attempt = Attempt::with_variables(self.stage, REACH_TIME, self.variables.clone());
            state.setup.iter().try_for_each(|script| attempt.shell().run("the setup", script).map(drop))?;
        }
        let own_browser = self.stage.is_own() && self.stage.platform() == PlatformKind::Web;
        let (app, launch) = self.stage.launch_for(&state, &self.variables)?;
        let first = self.stage.launch(app, launch, own_browser || self.conduct.clears_data)?;
        walk.launch(&first);
        if presets.is_empty() {
            return Ok(Some(first));
        }
        let route = self.routes.iter().find(|(names, _)| names == presets);
        let record = self.stage.reach(presets, route.map(|(_, route)| route), self.variables.clone());
        fatal(&record.ending).map_or(Ok(()), Err)?;
        record.entries.iter().for_each(|entry| follow(walk, entry));
        if let Ending::PreconditionFailed(why) = &record.ending {
            run.warn(&format!("While exploring, {why}."));
        }
        record.first.iter().for_each(|screen| walk.see(screen));
        Ok(record.first.filter(|_| record.ending == Ending::Completed))
    }

    fn perform(&mut self, step: &Step) -> Result<Trace> {
        let mut attempt = Attempt::new(self.stage, STEP_TIME);
        let ending =
            attempt.perform(&step.map_text(|text| text.replace("${", "${$}{"))?, Origin::Exact).err();
        ending.as_ref().and_then(fatal).map_or(Ok(()), Err)?;
        Ok(attempt.record.entries.pop().map_or_default(|entry| entry.trace))
    }

    fn rest(&mut self) -> Result<Arc<Screen>> {
        Ok(self.stage.lease.conclude(Vec::new(), Duration::ZERO, STEP_TIME)?.screen)
    }

    fn watch(&mut self) -> Result<Arc<Screen>> {
        Ok(self.stage.lease.conclude(vec![crate::case::quiet_window()], Duration::ZERO, STEP_TIME)?.screen)
    }

    fn picture(&mut self) -> Option<Image> {
        self.stage.lease.picture().ok()
    }

    fn keep(&mut self, picture: &Image) -> Option<String> {
        self.conduct.pictures += 1;
        let shard = self.stage.run.options.selection.shard.map_or(0, |shard| shard.index);
        self.stage.run.keep_picture(&format!("explored.screens/{shard}-{}", self.conduct.pictures), picture)
    }

    fn progress(&mut self, screens: usize, actions: usize) {
        let run = self.stage.run;
        let current = format!("Exploring: {screens} screens after {actions} actions");
        let progress = Progress { suite: run.redact(&run.suite.name), current, ..Progress::default() };
        run.job.listener.hear(Event::Progress(&progress));
        let _ = self.stage.lease.publish(progress);
    }
}
