//! Joins the shards of a run into one report. Shards that are not exactly one whole plan are refused.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use tapproof_protocol::{Code, Error, Result};
use tapproof_record::{Report, ShardReport};

use crate::{Finished, Job, evidence::Evidence, mapping};

pub fn merge(job: &Job, runs: &[PathBuf], out: Option<&Path>) -> Result<Finished> {
    let current = &job.caller.environment.folder;
    let runs: Vec<_> = runs.iter().map(|run| job.run_folder(run)).collect();
    let canonical = out.and_then(|out| current.join(out).canonicalize().ok());
    if runs.iter().any(|run| canonical.is_some() && run.canonicalize().ok() == canonical) {
        let error = Code::BadUsage.error("--out is one of the shards, which the merge would overwrite");
        return Err(error.next("Give --out a folder of its own."));
    }
    let evidence = Evidence::new(current, out);
    evidence.forget_earlier()?;
    let reports = runs.iter().map(|run| Report::read(run)).collect::<Result<Vec<_>>>()?;
    let whole = one_plan(&runs, &reports)?;

    let mut merged = Report {
        shard: None,
        cases: Vec::new(),
        map: None,
        notices: Vec::new(),
        targets: Vec::new(),
        ..reports[0].clone()
    };
    let mut cases = HashMap::new();
    for report in &reports {
        merged.started_at = merged.started_at.min(report.started_at);
        merged.duration_ms = merged.duration_ms.max(report.duration_ms);
        merged.stopped = merged.stopped.or(report.stopped.clone());
        merged.model = merged.model.or(report.model.clone());
        merged.judge_model = merged.judge_model.or(report.judge_model.clone());
        add_new(&mut merged.targets, &report.targets);
        add_new(&mut merged.notices, &report.notices);
        add_new(&mut merged.fail_on, &report.fail_on);
        for case in &report.cases {
            if cases.insert(&case.id, case).is_some() {
                return Err(broken(format!("{} is in more than one shard", case.id)));
            }
        }
    }
    for id in &whole.all_ids {
        merged.cases.push(cases.remove(id).ok_or_else(|| broken(format!("{id} is in no shard")))?.clone());
    }
    if let Some(id) = cases.keys().min() {
        return Err(broken(format!("{id} is in a shard but not in the plan")));
    }
    // Evidence is filed by case, so that of different shards never meets.
    runs.iter().try_for_each(|run| evidence.adopt(run))?;
    let out = evidence.folder()?;
    merged.map = mapping::merge(job, &runs, &reports, out)?;
    merged.conclude();
    tapproof_report::write(&merged, out)?;
    Ok(Finished { report: merged, out: out.into() })
}

fn broken(message: String) -> Error {
    Code::BadFile.error(message).next("Name the --out folder of each shard of one run, once.")
}

fn add_new<T: Clone + PartialEq>(all: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !all.contains(item) {
            all.push(item.clone());
        }
    }
}

/// The plan that the reports share, if each of its shards is there once.
fn one_plan<'a>(runs: &[PathBuf], reports: &'a [Report]) -> Result<&'a ShardReport> {
    let shard = |(run, report): (&PathBuf, &'a Report)| {
        report.shard.as_ref().ok_or_else(|| broken(format!("{} was not run with --shard", run.display())))
    };
    let shards = runs.iter().zip(reports).map(shard).collect::<Result<Vec<_>>>()?;
    let first = *shards.first().ok_or_else(|| broken("no shard was named".into()))?;
    if let Some(other) =
        shards.iter().position(|shard| (&shard.plan, shard.count) != (&first.plan, first.count))
    {
        let (a, b) = (runs[0].display(), runs[other].display());
        return Err(broken(format!(
            "{a} and {b} are shards of different plans: their files, tags or number of shards differ"
        )));
    }
    let mut platforms = reports.iter().flat_map(|report| &report.targets).map(|target| target.platform);
    if platforms.next().is_some_and(|first| platforms.any(|other| other != first)) {
        return Err(broken("the shards ran on different platforms".into()));
    }
    for index in 1..=first.count {
        match shards.iter().filter(|shard| shard.index == index).count() {
            0 => return Err(broken(format!("shard {index}/{} is missing", first.count))),
            1 => {}
            _ => return Err(broken(format!("shard {index}/{} is named more than once", first.count))),
        }
    }
    Ok(first)
}
