//! A case's attempts on one target: retrying them, judging them and joining their reports.

use std::time::{Duration, Instant};

use tapproof_protocol::Target;
use tapproof_record::{CaseReport, Ending, Tried, Verdict};
use tapproof_suite::{Case, Reset};

use super::Board;
use crate::{
    case::{self, Performed},
    describe::{blank, describe, disagree, replace, rerun},
    stage::Stage,
    start::{Before, clears_data, goes_on, reset_for},
};

/// An attempt that is over on the target and not yet judged.
struct Unjudged {
    performed: Performed,
    name: String,
    target: Target,
    took: Duration,
}

/// The attempts at a case: the report on those judged so far, and the last if it is not among them.
pub(super) struct Attempts {
    judged: Option<CaseReport>,
    last: Option<Unjudged>,
    pub ending: Ending,
    pub launch_failed: bool,
}

impl Attempts {
    /// The verdict, where it is known with no model.
    pub fn foregone(&self) -> Option<Verdict> {
        let Some(last) = &self.last else { return self.judged.as_ref().map(|report| report.verdict) };
        let record = &last.performed.record;
        (!record.needs_judge()).then(|| tapproof_judge::decide(record).verdict())
    }

    pub fn report(self, board: &Board<'_>, case: &Case) -> CaseReport {
        match self.last {
            Some(last) => settle(self.judged, judge(board, case, last)),
            None => self.judged.unwrap_or_else(|| blank(board.run, case)),
        }
    }
}

/// Whether the case might go on from the app as it stands, which it may only after a Pass.
fn may_follow(board: &Board<'_>, stage: &Stage<'_>, at: usize, previous: usize) -> bool {
    let (suite, case) = (&board.run.suite, &board.cases[at]);
    let reset = reset_for(suite, case, &board.dependencies(at));
    let wanted = goes_on(suite, case, reset, &board.cases[previous], |preset| !preset.check.is_empty());
    wanted && reset != Some(Reset::Restart) && !clears_data(reset, case, stage.platform())
}

/// Tries the case until it passes or has no retry left.
pub(super) fn attempts(
    board: &Board<'_>,
    stage: &mut Stage<'_>,
    at: usize,
    previous: Option<usize>,
) -> Attempts {
    let case = &board.cases[at];
    let passed = previous.filter(|&previous| {
        previous != at && may_follow(board, stage, at, previous) && board.passed(previous)
    });
    let mut before =
        Before { passed: passed.map(|at| &board.cases[at]), dependencies: board.dependencies(at) };
    let mut earlier = None;
    let mut retries = case.retry;
    loop {
        let (name, started) = (board.attempt_name(at), Instant::now());
        let performed = case::perform(stage, board.mapping, case, &before, &name, board.deadline());
        let (ending, launch_failed) = (performed.record.ending.clone(), performed.launch_failed);
        let attempt =
            Unjudged { performed, name, target: stage.lease.target.clone(), took: started.elapsed() };
        let over =
            matches!(ending, Ending::Disconnected(_) | Ending::Interrupted) || board.deadline().passed();
        if retries == 0 || over {
            return Attempts { judged: earlier, last: Some(attempt), ending, launch_failed };
        }
        let report = settle(earlier, judge(board, case, attempt));
        if report.verdict == Verdict::Pass {
            return Attempts { judged: Some(report), last: None, ending, launch_failed };
        }
        (earlier, retries, before.passed) = (Some(report), retries - 1, None);
    }
}

/// The last result counts, and a Pass after anything else is flaky.
fn settle(earlier: Option<CaseReport>, later: CaseReport) -> CaseReport {
    let Some(earlier) = earlier else { return later };
    let flaky = disagree(&earlier, &later);
    let reason = if flaky {
        format!("It passed on a retry. Before that: {}", earlier.reason)
    } else {
        later.reason.clone()
    };
    CaseReport { flaky, reason, ..replace(earlier, later) }
}

fn judge(board: &Board<'_>, case: &Case, attempt: Unjudged) -> CaseReport {
    let (run, started) = (board.run, Instant::now());
    let Unjudged { performed: Performed { record, played, warnings, .. }, name, target, took } = attempt;
    let judged = run.models.judge(&record, run.out().unwrap_or(&run.suite.dir), &name, case::timeout(case));
    let mut report = blank(run, case);
    describe(&mut report, &record, &judged.judgement);
    board.mapping.learn(case, &record, &judged.judgement, &played);
    let usage = played.usage + judged.usage;
    let record = run.evidence.keep_record(&name, &record).map_err(|error| run.warn(&error.message)).ok();
    let (verdict, duration_ms) = (report.verdict, (took + started.elapsed()).as_millis() as u64);
    CaseReport {
        attempts: vec![Tried {
            verdict,
            reason: report.reason.clone(),
            duration_ms,
            record: record.clone(),
            replaced: false,
        }],
        model_calls: usage.calls,
        input_tokens: usage.input_tokens,
        output_tokens: usage.output_tokens,
        reused: judged.reused,
        healed: played.heals,
        rerun: rerun(run, &report.file, Some(&target)),
        target: Some(target.id),
        duration_ms,
        warnings,
        record,
        ..report
    }
}
