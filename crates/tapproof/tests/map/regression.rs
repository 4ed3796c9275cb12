//! Choosing cases by what changed.

use std::process::Command;

use crate::pocket::{Pocket, ran, texts};

fn learnt() -> Pocket {
    let pocket = Pocket::with_cases();
    pocket.run("qa run tests").ok();
    pocket
}

#[test]
fn on_an_unchanged_app_one_case_vouches_for_the_form_and_nothing_is_written() {
    let pocket = learnt();
    let files =
        || ["app-map.md", "routes/TC-3.sample.yaml"].map(|file| pocket.read(&format!("tests/{file}")));
    let before = files();
    assert!(!before.concat().contains("Oat milk"));
    let run = pocket.run("qa run tests --regression affected --json").ok();
    assert_eq!(ran(&run.json()), ["TC-3"]);
    assert!(
        run.stderr.contains("Regression mode") && run.stderr.contains("do not prove unchanged logic"),
        "{}",
        run.stderr
    );
    assert_eq!(files(), before);
}

#[test]
fn a_renamed_button_selects_the_cases_that_use_it() {
    let pocket = learnt();
    let phone = pocket.phone("renamed-button");
    let diff = pocket.run(&format!("qa diff --json {phone}")).ok().json();
    assert!(texts(&diff["changes"]).contains(&"On \"New note\": Button \"Save\" removed"), "{diff}");
    let impacts: Vec<_> =
        diff["cases"].as_array().unwrap().iter().map(|case| case["impact"].as_str().unwrap()).collect();
    assert_eq!(impacts, ["LOW", "LOW", "HIGH", "HIGH"]);
    let run = pocket.run(&format!("qa run tests --regression affected --json {phone}"));
    assert_eq!((run.status, ran(&run.json())), (3, vec!["TC-3", "TC-4"]));

    // They did not pass, so they run again although the app is back as their routes have it.
    assert_eq!(ran(&pocket.run("qa run tests --regression affected --json").ok().json()), ["TC-3", "TC-4"]);
}

#[test]
fn a_new_screen_is_reported_and_the_cases_that_cross_its_door_are_medium() {
    let pocket = learnt();
    let report = pocket
        .run(&format!("qa run tests --regression affected --json {}", pocket.phone("extra-screen")))
        .ok()
        .json();
    assert_eq!(ran(&report), ["TC-1", "TC-3"]);
    assert_eq!(report["map"]["impacts"][0]["impact"], "MEDIUM");
    assert!(
        texts(&report["map"]["changes"]).contains(&"New screen \"Offers\""),
        "{}",
        report["map"]["changes"]
    );
}

#[test]
fn new_and_edited_cases_are_affected_and_a_run_with_none_exits_0() {
    let pocket = learnt();
    let browsing = "qa run tests/cases/TC-1.md tests/cases/TC-2.md --regression affected --json";
    assert_eq!(ran(&pocket.run(browsing).ok().json()), [""; 0]);
    pocket.case("TC-2", &["tap --label More --role tab", "tap --label Preferences"], "--label Volume");
    pocket.case("TC-5", &["tap --label Shop --role tab"], "--label Cart");
    assert_eq!(
        ran(&pocket.run("qa run tests --regression affected --json").ok().json()),
        ["TC-2", "TC-3", "TC-5"]
    );
}

#[test]
fn the_modes_by_flag_and_by_keyword() {
    let pocket = learnt();
    assert_eq!(ran(&pocket.run("qa run tests --regression diff --json").ok().json()), [""; 0]);
    for request in ["tests --regression", "回帰テストをして", "'run a regression test'"] {
        let run = pocket.run(&format!("qa run {request} --json")).ok();
        assert_eq!(
            (run.json()["regression"].as_str(), ran(&run.json()).len()),
            (Some("all"), 4),
            "{request}"
        );
        assert!(
            run.stderr.find("Case TC-3") < run.stderr.find("Case TC-1"),
            "the affected come first:\n{}",
            run.stderr
        );
    }
}

#[test]
fn with_no_base_it_says_so_and_takes_all_cases() {
    let pocket = Pocket::with_cases();
    assert!(pocket.run("qa diff").ok().stdout.contains("There is no base"));
    let run = pocket.run("qa run tests --regression affected --json").ok();
    assert!(run.stderr.contains("There is no base"));
    assert_eq!(ran(&run.json()).len(), 4);
}

#[test]
#[ignore = "needs git"]
fn the_base_may_be_a_revision() {
    let pocket = learnt();
    for words in ["init -q", "add tests", "-c user.name=Test -c user.email=test@example.com commit -qm base"]
    {
        assert!(
            Command::new("git")
                .args(words.split(' '))
                .current_dir(pocket.folder())
                .status()
                .unwrap()
                .success()
        );
    }
    let phone = pocket.phone("extra-screen");
    pocket.run(&format!("qa run tests {phone}")).ok();
    assert!(!pocket.run(&format!("qa diff {phone}")).ok().stdout.contains("MEDIUM"));
    assert!(pocket.run(&format!("qa diff --base HEAD {phone}")).ok().stdout.contains("MEDIUM TC-1"));
    assert_eq!(pocket.run("qa diff --base=--output=x").status, 2);
}

#[test]
fn two_files_are_compared_with_no_target() {
    let pocket = learnt();
    pocket.write(
        "new.md",
        pocket
            .read("tests/app-map.md")
            .replace("Switch \"Reminders\" (id=\"reminders\")", "Switch \"Alerts\""),
    );
    let diff = pocket.run("qa diff tests/app-map.md new.md").ok().stdout;
    assert!(
        diff.contains("Switch \"Alerts\" added")
            && diff.contains("Affected: 1 of 4")
            && diff.contains("HIGH   TC-2"),
        "{diff}"
    );
    assert_eq!(pocket.run("qa diff tests/app-map.md missing.md").status, 2);
}

#[test]
fn a_change_behind_a_preset_that_presses_a_button_is_seen_and_no_data_is_cleared_for_it() {
    let pocket = Pocket::empty();
    pocket.write(
        "tests/qa-suite.md",
        "---\nsuite: Pocket\napp_sample: true\nreset: data\nprecondition_presets:\n  writing:\n    steps: ['`tap --label \"Add note\"`']\n---\n",
    );
    pocket.case("TC-1", &["fill --label Note Keepsake", "tap --label Save"], "--text Keepsake");
    pocket.declare("TC-1", "preconditions: [writing]");
    let phone = pocket.phone("");
    pocket.run(&format!("qa run tests {phone}")).ok();
    for command in ["qa diff", "qa run tests --regression diff"] {
        pocket.run(&format!("{command} {phone}")).ok();
    }
    pocket.write("tests/other/qa-suite.md", "---\nsuite: Other\napp_sample: true\n---\n");
    assert!(pocket.run(&format!("qa launch tests/other {phone}")).ok().stdout.contains("Keepsake"));
    let diff = pocket.run(&format!("qa diff {}", pocket.phone("renamed-button"))).ok().stdout;
    assert!(diff.contains("HIGH   TC-1: it uses Button \"Save\""), "{diff}");
}
