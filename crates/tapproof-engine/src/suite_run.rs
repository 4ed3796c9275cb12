//! A run, phase by phase: plan, build, readiness, cases, App Map, report.

use std::{collections::HashMap, path::PathBuf, time::Instant};

use tapproof_protocol::{Action, Code, Result, Step};
use tapproof_record::{CaseReport, Report, ShardReport, SkipCause, Totals};
use tapproof_suite::{Case, Item, Loaded, Plan, Scope, SkipReason};

use crate::{
    Job, Options, Regression,
    build::Built,
    describe::{blank, disagree, join},
    mapping::Mapping,
    options::word,
    prose,
    run::Run,
    schedule::{self, Board, INTERRUPTED},
    stage::Stage,
};

/// A report and the folder in which it was written.
#[derive(Clone, Debug)]
pub struct Finished {
    pub report: Report,
    pub out: PathBuf,
}

/// An `Err` means that no case ran, or that the report could not be written.
pub fn run(job: &Job, loaded: &Loaded, options: Options) -> Result<Finished> {
    execute(&Run::open(job, loaded.suite.clone(), options)?, loaded)
}

pub(crate) fn execute(run: &Run, loaded: &Loaded) -> Result<Finished> {
    phases(run, loaded).map_err(|error| error.map_text(|text| run.redact(text)))
}

fn phases(run: &Run, loaded: &Loaded) -> Result<Finished> {
    let (options, started) = (&run.options, Instant::now());
    run.evidence.forget_earlier()?;
    let plan = Plan::new(loaded, &options.plan_options())?;
    require_secrets(run, &plan.order)?;
    let mut report = Report {
        fail_on: options.fail_on.iter().map(word).collect(),
        shard: options.selection.shard.map(|shard| ShardReport {
            index: shard.index,
            count: shard.count,
            plan: plan.fingerprint.clone(),
            all_ids: plan.all_ids.clone(),
        }),
        ..Report::new(run.redact(&run.suite.name))
    };
    if !plan.order.is_empty()
        && let Err(error) = on_targets(run, &plan, loaded.scope != Scope::Cases, &mut report)
    {
        if !run.job.cancel.is_raised() {
            return Err(error);
        }
        report.cases = skip_all(run, &plan, SkipCause::Stopped, INTERRUPTED);
        report.stopped = Some(INTERRUPTED.into());
    }

    report.cases.extend(plan.skipped.iter().map(|skip| {
        match &skip.reason {
            SkipReason::Marked => {
                blank(run, &skip.case).skipped(SkipCause::Marked, "It is marked `skip: true`.")
            }
            SkipReason::Dependency(id) => blank(run, &skip.case)
                .skipped(SkipCause::Dependency, format!("It depends on {id}, which is skipped.")),
        }
    }));
    let places: HashMap<_, _> = plan.all_ids.iter().enumerate().map(|(place, id)| (id, place)).collect();
    report.cases.sort_by_cached_key(|case| places.get(&case.id).copied());
    if run.demo.is_none()
        && let Err(error) = run.history.add(&report.cases)
    {
        run.warn(&format!("The cases' durations could not be kept for the next run: {error}."));
    }
    report.notices.clone_from(&run.notices.lock());
    report.duration_ms = started.elapsed().as_millis() as u64;
    report.conclude();
    let out = run.out()?;
    tapproof_report::write(&report, out).map_err(|error| {
        let Totals { pass, fail, total, .. } = report.totals;
        Code::Io.error(format!(
            "{pass} of {total} cases passed and {fail} failed, but the report is not whole: {error}"
        ))
    })?;
    Ok(Finished { report, out: out.into() })
}

fn on_targets(run: &Run, plan: &Plan, whole_suite: bool, report: &mut Report) -> Result<()> {
    let mut stages = Stage::lease_all(run)?;
    let platform = stages[0].platform();
    report.targets = stages.iter().map(|stage| stage.lease.target.clone()).collect();
    let mut mapping = Mapping::open(run, platform)?;
    prose::check(run, &plan.order, |case| mapping.route(case))?;
    run.out()?;
    let built = Built::for_stages(run, &stages)?;
    stages.iter_mut().try_for_each(|stage| built.install(stage))?;

    let prepared = mapping.prepare(&mut stages[0], &plan.order)?;
    report.regression = prepared.regression.as_ref().map(word);
    if let Some(reason) = prepared.stop {
        report.cases = skip_all(run, plan, SkipCause::Stopped, &reason);
        report.stopped = Some(reason);
    } else if prepared.regression == Some(Regression::Diff) {
        report.cases = skip_all(run, plan, SkipCause::Unaffected, "Only the diff was asked for.");
    } else {
        let board = Board::new(run, &mapping, plan, platform, prepared.regression);
        (report.cases, stages) = schedule::round(&board, stages);
        for _ in 1..run.options.repeat.unwrap_or(1) {
            if board.stopped().is_some() {
                break;
            }
            let again;
            (again, stages) = schedule::round(&board, stages);
            report.cases = std::mem::take(&mut report.cases).into_iter().zip(again).map(worse).collect();
        }
        report.stopped = board.stopped();
    }
    // Stopping a browser takes a moment, which the map's update can share.
    std::thread::scope(|scope| {
        for stage in stages {
            scope.spawn(move || drop(stage));
        }
        // The verdicts stand even if the map cannot be written.
        match mapping.finish(whole_suite) {
            Ok(map) => report.map = map,
            Err(error) => run.warn(&format!("The App Map and routes were not updated: {error}")),
        }
    });
    (report.model, report.judge_model) = run.models.names();
    Ok(())
}

fn skip_all(run: &Run, plan: &Plan, cause: SkipCause, reason: &str) -> Vec<CaseReport> {
    plan.order.iter().map(|case| blank(run, case).skipped(cause, reason)).collect()
}

/// Over repeats the worst result counts.
fn worse((earlier, later): (CaseReport, CaseReport)) -> CaseReport {
    let (flaky, later_counts) = (disagree(&earlier, &later), later.verdict < earlier.verdict);
    let joined = join(earlier, later, later_counts);
    CaseReport { flaky: joined.flaky || flaky, ..joined }
}

/// A secret that a step will type must be set before anything runs.
pub(crate) fn require_secrets(run: &Run, cases: &[Case]) -> Result<()> {
    let names = |item: &Item, name: &str| match &item.exact {
        Some(Step::Action(Action::Fill(fill))) => fill.secret.as_deref() == Some(name),
        Some(_) => false,
        None => item.text.contains(name),
    };
    for name in run.suite.secrets.iter().filter(|name| !run.secrets.0.contains_key(*name)) {
        let uses = |case: &&Case| run.suite.steps_for(case).any(|item| names(item, name));
        if let Some(case) = cases.iter().find(uses) {
            let error =
                Code::BadUsage.error(format!("{} needs the secret {name}, which is not set", case.id));
            return Err(error.next(format!("Set the environment variable {name}.")));
        }
    }
    Ok(())
}
