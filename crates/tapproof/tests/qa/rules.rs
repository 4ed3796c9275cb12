//! How exact steps and expectations become verdicts.

use crate::project::Project;

const SAVE: &str = "tap --label Save --role button";

#[test]
fn a_missed_expectation_fails_with_what_was_observed_and_how_to_rerun() {
    let project = Project::lab("").count("A", "", 2);
    let outcome = project.qa("--var 'WHO=a b'").is(1, "fail").because("A", "\"Taps: 2\" is not shown");
    let case = outcome.case("A");
    assert!(case["items"][0]["observed"].as_str().unwrap().contains("Taps: 1"));
    assert_eq!(project.run(case["rerun"].as_str().unwrap().strip_prefix("tapproof ").unwrap()).status, 1);
}

#[test]
fn a_step_that_misses_fails_and_one_that_cannot_be_performed_is_inconclusive() {
    Project::lab("")
        .case("A", "", &["tap --label Count --expect-text Never --timeout 200"], &["--text 'Taps: 1'"])
        .case("B", "", &["wait --text Never --timeout 200"], &["--text Lab"])
        .case("C", "", &["tap --label Count", "tap --label Missing"], &["--text 'Taps: 1'"])
        .case("D", "", &["tap --label Locked"], &["--text Lab"])
        .case("E", "", &["tap --label Missing --if-present", "tap --label Count"], &["--text 'Taps: 1'"])
        .qa("--workers 3")
        .is(1, "fail fail inconclusive inconclusive pass")
        .because("C", "could not be performed");
}

#[test]
fn a_crash_fails_even_if_a_relaunch_follows_and_the_next_case_starts_afresh() {
    let outcome = Project::lab("")
        .case("A", "", &["tap --label Crash", "relaunch"], &["--text Lab"])
        .count("B", "", 1)
        .qa("")
        .is(1, "fail pass")
        .because("A", "crashed");
    assert!(outcome.case("A")["crash"]["summary"].as_str().unwrap().contains("IllegalStateException"));
}

#[test]
fn a_case_that_would_pass_had_the_app_done_nothing_is_inconclusive() {
    Project::lab("")
        .case("A", "", &["tap --label Nothing"], &["--text Lab"])
        .case("B", "", &["tap --label Nothing --expect-text Lab"], &["--text Lab"])
        .case("C", "", &["tap --label Missing --if-present"], &["--not-text Error"])
        .case("D", "", &["tap --label Nothing --expect-no-change"], &["--text 'Taps: 0'"])
        .case("E", "", &["tap --label Count"], &["--not-text Error"])
        .qa("--workers 3")
        .is(3, "inconclusive inconclusive inconclusive pass pass")
        .because("A", "${UNIQUE}");
}

#[test]
fn a_lost_save_does_not_pass_on_an_equal_item_from_an_earlier_run() {
    let (fill, equal) = ("fill --label Note 'Call the dentist'", "--text 'Call the dentist'");
    let project = Project::pocket(
        "reset: data\nprecondition_presets:\n  editor: {steps: ['`tap --label \"Add note\"`']}",
    )
    .case("A", "", &["tap --label 'Add note'", fill, SAVE], &[equal])
    .case("B", "preconditions: [editor]", &[fill, SAVE], &[equal])
    .case("C", "", &["tap --label 'Add note'", fill, SAVE], &[equal, "--seen --text 'Note saved'"])
    .case("D", "", &["tap --label 'Add note'", fill, SAVE], &[&format!("--seen {equal}")]);
    let broken = project.phone(&["lost-save"]);
    project
        .qa(&format!("--target {broken}"))
        .is(3, "inconclusive inconclusive inconclusive inconclusive")
        .because("B", "proves nothing");
    // Where the item is there once more than before, the save has been seen to work.
    project.qa("").is(3, "inconclusive pass pass pass");
}

#[test]
fn text_that_stays_in_its_field_is_not_shown() {
    let steps = ["tap --label 'Add note'", "fill --label Note Milk", SAVE];
    let project = Project::pocket("").case("A", "", &steps, &["--text Milk --timeout 300"]);
    project.qa(&format!("--target {}", project.phone(&["dead-save"]))).is(1, "fail");
}

#[test]
fn seen_needs_something_that_appears_anew() {
    let passing = ["tap --label Count", "tap --label Count"];
    Project::lab("")
        .case("A", "", &passing, &["--seen --text 'Taps: 1'", "--text 'Taps: 2'"])
        .case("B", "", &passing, &["--seen --text 'Taps: 0' --timeout 200"])
        .case("C", "", &passing, &["--seen --text Remembered"])
        .case("D", "", &[passing[0], passing[1], "expect --seen --text 'Taps: 1'"], &["--text 'Taps: 2'"])
        .case("E", "", &[passing[0], "expect --seen --text Remembered"], &["--text 'Taps: 1'"])
        .qa("--workers 2")
        .is(1, "pass fail fail pass fail");
}

#[test]
fn expectations_wait_for_loading_and_must_hold_together() {
    Project::lab("")
        .case("A", "", &["tap --label Load"], &["--text Arrived", "--not-text Loading"])
        .case(
            "B",
            "",
            &["tap --label Count", "tap --label Count"],
            &["--text 'Taps: 1' --timeout 200", "--text 'Taps: 2' --timeout 200"],
        )
        .qa("")
        .is(1, "pass fail");
}

#[test]
fn nothing_passes_while_the_app_is_still_loading() {
    let steps = [
        "tap --label Shop --role tab",
        "tap --label Add --near Granola",
        "tap --label Cart",
        "tap --label Checkout",
    ];
    let project = Project::pocket("").case("A", "timeout_seconds: 12", &steps, &["--not-text Error"]);
    project.qa(&format!("--target {}", project.phone(&["endless-spinner"]))).is(3, "inconclusive");
}

#[test]
fn a_case_that_outlasts_its_timeout_is_inconclusive() {
    Project::lab("")
        .case("A", "timeout_seconds: 2", &["wait --text Never --timeout 600000"], &["--text Lab"])
        .qa("")
        .is(3, "inconclusive")
        .because("A", "time ran out");
}

#[test]
fn an_absence_proves_nothing_once_the_app_has_left_the_front() {
    let launcher = format!("--not-text Error --package {}", tapproof_sample::LAUNCHER_ID);
    Project::lab("")
        .case("A", "", &["press home"], &["--not-text Error"])
        .case("B", "", &["press home"], &[&launcher])
        .qa("")
        .is(3, "inconclusive pass")
        .because("A", "Another app is in front");
}

#[test]
fn the_apps_name_on_the_home_screen_is_not_the_app() {
    Project::pocket("")
        .case("A", "", &["press home"], &["--text Pocket"])
        .qa("")
        .is(3, "inconclusive")
        .because("A", "home screen");
}

#[test]
fn a_deep_link_that_changes_nothing_proves_nothing() {
    Project::pocket("")
        .case("A", "", &["open-url pocket://notes"], &["--not-text Error"])
        .case("B", "", &["open-url pocket://shop"], &["--not-text Error"])
        .qa("")
        .is(3, "inconclusive pass")
        .because("A", "had no effect");
}

#[test]
fn a_launch_among_the_steps_is_performed() {
    let project = Project::pocket("");
    let steps =
        format!("- `tap --label 'Add note'`\n- `fill --label Note Milk`\n- `{SAVE}`\n- Launch the app.");
    project.write(
        "tests/cases/TC-1.md",
        format!("## Steps\n{steps}\n## Expected\n- `expect --text Milk --timeout 300`"),
    );
    project.qa("").is(0, "pass");
    project.qa(&format!("--target {}", project.phone(&["forgetful-storage"]))).is(1, "fail");
}

#[test]
fn a_healthy_connection_is_not_offline() {
    Project::lab("")
        .case("A", "", &["tap --label Count"], &["--connection offline --timeout 0"])
        .case("B", "", &["tap --label Count"], &["--connection online"])
        .qa("")
        .is(1, "fail pass");
}
