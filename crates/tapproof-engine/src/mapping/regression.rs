//! Regression selection: looking at the current build, and deciding case by case what must run.

use std::collections::{BTreeMap, HashMap};

use tapproof_explore::{Reach, Start};
use tapproof_map::{Candidate, Change, Identity, Lesson, Trail, Triage, Walk, opening_passages, passages};
use tapproof_protocol::{Result, TargetKind};
use tapproof_record::CaseImpact;
use tapproof_suite::{Case, Reset, Suite};

use super::{
    Comparison, Mapping,
    commands::case_impact,
    doubts::doubts,
    store::{Stored, trail},
    tour::{Bounds, Conduct, is_harmless, plan, sign_in},
};
use crate::{Regression, stage::Stage};

/// The state that a case starts from. What one shows is no evidence for another: a feature flag or
/// another user's role may hide the change.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Setting {
    presets: Vec<String>,
    /// The launch arguments and setup.
    launch: String,
}

impl Setting {
    fn of(suite: &Suite, case: &Case) -> Self {
        let state = suite.state_for(case);
        let presets = suite.presets_for(case).into_iter().filter(|preset| !preset.steps.is_empty());
        Self {
            presets: presets.map(|preset| preset.name.clone()).collect(),
            launch: format!("{:?}", (&state.launch_args, &state.launch_env, &state.setup)),
        }
    }
}

fn clears(suite: &Suite, case: &Case) -> bool {
    suite.state_for(case).reset == Some(Reset::Data)
}

/// The cases of a setting are two groups in the triage, since only some start on cleared data.
struct Groups {
    keeping: usize,
    clearing: usize,
    /// The presets that reach the setting without changing data.
    entrance: Option<Vec<String>>,
}

#[derive(Default)]
struct Settings(BTreeMap<Setting, Groups>);

impl Settings {
    fn groups(&mut self, setting: Setting) -> &mut Groups {
        let next = self.0.len() * 2;
        self.0.entry(setting).or_insert(Groups { keeping: next, clearing: next + 1, entrance: None })
    }

    fn group_of(&mut self, suite: &Suite, case: &Case) -> usize {
        let groups = self.groups(Setting::of(suite, case));
        if clears(suite, case) { groups.clearing } else { groups.keeping }
    }

    fn offer_entrance(&mut self, suite: &Suite, presets: Vec<String>) {
        let harmless = suite.resolve(&presets).into_iter().all(is_harmless);
        let groups = self.groups(Setting::of(suite, &Case { presets: presets.clone(), ..Case::default() }));
        groups.entrance = groups.entrance.take().or(harmless.then_some(presets));
    }
}

/// How the current build is looked at.
struct Visit {
    /// The launch arguments and setup of a case that names none.
    plain_launch: String,
    /// The first launch is on cleared data.
    starts_cleared: bool,
    reach: Reach,
}

pub(super) struct Selection {
    has_base: bool,
    ids: Vec<String>,
    numbers: HashMap<String, usize>,
    triage: Triage,
    /// What the exploration saw.
    observed: Lesson,
}

impl Selection {
    /// Follows the navigation of the stored routes, and for a diff every other link too. `mode` is
    /// `None` if it is yet to be chosen.
    pub fn observe(
        mapping: &Mapping<'_>,
        stage: &mut Stage<'_>,
        cases: &[Case],
        mode: Option<Regression>,
    ) -> Result<Self> {
        let thorough = mode == Some(Regression::Diff);
        let (run, suite) = (mapping.run, &mapping.run.suite);
        let at_revision =
            |revision: &String| Stored::at_revision(&run.job, suite, mapping.platform, revision);
        let revision = run.options.base.as_ref().map(at_revision).transpose()?;
        let base = revision.as_ref().unwrap_or(&mapping.stored);
        let mut settings = Settings::default();
        let candidate = |(case, doubt): (&Case, _)| Candidate {
            setting: settings.group_of(suite, case),
            trail: base.route(&case.id).and_then(trail),
            doubt,
        };
        let candidates = cases.iter().zip(doubts(run, cases, base, &mapping.stored)).map(candidate).collect();
        let entrances = [Some(Vec::new()), sign_in(suite)].into_iter().flatten().filter(|_| thorough);
        for presets in cases.iter().map(|case| case.presets.clone()).chain(entrances) {
            settings.offer_entrance(suite, presets);
        }
        let ids: Vec<String> = cases.iter().map(|case| case.id.clone()).collect();
        let mut selection = Self {
            has_base: !base.is_empty(),
            numbers: ids.iter().cloned().zip(0..).collect(),
            ids,
            triage: Triage::new(candidates, settings.0.len() * 2, base.map.clone()),
            observed: Lesson::default(),
        };
        if stage.lease.target.kind == TargetKind::Physical {
            run.job.notice("A phone is not explored, so a case is left out only on what other cases see.");
        } else if selection.has_base {
            let passed = |case: usize| base.route(&cases[case].id).is_some_and(|route| route.passed);
            let clears_data = mode.is_some() && !thorough && cases.iter().all(|case| clears(suite, case));
            let mut conduct = Conduct { pictures: 1000, clears_data };
            let visit = Visit {
                plain_launch: Setting::of(suite, &Case::default()).launch,
                // A diff leaves nothing out, so it may take the app as it finds it.
                starts_cleared: clears_data || stage.is_own() || thorough,
                reach: if thorough { Reach::Links } else { Reach::Routes },
            };
            selection.explore(settings, &visit, passed, |reach, start, trails| {
                let mut bounds = Bounds::default();
                bounds.max_actions += 3 * start.passages.len() as u32;
                mapping.tour(stage, cases, &plan(reach, vec![start], trails, bounds, None), &mut conduct)
            })?;
            selection.observed.withhold(&mapping.gathered.lock().entered);
        }
        Ok(selection)
    }

    /// Tours each setting by the ways of the cases that `passed`.
    fn explore(
        &mut self,
        settings: Settings,
        visit: &Visit,
        passed: impl Fn(usize) -> bool,
        mut tour: impl FnMut(Reach, Start, &[&Trail]) -> Result<Walk>,
    ) -> Result<()> {
        let mut first_screens: HashMap<String, Identity> = HashMap::new();
        for (setting, Groups { keeping, clearing, entrance }) in settings.0 {
            let members = || self.triage.trails(keeping).chain(self.triage.trails(clearing));
            let trails: Vec<&Trail> = members().map(|(_, trail)| trail).collect();
            let guides = members().filter(|(case, _)| passed(*case)).map(|(_, trail)| trail);
            let (reach, start) = match entrance {
                Some(presets) => (visit.reach, Start { presets, passages: passages(guides) }),
                // Presets that may change data are not run, but their routes begin with navigation too.
                None if setting.launch == visit.plain_launch => {
                    (Reach::Routes, Start { presets: Vec::new(), passages: opening_passages(guides) })
                }
                None => continue,
            };
            if reach == Reach::Routes && trails.is_empty() {
                continue;
            }
            let walk = tour(reach, start, &trails)?;
            let Some(start) = walk.start() else { continue };
            let first = first_screens.entry(setting.launch).or_insert_with(|| start.clone());
            self.triage.see(keeping, &walk);
            self.triage.see(clearing, &walk.as_if_cleared(visit.starts_cleared.then_some(first)));
            self.observed.learn(&walk, None, self.triage.map());
        }
        Ok(())
    }

    /// The place among `pending` of the case to run next, if any must run.
    pub fn next(&mut self, pending: &[&Case]) -> Option<usize> {
        self.triage.next(&pending.iter().map(|case| self.numbers[&case.id]).collect::<Vec<_>>())
    }

    pub fn witness(&mut self, case: &str, walk: &Walk) {
        self.triage.witness(self.numbers[case], walk);
    }

    fn changes(&self, seen: &Lesson) -> Vec<Change> {
        if self.has_base { self.triage.changes(seen) } else { Vec::new() }
    }

    fn impacts(&self) -> Vec<CaseImpact> {
        self.ids.iter().zip(0..).map(|(id, case)| case_impact(id, self.triage.assess(case))).collect()
    }

    pub fn comparison(&self) -> Comparison {
        let mut changes = self.changes(&self.observed);
        if let Some(base) = self.triage.map() {
            let mut now = base.clone();
            now.update(&self.observed, &jiff::ZonedDateTime::now());
            let scores = base.score().zip(now.score()).filter(|(old, new)| old != new);
            changes.extend(scores.map(|(old, new)| Change::Score { old, new }));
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
        self.triage.map().inspect(|base| seen.forget(base, &changes));
        (changes, self.impacts())
    }
}
