//! What goes wrong on devices: each is a typed error, or makes no difference.

use tapproof_adbd::Fault;
use tapproof_protocol::{Capability, Code, Deadline, Secrets};
use tapproof_screen::Point;
use tapproof_surface::Input;
use tapproof_testkit::eventually;

use crate::rig::{RUNTIMES, Rig, Session, deadline};

#[test]
#[ignore = "needs adb"]
fn the_stock_tools_stand_in_and_say_why() {
    let rig = Rig::new();
    rig.device.suffer(Fault::NoHelper);
    let runtime = rig.connect(None).unwrap().driver.runtime();
    assert!(runtime.note.unwrap().contains("status 134, saying \"Aborted\""));
    assert!(!runtime.capabilities.contains(&Capability::UnicodeText));
    assert!(rig.device.files().is_empty());
    assert_eq!(rig.connect(Some("helper")).err().unwrap().code, Code::RuntimeFailed);
}

#[test]
#[ignore = "needs adb"]
fn another_tools_hold_is_respected_by_both_runtimes() {
    let rig = Rig::new();
    rig.device.suffer(Fault::Held);
    let error = rig.connect(None).err().unwrap();
    assert!(error.code == Code::RuntimeBusy && error.message.contains("dev.mobile.maestro"), "{error:?}");
    assert!(!rig.device.journal().iter().any(|entry| entry.contains("uiautomator")));
    assert_eq!(
        rig.connect(Some("stock")).unwrap().driver.read(deadline()).unwrap_err().code,
        Code::RuntimeBusy
    );
}

#[test]
#[ignore = "needs adb"]
fn the_stock_tools_wait_for_the_slot_of_a_helper_that_is_leaving() {
    let rig = Rig::new();
    let (helper, stock) = (rig.connect(Some("helper")).unwrap(), rig.open("stock", "lab"));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let refused = || rig.device.journal().contains(&"run dumpsys accessibility".into());
            eventually("a dump finds the slot taken", refused);
            drop(helper);
        });
        stock.step("expect --text 'Taps: 0'").unwrap();
    });
}

#[test]
#[ignore = "needs adb"]
fn an_unreadable_screen_names_its_cause_and_passes() {
    for (runtime, fault, code, cause) in [
        ("helper", Fault::Locked, Code::TargetLocked, "lock screen"),
        ("stock", Fault::Locked, Code::TargetLocked, "lock screen"),
        ("helper", Fault::Asleep, Code::TargetLocked, "screen is off"),
        ("stock", Fault::Asleep, Code::TargetLocked, "screen is off"),
        ("stock", Fault::NeverIdle, Code::TreeUnreadable, "could not get idle state"),
        ("stock", Fault::CutDump, Code::TreeUnreadable, "damaged"),
    ] {
        let rig = Rig::new();
        let driver = rig.connect(Some(runtime)).unwrap().driver;
        rig.device.suffer(fault);
        let error = driver.read(deadline()).unwrap_err();
        assert!(error.code == code && error.message.contains(cause), "{runtime}: {error:?}");
        rig.device.recover();
        assert!(driver.read(deadline()).unwrap().shows("2 notes"));
    }
}

#[test]
#[ignore = "needs adb"]
fn a_secure_windows_black_screenshot_is_named() {
    for runtime in RUNTIMES {
        let rig = Rig::new();
        rig.device.suffer(Fault::SecureWindow);
        let driver = rig.connect(Some(runtime)).unwrap().driver;
        assert_eq!(driver.screenshot(deadline()).unwrap_err().code, Code::ScreenProtected);
        assert!(driver.read(deadline()).unwrap().shows("2 notes"));
    }
}

#[test]
#[ignore = "needs adb"]
fn chatter_rotation_and_scaling_leave_taps_and_pictures_in_the_same_pixels() {
    for runtime in RUNTIMES {
        let rig = Rig::new();
        rig.device.suffer(Fault::Chatty);
        rig.device.suffer(Fault::ScaledAndTurned);
        let session = rig.open(runtime, "lab");
        session.step("tap --label Count --expect-text 'Taps: 1'").unwrap();
        let driver = &session.connection.driver;
        let viewport = driver.read(deadline()).unwrap().viewport;
        let picture = image::load_from_memory(&driver.screenshot(deadline()).unwrap().bytes).unwrap();
        assert_eq!(
            (viewport.width, viewport.height, picture.width(), picture.height()),
            (390.0, 844.0, 390, 844)
        );
    }
}

#[test]
#[ignore = "needs adb"]
fn a_cable_pulled_mid_action_leaves_the_outcome_unknown_and_sends_nothing_twice() {
    for runtime in RUNTIMES {
        let rig = Rig::new();
        let session = rig.open(runtime, "lab");
        rig.device.suffer(Fault::UnplugOnInput);
        assert_eq!(session.step("tap --label Count").unwrap_err().code, Code::OutcomeUnknown, "{runtime}");
        eventually("the loss is noticed", || session.connection.driver.alive().is_err());
        assert_eq!(session.step("expect --text Taps").unwrap_err().code, Code::TargetOffline);

        rig.device.recover();
        rig.server.plug(&rig.device);
        Session::new(rig.connect(Some(runtime)).unwrap()).step("expect --text 'Taps: 1'").unwrap();
    }
}

#[test]
#[ignore = "needs adb"]
fn a_stalled_device_is_stale_at_the_deadline_and_its_late_reply_answers_nothing_else() {
    for runtime in RUNTIMES {
        let rig = Rig::new();
        let driver = rig.open(runtime, "lab").connection.driver;
        rig.device.suffer(Fault::Stalled);
        assert_eq!(driver.read(Deadline::after_ms(500)).unwrap_err().code, Code::TargetStale);
        assert_eq!(driver.screenshot(Deadline::after_ms(200)).unwrap_err().code, Code::TargetStale);
        assert_eq!(
            driver.send(&Input::Tap(Point::new(1.0, 1.0)), Deadline::after_ms(200)).unwrap_err().code,
            Code::TargetStale
        );
        rig.device.phone().end_app();
        rig.device.recover();
        assert!(!driver.read(deadline()).unwrap().shows("Taps"), "{runtime}");
    }
}

#[test]
#[ignore = "needs adb"]
fn a_killed_helper_is_stale_and_a_stopped_server_offline() {
    let rig = Rig::new();
    let driver = rig.connect(None).unwrap().driver;
    rig.device.suffer(Fault::HelperDies);
    let error = driver.read(deadline()).unwrap_err();
    assert!(error.code == Code::TargetStale && error.message.contains("137"), "{error:?}");
    drop(rig.server);
    eventually("the server is missed", || driver.alive().unwrap_err().code == Code::TargetOffline);
}

#[test]
#[ignore = "needs adb"]
fn a_phone_that_forbids_input_names_its_switch_and_can_still_be_read() {
    for runtime in RUNTIMES {
        let rig = Rig::new();
        let session = rig.open(runtime, "lab");
        rig.device.suffer(Fault::InjectionDenied);
        assert!(session.step("tap --label Count").unwrap_err().next_action.contains("Security settings"));
        session.step("expect --text 'Taps: 0'").unwrap();
    }
}

#[test]
#[ignore = "needs adb"]
fn the_stock_tools_refuse_what_they_cannot_type_before_touching_the_field() {
    let rig = Rig::new();
    let session = rig.open("stock", "lab/fields");
    for text in ["é", "two\\nlines", "bell\\u{7}", "\\u{0}"] {
        assert_eq!(
            session.step(&format!("fill --label Story \"{text}\"")).unwrap_err().code,
            Code::Unsupported
        );
    }
    assert!(!rig.device.journal().iter().any(|entry| entry.starts_with("run input")));
}

#[test]
#[ignore = "needs adb"]
fn a_field_that_takes_the_click_and_no_text_counts_as_touched() {
    let rig = Rig::new();
    rig.device.suffer(Fault::FieldRefusesText);
    let error = rig.open("helper", "lab/fields").step("fill --label Name Ada").unwrap_err();
    assert!(error.details["dispatched"] == true && error.next_action.contains("`type`"), "{error:?}");
}

#[test]
#[ignore = "needs adb"]
fn a_hint_that_the_dump_does_not_name_passes_for_no_value() {
    let rig = Rig::new();
    rig.device.suffer(Fault::HintlessDump);
    let session = rig.open("stock", "lab/fields");
    let refusal = |line| session.step(line).unwrap_err().code;
    assert_eq!(refusal("expect --id name --value Name --timeout 0"), Code::ConditionNotMet);
    assert_eq!(refusal("fill --id name Name"), Code::Unsupported);
    for line in ["fill --id name Ada", "fill --id story Once", "expect --id name --value Ada"] {
        session.step(line).unwrap();
    }
}

#[test]
#[ignore = "needs adb"]
fn a_secret_is_in_no_command_line_that_adbd_would_log() {
    for runtime in RUNTIMES {
        let rig = Rig::new();
        let session = rig.open(runtime, "lab/fields");
        for secret in ["a-first-hunter2", "hunter2; $(reboot) '%s"] {
            session.surface.set_secrets(Secrets([("PASSWORD".into(), secret.into())].into()));
            session.step("fill --label Password --secret PASSWORD").unwrap();
            assert_eq!(rig.device.phone().value("password"), secret);
        }
        assert!(
            !rig.device.journal().iter().any(|entry| entry.starts_with("open") && entry.contains("hunter2"))
        );
    }
}

#[test]
#[ignore = "needs adb"]
fn dumps_as_slow_as_real_ones_still_get_an_action_through() {
    let rig = Rig::new();
    let session = rig.open("stock", "lab");
    rig.device.suffer(Fault::SlowDump(std::time::Duration::from_millis(2200)));
    assert!(session.step("tap --label Count --expect-text 'Taps: 1'").unwrap().changed);
}

#[test]
#[ignore = "needs adb"]
fn the_helper_shows_a_toast() {
    let rig = Rig::new();
    rig.device.suffer(Fault::Toast("Copied"));
    rig.open("helper", "lab").step("expect --role alert --label Copied").unwrap();
}

#[test]
#[ignore = "needs adb"]
fn a_helper_that_connects_but_cannot_read_gives_way() {
    let rig = Rig::new();
    rig.device.suffer(Fault::HelperCannotRead);
    let driver = rig.connect(None).unwrap().driver;
    assert!(driver.runtime().note.unwrap().contains("NoSuchMethodError"));
    eventually("the helper exits", || !rig.device.helper_is_running());
    assert!(driver.read(deadline()).unwrap().shows("2 notes"));
}
