//! What is particular to a suite on the web.

use crate::{project::Project, site::Site};

const FILL: &str = "fill --label Item '${UNIQUE}'";

#[test]
#[ignore = "needs Chromium"]
fn a_web_case_starts_with_fresh_storage_unless_it_depends_on_another_or_says_so() {
    let project = Site::start()
        .project("")
        .remember("A", "", 1)
        .remember("B", "", 1)
        .remember("C", "depends_on: [A]", 2)
        .case("D", "", &["tap --label Remember", "relaunch"], &["--text 'Remembered: 1'"]);
    assert_eq!(project.qa("").is(0, "pass pass pass pass").order(), "A C B D");
    project.qa("--workers 2").is(0, "pass pass pass pass");
    project.remember("E", "reset: restart", 2).qa("").is(0, "pass pass pass pass pass");
}

#[test]
#[ignore = "needs Chromium"]
fn a_late_error_and_a_rolled_back_update_fail() {
    let ordered = "--text 'Ordered ${UNIQUE}' --timeout 300";
    Site::start()
        .project("")
        .case("A", "", &[FILL, "tap --label Order"], &[ordered, "--not-text Error --timeout 300"])
        .case(
            "B",
            "",
            &[FILL, "tap --label 'Order and regret'"],
            &[ordered, "--not-text Error --timeout 300"],
        )
        .case("C", "", &[FILL, "tap --label 'Order in vain' --expect-text Ordered"], &[ordered])
        .qa("")
        .is(1, "pass fail fail");
}

#[test]
#[ignore = "needs Chromium"]
fn a_run_leaves_the_storage_of_the_tasks_own_browser_alone() {
    let project = Site::start().project("").remember("A", "", 1);
    project.run("qa launch").ok();
    project.run("app tap --label Remember").ok();
    project.run("app tap --label Remember").ok();
    project.qa("").is(0, "pass");
    project.run("qa launch").ok();
    project.run("app expect --text 'Remembered: 2'").ok();
}

#[test]
#[ignore = "needs Chromium"]
fn an_app_that_is_not_being_served_stops_the_run() {
    // The port is this test's own, and closes each connection unanswered.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let project = Project::new(&format!("app_url: http://{}/", listener.local_addr().unwrap()));
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let outcome = project.remember("A", "", 1).remember("B", "", 1).qa("").is(3, "inconclusive skipped");
    assert!(outcome.report["stopped"].as_str().unwrap().contains("could not be started"));
}

#[test]
#[ignore = "needs Chromium"]
fn a_fill_that_submits_is_held_to_what_its_key_did() {
    let project = Site::start()
        .project("")
        .case("A", "", &[&format!("{FILL} --submit --expect-text Ordered")], &["--text 'Ordered ${UNIQUE}'"])
        .case("B", "", &[&format!("{FILL} --submit --expect-text Never --timeout 50")], &["--text Ordered"]);
    project.qa("").is(1, "pass fail");

    project.run("qa launch").ok();
    let submit = |rest: &str| project.run(&format!("app fill --label Item --submit {rest}"));
    // The page ignores this item. The field's new text is no effect of the key.
    assert_eq!(submit("Orders --expect-text Orders --json").json()["error"]["code"], "no_effect");
    assert_eq!(submit("tea --expect-value coffee --json").json()["error"]["code"], "value_mismatch");
    project.run("app expect --not-text 'Ordered tea'").ok();
    let printed = submit("milk --expect-text 'Ordered milk'").ok().stdout;
    assert!(printed.starts_with("filled textbox \"Item\" and pressed enter: changed"), "{printed}");
    assert!(printed.contains("value=\"milk\"") && printed.contains("\"Ordered milk\""), "{printed}");
}
