//! No planted bug gets a Pass.

use tapproof_sample::BUGS;
use tapproof_testkit::TestHome;

use crate::{Demo, case};

#[test]
fn each_bug_is_caught_by_the_case_that_covers_it() {
    std::thread::scope(|threads| {
        for share in BUGS.chunks(BUGS.len().div_ceil(3)) {
            threads.spawn(move || {
                for bug in share {
                    let result = &Demo::new(Some(bug.name)).run(case(bug.case.unwrap()).0)[0];
                    assert_eq!(result["verdict"], "fail", "{}: {}", bug.name, result["reason"]);
                }
            });
        }
    });
}

#[test]
fn a_bug_in_the_demo_fails_its_case_alone() {
    let run = TestHome::new().run("demo --bug wrong-total --json");
    let report = run.json();
    let others = report["cases"].as_array().unwrap().iter().filter(|case| case["verdict"] != "pass");
    assert_eq!(others.map(|case| &case["id"]).collect::<Vec<_>>(), ["TC-006"]);
    assert_eq!(run.status, 1);
}

#[test]
fn the_bugs_are_listed_name_first() {
    let listing = TestHome::new().run("demo --list-bugs").ok().stdout;
    let names: Vec<_> = listing.lines().filter_map(|line| line.split_whitespace().next()).collect();
    assert_eq!(names, BUGS.iter().map(|bug| bug.name).collect::<Vec<_>>());
}

/// The verdict of a case with no care taken in its writing: no unique text, and one plain expectation.
fn verdict(bug: Option<&str>, steps: &[&str], expected: &str) -> String {
    let demo = Demo::new(bug);
    let steps = steps.join("`\n- `");
    let text = format!(
        "---\nid: TC-900\ntitle: Careless\n---\n## Steps\n- `{steps}`\n## Expected\n- `expect {expected}`\n"
    );
    demo.home.write("cases/TC-900.md", text);
    demo.run("cases/TC-900.md")[0]["verdict"].as_str().unwrap().into()
}

#[track_caller]
fn passes_only_without(bug: &str, steps: &[&str], expected: &str) {
    assert_eq!([None, Some(bug)].map(|bug| verdict(bug, steps, expected)), ["pass", "fail"]);
}

#[test]
fn text_left_in_the_field_by_a_dead_save_is_no_pass() {
    let steps = ["tap --label 'Add note'", "fill --label Note 'Buy milk'", "tap --label Save"];
    passes_only_without("dead-save", &steps, "--text 'Buy milk'");
}

#[test]
fn an_equal_item_from_before_does_not_hide_a_lost_save() {
    let steps = ["tap --label 'Add note'", "fill --label Note 'Water the plants'", "tap --label Save"];
    assert_eq!(verdict(Some("lost-save"), &steps, "--text 'Water the plants'"), "inconclusive");
}

#[test]
fn an_error_that_comes_late_breaks_an_absence() {
    passes_only_without(
        "late-error",
        &["tap --label More", "tap --label 'Sync now'"],
        "--not-text 'Sync failed'",
    );
}

#[test]
fn an_optimistic_update_that_is_rolled_back_is_no_pass() {
    passes_only_without("rollback", &["tap --label Like --near 'Call the dentist'"], "--text '1 like'");
}
