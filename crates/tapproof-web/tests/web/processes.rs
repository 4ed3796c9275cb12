//! A browser whose processes are killed or stopped.

use std::{fs, os::unix::fs::PermissionsExt, process::Command, sync::Arc};

use tapproof_protocol::{Code, Environment, Start, Target, TargetState};
use tapproof_screen::Motion;
use tapproof_surface::{Driver, Platform};
use tapproof_web::WebPlatform;
use tempfile::TempDir;

use crate::page::{deadline, environment};

/// Started through a wrapper that notes its process group, so that a test strikes this browser and no other.
struct Noted {
    platform: WebPlatform,
    target: Target,
    environment: Environment,
    folder: TempDir,
}

impl Noted {
    fn start() -> Self {
        let (folder, platform, mut environment) =
            (tempfile::tempdir().unwrap(), WebPlatform::default(), environment());
        let (wrapper, group) = (folder.path().join("browser"), folder.path().join("group"));
        let found = platform.doctor(&environment, deadline()).remove(0).detail;
        let real = found.split_once(" at ").unwrap().1;
        fs::write(&wrapper, format!("#!/bin/sh\necho $PPID > '{}'\nexec '{real}' \"$@\"\n", group.display()))
            .unwrap();
        fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o700)).unwrap();
        environment.variables.insert("TAPPROOF_BROWSER".into(), wrapper.display().to_string());
        let target = platform
            .start(&Start::Web { url: "data:text/html,Hello".into() }, &environment, deadline())
            .unwrap();
        Self { platform, target, environment, folder }
    }

    fn connect(&self) -> Arc<dyn Driver> {
        self.platform.connect(&self.target, &self.environment, deadline()).unwrap().driver
    }

    /// Runs a script in which `$0` is the group.
    fn strike(&self, script: &str) {
        let group = fs::read_to_string(self.folder.path().join("group")).unwrap();
        assert!(Command::new("sh").args(["-c", script, group.trim()]).status().unwrap().success());
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_killed_browser_is_offline_until_it_is_started_again() {
    let browser = Noted::start();
    let driver = browser.connect();
    browser.strike("kill -9 -$0");
    assert_eq!(driver.read(deadline()).unwrap_err().code, Code::TargetOffline);
    assert_eq!(
        browser.platform.targets(&browser.environment, deadline()).unwrap()[0].state,
        TargetState::Offline
    );
    assert!(browser.connect().read(deadline()).unwrap().shows("Hello"));
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs Chromium"]
fn a_page_whose_frame_never_ends_is_not_at_rest_and_then_stale_until_it_is_loaded_again() {
    let browser = Noted::start();
    let driver = browser.connect();
    driver.screenshot(deadline()).unwrap();
    browser.strike("pkill -STOP -g $0 -f type=gpu-process");
    let (limit, mut motion) = (deadline(), Motion::Still);
    let error = loop {
        match driver.read(deadline()) {
            Ok(screen) => motion = screen.motion,
            Err(error) => break error,
        }
        assert!(!limit.passed(), "never stale");
        driver.wait_for_change(limit);
    };
    assert_eq!((motion, error.code), (Motion::Moving, Code::TargetStale));
    browser.strike("pkill -KILL -g $0 -f type=gpu-process");
    let driver = browser.connect();
    assert!(driver.read(deadline()).unwrap().shows("Hello"));
    driver.screenshot(deadline()).unwrap();
}
