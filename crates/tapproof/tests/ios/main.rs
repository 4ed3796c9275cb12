//! The binary on a pretend Mac, whose Simulator runs the sample app.
#![cfg(unix)]

use serde_json::Value;
use tapproof_ios_stand_in::{IDLE_UDID, Mac, UDID};
use tapproof_sample::demo;
use tapproof_testkit::{Ran, TestHome, eventually};

fn home_on(mac: &Mac) -> TestHome {
    let home = mac.variables().into_iter().fold(TestHome::new(), |home, (name, value)| home.env(name, value));
    home.env(demo::SECRET.0, demo::SECRET.1)
}

/// The demo suite, with a scheme and its project beside it.
fn project_on(mac: &Mac, scheme: &str) -> TestHome {
    let home = home_on(mac);
    for (path, text) in demo::FILES {
        let app = format!("app_scheme: {scheme}\napp_project_path: ../My App");
        home.write(&format!("tests/{path}"), text.replace("app_sample: true", &app));
    }
    home.write("My App/Pocket App.xcodeproj/project.pbxproj", "");
    home
}

fn qa(home: &TestHome, arguments: &str) -> Ran {
    home.run(&format!("qa run {arguments} --target {UDID} --frozen --json"))
}

fn builds(mac: &Mac) -> usize {
    mac.state().commands.iter().filter(|command| command.last().is_some_and(|last| last == "build")).count()
}

#[track_caller]
fn error_of(ran: &Ran, code: &str) -> Value {
    let error = ran.json()["error"].clone();
    assert_eq!(error["code"], code, "{}", ran.stdout);
    assert!(ran.status != 0 && error["nextAction"].as_str().is_some_and(|next| !next.is_empty()));
    error
}

#[test]
fn the_demo_suite_passes_from_a_scheme_whose_paths_have_spaces() {
    let mac = Mac::default();
    let home = project_on(&mac, "Pocket App");
    let report = qa(&home, "tests/qa-suite.md").ok().json();
    let verdicts: Vec<_> = report["cases"].as_array().unwrap().iter().map(|case| &case["verdict"]).collect();
    assert_eq!(verdicts, vec!["pass"; demo::FILES.len() - 1]);
    assert_eq!(builds(&mac), 1);
}

#[test]
fn a_crash_and_a_lost_save_in_the_build_fail_their_cases() {
    let mac = Mac::default();
    let home = project_on(&mac, "Pocket App");
    home.write("My App/Pocket App.xcodeproj/bugs", "crash lost-save");
    let ran = qa(&home, "tests/cases/TC-001-add-note.md tests/cases/TC-007-checkout.md");
    let report = ran.json();
    let verdicts: Vec<_> = report["cases"].as_array().unwrap().iter().map(|case| &case["verdict"]).collect();
    assert_eq!((ran.status, verdicts == ["fail", "fail"]), (1, true), "{}", ran.stdout);
    assert!(ran.stdout.contains("EXC_BREAKPOINT") && ran.stdout.contains("Cart.swift:31"), "{}", ran.stdout);
}

#[test]
fn a_built_app_or_no_build_runs_without_building() {
    const CASE: &str = "tests/cases/TC-005-like.md";
    let mac = Mac::default();
    let home = project_on(&mac, "Pocket App");
    qa(&home, &format!("{CASE} --no-build")).ok();
    let plist = "<key>CFBundleIdentifier</key><string>dev.tapproof.pocket</string>";
    home.write("out put/P.app/Info.plist", plist);
    home.write("out put/P.app/Pocket", "");
    qa(&home, &format!("{CASE} --app 'out put/P.app'")).ok();
    assert!(mac.state().commands.concat().iter().any(|word| word.ends_with("out put/P.app")));
    home.write("Empty.app/readme", "");
    error_of(&qa(&home, &format!("{CASE} --app Empty.app")), "bad_file");
    assert_eq!(builds(&mac), 0);
}

#[test]
fn an_unknown_scheme_a_library_and_a_failed_build_run_nothing() {
    let mac = Mac::default();
    for (scheme, said) in [
        ("Poket", "it has [\"Pocket App\", \"PocketKit\"]"),
        ("PocketKit", "builds no app"),
        ("Pocket App", "did not build:\n/My App/Cart.swift:3:9: error: cannot find 'x' in scope"),
    ] {
        let home = project_on(&mac, scheme);
        let log = "SwiftCompile normal arm64\n/My App/Cart.swift:3:9: error: cannot find 'x' in scope\n** BUILD FAILED **";
        home.write("My App/Pocket App.xcodeproj/errors", log);
        let error = error_of(&qa(&home, "tests/qa-suite.md"), "build_failed");
        assert!(error["message"].as_str().unwrap().contains(said), "{error}");
        drop(home);
        eventually("the runtime ends", || mac.state().sockets.is_empty());
    }
    assert!(!mac.state().commands.concat().contains(&"launch".into()));
}

#[test]
fn a_simulator_is_attached_operated_lost_and_found_again() {
    let mac = Mac::default();
    let home = home_on(&mac);
    error_of(&home.run(&format!("app attach {IDLE_UDID} --json")), "target_offline");
    assert!(home.run("app attach").ok().stdout.contains("Add note"));
    home.run("app selftest").ok();
    let shot = home.run("app screenshot --output 'my shots/a.png' --json").ok().json();
    assert_eq!(
        (&shot["viewport"]["coordinateSpace"], &shot["viewport"]["screenshotScale"]),
        (&"points".into(), &3.0.into())
    );

    mac.state().shut_down();
    error_of(&home.run("app tap --label 'Add note' --json"), "target_offline");
    mac.state().booted = true;
    home.run("app reconnect").ok();
    home.run("app tap --label 'Add note' --expect-text Save").ok();
    home.run("app detach").ok();
    eventually("the runtime ends", || mac.state().sockets.is_empty());
    assert!(mac.state().phone.is_running());
}

#[test]
fn readiness_takes_the_only_booted_simulator_and_names_fixes_in_its_terms() {
    let mac = Mac::default();
    let said = project_on(&mac, "Pocket App").run("qa readiness tests/qa-suite.md").ok().stdout;
    assert!(said.contains("(Ready)") && said.contains("accessibilityLabel"), "{said}");
}

#[test]
fn the_settings_suite_of_the_workflow_is_well_formed() {
    let suite = concat!(env!("CARGO_MANIFEST_DIR"), "/../tapproof-ios/settings-suite/qa-suite.md");
    let plan = TestHome::new().run_args(["qa", "plan", suite, "--json"]).ok().json();
    assert_eq!(plan["order"].as_array().unwrap().len(), 3);
}
