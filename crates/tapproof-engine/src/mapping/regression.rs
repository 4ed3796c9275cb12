//! Regression selection: looking at the current build, and deciding case by case what must run.

use std::collections::{BTreeMap, HashMap};

use tapproof_explore::{Reach, Start};
use tapproof_map::{AppMap, Assessment, Change, Evidence, Impact, Lesson, Trail, Walk, passages};
use tapproof_protocol::{Result, TargetKind};
use tapproof_record::CaseImpact;
use tapproof_suite::{Case, Route};

use super::{
    Comparison, Mapping,
    store::Stored,
    tour::{Bounds, is_harmless, plan, sign_in},
};
use crate::{run::Run, stage::Stage};

/// The presets, launch arguments and setup of a case. What one setting shows is no evidence for
/// another: a feature flag or another user's role may hide the change.
type Setting = (Vec<String>, String);

fn setting(run: &Run, case: &Case) -> Setting {
    let state = run.suite.state_for(case);
    let presets = run.suite.presets_for(case).into_iter().filter(|preset| !preset.steps.is_empty());
    (
        presets.map(|preset| preset.name.clone()).collect(),
        format!("{:?}", (&state.launch_args, &state.launch_env, &state.setup)),
    )
}

/// Why a case must run whatever the app shows.
pub(super) fn doubt(run: &Run, case: &Case, route: Option<&Route>) -> Option<&'static str> {
    match route {
        None => Some("it has no route"),
        Some(route) if route.case_digest != run.suite.digest(case) => Some("it was edited"),
        Some(route) if !route.passed || run.history.passed(&case.id) == Some(false) => {
            Some("it did not pass last time")
        }
        Some(_) => None,
    }
}

struct Candidate {
    setting: Setting,
    trail: Option<Trail>,
    doubt: Option<&'static str>,
    /// What is known of it, until more is seen. It is final once the case has run or is cleared.
    assessment: Option<Assessment>,
    ran: bool,
}

pub(super) struct Selection {
    base: Option<AppMap>,
    has_base: bool,
    order: Vec<String>,
    candidates: HashMap<String, Candidate>,
    evidence: BTreeMap<Setting, Evidence>,
    /// What the exploration saw.
    observed: Lesson,
}

impl Selection {
    /// Follows the navigation of the stored routes; `thorough` follows every other link too.
    pub fn observe(
        mapping: &Mapping<'_>,
        stage: &mut Stage<'_>,
        cases: &[Case],
        thorough: bool,
    ) -> Result<Self> {
        let run = mapping.run;
        let revision = run
            .options
            .base
            .as_ref()
            .map(|revision| Stored::at_revision(&run.job, &run.suite, mapping.platform, revision));
        let revision = revision.transpose()?;
        let base = revision.as_ref().unwrap_or(&mapping.stored);
        let mut trails: HashMap<&str, Trail> =
            base.trails().map(|(route, trail)| (route.case.as_str(), trail)).collect();
        let mut candidate = |case: &Case| {
            let trail = trails.remove(case.id.as_str());
            let failed_since = mapping
                .stored
                .route(&case.id)
                .is_some_and(|route| !route.passed)
                .then_some("it did not pass last time");
            let doubt = doubt(run, case, base.route(&case.id).filter(|_| trail.is_some())).or(failed_since);
            (
                case.id.clone(),
                Candidate { setting: setting(run, case), trail, doubt, assessment: None, ran: false },
            )
        };
        let mut selection = Self {
            base: base.map.clone(),
            has_base: !base.is_empty(),
            order: cases.iter().map(|case| case.id.clone()).collect(),
            candidates: cases.iter().map(&mut candidate).collect(),
            evidence: BTreeMap::new(),
            observed: Lesson::default(),
        };
        // Each setting that can be reached without changing data is explored once.
        let entrances = [Some(Vec::new()), sign_in(&run.suite)].into_iter().flatten().filter(|_| thorough);
        let mut settings: BTreeMap<Setting, Option<Vec<String>>> =
            selection.candidates.values().map(|one| (one.setting.clone(), None)).collect();
        for presets in cases.iter().map(|case| case.presets.clone()).chain(entrances) {
            let harmless = run.suite.resolve(&presets).into_iter().all(is_harmless);
            let start = settings
                .entry(setting(run, &Case { presets: presets.clone(), ..Case::default() }))
                .or_default();
            *start = start.take().or(harmless.then_some(presets));
        }
        let on_phone = stage.lease.target.kind == TargetKind::Physical;
        if on_phone {
            run.job.notice("A phone is not explored, so a case is left out only on what other cases see.");
        }
        let mut pictures = 1000;
        for (setting, presets) in settings {
            let trails: Vec<&Trail> = selection.trails(&setting).collect();
            let mut evidence = Evidence::new(trails.iter().copied());
            let passed = selection.in_order().filter(|(id, one)| {
                one.setting == setting && base.route(id).is_some_and(|route| route.passed)
            });
            let passages = passages(passed.filter_map(|(_, one)| one.trail.as_ref()));
            if let Some(presets) =
                presets.filter(|_| selection.has_base && !on_phone && (thorough || !trails.is_empty()))
            {
                let reach = if thorough { Reach::Links } else { Reach::Routes };
                let bounds = Bounds::default();
                let bounds = Bounds { max_actions: bounds.max_actions + 3 * passages.len() as u32, ..bounds };
                let walk = mapping.tour(
                    stage,
                    cases,
                    &plan(reach, vec![Start { presets, passages }], &trails, bounds, None),
                    &mut pictures,
                )?;
                evidence.add(&walk);
                selection.observed.learn(&walk, None, base.map.as_ref());
            }
            selection.evidence.insert(setting, evidence);
        }
        Ok(selection)
    }

    fn in_order(&self) -> impl Iterator<Item = (&String, &Candidate)> {
        self.order.iter().map(|id| (id, &self.candidates[id]))
    }

    fn trails(&self, setting: &Setting) -> impl Iterator<Item = &Trail> {
        self.in_order()
            .filter(move |(_, one)| one.setting == *setting)
            .filter_map(|(_, one)| one.trail.as_ref())
    }

    fn assess(&self, one: &Candidate) -> Assessment {
        let seen = || Some(self.evidence.get(&one.setting)?.assess(one.trail.as_ref()?, self.base.as_ref()));
        match (one.assessment.clone().or_else(seen), one.doubt) {
            (Some(seen), doubt) if doubt.is_none() || seen.impact > Impact::Unseen => seen,
            (_, doubt) => Assessment::new(Impact::Unseen, doubt.unwrap_or("it has no route")),
        }
    }

    /// Cases that a known change touches come before those that are only unseen.
    pub fn next(&mut self, pending: &[&Case]) -> Option<usize> {
        let mut unseen = None;
        for (at, case) in pending.iter().enumerate() {
            let assessment = self.candidates.get(&case.id).map(|one| self.assess(one));
            match assessment.as_ref().map_or(Impact::Unseen, |assessment| assessment.impact) {
                Impact::High | Impact::Medium => return Some(at),
                Impact::Unseen => unseen = unseen.or(Some(at)),
                Impact::Cleared => {}
            }
            self.candidates.entry(case.id.clone()).and_modify(|one| one.assessment = assessment);
        }
        unseen
    }

    pub fn witness(&mut self, case: &str, walk: &Walk) {
        let Some(one) = self.candidates.get(case) else { return };
        let (setting, before) = (one.setting.clone(), self.assess(one));
        self.evidence.entry(setting.clone()).or_default().add(walk);
        for one in self.candidates.values_mut().filter(|one| one.setting == setting && !one.ran) {
            one.assessment.take_if(|assessment| assessment.impact != Impact::Cleared);
        }
        // What the case itself met may be the first sight of the change.
        let after = self
            .candidates
            .get(case)
            .map(|one| self.assess(one))
            .filter(|after| after.impact > before.impact);
        self.candidates
            .entry(case.to_owned())
            .and_modify(|one| (one.ran, one.assessment) = (true, after.or(Some(before))));
    }

    fn changes(&self, seen: &Lesson) -> Vec<Change> {
        let trails =
            self.evidence.iter().map(|(setting, evidence)| (evidence, self.trails(setting).collect()));
        if self.has_base {
            tapproof_map::drift(&trails.collect::<Vec<_>>(), self.base.as_ref(), seen)
        } else {
            Vec::new()
        }
    }

    fn impacts(&self) -> Vec<CaseImpact> {
        self.in_order().map(|(id, one)| super::commands::case_impact(id, self.assess(one))).collect()
    }

    pub fn comparison(&self) -> Comparison {
        let mut changes = self.changes(&self.observed);
        if let Some(base) = &self.base {
            let mut now = base.clone();
            now.update(&self.observed, &jiff::ZonedDateTime::now());
            changes
                .extend(base.diff(&now).into_iter().filter(|change| matches!(change, Change::Score { .. })));
        }
        Comparison {
            has_base: self.has_base,
            changes: changes.iter().map(ToString::to_string).collect(),
            cases: self.impacts(),
        }
    }

    /// Adds the observation to what the cases saw, and gives the changes and impacts as they stand now.
    pub fn conclude(&self, seen: &mut Lesson) -> (Vec<Change>, Vec<CaseImpact>) {
        seen.absorb(self.observed.clone());
        let changes = self.changes(seen);
        self.base.iter().for_each(|base| seen.forget(base, &changes));
        (changes, self.impacts())
    }
}
