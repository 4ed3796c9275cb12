//! `qa readiness` and `qa diff`.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use serde::Serialize;
use tapproof_explore::{Finding, Reach};
use tapproof_map::{Assessment, Impact, Level};
use tapproof_protocol::{Code, Result};
use tapproof_record::{CaseImpact, Report};
use tapproof_suite::{Case, Plan};

use super::{
    Bounds, Mapping,
    doubts::doubts,
    regression::Selection,
    store::{Stored, read_map, trail},
};
use crate::{Job, Options, Regression, build::Built, find_suite, run::Run, stage::Stage};

/// How many findings the terminal shows; the map and the report have the rest.
const FINDINGS_SHOWN: usize = 25;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Survey {
    pub score: u8,
    pub level: String,
    pub screens: Vec<String>,
    pub elements: u32,
    pub findings: Vec<Finding>,
    /// Where the map was written, or proposed.
    pub map: PathBuf,
    pub report: PathBuf,
}

impl Survey {
    pub fn is_testable(&self) -> bool {
        Level::of(self.score) != Level::NotReady
    }
}

impl fmt::Display for Survey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Readiness: {}% ({}), over {} elements", self.score, self.level, self.elements)?;
        if !self.is_testable() {
            writeln!(f, "Testing this app is not recommended until the findings are fixed.")?;
        }
        writeln!(f, "Screens ({}): {}", self.screens.len(), self.screens.join(", "))?;
        self.findings.iter().take(FINDINGS_SHOWN).try_for_each(|finding| writeln!(f, "- {finding}"))?;
        if self.findings.len() > FINDINGS_SHOWN {
            writeln!(f, "- and {} more, in the report", self.findings.len() - FINDINGS_SHOWN)?;
        }
        writeln!(f, "Map: {}\nReport: {}", self.map.display(), self.report.display())
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    pub has_base: bool,
    pub changes: Vec<String>,
    pub cases: Vec<CaseImpact>,
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.has_base {
            writeln!(
                f,
                "There is no base: no App Map or routes to compare with. All cases are taken as affected."
            )?;
        } else if self.changes.is_empty() {
            writeln!(f, "No change was seen.")?;
        } else {
            writeln!(f, "Changes:")?;
            self.changes.iter().try_for_each(|change| writeln!(f, "- {change}"))?;
        }
        if self.cases.is_empty() {
            return Ok(());
        }
        let affected: Vec<_> = self.cases.iter().filter(|case| case.affected).collect();
        writeln!(f, "Affected: {} of {} cases", affected.len(), self.cases.len())?;
        affected
            .iter()
            .try_for_each(|case| writeln!(f, "  {:<6} {}: {}", case.impact, case.id, case.reason))?;
        writeln!(f, "Unchanged screens do not prove unchanged logic.")
    }
}

pub(super) fn case_impact(id: &str, assessment: Assessment) -> CaseImpact {
    let Assessment { impact, reason, .. } = assessment;
    CaseImpact { id: id.to_owned(), impact: impact.to_string(), affected: impact != Impact::Cleared, reason }
}

/// A new suite may have no case yet.
pub(super) fn load(job: &Job, suite: Option<&Path>, options: Options) -> Result<(Run, Vec<Case>)> {
    let path = find_suite(job, suite)?;
    let own = tapproof_suite::Suite::read(&path)?;
    let cases = match tapproof_suite::load(&[path]) {
        Ok(loaded) => Plan::new(&loaded, &options.plan_options())?.order,
        Err(_) if std::fs::read_dir(own.cases_dir()).ok().is_none_or(|mut files| files.next().is_none()) => {
            Vec::new()
        }
        Err(problems) => return Err(problems.into()),
    };
    Ok((Run::open(job, own, options)?, cases))
}

/// Leases a target and installs the app, once the stored files are known to be sound.
fn open<'r>(run: &'r Run, cases: &[Case]) -> Result<(Mapping<'r>, Stage<'r>)> {
    read_map(&run.suite.map_path())?;
    let mut stage = Stage::lease_first(run, false)?;
    let mapping = Mapping::open(run, stage.platform())?;
    mapping.note_entries(cases);
    Built::for_stages(run, std::slice::from_ref(&stage))?.install(&mut stage)?;
    Ok((mapping, stage))
}

pub fn readiness(
    job: &Job,
    suite: Option<&Path>,
    options: Options,
    deep: bool,
    bounds: Bounds,
) -> Result<Survey> {
    let (run, cases) = load(job, suite, options)?;
    if deep && run.models.runner.is_none() {
        return Err(Code::BadUsage
            .error("--deep needs a model to fill in forms")
            .next("Name one with --model, or leave out --deep."));
    }
    if deep {
        run.warn("--deep fills in and submits forms, so the app's data will change.");
    }
    let survey = || {
        run.evidence.forget_earlier()?;
        let (mut mapping, mut stage) = open(&run, &cases)?;
        let mut report =
            Report { targets: vec![stage.lease.target.clone()], ..Report::new(run.redact(&run.suite.name)) };
        mapping.explore(&mut stage, &cases, if deep { Reach::Forms } else { Reach::Buttons }, bounds)?;
        drop(stage);
        let (readiness, findings) = (mapping.readiness(), mapping.findings());
        report.map = mapping.finish(true)?;
        report.notices.clone_from(&run.notices.lock());
        report.stopped = Some("Only readiness was asked for, so no case ran.".into());
        report.conclude();
        tapproof_report::write(&report, run.out()?)?;
        let shown = |path: PathBuf| {
            path.strip_prefix(&job.caller.environment.folder).map_or_else(|_| path.clone(), Path::to_owned)
        };
        Ok(Survey {
            score: readiness.score,
            level: readiness.level,
            screens: mapping.survey.names(mapping.map()),
            elements: mapping.survey.tally().elements(),
            findings,
            map: shown(if run.options.is_frozen() {
                run.out()?.join("proposed")
            } else {
                run.suite.map_path()
            }),
            report: shown(run.out()?.join("report.html")),
        })
    };
    survey().map_err(|error: tapproof_protocol::Error| error.map_text(|text| run.redact(text)))
}

/// Compares the current build with the stored map and routes, or with those of `--base`. It writes neither.
pub fn compare_live(job: &Job, suite: Option<&Path>, options: Options) -> Result<Comparison> {
    let (run, cases) = load(job, suite, options)?;
    let observed = open(&run, &cases).and_then(|(mapping, mut stage)| {
        Selection::observe(&mapping, &mut stage, &cases, Some(Regression::Diff))
    });
    observed.map(|selection| selection.comparison()).map_err(|error| error.map_text(|text| run.redact(text)))
}

/// Compares two files. The cases are those of the named suite, else of the nearest one, if there is one.
pub fn compare_files(job: &Job, old: &Path, new: &Path, suite: Option<&Path>) -> Result<Comparison> {
    let read = |path: &Path| {
        read_map(&job.caller.environment.folder.join(path))?.ok_or_else(|| {
            Code::BadFile
                .error(format!("there is no App Map at {}", path.display()))
                .next("Name two app-map.md files, the older first.")
        })
    };
    let (old, new) = (read(old)?, read(new)?);
    let changes = old.diff(&new);
    let mut comparison = Comparison {
        has_base: true,
        changes: changes.iter().map(ToString::to_string).collect(),
        cases: Vec::new(),
    };
    if suite.is_some() || find_suite(job, None).is_ok() {
        let (run, cases) = load(job, suite, Options::default())?;
        let stored = Stored::routes_of(&run.suite, None)?;
        for (case, doubt) in cases.iter().zip(doubts(&run, &cases, &stored, &stored)) {
            let seen =
                stored.routes(&case.id).iter().filter_map(trail).map(|trail| trail.assess(&old, &changes));
            let all = seen.chain(doubt.map(|doubt| Assessment::new(Impact::Unseen, doubt)));
            comparison.cases.extend(
                all.max_by_key(|assessment| assessment.impact).map(|worst| case_impact(&case.id, worst)),
            );
        }
    }
    Ok(comparison)
}
