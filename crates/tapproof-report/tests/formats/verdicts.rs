use tapproof_record::{Report, Verdict};
use tapproof_report::{html, interim, junit, markdown, summary, write};

use crate::stored;

/// The stored report with only these of its cases.
fn only(ids: &[&str]) -> Report {
    let mut report = stored();
    report.cases.retain(|case| ids.contains(&&*case.id));
    report.conclude();
    report
}

#[test]
fn a_format_1_report_opens_and_is_written_in_four_formats() {
    let (report, run) = (stored(), tempfile::tempdir().unwrap());
    write(&report, run.path()).unwrap();
    assert_eq!(Report::read(run.path()).unwrap(), report);
    let read = |name: &str| std::fs::read_to_string(run.path().join(name)).unwrap();
    let json: serde_json::Value = serde_json::from_str(&read("report.json")).unwrap();
    let case = &json["cases"][2];
    assert_eq!((&json["formatVersion"], &case["verdict"]), (&1.into(), &"inconclusive".into()));
    assert_eq!((&case["durationMs"], &case["modelCalls"]), (&75_000.into(), &2.into()));
    insta::assert_snapshot!("markdown", read("report.md"));
    insta::assert_snapshot!("junit", read("junit.xml"));
    let page = read("report.html");
    let places =
        ["TC-002", "TC-003", "TC-005", "TC-001"].map(|id| page.find(&format!("id=\"case-{id}\"")).unwrap());
    assert!(places.is_sorted(), "failures, then inconclusive, skipped and passed cases");
}

#[test]
fn the_terminal_gets_what_went_wrong_and_the_totals() {
    let report = stored();
    insta::assert_snapshot!("terminal", interim(&report.cases, 8) + "\n" + &summary(&report));
}

#[test]
fn the_headline_is_green_only_when_the_exit_status_is() {
    let headline =
        |report: &Report| markdown(report).lines().next().unwrap().replace("# Notes smoke test: ", "");
    assert_eq!(headline(&only(&["TC-001", "TC-004"])), "All 2 cases passed");
    assert_eq!(headline(&only(&["TC-001", "TC-006"])), "1 case passed");
    assert_eq!(headline(&only(&["TC-001", "TC-005"])), "1 of 2 cases did not run");
    assert_eq!(headline(&only(&["TC-001", "TC-003"])), "1 of 2 cases inconclusive");
    assert_eq!(headline(&only(&["TC-006"])), "No case ran");
    let mut stopped = Report { stopped: Some("Interrupted.".into()), ..only(&["TC-001"]) };
    stopped.conclude();
    assert_eq!(headline(&stopped), "The run stopped early");
    assert!(html(&stopped, "nowhere".as_ref()).contains("<header class=\"inconclusive\">"));
}

#[test]
fn junit_is_red_whenever_the_run_is() {
    let counts = |report: &Report| {
        let xml = junit(report);
        (xml.matches("<failure ").count(), xml.matches("<error ").count())
    };
    assert_eq!(counts(&only(&["TC-001", "TC-004", "TC-006"])), (0, 0));
    assert_eq!(counts(&only(&["TC-001", "TC-005"])), (0, 1));
    assert_eq!(counts(&only(&[])), (0, 1));
    let mut strict = Report { fail_on: vec!["flaky".into()], ..only(&["TC-001", "TC-004"]) };
    strict.conclude();
    assert_eq!(counts(&strict), (1, 0));
}

#[test]
fn one_failure_in_a_thousand_is_not_rounded_to_success() {
    let mut report = only(&["TC-001"]);
    report.cases = vec![report.cases[0].clone(); 1000];
    report.cases[0].verdict = Verdict::Fail;
    report.conclude();
    assert!(summary(&report).ends_with("success rate 99%\n"));
}

#[test]
fn the_verdicts_are_written_though_another_file_cannot_be() {
    let run = tempfile::tempdir().unwrap();
    std::fs::create_dir(run.path().join("report.html")).unwrap();
    let error = write(&stored(), run.path()).unwrap_err();
    assert!(error.message.contains("report.html"), "{error}");
    assert_eq!(Report::read(run.path()).unwrap(), stored());
}

#[test]
fn a_regression_run_shows_each_cases_impact_with_its_limit() {
    let mut report = stored();
    let impact =
        serde_json::json!({"id": "TC-001", "impact": "HIGH", "affected": true, "reason": "It uses Save."});
    report.map.as_mut().unwrap().impacts.push(serde_json::from_value(impact).unwrap());
    assert!(
        markdown(&report).contains("| TC-001 | HIGH | yes | It uses Save. |\n\nUnchanged screens do not")
    );
    let page = html(&report, "nowhere".as_ref());
    assert!(page.contains("It uses Save.") && page.contains("do not prove unchanged logic"));
    report.cases.clear();
    assert!(markdown(&report).starts_with("# Notes smoke test: Readiness 72% (Conditional)"));
}
