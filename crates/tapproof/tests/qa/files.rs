//! Planning, bad files, bad options and the folder of the reports.

use serde_json::json;

use crate::project::{Outcome, Project};

#[test]
fn a_plan_needs_no_target_and_shows_order_presets_and_skips() {
    let project = Project::lab("precondition_presets:\n  base: {}\n  ready: {depends_on: base}")
        .count("A", "priority: low", 1)
        .count("B", "priority: critical\ndepends_on: [A]", 2)
        .count("C", "preconditions: [ready]", 1)
        .count("D", "skip: true", 1);
    let plan = project.run("qa plan tests --json").ok().json();
    assert_eq!((&plan["order"], &plan["skipped"]), (&json!(["C", "A", "B"]), &json!(["D"])));
    insta::assert_snapshot!(project.run("qa plan tests").ok().stdout, @r"
    Trial: 3 to run, 1 skipped
       1. C Case C (medium; presets base, ready)
       2. A Case A (low)
       3. B Case B (critical; after A)
     skip D Case D (marked `skip: true`)
    ");
    assert_eq!(project.daemon_pid(), None);
}

#[test]
fn a_bad_file_is_named_with_its_line_and_nothing_runs() {
    let sound = || Project::lab("setup: echo ran > ran").count("A", "", 1);
    let bad = [
        (sound().count("B", "priorty: high", 1), "B.md:4"),
        (sound().count("B", "depends_on: [C]", 1).count("C", "depends_on: [B]", 1), ".md:4"),
        (sound().count("B", "preconditions: [nowhere]", 1), "B.md:4"),
        (sound().case("B", "", &["tap --label '${NOBODY}'"], &["--text Lab"]), "B.md:7"),
        (sound().case("B", "", &["capture CODE --run nothing"], &["--text Lab"]), "B.md:7"),
        (sound().case("B", "", &["fill --label Name --secret UNDECLARED"], &["--text Lab"]), "B.md:7"),
        (sound().case("B", "", &["tap --lable Count"], &["--text Lab"]), "B.md:7"),
        (sound().case("B", "", &["tap --label Count"], &[]), "B.md"),
        (Project::lab("hooks: [unclosed").count("A", "", 1), "qa-suite.md:"),
        (Project::lab("test_cases:\n  - {id: A, path: cases/gone.md}"), "qa-suite.md:6"),
    ];
    for (project, place) in bad {
        project.qa("").refused(2, place);
        assert_eq!((project.read("tests/ran"), project.daemon_pid()), (String::new(), None), "{place}");
    }
}

#[test]
fn a_mistyped_path_is_an_error() {
    let project = Project::lab("").count("A", "", 1);
    Outcome::from(project.run("qa run tests/qa-suit.md --json")).refused(2, "qa-suit.md");
}

#[test]
fn a_case_runs_the_same_however_it_was_saved() {
    let project = Project::lab("");
    let case = |id: &str, steps: &str, expected: &str| {
        format!(
            "---\nid: {id}\n---\n{steps}\n- `tap --label Count`\n\n{expected}\n- `expect --text 'Taps: 1'`\n"
        )
    };
    project.write(
        "tests/cases/A.md",
        format!("\u{feff}{}", case("A", "## Steps", "## Expected").replace('\n', "\r\n")),
    );
    project.write("tests/cases/B.md", case("B", "## STEPS", "## expected results"));
    project.write("tests/cases/C.md", case("C", "##\u{3000}操作意図", "## 期待結果\u{3000}"));
    let outcome = project.qa("").is(0, "pass pass pass");
    assert!(outcome.cases().iter().all(|case| case["items"].as_array().unwrap().len() == 1));
}

#[test]
fn bad_options_are_refused() {
    let project = Project::lab("secrets: [KEY]").count("A", "", 1);
    for (flags, words) in [
        ("--var NAME", "NAME=VALUE"),
        ("--var UNIQUE=1", "UNIQUE"),
        ("--var KEY=1", "is a secret"),
        ("--workers 0", "--workers"),
        ("--repeat 0", "--repeat"),
        ("--shard 3/2", "--shard"),
        ("--fail-on slow", "--fail-on"),
        ("--tag smok", "smok"),
        ("--app gone.apk", "not there"),
        ("--out tests/qa-suite.md", "cannot write"),
    ] {
        project.qa(flags).refused(2, words);
    }
    project.qa("--target demo-9").refused(3, "demo-9");
    Project::new("app_package: dev.example.app").count("A", "", 1).qa("--workers 2").refused(2, "--workers");
}

#[test]
fn a_run_in_which_nothing_ran_is_not_green() {
    Project::lab("").count("A", "skip: true", 1).qa("").is(3, "skipped");
    Project::lab("").count("A", "skip: true", 1).count("B", "", 1).qa("").is(0, "skipped pass");
}

#[test]
fn an_earlier_report_never_speaks_for_a_run_that_could_not_start() {
    let project = Project::lab("").count("A", "", 1);
    project.qa("--out results").is(0, "pass");
    project.write("results/mine.txt", "kept");
    project.qa("--out results --target demo-9").refused(3, "demo-9");
    assert_eq!(
        ["report.json", "junit.xml", "mine.txt"].map(|name| project.read(&format!("results/{name}"))),
        ["", "", "kept"]
    );
}

#[test]
fn evidence_that_a_person_collected_is_never_replaced() {
    let project = Project::lab("").count("A", "", 1);
    project.write("results/evidence/A/1-end.png", "mine");
    project.qa("--out results").refused(2, "did not write");
    assert_eq!(project.read("results/evidence/A/1-end.png"), "mine");
}

#[test]
fn init_writes_a_suite_that_plans_and_replaces_nothing() {
    let project = Project(tapproof_testkit::TestHome::new());
    project.write("package.json", r#"{"name": "shop", "devDependencies": {"vite": "*"}}"#);
    project.run("qa init").ok();
    assert_eq!(project.run("qa plan tests --json").ok().json()["cases"].as_array().unwrap().len(), 1);
    project.write("tests/qa-suite.md", "mine");
    assert_eq!((project.run("qa init").status, project.read("tests/qa-suite.md")), (2, "mine".into()));
}
