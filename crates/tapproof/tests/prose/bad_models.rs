//! Models that are down, malformed, looping or lying.

use serde_json::Value;

use crate::script::{final_lines, opinion};
use crate::{ADD_NOTE, NOTE_IS_LISTED, Project, adding_a_note, assert_ends};

/// It holds whatever the runner does, so only the runner's own failure can keep the case from passing.
const HARMLESS: &str = "- `expect --not-text Error`";

#[test]
fn a_runner_that_is_down_loses_no_other_result() {
    let project = Project::new("- `tap --label Shop --role tab`", "- `expect --text Coffee`");
    project.case("TC-002", ADD_NOTE, HARMLESS);
    for _ in 0..5 {
        project.script.raw(429, "slow down");
    }
    let ran = project.run_with(&[], &project.model());
    assert_eq!(ran.status, 3);
    assert_ends(&ran.json()["cases"][0], "pass", "");
    assert_ends(&ran.json()["cases"][1], "inconclusive", "HTTP 429");
}

#[test]
fn a_malformed_runner_is_inconclusive() {
    let project = Project::new(ADD_NOTE, HARMLESS);
    project.script.raw(200, "PASS");
    project.script.raw(200, "{\"status\": \"done\"");
    assert_ends(&project.run(&[]), "inconclusive", "malformed");
}

#[test]
fn a_runner_that_goes_in_circles_is_stopped() {
    let project = Project::new(ADD_NOTE, HARMLESS);
    for _ in 0..30 {
        project.script.runner("continue", &["tap --label Shop --role tab", "tap --label Notes --role tab"]);
    }
    assert_ends(&project.run(&[]), "inconclusive", "no progress");
}

#[test]
fn a_runner_has_twenty_actions() {
    let project = Project::new(ADD_NOTE, HARMLESS);
    project.script.runner("continue", &["tap --label Shop --role tab"]);
    project.script.runner("done", &["tap --label Add --near Coffee"; 25]);
    let case = project.run(&[]);
    assert_ends(&case, "inconclusive", "more than 20 actions");
    assert_eq!(case["actions"].as_array().unwrap().len(), 20);
}

#[test]
fn a_runner_that_only_claims_to_be_done_is_found_out() {
    let project = Project::new(ADD_NOTE, HARMLESS);
    project.script.runner("done", &[]);
    assert_ends(&project.run(&[]), "inconclusive", "step not done");
}

#[test]
fn a_judge_that_always_says_pass_passes_no_bug() {
    let invented: fn(&str) -> Value = |_| opinion(true, Some("All is well"));
    let irrelevant: fn(&str) -> Value = |prompt| opinion(true, final_lines(prompt).next());
    for (judge, why) in [(invented, "not in the record"), (irrelevant, "failed its exam")] {
        let steps = "- `tap --label \"Add note\"`\n- `fill --label Note \"Café\"`\n- `tap --label Save --role button`";
        let project = Project::new(steps, "- The new note is first in the list.");
        project.script.judge_with(judge);
        for bug in ["dead-save", "lost-save", "dropped-characters"] {
            assert_ends(&project.run(&[bug, "injection"]), "inconclusive", why);
        }
        let exam = project.home.run(&format!("qa check-model {}", project.model()));
        assert!(exam.status == 1 && exam.stdout.contains("passed 4 of 4 broken records"), "{}", exam.stdout);
    }
}

#[test]
fn a_stored_run_is_judged_again_with_no_target() {
    let project = Project::new(ADD_NOTE, NOTE_IS_LISTED);
    adding_a_note(&project.script);
    let flags = format!("{} --judge-model \"cmd:tapproof-has-no-such-program; exit 1\"", project.model());
    assert_ends(&crate::first_case(&project.run_with(&[], &flags)), "inconclusive", "did not answer");
    assert_eq!(project.home.run("qa judge out").status, 2);
    let again = project.home.run(&format!("qa judge out --json {}", project.model())).ok();
    assert_ends(&crate::first_case(&again), "pass", "");
    assert_eq!(crate::first_case(&again)["modelCalls"], 4, "the runner's two, and each judge's one");
    assert!(!project.read("out/junit.xml").contains("<error"));
    let sent = crate::files_under(&project.home.folder().join("out/evidence"))
        .into_iter()
        .map(|file| file.display().to_string());
    let sent: Vec<_> = sent.filter(|name| name.contains("-runner") || name.contains("-judge-")).collect();
    assert_eq!(sent.len(), 3, "{sent:?}");
}

#[test]
fn judging_again_weighs_every_repeat() {
    // Only the second repeat finds the first one's note, and a third note with it.
    let steps = "- `tap --label \"Add note\"`\n- `fill --label Note \"${UNIQUE}\"`\n- `tap --label Save --role button`";
    let project = Project::new(steps, "- \"3 notes\" shows.");
    project.home.write("tests/qa-suite.md", "---\nsuite: Pocket\napp_sample: true\n---\n");
    let unjudged = project.run_with(&[], "--repeat 2 --judge-model \"cmd:exit 1;\"");
    assert_ends(&crate::first_case(&unjudged), "inconclusive", "did not answer");
    let again = project.home.run(&format!("qa judge out --json {}", project.model()));
    assert_ends(&crate::first_case(&again), "fail", "3 notes");
}

#[cfg(unix)]
#[test]
fn judging_again_forgets_an_attempt_that_was_retried_but_not_one_that_was_repeated() {
    for (retry, flags, verdict) in [(1, "", "pass"), (0, "--repeat 2", "inconclusive")] {
        let project = Project::new("- `tap --label Shop --role tab`", "- \"Coffee\" shows.");
        // The first attempt's setup fails, and the second meets a judge that fails everything.
        let keys = format!("retry: {retry}\nsetup: test -e tried || ! touch tried\ntitle:");
        project
            .home
            .write("tests/cases/TC-001.md", project.read("tests/cases/TC-001.md").replace("title:", &keys));
        project.home.write("no.json", opinion(false, None).to_string());
        let strict = project.run_with(&[], &format!("{flags} --judge-model 'cmd:cat ./no.json'"));
        assert_ends(&crate::first_case(&strict), "fail", "");
        let again = project.home.run(&format!("qa judge out --json {}", project.model()));
        assert_ends(&crate::first_case(&again), verdict, "");
    }
}

#[test]
fn judging_again_does_not_pass_a_case_whose_repeat_was_skipped() {
    let project = Project::new("- `tap --label Shop --role tab`", "- `expect --text Coffee`");
    let mut report = project.run_with(&[], "").ok().json();
    (report["cases"][0]["verdict"], report["cases"][0]["skip"]) = ("skipped".into(), "budget".into());
    project.home.write("out/report.json", report.to_string());
    assert_eq!(project.home.run("qa judge out").status, 3);
}
