//! The App Map's part in a run: readiness, regression, and what the cases teach.

mod commands;
mod doubts;
mod drafts;
mod proposal;
mod regression;
mod sketch;
mod store;
mod tour;
mod walks;

use std::collections::BTreeMap;

pub use commands::{Comparison, Survey, compare_files, compare_live, readiness};
pub use drafts::{Source, draft};
use parking_lot::Mutex;
pub use proposal::{Accepted, accept};
pub(crate) use proposal::{forget_proposal, merge};
use tapproof_explore::Reach;
use tapproof_judge::Judgement;
use tapproof_map::{AppMap, Entered, Lesson, Level, Trail};
use tapproof_protocol::{PlatformKind, Result, Step, TargetKind};
use tapproof_record::{Ending, MapReport, ReadinessReport, Record, Verdict};
use tapproof_suite::{Case, Item, Route, RouteScreen};
pub use tour::Bounds;

use self::{proposal::Proposal, regression::Selection, store::Stored, walks::Walks};
use crate::{Regression, prose::Played, run::Run, stage::Stage};

/// Maps older than this lack what the runner relies on, and are explored again.
const OLDEST_USABLE_FORMAT: u64 = 4;

pub(crate) struct Mapping<'r> {
    run: &'r Run,
    platform: PlatformKind,
    /// The map and routes as the run found them.
    stored: Stored,
    /// What the runners get in place of the stored map, after an exploration.
    explored: Option<AppMap>,
    /// What readiness found, which is written whatever the scope of the run.
    survey: Lesson,
    selection: Option<Mutex<Selection>>,
    gathered: Mutex<Gathered>,
}

#[derive(Default)]
struct Gathered {
    walks: Walks,
    entered: Entered,
    /// By case, so that the map does not depend on which worker finished first.
    lessons: BTreeMap<String, Lesson>,
    routes: BTreeMap<String, Route>,
    /// How many attempts in a row each case has failed.
    failures: BTreeMap<String, u32>,
}

#[derive(Default)]
pub(crate) struct Prepared {
    /// Why no case should run.
    pub stop: Option<String>,
    pub regression: Option<Regression>,
}

impl<'r> Mapping<'r> {
    /// A bad map or route is an error here, before anything is built.
    pub fn open(run: &'r Run, platform: PlatformKind) -> Result<Self> {
        let stored = Stored::read(&run.suite, Some(platform))?;
        let (survey, gathered) = Default::default();
        Ok(Self { run, platform, stored, explored: None, survey, selection: None, gathered })
    }

    /// The case's route, if it was recorded for these steps.
    pub fn route(&self, case: &Case) -> Option<Route> {
        self.stored
            .route(&case.id)
            .filter(|route| route.key == Route::key_for(&self.run.suite, case))
            .cloned()
    }

    pub fn map(&self) -> Option<&AppMap> {
        self.explored.as_ref().or(self.stored.map.as_ref())
    }

    /// Notes what the cases put into fields, since an earlier run may have left it in the app.
    fn note_entries(&self, cases: &[Case]) {
        let (variables, entered) = (self.run.variables(), &mut self.gathered.lock().entered);
        let items = self.run.suite.presets.values().flat_map(|preset| &preset.steps);
        let exact =
            items.chain(cases.iter().flat_map(|case| &case.steps)).filter_map(|item| item.exact.clone());
        let legs = cases.iter().filter_map(|case| self.stored.route(&case.id)).flat_map(|route| &route.legs);
        let learnt = legs.flat_map(|leg| &leg.actions).filter(|action| !action.step.starts_with("tap "));
        for step in exact.chain(learnt.filter_map(|action| action.step.parse::<Step>().ok())) {
            if let Ok(step) = step.expand(|name| variables.get(name).cloned()) {
                entered.note(&step);
            }
        }
    }

    /// Regression's look at the current build, then readiness if it is due.
    pub fn prepare(&mut self, stage: &mut Stage<'_>, cases: &[Case]) -> Result<Prepared> {
        let run = self.run;
        let mut prepared = Prepared::default();
        self.note_entries(cases);
        if let Some(asked) = run.options.regression.or(run.options.base.is_some().then_some(None)) {
            run.job.notice("Regression mode: comparing the app with its map and routes.");
            let selection = Selection::observe(self, stage, cases, asked)?;
            run.job.notice(run.redact(&selection.comparison().to_string()));
            let modes = [Regression::Affected, Regression::All, Regression::Diff];
            let chosen =
                || run.job.ask("Which cases should run?", &["affected", "all", "diff"]).map(|at| modes[at]);
            prepared.regression = asked.or_else(chosen).or(Some(Regression::All));
            self.selection = Some(Mutex::new(selection));
        }
        if prepared.regression != Some(Regression::Diff) && self.needs_readiness(stage, cases) {
            self.explore(stage, cases, Reach::Links, Bounds::default())?;
            let report = self.readiness();
            run.job.notice(format!("Readiness: {}% ({}).", report.score, report.level));
            if Level::of(report.score) == Level::NotReady {
                let fixes: Vec<_> =
                    report.suggestions.iter().take(5).map(|fix| format!("\n- {fix}")).collect();
                run.warn(&format!(
                    "Testing this app is not recommended until its elements can be found.{}",
                    fixes.concat()
                ));
                let reason = format!(
                    "The readiness score is {}%. Fix what is named, or pass --ignore-readiness.",
                    report.score
                );
                prepared.stop = (!run.options.ignore_readiness).then_some(reason);
            }
        }
        Ok(prepared)
    }

    /// Exploring unasked pays only where a model will steer, and is never done on somebody's phone.
    fn needs_readiness(&self, stage: &Stage<'_>, cases: &[Case]) -> bool {
        let steered = |case: &Case| {
            self.run.suite.steps_for(case).any(Item::needs_runner)
                && self.route(case).is_none_or(|route| route.legs.is_empty())
        };
        self.stored.map.as_ref().is_none_or(|map| map.format_version() < OLDEST_USABLE_FORMAT)
            && self.keeps_files()
            && stage.lease.target.kind != TargetKind::Physical
            && cases.iter().any(steered)
    }

    /// A one-off request has no folder of its own to learn into.
    fn keeps_files(&self) -> bool {
        !self.run.options.in_place && self.run.suite.path.is_some()
    }

    fn readiness(&self) -> ReadinessReport {
        let score = self.survey.tally().score();
        let suggestions = self.findings().iter().map(ToString::to_string).collect();
        ReadinessReport { score, level: Level::of(score).to_string(), suggestions }
    }

    fn findings(&self) -> Vec<tapproof_explore::Finding> {
        tapproof_explore::findings(&self.survey, &self.survey.names(self.map()), self.platform)
    }

    /// The first of these cases that must run, given all that has been seen so far.
    pub fn next(&self, pending: &[&Case]) -> Option<usize> {
        self.selection.as_ref().map_or(Some(0), |selection| selection.lock().next(pending))
    }

    /// Takes in what a case saw, at once: its verdict may come after the next case is chosen.
    pub fn witness(&self, case: &Case, record: &Record) {
        if let Some(selection) = &self.selection {
            let walk = self.gathered.lock().walks.of(&self.run.suite, case, record);
            selection.lock().witness(&case.id, &walk);
        }
    }

    pub fn learn(&self, case: &Case, record: &Record, judgement: &Judgement, played: &Played) {
        if !self.keeps_files() || record.ending == Ending::Interrupted {
            return;
        }
        let suite = &self.run.suite;
        let mut walk = self.gathered.lock().walks.of(suite, case, record);
        let judged = judgement.items().iter().filter(|item| !item.exact);
        judged.flat_map(|item| &item.evidence).for_each(|evidence| walk.cite(&evidence.quote));
        let mut lesson = Lesson::default();
        lesson.learn(&walk, Some(&case.id), self.map());
        for pitfall in &played.pitfalls {
            if let Some(at) = pitfall.screen.parse().ok().and_then(|screen| lesson.find(&screen)) {
                lesson.screens[at].pitfalls.push(walk.typed.mask(&pitfall.text));
            }
        }
        let passed = judgement.verdict() == Verdict::Pass;
        let route = if passed {
            let screens =
                Trail::of(&walk).write().into_iter().map(|(screen, facts)| RouteScreen { screen, facts });
            Some(Route {
                case: case.id.clone(),
                platform: self.platform.to_string(),
                key: Route::key_for(suite, case),
                case_digest: suite.digest(case),
                passed,
                legs: played.legs.clone(),
                screens: screens.collect(),
            })
        } else {
            self.stored.route(&case.id).cloned()
        };
        let gathered = &mut *self.gathered.lock();
        record.entries.iter().for_each(|entry| gathered.entered.note(&entry.step));
        gathered.lessons.entry(case.id.clone()).or_default().absorb(lesson);
        // A retry that passes makes up for a failure, and a later round of `--repeat` does not.
        let failures = gathered.failures.entry(case.id.clone()).or_default();
        if *failures <= case.retry && !matches!(record.ending, Ending::Disconnected(_)) {
            *failures = if passed { 0 } else { *failures + 1 };
        }
        match route.map(|route| Route { passed: passed && *failures == 0, ..route }) {
            Some(route) => gathered.routes.insert(case.id.clone(), route),
            None => gathered.routes.remove(&case.id),
        };
    }

    /// Writes the map and routes, or proposes them when the run is frozen.
    pub fn finish(&self, whole_suite: bool) -> Result<Option<MapReport>> {
        if !self.keeps_files() {
            return Ok(None);
        }
        let Gathered { lessons, routes, entered, .. } = std::mem::take(&mut *self.gathered.lock());
        let selection = self.selection.as_ref().map(Mutex::lock);
        let updates = whole_suite && !lessons.is_empty();
        let mut seen = self.survey.clone();
        for lesson in lessons.into_values() {
            seen.absorb(lesson);
        }
        seen.withhold(&entered);
        let taught = seen.clone();
        let drift = selection.as_ref().map(|selection| selection.conclude(&mut seen));
        // Observing an unchanged app must not make the map differ from what a plain run leaves.
        let changed = drift.as_ref().is_some_and(|(changes, _)| !changes.is_empty());
        let lesson = match (updates, changed) {
            (true, true) => seen.clone(),
            (true, false) => taught,
            (false, _) => self.survey.clone(),
        };
        let proposal = Proposal::new(self.run, lesson, routes.into_values().collect());
        let frozen = self.run.options.is_frozen();
        let after = proposal.applied_to(self.stored.map.as_ref());
        if frozen || self.run.options.selection.shard.is_some() {
            proposal.write(self.run.out()?, after.as_ref())?;
        }
        if !frozen {
            proposal.apply(&self.run.job, &self.run.suite)?;
        }
        let mut report =
            sketch::draw(&self.stored, after.as_ref(), &seen, drift.as_ref().map(|drift| &drift.0[..]));
        report.readiness = self.explored.is_some().then(|| self.readiness());
        report.impacts = drift.map_or_default(|drift| drift.1);
        Ok(Some(report))
    }
}
