//! Broken cases that look, at first sight, as if another had vouched for them.

use crate::pocket::{Pocket, ran};

fn selected(pocket: &Pocket, flags: &str) -> Vec<String> {
    let report = pocket.run(&format!("qa run tests --regression affected --json {flags}")).json();
    ran(&report).into_iter().map(String::from).collect()
}

#[test]
fn a_screen_that_did_not_last_or_was_not_watched_vouches_for_nothing() {
    let like = ["tap --label Like --near \"Water the plants\""];
    let sync = ["tap --label More --role tab", "tap --label \"Sync now\""];
    let relaunch = [
        "tap --label \"Add note\"",
        "fill --label Note \"Milk ${UNIQUE}\"",
        "tap --label Save --expect-text \"3 notes\"",
        "relaunch",
    ];
    for (bug, steps, blind, broken) in [
        ("rollback", &like[..], "--seen --text \"1 like\"", "--text \"1 like\" --timeout 100"),
        ("late-error", &sync, "--text \"Sync started\"", "--not-text \"Sync failed\" --timeout 100"),
        ("forgetful-storage", &relaunch, "--text dentist", "--text \"Milk ${UNIQUE}\" --timeout 100"),
    ] {
        let pocket = Pocket::empty();
        pocket.case("TC-1", steps, blind);
        pocket.case("TC-2", steps, broken);
        pocket.run("qa run tests").ok();
        let run = pocket.run(&format!("qa run tests --regression affected --json {}", pocket.phone(bug)));
        assert_eq!((run.status, ran(&run.json())), (1, vec!["TC-1", "TC-2"]), "{bug}");
    }
}

#[test]
fn the_observation_waits_for_a_late_error_and_so_can_vouch_for_its_absence() {
    let pocket = Pocket::empty();
    pocket.case("TC-1", &["tap --label Shop --role tab"], "--text Coffee --not-text Error");
    pocket.run("qa run tests").ok();
    assert_eq!(selected(&pocket, ""), [""; 0]);
}

#[test]
fn only_a_launch_on_cleared_data_vouches_for_a_case_that_clears_it() {
    let pocket = Pocket::empty();
    pocket.case("TC-1", &["tap --label Shop --role tab"], "--label Cart");
    pocket.case("TC-2", &["tap --label Shop --role tab"], "--text Coffee");
    pocket.run("qa run tests").ok();
    assert_eq!(selected(&pocket, &pocket.phone("")), [""; 0], "every case clears, so the observation does");

    pocket.write("tests/qa-suite.md", "---\nsuite: Pocket\napp_sample: true\n---\n");
    pocket.declare("TC-2", "reset: data");
    pocket.run("qa run tests").ok();
    assert_eq!(selected(&pocket, &pocket.phone("")), ["TC-2"]);
    assert_eq!(selected(&pocket, ""), [""; 0], "a phone that the run starts has no data yet");
}

#[test]
fn editing_a_case_affects_those_that_depend_on_it() {
    let pocket = Pocket::empty();
    let add = |text: &str| {
        let fill = format!("fill --label Note {text}");
        pocket.case("TC-1", &["tap --label \"Add note\"", &fill, "tap --label Save"], "--text \"3 notes\"");
    };
    add("Milk");
    pocket.case("TC-2", &["expect --text Notes"], "--text Milk --timeout 100");
    pocket.declare("TC-2", "depends_on: [TC-1]");
    pocket.run("qa run tests").ok();
    add("Eggs");
    assert_eq!(selected(&pocket, ""), ["TC-1", "TC-2"]);
}

#[test]
fn another_value_for_a_variable_affects_the_cases_that_use_it() {
    let pocket = Pocket::empty();
    pocket.write("tests/qa-suite.md", "---\nsuite: Pocket\napp_sample: true\nvars: {PRODUCT: Coffee}\n---\n");
    pocket.case("TC-1", &["tap --label Shop --role tab"], "--text \"${PRODUCT}\" --timeout 100");
    pocket.case("TC-2", &["tap --label Shop --role tab"], "--label Cart");
    pocket.run("qa run tests").ok();
    assert_eq!(selected(&pocket, "--var PRODUCT=Coffee"), [""; 0]);
    assert_eq!(selected(&pocket, "--var PRODUCT=Caviar"), ["TC-1"]);
}

#[test]
#[cfg(unix)]
fn a_retry_makes_up_for_a_failure_and_a_repeat_does_not() {
    for (key, flags, passed) in
        [("retry: 1", "", "passed: true"), ("retry: 0", "--repeat 2", "passed: false")]
    {
        let pocket = Pocket::empty();
        pocket.case("TC-1", &["tap --label Shop --role tab"], "--label Cart");
        pocket.declare("TC-1", &format!("{key}\nsetup: test -e tried || {{ touch tried; false; }}"));
        pocket.run(&format!("qa run tests {flags}"));
        assert!(pocket.read("tests/routes/TC-1.sample.yaml").contains(passed), "{key}");
    }
}

#[test]
fn a_stale_copy_of_a_route_does_not_speak_for_the_case() {
    let pocket = Pocket::empty();
    pocket.case("TC-1", &["tap --label More --role tab"], "--label Preferences");
    pocket.run("qa run tests").ok();
    let old = pocket.read("tests/routes/TC-1.sample.yaml");
    pocket.case("TC-1", &["tap --label Shop --role tab"], "--label Cart");
    pocket.run("qa run tests").ok();
    for name in ["A", "Z"] {
        pocket.write(&format!("tests/routes/{name}.sample.yaml"), &old);
    }
    pocket.write("tests/routes/._TC-1.sample.yaml", b"\0\x05\x16\x07");
    assert_eq!(selected(&pocket, ""), [""; 0]);
    assert_eq!(selected(&pocket, &pocket.phone("extra-screen")), ["TC-1"]);
}

#[test]
fn the_first_release_s_map_and_routes_still_select_as_they_did() {
    let pocket = Pocket::with_cases();
    let files = [
        ("app-map.md", include_str!("first-release/app-map.md")),
        ("routes/TC-1.sample.yaml", include_str!("first-release/TC-1.sample.yaml")),
        ("routes/TC-2.sample.yaml", include_str!("first-release/TC-2.sample.yaml")),
        ("routes/TC-3.sample.yaml", include_str!("first-release/TC-3.sample.yaml")),
        ("routes/TC-4.sample.yaml", include_str!("first-release/TC-4.sample.yaml")),
    ];
    for (name, text) in files {
        pocket.write(&format!("tests/{name}"), text);
    }
    assert_eq!(selected(&pocket, "--frozen"), ["TC-3"]);
    assert_eq!(selected(&pocket, &format!("--frozen {}", pocket.phone("extra-screen"))), ["TC-1", "TC-3"]);
}

#[test]
fn no_route_vouches_for_the_absence_of_an_unlabelled_element() {
    let pocket = Pocket::empty();
    pocket.case("TC-1", &["tap --label Shop --role tab"], "--text Coffee --id error-icon --gone");
    pocket.run("qa run tests").ok();
    assert_eq!(selected(&pocket, ""), ["TC-1"]);
}
