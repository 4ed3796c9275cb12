//! Empty trees, and runtimes and Simulators that go away.

use tapproof_ios_stand_in::{Fault, Mac, UDID};
use tapproof_protocol::{Code, Deadline};
use tapproof_testkit::eventually;

use crate::{Rig, connect, deadline};

#[test]
fn an_empty_or_malformed_tree_is_unreadable_and_proves_no_absence() {
    let rig = Rig::on("lab", &[]);
    let wedged =
        r#"{"elements": [{"type": "Application", "frame": {"x": 0, "y": 0, "width": 0, "height": 0}}]}"#;
    let degraded = r#"{"degraded": {}, "elements": [{"label": "Lab", "frame": {"x": 0, "y": 0, "width": 9, "height": 9}}]}"#;
    for tree in [wedged, degraded, r#"{"elements": []}"#, "", "{\"elements\": [{"] {
        rig.mac.state().canned_tree = Some(tree.into());
        assert_eq!(rig.connection.driver.read(deadline()).unwrap_err().code, Code::TreeUnreadable, "{tree}");
    }
    assert!(rig.attempt("expect --not-text Error --timeout 300").error.is_some());
    rig.mac.state().canned_tree = None;
    rig.step("expect --text \"Taps: 0\"");
}

#[test]
fn a_runtime_that_dies_is_noticed_unasked_and_a_new_one_works() {
    let rig = Rig::on("lab", &[]);
    rig.mac.state().kill_runtime();
    eventually("the loss is noticed", || rig.connection.driver.alive().is_err());
    assert!(rig.refused("tap --label Count", Code::TargetStale).next_action.contains("reconnect"));
    let Rig { mac, surface, connection } = rig;
    drop((surface, connection));
    assert!(connect(&mac).unwrap().driver.read(deadline()).unwrap().shows("Taps: 0"));
}

#[test]
fn a_runtime_that_hangs_is_stale_by_the_deadline() {
    let rig = Rig::on("lab", &[]);
    rig.mac.state().faults.push(Fault::Hangs);
    let driver = &rig.connection.driver;
    assert_eq!(driver.read(Deadline::after_ms(50)).unwrap_err().code, Code::Timeout);
    assert_eq!(driver.screenshot(Deadline::after_ms(4000)).unwrap_err().code, Code::TargetStale);
    let Rig { mac, surface, connection } = rig;
    drop((surface, connection));
    eventually("the runtime ends", || mac.state().sockets.is_empty());
}

#[test]
fn input_that_loses_its_connection_is_sent_once_and_its_outcome_is_unknown() {
    for (fault, lost) in
        [(Fault::DiesOnInput, Code::TargetStale), (Fault::ShutsDownOnInput, Code::TargetOffline)]
    {
        let rig = Rig::on("lab", &[]);
        rig.mac.state().faults.push(fault);
        let before = rig.calls("hid");
        rig.refused("tap --label Count", Code::OutcomeUnknown);
        assert_eq!(rig.calls("hid"), before + 1);
        assert!(rig.mac.state().phone.screen().shows("Taps: 1"));
        let next = rig.refused("tap --label Count", lost).next_action.clone();
        assert_eq!(next.contains(&format!("simctl boot {UDID}")), lost == Code::TargetOffline, "{next}");
    }
}

#[test]
fn a_shutdown_is_offline_also_while_the_runtime_lingers() {
    let rig = Rig::on("lab", &[]);
    rig.mac.state().booted = false;
    assert_eq!(rig.connection.driver.read(deadline()).unwrap_err().code, Code::TargetOffline);
    assert_eq!(rig.connection.driver.logs(None, deadline()).unwrap_err().code, Code::TargetOffline);
}

#[test]
fn the_tap_after_a_cut_gesture_is_a_tap_and_no_drag() {
    let rig = Rig::on("lab", &[]);
    rig.mac.state().faults.push(Fault::CutOnInput);
    rig.refused("tap --label Nothing", Code::OutcomeUnknown);
    rig.step("tap --label Count --expect-text \"Taps: 1\"");
}

#[test]
fn a_runtime_that_ends_late_leaves_the_socket_of_its_successor() {
    let mac = Mac::default();
    let (old, new) = (connect(&mac).unwrap(), connect(&mac).unwrap());
    drop(old);
    mac.state().cut_connections();
    eventually("the new runtime is reached again", || new.driver.read(deadline()).is_ok());
}

#[test]
fn a_gesture_that_fails_midway_leaves_no_finger_down() {
    let rig = Rig::on("lab", &[]);
    rig.mac.state().faults.push(Fault::TurnsOnInput);
    rig.refused("tap --label Nothing", Code::OutcomeUnknown);
    let calls = rig.mac.state().calls.clone();
    let [.., tap, lift] = &calls.iter().filter(|call| call.method == "hid").collect::<Vec<_>>()[..] else {
        panic!()
    };
    assert_eq!(lift.messages, tap.messages[2..]);
}
