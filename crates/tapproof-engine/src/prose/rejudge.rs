//! `qa judge`: judges a stored run again from its records, with no target and no suite.

use std::path::Path;
use std::time::Duration;

use tapproof_model::Usage;
use tapproof_protocol::{Code, Result};
use tapproof_record::{CaseReport, Record, Report, Tried, Verdict};

use super::models::{Models, needs_a_model};
use crate::describe::describe;
use crate::run::cache_folder;
use crate::{Event, Finished, Job, ModelOptions};

const TIME_PER_RECORD: Duration = Duration::from_mins(5);

/// Rewrites the run's reports. Its records stay as they are.
pub fn judge_again(job: &Job, run: &Path, options: &ModelOptions) -> Result<Finished> {
    let out = job.run_folder(run);
    let mut report = Report::read(&out)?;
    // The first release did not mark replaced attempts. In a Pass, every attempt that did not pass was.
    for case in report.cases.iter_mut().filter(|case| case.verdict == Verdict::Pass) {
        case.attempts.iter_mut().for_each(|tried| tried.replaced |= tried.verdict != Verdict::Pass);
    }
    let read = |path: String| Ok((Record::read(&out.join(&path))?, path));
    let records = report
        .cases
        .iter()
        .map(|case| counting(case).filter_map(|tried| tried.record.clone()).map(read).collect());
    let records = records.collect::<Result<Vec<Vec<_>>>>()?;
    let all = || records.iter().flatten().map(|(record, _)| record);
    let secrets: Vec<_> = all().flat_map(|record| record.secrets.clone()).collect();
    let models = Models::open(options, &secrets, &cache_folder(job, options.cache.as_deref())?, job)?;
    let mut prose: Vec<_> =
        all().filter(|record| record.needs_judge()).map(|record| record.case.as_str()).collect();
    prose.dedup();
    report.judge_model = models.names().1;
    if report.judge_model.is_none() && !prose.is_empty() {
        return Err(needs_a_model(format!(
            "the prose in {} needs a model, and none is named",
            prose.join(", ")
        )));
    }
    for (case, records) in report.cases.iter_mut().zip(&records).filter(|(_, records)| !records.is_empty()) {
        judge_case(case, records, &models, &out);
        // Verdicts that were given must not turn into Inconclusive because of a Ctrl-C.
        if job.cancel.is_raised() {
            return Err(Code::Cancelled.error("judging was stopped; the reports are as they were"));
        }
        job.listener.hear(Event::Finished(case));
    }
    report.conclude();
    tapproof_report::write(&report, &out)?;
    Ok(Finished { report, out })
}

/// The attempts that decide a case: with `--repeat` there are several.
fn counting(case: &CaseReport) -> impl Iterator<Item = &Tried> {
    case.attempts.iter().filter(|tried| !tried.replaced)
}

/// The worst verdict counts.
fn judge_case(case: &mut CaseReport, records: &[(Record, String)], models: &Models, out: &Path) {
    let mut usage = Usage::default();
    // No judge can mend a repeat that was skipped, or one whose record could not be written.
    let lost = counting(case)
        .filter(|tried| tried.record.is_none())
        .map(|tried| (tried.verdict, tried.reason.clone()));
    let standing = lost.chain(case.skip.map(|_| (Verdict::Skipped, case.reason.clone()))).min();
    for (index, (record, path)) in records.iter().enumerate() {
        // A report may come from elsewhere, so its paths lead nowhere but down.
        let name = path.trim_start_matches("evidence/").trim_end_matches(".json").replace("..", "_");
        let judged = models.judge(record, out, &name, TIME_PER_RECORD);
        let verdict = judged.judgement.verdict();
        usage = usage + judged.usage;
        if let Some(tried) = case.attempts.iter_mut().find(|tried| tried.record.as_ref() == Some(path)) {
            (tried.verdict, tried.reason) = (verdict, judged.judgement.reason().into());
        }
        if index == 0 || verdict < case.verdict {
            describe(case, record, &judged.judgement);
            (case.record, case.reused) = (Some(path.clone()), judged.reused);
        }
    }
    if let Some(worse) = standing.filter(|(verdict, _)| *verdict < case.verdict) {
        (case.verdict, case.reason) = worse;
    }
    case.skip = case.skip.filter(|_| case.verdict == Verdict::Skipped);
    case.model_calls += usage.calls;
    case.input_tokens += usage.input_tokens;
    case.output_tokens += usage.output_tokens;
}
