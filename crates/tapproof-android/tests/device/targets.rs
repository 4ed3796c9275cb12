//! Listing devices, and reaching only the one that is meant.

use tapproof_adbd::{AdbServer, Device, Fault, Model};
use tapproof_android::AndroidPlatform;
use tapproof_protocol::{Code, TargetKind, TargetState, Transport};
use tapproof_surface::Platform;
use tapproof_testkit::eventually;

use crate::rig::{RUNTIMES, Rig, Session, deadline};

#[test]
#[ignore = "needs adb"]
fn each_kind_and_state_is_listed_and_only_properties_are_read() {
    let rig = Rig::new();
    let [phone, locked_out, pulled] =
        [Model::Phone("3A1F"), Model::Unauthorized, Model::Phone("77B2")].map(Device::start);
    for device in [&phone, &locked_out, &pulled] {
        rig.server.plug(device);
    }
    pulled.suffer(Fault::Unplugged);
    let brief = |device| {
        let target = rig.target_of(device);
        (target.kind, target.transport, target.state)
    };
    assert_eq!(brief(&rig.device), (TargetKind::Emulator, Transport::Local, TargetState::Online));
    assert_eq!(brief(&phone), (TargetKind::Physical, Transport::Wifi, TargetState::Online));
    assert_eq!(brief(&locked_out), (TargetKind::Physical, Transport::Wifi, TargetState::Unauthorized));
    assert_eq!(brief(&pulled).2, TargetState::Offline);
    assert_eq!(rig.target_of(&phone).name, "Test Device (Android 16)");

    let checks = AndroidPlatform::default().doctor(&rig.server.environment(), deadline());
    let problems: Vec<_> = checks.iter().filter(|check| !check.ok && check.next_action.is_some()).collect();
    assert_eq!(problems.len(), 2, "{checks:?}");
    assert_eq!(
        rig.connect_to(&rig.target_of(&locked_out), None).err().unwrap().code,
        Code::TargetUnauthorized
    );
    assert!(phone.journal().iter().all(|entry| entry.ends_with("getprop")), "{:?}", phone.journal());
}

#[test]
#[ignore = "needs adb"]
fn one_phone_at_two_addresses_has_one_identity() {
    let (rig, again) = (Rig::of(Model::Phone("3A1F")), Device::start(Model::Phone("3A1F")));
    rig.server.plug(&again);
    assert_eq!(rig.target_of(&rig.device).identity, rig.target_of(&again).identity);
}

#[test]
#[ignore = "needs adb"]
fn two_devices_never_get_each_others_commands() {
    for runtime in RUNTIMES {
        let (rig, other) = (Rig::new(), Device::start(Model::Emulator));
        rig.server.plug(&other);
        std::thread::scope(|scope| {
            for (device, text) in [(&rig.device, "first"), (&other, "second")] {
                let session = Session::new(rig.connect_to(&rig.target_of(device), Some(runtime)).unwrap());
                scope.spawn(move || {
                    for line in ["tap --label Chat", "tap --label Message", &format!("type {text}")] {
                        session.step(line).unwrap();
                    }
                });
            }
        });
        let typed = |device: &Device| {
            device.phone().screen().nodes().iter().find_map(|node| node.value.clone()).unwrap()
        };
        assert_eq!((&*typed(&rig.device), &*typed(&other)), ("first", "second"));
    }
}

#[test]
#[ignore = "needs adb"]
fn other_hardware_at_the_same_address_is_left_alone() {
    let rig = Rig::of(Model::Phone("3A1F"));
    let approved = rig.target_of(&rig.device);
    let session = Session::new(rig.connect_to(&approved, Some("stock")).unwrap());
    rig.device.swap(Model::Phone("77B2"));
    rig.server.plug(&rig.device);
    let before = rig.device.journal().len();

    assert_eq!(session.step("tap --label Shop").unwrap_err().code, Code::TargetOffline);
    assert!(rig.connect_to(&approved, None).err().unwrap().message.contains("another device"));
    assert_eq!(rig.device.journal()[before..], ["open exec:getprop", "run getprop"]);
}

#[test]
#[ignore = "needs adb"]
fn the_server_is_started_when_it_is_not_running() {
    let server = AdbServer::reserve();
    let mut environment = server.environment();
    assert_eq!(AndroidPlatform::default().targets(&environment, deadline()).unwrap(), []);
    assert!(server.is_listening());

    environment.variables.insert("TAPPROOF_ADB".into(), "no-such-adb".into());
    assert_eq!(
        AndroidPlatform::default().targets(&environment, deadline()).unwrap_err().code,
        Code::ToolMissing
    );
}

#[test]
#[ignore = "needs adb"]
fn the_helper_leaves_nothing_behind_and_the_app_running() {
    let rig = Rig::new();
    let connection = rig.connect(None).unwrap();
    let _mirror = connection.driver.mirror(std::sync::Arc::new(drop)).unwrap();
    assert!(rig.device.helper_is_running());
    drop(connection);
    eventually("the helper exits", || !rig.device.helper_is_running());
    assert!(rig.device.files().is_empty() && rig.device.phone().is_running());
}
