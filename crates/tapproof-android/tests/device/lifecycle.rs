//! Installing and launching, and whose crash a crash is.

use std::time::SystemTime;

use tapproof_protocol::{App, Code, Control, Launch, PermissionChange};
use tapproof_sample::APP_ID;
use tapproof_testkit::eventually;

use crate::rig::{Rig, Session, deadline};

#[test]
#[ignore = "needs adb"]
fn only_an_apk_of_the_suites_app_counts_as_installed() {
    let (rig, file) = (Rig::new(), tempfile::NamedTempFile::with_suffix(".apk").unwrap());
    let session = rig.open("helper", "lab");
    let install = |content: &str| {
        std::fs::write(&file, content).unwrap();
        session.control(&Control::Install(file.path().into()))
    };
    install(&format!("PK {APP_ID}{}", " ".repeat(3 << 20))).unwrap();
    assert!(install("PK dev.other").unwrap_err().message.contains("is not the package"));
    assert!(install("PK").unwrap_err().message.contains("INSTALL_PARSE_FAILED_NOT_APK"));
    assert_eq!(install("").unwrap_err().code, Code::BadFile);
}

#[test]
#[ignore = "needs adb"]
fn a_wrong_package_link_or_permission_is_named() {
    let rig = Rig::new();
    let session = rig.open("helper", "lab");
    let launch = |package: &str| {
        session
            .connection
            .lifecycle
            .control(&App(package.into()), &Control::Launch(Launch::default()), deadline())
            .unwrap_err()
    };
    assert!(launch("dev.missing").message.contains("is not installed"));
    assert_eq!((launch("--user").code, launch("a; reboot").code), (Code::BadFile, Code::BadFile));
    assert!(
        session
            .control(&Control::OpenUrl("other://a?b=1&c=$d".into()))
            .unwrap_err()
            .message
            .contains("unable to resolve")
    );
    let grant = Control::Permission { change: PermissionChange::Grant, name: "microphone".into() };
    assert!(
        session
            .control(&grant)
            .unwrap_err()
            .message
            .contains("does not ask for android.permission.RECORD_AUDIO")
    );
}

#[test]
#[ignore = "needs adb"]
fn only_the_apps_own_hang_is_a_crash() {
    let rig = Rig::new();
    let session = rig.open("helper", "lab");
    let crash = || session.connection.driver.crash(deadline()).unwrap();
    rig.device.hang("com.android.systemui");
    session.step("tap --label Count").unwrap();
    assert_eq!(crash(), None);
    rig.device.hang(APP_ID);
    eventually("the hang is seen", || crash().is_some());
    let crash = crash().unwrap();
    assert!(
        crash.summary.starts_with("dev.tapproof.pocket is not responding")
            && crash.log.contains("ANR in dev.tapproof.pocket"),
        "{crash:?}"
    );
}

#[test]
#[ignore = "needs adb"]
fn a_crash_comes_with_its_log_and_passes_once_the_app_is_opened_again() {
    let rig = Rig::new();
    drop(rig.open("helper", "lab"));
    let session = Session::new(rig.connect(None).unwrap());
    let error = session.step("tap --label Crash").unwrap_err();
    assert!(
        error.code == Code::AppCrashed
            && error.details["log"].as_str().unwrap().contains("FATAL EXCEPTION: main"),
        "{error:?}"
    );
    let driver = &session.connection.driver;
    assert!(
        driver.logs(None, deadline()).unwrap().iter().any(|line| line.text.contains("IllegalStateException"))
    );
    session.step("tap --label Pocket --expect-text '2 notes'").unwrap();
    session.step("tap --label Shop").unwrap();
    assert_eq!(driver.crash(deadline()).unwrap(), None);
}

#[test]
#[ignore = "needs adb"]
fn logs_are_dated_by_the_hosts_clock() {
    let rig = Rig::new();
    let session = rig.open("helper", "lab");
    let began = SystemTime::now();
    session.step("tap --label Log").unwrap();
    let logs = |since| session.connection.driver.logs(Some(since), deadline()).unwrap();
    assert!(logs(began).iter().any(|line| line.text == "Pocket: Hello from the lab" && line.level == "info"));
    assert_eq!(logs(began + std::time::Duration::from_hours(1)), []);
}
