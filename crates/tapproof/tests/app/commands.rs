use std::{fs, path::Path};

use tapproof_testkit::TestHome;

use crate::{attached, code};

#[test]
fn an_action_prints_what_changed_with_refs_that_work() {
    let home = attached("");
    let tapped = home.run("app tap --label 'Add note'").ok().stdout;
    insta::assert_snapshot!(tapped.split_once('\n').unwrap().1, @r#"
    - 17 elements
    + @e18 button "Back"
    + @e19 heading "New note"
    + @e20 textbox "Note"
    + @e21 button "Save" disabled
    + @e22 button "Discard"
    "#);
    let filled = home.run_args(["app", "fill", "@e20", "東京 🗼\n$(two)", "--json"]).ok().json();
    assert_eq!(filled["changes"]["updated"][0]["value"], "東京 🗼\n$(two)");
    assert!(["ok", "dispatched", "changed", "settled"].iter().all(|key| filled[key] == true), "{filled}");
    assert_eq!(code(&home.run("app tap @e21 --json")), "stale_ref");
}

#[test]
fn a_snapshot_in_json_has_the_documented_keys() {
    let home = attached("");
    let snapshot = home.run("app snapshot --json").ok().json();
    let keys: Vec<&String> = snapshot["elements"][0].as_object().unwrap().keys().collect();
    assert_eq!(keys, ["ref", "role", "label", "value", "id", "bounds", "states", "depth"]);
    let all = home.run("app snapshot --all --json").ok().json();
    assert!(all["elements"].as_array().unwrap().len() > snapshot["elements"].as_array().unwrap().len());
}

#[test]
fn bad_usage_is_status_2_also_in_json() {
    let home = TestHome::new();
    for line in [
        "app tap",
        "app tap --lable x",
        "app wait",
        "app press warp",
        "app tap --at 1",
        "app fill @e1 x --expect-text y",
    ] {
        let ran = home.run(&format!("{line} --json"));
        assert_eq!((ran.status, code(&ran).as_str()), (2, "bad_usage"), "{line}");
    }
    let ran = home.run("app snapshot --json");
    assert_eq!((ran.status, code(&ran).as_str()), (1, "not_attached"));
}

#[test]
fn a_printed_text_is_one_object_in_json() {
    let home = TestHome::new();
    for line in ["skill", "completions bash"] {
        let text = home.run(&format!("{line} --json")).ok().json()["text"].clone();
        assert_eq!(text.as_str().unwrap().trim_end(), home.run(line).ok().stdout.trim_end());
    }
}

#[test]
fn a_wait_that_times_out_fails_only_when_required() {
    let home = attached("");
    assert_eq!(home.run("app wait --text Never --timeout 50 --json").ok().json()["timedOut"], true);
    assert_eq!(home.run("app wait --text Notes --json").ok().json()["timedOut"], false);
    for line in ["wait --require", "expect"] {
        assert_eq!(
            code(&home.run(&format!("app {line} --text Never --timeout 50 --json"))),
            "condition_not_met"
        );
    }
}

#[test]
fn a_screenshot_creates_its_folders_and_gives_the_viewport() {
    let home = attached("");
    let plain = home.run("app screenshot --output a/b/plain.png --json").ok().json();
    home.run("app screenshot --output marked.png --annotate").ok();
    assert_eq!(
        (&plain["viewport"]["coordinateSpace"], &plain["viewport"]["screenshotScale"]),
        (&"pixels".into(), &1.0.into())
    );
    let [plain, marked] =
        ["a/b/plain.png", "marked.png"].map(|file| fs::read(home.folder().join(file)).unwrap());
    assert!(plain.starts_with(b"\x89PNG") && marked.starts_with(b"\x89PNG") && plain != marked);
}

#[test]
fn a_failed_action_leaves_a_folder_without_the_refused_password_and_old_ones_go() {
    let home = attached("");
    home.run("app tap --label Account").ok();
    let refused = home.run("app fill --label Password swordfish --json");
    assert_eq!(code(&refused), "secure_field");
    let error = &refused.json()["error"];
    let folder = Path::new(error["folder"].as_str().unwrap());
    assert!(folder.ends_with(error["actionId"].as_str().unwrap()) && folder.join("screenshot.png").is_file());
    let saved = fs::read_to_string(folder.join("action.json")).unwrap();
    assert!(
        saved.contains("\"formatVersion\": 1")
            && saved.contains("secure_field")
            && !saved.contains("swordfish")
            && !refused.stdout.contains("swordfish")
    );
    for _ in 0..52 {
        home.run("app tap @e1");
    }
    assert_eq!(fs::read_dir(folder.parent().unwrap()).unwrap().count(), 50);
    assert!(!folder.exists());
}

#[test]
fn a_batch_stops_at_its_first_failure_and_its_waits_require() {
    let home = attached("");
    let script = "\u{feff}# a comment\r\ntap --label Shop\r\n\r\nwait --text Never --timeout 50\r\ntap --label Chat\r\n";
    let ran = home.run_with_input("app batch --json", script);
    assert_eq!((ran.status, code(&ran).as_str()), (1, "condition_not_met"));
    assert_eq!(
        (&ran.json()["error"]["line"], ran.json()["results"].as_array().unwrap().len()),
        (&4.into(), 1)
    );
    home.run_with_input("app batch", "expect --text Coffee\nsnapshot").ok();
    assert_eq!(home.run_with_input("app batch", "tap --label 'Open").status, 2);
}

#[test]
fn offline_the_last_screen_is_stale_and_nothing_succeeds_on_it() {
    let home = attached("--bug loose-cable");
    home.run("app tap --label More").ok();
    assert_eq!(code(&home.run("app tap --label Unplug --json")), "outcome_unknown");
    let snapshot = home.run("app snapshot --json").ok().json();
    assert!(snapshot["stale"] == true && snapshot.to_string().contains("Unplug"));
    for line in ["tap --label Notes", "expect --text Unplug", "wait --not-text Error"] {
        assert_eq!(code(&home.run(&format!("app {line} --json"))), "target_offline", "{line}");
    }
    home.run("app expect --connection offline").ok();
    assert_eq!(home.run("app targets --json").json()["targets"][0]["state"], "offline");
    assert_eq!(home.run("app status --json").json()["health"]["operable"], false);
    assert_eq!(home.run("app reconnect --json").ok().json()["health"]["operable"], true);
    home.run("app tap --label Notes --expect-text 'Call the dentist'").ok();
}

#[test]
fn a_crash_is_named_and_its_log_is_there() {
    let home = attached("--bug crash");
    home.run_with_input("app batch", "tap --label Shop\ntap --label Add --near Coffee\ntap --label Cart")
        .ok();
    let crashed = home.run("app tap --label Checkout --json");
    assert_eq!(code(&crashed), "app_crashed");
    let logs =
        home.run(&format!("app logs --json --since {}", crashed.json()["error"]["actionId"])).ok().json();
    assert!(logs["lines"].as_array().unwrap().iter().any(|line| line["level"] == "error"), "{logs}");
}

#[test]
fn a_missing_toolchain_hides_no_other_target_and_doctor_says_what_to_do() {
    let home = attached("");
    let targets = home.run("app targets --json").ok().json();
    assert_eq!(
        (&targets["targets"][0]["kind"], &targets["problems"][0]["platform"]),
        (&"simulated".into(), &"android".into())
    );
    let doctor = home.run("app doctor --json").ok().json();
    let problems: Vec<_> =
        doctor["checks"].as_array().unwrap().iter().filter(|check| check["ok"] == false).collect();
    assert!(!problems.is_empty() && problems.iter().all(|check| check["nextAction"].is_string()), "{doctor}");
}

#[test]
fn the_selftest_leaves_the_app_as_it_was() {
    let home = attached("");
    let labels = || {
        home.run("app snapshot --json").json()["elements"]
            .as_array()
            .unwrap()
            .iter()
            .map(|e| e["label"].to_string())
            .collect::<Vec<_>>()
    };
    let before = labels();
    assert!(home.run("app selftest").ok().stdout.contains("matching the tree"));
    assert_eq!(labels(), before);
}
