//! Crashes, system alerts, permissions and installing.

use tapproof_ios_stand_in::Fault;
use tapproof_protocol::{App, Code, Control, Launch, PermissionChange};
use tapproof_sample::APP_ID;

use crate::{Rig, deadline};

#[test]
fn a_crash_comes_with_its_own_report_or_without_one() {
    for (faults, summary, log) in [
        (&[][..], "Pocket crashed: EXC_BREAKPOINT (SIGTRAP)", "(Cart.swift:31)"),
        (&[Fault::WritesNoCrashReport][..], "dev.tapproof.pocket ended unexpectedly", "No report"),
    ] {
        let rig = Rig::on("lab", faults);
        rig.refused("tap --label Crash", Code::AppCrashed);
        let crash = rig.connection.driver.crash(deadline()).unwrap().unwrap();
        assert_eq!(crash.summary, summary);
        assert!(crash.log.contains(log) && !crash.log.contains("someone else"), "{crash:?}");
    }
}

#[test]
fn a_system_alert_and_the_home_screen_are_no_crash() {
    let rig = Rig::on("lab", &[]);
    let front = || rig.connection.driver.read(deadline()).unwrap().app.unwrap();
    rig.step("tap --label Camera");
    assert_eq!(front(), "com.apple.springboard");
    rig.step("tap --label Allow --expect-text \"Camera ready\"");
    assert_eq!(front(), APP_ID);
    rig.step("press home");
    assert_eq!(rig.connection.driver.crash(deadline()), Ok(None));
}

#[test]
fn an_app_that_ios_ends_for_a_permission_is_launched_again_as_before() {
    let rig = Rig::on("lab", &[Fault::EndsAppOnRevoke]);
    rig.control(&Control::Permission { change: PermissionChange::Deny, name: "camera".into() }).unwrap();
    rig.step("tap --label Camera --expect-text \"Camera access is off\"");
    let unknown = Control::Permission { change: PermissionChange::Grant, name: "notifications".into() };
    assert_eq!(rig.control(&unknown).unwrap_err().code, Code::Unsupported);
}

#[test]
fn a_missing_app_or_link_is_a_failed_launch_and_nothing_is_uninstalled() {
    let rig = Rig::on("lab", &[]);
    let reset = Control::Launch(Launch { clear_data: true, ..Launch::default() });
    let other = rig.connection.lifecycle.control(&App("dev.example.other".into()), &reset, deadline());
    let install = rig.control(&Control::Install(rig.mac.folder().join("No Such.app")));
    for outcome in [other, install, rig.control(&Control::OpenUrl("nope://".into()))] {
        assert_eq!(outcome.unwrap_err().code, Code::LaunchFailed);
    }
    assert!(!rig.mac.state().commands.concat().contains(&"uninstall".into()));
}
