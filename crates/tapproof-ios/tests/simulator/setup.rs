//! Listing targets, `doctor`, and starting and stopping the runtime.

use std::{fs, os::unix::fs::PermissionsExt};

use tapproof_ios::IosPlatform;
use tapproof_ios_stand_in::{Fault, IDLE_UDID, Mac};
use tapproof_protocol::{Code, Deadline, TargetState};
use tapproof_surface::Platform;
use tapproof_testkit::eventually;

use crate::{Rig, connect, deadline};

#[test]
fn a_simulator_that_is_shut_down_is_offline_and_never_booted() {
    let (mac, platform) = (Mac::default(), IosPlatform::default());
    let targets = platform.targets(&mac.environment(), deadline()).unwrap();
    let listed: Vec<_> = targets.iter().map(|target| (target.name.as_str(), target.state)).collect();
    assert_eq!(
        listed,
        [("iPhone 17 Pro (iOS 27.0)", TargetState::Online), ("iPad (A16) (iOS 27.0)", TargetState::Offline)]
    );
    let error = platform.connect(&targets[1], &mac.environment(), deadline()).err().unwrap();
    assert_eq!(error.code, Code::TargetOffline);
    assert!(error.next_action.contains(&format!("xcrun simctl boot {IDLE_UDID}")));
    assert!(mac.state().commands.iter().all(|command| command[1..3] == ["simctl", "list"]));
}

#[test]
fn connecting_installs_nothing_and_disconnecting_ends_only_the_runtime() {
    let mac = Mac::default();
    let connection = connect(&mac).unwrap();
    let socket = mac.state().sockets[0].clone();
    assert_eq!(fs::metadata(socket.parent().unwrap()).unwrap().permissions().mode() & 0o777, 0o700);
    drop(connection);
    eventually("the runtime ends", || mac.state().sockets.is_empty());
    let state = mac.state();
    assert!(!socket.exists() && state.phone.is_running());
    assert!(state.commands.iter().all(|command| command[0] == "idb_companion" || command[2] == "list"));
}

#[test]
fn the_socket_of_a_deep_home_fits_the_limit_of_macos() {
    let (mac, platform) = (Mac::default(), IosPlatform::default());
    let mut environment = mac.environment();
    environment.home = mac.folder().join("Application Support/".repeat(8));
    let target = platform.targets(&environment, deadline()).unwrap().remove(0);
    let connection = platform.connect(&target, &environment, deadline()).unwrap();
    let socket = mac.state().sockets[0].clone();
    assert!(socket.as_os_str().len() <= 103, "{socket:?}");
    drop(connection);
    fs::remove_dir(socket.parent().unwrap()).unwrap();
}

#[test]
fn a_runtime_that_fails_to_start_or_never_does_is_named_and_ended() {
    let error = connect(&Mac::default().with(Fault::FailsToStart)).err().unwrap();
    assert!(
        error.code == Code::RuntimeFailed && error.message.contains("could not load SimulatorKit"),
        "{error:?}"
    );

    let (mac, platform) = (Mac::default().with(Fault::NeverStarts), IosPlatform::default());
    let target = platform.targets(&mac.environment(), deadline()).unwrap().remove(0);
    let error = platform.connect(&target, &mac.environment(), Deadline::after_ms(1000)).err().unwrap();
    assert!(error.code == Code::RuntimeFailed && error.message.contains("in time"), "{error:?}");
    eventually("the runtime ends", || mac.state().sockets.is_empty());
}

#[test]
fn doctor_gives_the_command_for_a_runtime_that_is_old_or_missing() {
    let advice = |mac: &Mac| {
        let checks = IosPlatform::default().doctor(&mac.environment(), deadline());
        assert_eq!(checks[0].detail, "Xcode 27.0; Simulators: 2");
        checks[1].next_action.clone()
    };
    assert_eq!(advice(&Mac::default()), None);
    let old = Mac::default().with(Fault::OldRuntime);
    assert!(advice(&old).unwrap().contains("brew upgrade"));
    assert!(connect(&old).err().unwrap().next_action.contains("brew upgrade"));
    fs::remove_file(old.folder().join("bin/idb_companion")).unwrap();
    assert!(advice(&old).unwrap().contains("brew install idb-companion"));
    assert_eq!(connect(&old).err().unwrap().code, Code::ToolMissing);
}

#[test]
#[cfg(not(target_os = "macos"))]
fn off_macos_there_are_no_targets_and_doctor_says_why_without_failing() {
    let (platform, bare) = (IosPlatform::default(), tapproof_protocol::Environment::default());
    assert_eq!(platform.targets(&bare, deadline()), Ok(Vec::new()));
    let checks = platform.doctor(&bare, deadline());
    assert!(matches!(&checks[..], [check] if check.ok && check.detail.contains("macOS")), "{checks:?}");
}

#[test]
fn without_its_reader_the_runtime_falls_back_and_says_so() {
    let rig = Rig::on("lab", &[Fault::NoReader]);
    assert!(rig.connection.driver.runtime().note.unwrap().contains("axbridge reader is missing"));
    rig.step("tap --label Count --expect-text \"Taps: 1\"");
}
