//! `qa judge`: judges a stored run again from its records, with no target and no suite.

use std::path::Path;
use std::time::Duration;

use tapproof_protocol::Result;
use tapproof_record::{CaseReport, Record, Report};

use super::models::{Models, needs_a_model};
use crate::describe::describe;
use crate::run::cache_folder;
use crate::{Finished, Job, ModelOptions};

const TIME_PER_CASE: Duration = Duration::from_mins(5);

/// Rewrites the run's reports. Its records stay as they are.
pub fn judge_again(job: &Job, run: &Path, options: &ModelOptions) -> Result<Finished> {
    let run = job.caller.environment.folder.join(run);
    let out = if run.is_file() { run.parent().map_or_default(Path::to_path_buf) } else { run };
    let mut report = Report::read(&out)?;
    let read = |case: &CaseReport| case.record.as_ref().map(|path| Record::read(&out.join(path))).transpose();
    let records = report.cases.iter().map(read).collect::<Result<Vec<_>>>()?;
    let secrets: Vec<_> = records.iter().flatten().flat_map(|record| record.secrets.clone()).collect();
    let models = Models::open(options, &secrets, &cache_folder(job, options.cache.as_deref())?, job)?;
    let (_, judge) = models.names();
    let needs_judge =
        |record: &&Record| record.improvised || record.expected.iter().any(|item| item.exact.is_none());
    let prose: Vec<_> =
        records.iter().flatten().filter(needs_judge).map(|record| record.case.as_str()).collect();
    if judge.is_none() && !prose.is_empty() {
        return Err(needs_a_model(format!(
            "the prose in {} needs a model, and none is named",
            prose.join(", ")
        )));
    }
    for (case, record) in report.cases.iter_mut().zip(&records) {
        let Some(record) = record else { continue };
        let name = case.record.as_deref().and_then(|path| Path::new(path).file_stem()?.to_str());
        let judged = models.judge(record, &out, name.unwrap_or_default(), TIME_PER_CASE);
        // Verdicts that were given must not turn into Inconclusive because of a Ctrl-C.
        if job.cancel.is_raised() {
            return Err(
                tapproof_protocol::Code::Cancelled.error("judging was stopped; the reports are as they were")
            );
        }
        describe(case, record, &judged.judgement);
        case.reused = judged.reused;
        (case.model_calls, case.input_tokens, case.output_tokens) =
            (judged.usage.calls, judged.usage.input_tokens, judged.usage.output_tokens);
        if let Some(tried) = case.attempts.iter_mut().find(|tried| tried.record == case.record) {
            (tried.verdict, tried.reason) = (case.verdict, case.reason.clone());
        }
        job.listener.hear(crate::Event::Finished(case));
    }
    report.judge_model = judge;
    report.conclude();
    tapproof_report::write(&report, &out)?;
    Ok(Finished { report, out })
}
