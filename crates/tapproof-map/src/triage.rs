//! Decides case by case what must run, as the evidence grows.

use crate::{AppMap, Assessment, Change, Evidence, Impact, Lesson, Trail, Walk, drift};

#[derive(Clone, Debug, Default)]
pub struct Candidate {
    /// What is seen is evidence only for the cases with the same number here.
    pub setting: usize,
    pub trail: Option<Trail>,
    /// Why it must run whatever the app shows.
    pub doubt: Option<String>,
}

#[derive(Debug, Default)]
enum Standing {
    #[default]
    Unknown,
    /// Evidence that came since may have lowered it, but not raised it.
    AtMost(Impact),
    /// The case has run.
    Final(Assessment),
}

/// Cases go by their places among the candidates given at the start.
#[derive(Debug)]
pub struct Triage {
    map: Option<AppMap>,
    cases: Vec<(Candidate, Standing)>,
    /// For each setting, its evidence and those of its cases that have trails.
    settings: Vec<(Evidence, Vec<usize>)>,
}

impl Triage {
    pub fn new(cases: Vec<Candidate>, settings: usize, map: Option<AppMap>) -> Self {
        let mut members = vec![Vec::new(); settings];
        for (at, case) in cases.iter().enumerate().filter(|(_, case)| case.trail.is_some()) {
            members[case.setting].push(at);
        }
        let settings = members.into_iter().map(|members: Vec<usize>| {
            (Evidence::new(members.iter().filter_map(|&at| cases[at].trail.as_ref())), members)
        });
        let settings = settings.collect();
        Self { map, settings, cases: cases.into_iter().map(|case| (case, Standing::Unknown)).collect() }
    }

    /// The map that the app is compared with.
    pub fn map(&self) -> Option<&AppMap> {
        self.map.as_ref()
    }

    /// The setting's cases that have trails.
    pub fn trails(&self, setting: usize) -> impl Iterator<Item = (usize, &Trail)> {
        self.settings[setting].1.iter().filter_map(|&at| Some((at, self.cases[at].0.trail.as_ref()?)))
    }

    pub fn see(&mut self, setting: usize, walk: &Walk) {
        let (evidence, members) = &mut self.settings[setting];
        for touched in evidence.add(walk) {
            let standing = &mut self.cases[members[touched]].1;
            if matches!(standing, Standing::AtMost(impact) if *impact > Impact::Cleared) {
                *standing = Standing::Unknown;
            }
        }
    }

    /// The case has run, and took this walk.
    pub fn witness(&mut self, case: usize, walk: &Walk) {
        let before = self.assess(case);
        self.see(self.cases[case].0.setting, walk);
        // What the case itself met may be the first sight of the change.
        let after = self.assess(case);
        self.cases[case].1 = Standing::Final(if after.impact > before.impact { after } else { before });
    }

    pub fn assess(&self, case: usize) -> Assessment {
        let (Candidate { setting, trail, doubt }, standing) = &self.cases[case];
        if let Standing::Final(assessment) = standing {
            return assessment.clone();
        }
        match (trail.as_ref().map(|trail| self.settings[*setting].0.assess(trail, self.map())), doubt) {
            (Some(seen), doubt) if doubt.is_none() || seen.impact > Impact::Unseen => seen,
            (_, doubt) => Assessment::new(Impact::Unseen, doubt.as_deref().unwrap_or("it has no route")),
        }
    }

    /// The place among `pending` of the case to run next, if any must run. Those that a known change
    /// touches come before those that are only unseen.
    pub fn next(&mut self, pending: &[usize]) -> Option<usize> {
        [Impact::Medium, Impact::Unseen]
            .into_iter()
            .find_map(|least| pending.iter().position(|&case| self.reaches(case, least)))
    }

    fn reaches(&mut self, case: usize, least: Impact) -> bool {
        match &self.cases[case].1 {
            Standing::Final(assessment) => assessment.impact >= least,
            Standing::AtMost(impact) if *impact < least => false,
            _ => {
                let impact = self.assess(case).impact;
                self.cases[case].1 = Standing::AtMost(impact);
                impact >= least
            }
        }
    }

    /// How the app differs from the map and routes, given the evidence and what it taught.
    pub fn changes(&self, lesson: &Lesson) -> Vec<Change> {
        let trails = |setting| self.trails(setting).map(|(_, trail)| trail).collect();
        let seen = self.settings.iter().enumerate().map(|(at, (evidence, _))| (evidence, trails(at)));
        drift(&seen.collect::<Vec<_>>(), self.map(), lesson)
    }
}
