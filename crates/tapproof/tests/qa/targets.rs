//! Choosing, borrowing, sharing and losing targets, and `qa launch`.

use crate::project::{Outcome, Project};

#[test]
fn a_run_borrows_the_tasks_target_and_gives_it_back() {
    let project = Project::lab("").count("A", "", 1);
    let phone = project.phone(&[]);
    project.run(&format!("app attach {phone}")).ok();
    assert_eq!(project.qa("").is(0, "pass").case("A")["target"], phone.as_str());
    project.run("app expect --text 'Taps: 1'").ok();
    project.qa(&format!("--task other --target {phone}")).refused(3, "in use");
}

#[test]
fn a_target_that_a_run_started_ends_with_it() {
    let project = Project::lab("").count("A", "", 1).count("B", "", 1);
    project.qa("--workers 2").is(0, "pass pass");
    let targets = project.run("app targets --json").json();
    assert!(
        targets["targets"].as_array().unwrap().iter().all(|target| target["platform"] != "sample"),
        "{targets}"
    );
}

#[test]
fn a_target_of_another_platform_is_refused() {
    let project = Project::new("app_package: dev.example.app").count("A", "", 1);
    project.qa(&format!("--target {}", project.phone(&[]))).refused(2, "no app for it");
}

#[test]
fn a_chain_stays_on_one_target() {
    let mut project = Project::lab("");
    for chain in ["A", "B", "C"] {
        let after = |link| format!("depends_on: [{chain}{link}]");
        project = project.count(&format!("{chain}1"), "", 1).count(&format!("{chain}2"), &after(1), 2).count(
            &format!("{chain}3"),
            &after(2),
            3,
        );
    }
    let outcome = project.qa("--workers 3").is(0, &["pass"; 9].join(" "));
    for chain in outcome.cases().chunks(3) {
        assert!(chain.iter().all(|case| case["target"] == chain[0]["target"]));
    }
}

#[cfg(unix)]
#[test]
fn independent_cases_run_at_once_and_a_serial_one_runs_alone() {
    // Each of a pair waits for the other, so neither ends unless both run at once.
    let meets = |own: &str, other: &str| {
        format!(
            "setup: touch {own} busy-{own}; until [ -e {other} ]; do sleep 0.05; done\nteardown: rm busy-{own}"
        )
    };
    let alone = "serial: true\nsetup: sleep 0.5; ! ls busy-*\nteardown: sleep 0.5; ! ls busy-*";
    let outcome = Project::lab("")
        .count("A", &meets("a", "b"), 1)
        .count("B", &meets("b", "a"), 1)
        .count("C", alone, 1)
        .count("D", &meets("d", "e"), 1)
        .count("E", &meets("e", "d"), 1)
        .qa("--workers 3")
        .is(0, "pass pass pass pass pass");
    assert_eq!(outcome.case("C")["warnings"], serde_json::json!([]));
}

#[cfg(unix)]
#[test]
fn a_target_that_drops_out_hands_its_chain_to_another() {
    // The chains wait for each other, so each begins on a phone of its own. One phone has a loose cable.
    let steps = [
        "tap --label Remember",
        "open-url pocket://notes",
        "tap --label More --role tab",
        "tap --label Unplug --if-present",
        "open-url pocket://lab",
    ];
    let mut project = Project::lab("reset: data");
    for (own, other) in [("A", "B"), ("B", "A")] {
        let meets = format!("setup: touch {own}; until [ -e {other} ]; do sleep 0.05; done");
        project = project.remember(&format!("{own}1"), &meets, 1).case(
            &format!("{own}2"),
            &format!("depends_on: [{own}1]"),
            &steps,
            &["--text 'Remembered: 2'"],
        );
    }
    let (sound, loose) = (project.phone(&[]), project.phone(&["loose-cable"]));

    let outcome = project.qa(&format!("--target {sound} --target {loose}")).is(0, "pass pass pass pass");
    assert!(
        outcome.report["notices"].to_string().contains("moves to another target"),
        "{}",
        outcome.ran.stderr
    );
    assert!(outcome.cases().iter().all(|case| case["target"] == sound.as_str()));
    let attempts = outcome.cases().iter().map(|case| case["attempts"].as_array().unwrap().len());
    assert_eq!(attempts.sum::<usize>(), 6);
}

#[test]
fn the_only_target_is_reconnected_after_it_drops_out() {
    let project = Project::pocket("")
        .case("A", "", &["tap --label More --role tab", "tap --label Unplug"], &["--not-text Error"])
        .case("B", "", &["tap --label Like --near 'Water the plants'"], &["--text '1 like'"]);
    let phone = project.phone(&["loose-cable"]);
    project.qa(&format!("--target {phone}")).is(3, "inconclusive pass").because("A", "dropped out");
}

#[test]
fn launch_reaches_a_preset_and_leaves_the_task_attached() {
    let presets = "precondition_presets:\n  counted: {steps: ['`tap --label Count`']}\n  lost: {steps: ['`tap --label Missing`']}";
    let project = Project::lab(presets).count("A", "", 1);
    let first = project.run("qa launch --preset counted --json").ok().json();
    assert!(first["screen"].as_str().unwrap().contains("Taps: 1"));
    project.run("app tap --label Count --expect-text 'Taps: 2'").ok();

    assert_eq!(project.run("qa launch --json").ok().json()["target"]["id"], first["target"]["id"]);
    project.run("app expect --text 'Taps: 0'").ok();
    Outcome::from(project.run("qa launch --preset countd --json")).refused(2, "countd");
    Outcome::from(project.run("qa launch --preset lost --json")).refused(3, "`lost` was not reached");
    project.run("app snapshot").ok();
}

#[cfg(unix)]
#[test]
fn a_fail_before_a_drop_out_still_makes_a_later_pass_flaky() {
    // The hook's answer makes the first try miss, the retry pull the cable, and the third try pass.
    let hook =
        "hooks:\n  next: echo >> tries; set -- Sync Unplug Scanner; shift $(($(wc -l < tries) - 1)); echo $1";
    let steps = [
        "capture WORD --run next",
        "tap --label More --role tab",
        "tap --label ${WORD} --label-match prefix",
    ];
    let project =
        Project::pocket(hook).case("A", "retry: 1", &steps, &["--text 'Scan a receipt' --timeout 300"]);
    let [one, other] = [(); 2].map(|()| project.phone(&["loose-cable"]));
    let outcome = project.qa(&format!("--target {one} --target {other} --fail-on flaky")).is(1, "pass");
    assert_eq!(outcome.case("A")["attempts"].as_array().unwrap().len(), 3);
}
