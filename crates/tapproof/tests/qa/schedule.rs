//! Selection, the time budget, interim reports and repeats.

use crate::project::{Outcome, Project};

#[test]
fn a_selected_case_brings_its_dependencies() {
    let project =
        Project::lab("").count("A", "", 1).count("B", "tags: [smoke]\ndepends_on: [A]", 2).count("C", "", 1);
    assert_eq!(project.qa("--tag smoke").is(0, "pass pass").order(), "A B");
    assert_eq!(
        Outcome::from(project.run("qa run tests/cases/B.md --json")).is(0, "pass pass").order(),
        "A B"
    );
}

#[test]
fn a_case_whose_dependency_is_marked_skip_keeps_the_run_from_green() {
    let project =
        Project::lab("").count("A", "skip: true", 1).count("B", "depends_on: [A]", 2).count("C", "", 1);
    project.qa("").is(3, "skipped skipped pass");
}

#[test]
fn an_interim_report_follows_every_fifth_case_of_more_than_five() {
    let with =
        |cases| (0..cases).fold(Project::lab(""), |project, at| project.count(&format!("C{at}"), "", 1));
    let interims = |cases| with(cases).qa("--workers 2").ran.ok().stderr.matches("Interim report").count();
    assert_eq!((interims(5), interims(6), interims(11)), (0, 1, 2));
}

#[test]
fn the_budget_ends_a_case_and_skips_the_rest() {
    let project = Project::lab("")
        .case("A", "", &["wait --text Never --timeout 600000"], &["--text Lab"])
        .count("B", "", 1);
    let outcome =
        project.qa("--timeout 3 --out results").is(3, "inconclusive skipped").because("A", "time budget");
    assert_eq!(outcome.case("B")["skip"], "budget");
    assert!(outcome.ran.stderr.contains("will be skipped: B."), "{}", outcome.ran.stderr);
    assert!(project.read("results/junit.xml").contains("budget"));
}

#[test]
fn a_case_that_took_too_long_before_gives_way_to_those_that_fit() {
    let project = Project::lab("").count("A", "", 1).count("B", "", 1);
    project.qa("--cache cache").is(0, "pass pass");
    let mut files =
        std::fs::read_dir(project.folder().join("cache")).unwrap().map(|entry| entry.unwrap().path());
    let durations = files.find(|path| path.extension().is_some_and(|kind| kind == "json")).unwrap();
    // This text is also the fixture of the format.
    std::fs::write(
        &durations,
        r#"{"formatVersion":1,"cases":{"A":{"durationsMs":[3600000],"passed":true}}}"#,
    )
    .unwrap();
    let outcome = project.qa("--cache cache").is(3, "skipped pass").because("A", "3600.0 s");
    assert!(outcome.ran.stderr.contains("will be skipped: A."));

    std::fs::write(&durations, "{ torn").unwrap();
    project.qa("--cache cache").is(0, "pass pass");
}

#[test]
fn a_pass_on_a_retry_is_flaky_and_can_be_made_to_fail_the_run() {
    let project = Project::lab("").remember("A", "retry: 3", 2);
    let outcome = project.qa("").is(0, "pass");
    assert_eq!(
        (&outcome.case("A")["flaky"], outcome.case("A")["attempts"].as_array().unwrap().len()),
        (&true.into(), 2)
    );
    project.qa("--fail-on flaky,healed").is(1, "pass");
}

#[test]
fn a_retry_restarts_the_app() {
    let outcome = Project::lab("").count("A", "retry: 2", 2).qa("").is(1, "fail");
    assert_eq!(
        (&outcome.case("A")["flaky"], outcome.case("A")["attempts"].as_array().unwrap().len()),
        (&false.into(), 3)
    );
}

#[test]
fn over_repeats_the_worst_result_counts() {
    let project = Project::lab("").remember("A", "", 2).count("B", "", 1).count("C", "depends_on: [B]", 2);
    let outcome = project.qa("--repeat 3").is(1, "fail pass pass");
    assert_eq!((&outcome.case("A")["flaky"], &outcome.case("B")["flaky"]), (&true.into(), &false.into()));
    assert_eq!(outcome.order(), "A B C A B C A B C");
}

#[cfg(unix)]
#[test]
fn a_case_is_judged_while_the_next_one_runs() {
    let project = Project::lab("").count("B", "setup: touch next", 1);
    project.write(
        "tests/cases/A.md",
        "---\nid: A\n---\n## Steps\n- `tap --label Count`\n\n## Expected\n- It counts.\n",
    );
    let script = project.write(
        "tests/judge.sh",
        "cd \"$(dirname \"$0\")\"; until [ -e next ]; do sleep 0.05; done; touch overlapped",
    );
    let model = format!("cmd:sh {}", script.display());
    // The judge answers nothing, and only once the next case has begun.
    Outcome::from(project.run_args(["qa", "run", "tests", "--json", "--model", &model]))
        .is(3, "inconclusive pass");
    assert!(project.folder().join("tests/overlapped").exists());
}
