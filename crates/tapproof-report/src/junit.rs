//! `junit.xml`. A CI server that reads only this file sees red whenever the exit status is not 0.

use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestRerun, TestSuite};
use tapproof_record::{CaseReport, Report, SkipCause, Verdict};

use crate::wording::{self, visible};

/// The text of `junit.xml`.
pub fn junit(report: &Report) -> String {
    let mut suite = TestSuite::new(visible(&report.suite));
    suite.set_time(Duration::from_millis(report.duration_ms));
    suite
        .extra
        .insert("timestamp".into(), report.started_at.strftime("%Y-%m-%dT%H:%M:%S").to_string().into());
    suite.add_test_cases(report.cases.iter().map(|case| test_case(report, case)));
    // Skips alone would show green although the run is incomplete.
    if report.exit_status != 0 && suite.failures + suite.errors == 0 {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_type("incomplete").set_message(wording::headline(report));
        status.set_description(visible(&wording::notices(report).cloned().collect::<Vec<_>>().join("\n")));
        let mut run = TestCase::new("The run is complete", status);
        run.set_classname(visible(&report.suite));
        suite.add_test_case(run);
    }
    let mut junit = quick_junit::Report::new("tapproof");
    junit.set_time(Duration::from_millis(report.duration_ms)).add_test_suite(suite);
    junit.to_string().expect("writing to memory cannot fail")
}

fn test_case(report: &Report, case: &CaseReport) -> TestCase {
    let mut test = TestCase::new(visible(&format!("{} {}", case.id, case.title)), status(report, case));
    test.set_classname(visible(&report.suite)).set_time(Duration::from_millis(case.duration_ms));
    if !case.file.is_empty() {
        test.extra.insert("file".into(), visible(&case.file).into());
    }
    test.add_property(("priority".to_owned(), visible(&case.priority)));
    test.add_property(("modelCalls".to_owned(), case.model_calls.to_string()));
    test.add_properties(wording::marks(case).into_iter().map(|mark| (mark, "true")));
    if let Some(crash) = &case.crash {
        test.set_system_err(visible(&crash.log));
    }
    test
}

fn status(report: &Report, case: &CaseReport) -> TestCaseStatus {
    let (kind, name) = match case.verdict {
        Verdict::Fail => (NonSuccessKind::Failure, "fail".to_owned()),
        _ if report.counts_as_failure(case) => (NonSuccessKind::Failure, wording::marks(case).join(" ")),
        Verdict::Inconclusive => (NonSuccessKind::Error, "inconclusive".to_owned()),
        Verdict::Skipped => {
            let label = match case.skip {
                Some(SkipCause::Marked) => "marked",
                Some(SkipCause::Unaffected) => "unaffected",
                Some(SkipCause::Dependency) => "dependency",
                Some(SkipCause::Budget) => "budget",
                Some(SkipCause::Stopped) | None => "stopped",
            };
            let mut status = TestCaseStatus::skipped();
            status.set_type(label).set_message(visible(&format!("[{label}] {}", case.reason)));
            return status;
        }
        Verdict::Pass => {
            let mut status = TestCaseStatus::success();
            for attempt in case.attempts.iter().filter(|attempt| attempt.verdict != Verdict::Pass) {
                let failed = attempt.verdict == Verdict::Fail;
                let mut rerun =
                    TestRerun::new(if failed { NonSuccessKind::Failure } else { NonSuccessKind::Error });
                rerun
                    .set_message(visible(&attempt.reason))
                    .set_time(Duration::from_millis(attempt.duration_ms));
                status.add_rerun(rerun);
            }
            return status;
        }
    };
    let message = if case.reason.is_empty() { wording::result(case) } else { visible(&case.reason) };
    let mut status = TestCaseStatus::non_success(kind);
    status.set_type(name).set_message(message).set_description(visible(&wording::findings(case).join("\n")));
    status
}
