//! A browser never outlives its daemon.

use std::{fs, process::Command};

use tapproof_testkit::{TestHome, eventually};

#[test]
#[ignore = "needs Chromium"]
fn a_killed_daemon_leaves_no_browser_and_no_profile() {
    let temporary = tempfile::tempdir().unwrap();
    let home = TestHome::new().env("TMPDIR", temporary.path());
    home.run("start web data:text/html,Hello").ok();
    let is_running = || {
        let processes = Command::new("ps").args(["-A", "-ww", "-o", "args"]).output().unwrap().stdout;
        String::from_utf8_lossy(&processes).contains(temporary.path().to_str().unwrap())
    };
    let has_profile = || fs::read_dir(temporary.path()).unwrap().next().is_some();
    assert!(is_running() && has_profile());

    assert!(
        Command::new("kill")
            .args(["-9", &home.daemon_pid().unwrap().to_string()])
            .status()
            .unwrap()
            .success()
    );
    eventually("the browser and its profile are gone", || !is_running() && !has_profile());
    home.run("start web data:text/html,Again").ok();
    assert!(home.run("app attach").ok().stdout.contains("Again"));
}
