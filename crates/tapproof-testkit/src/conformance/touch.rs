//! Checks of touches and keys: each lands once, on its element, or not at all.

use tapproof_protocol::Code;
use tapproof_screen::Visibility;
use tapproof_surface::{Input, TouchPhase};

use super::lab::{Lab, deadline};

pub(super) fn tap(lab: &Lab) {
    assert!(lab.step("tap --label Count --expect-text \"Taps: 1\"").changed);
    lab.step(&format!("tap --at {} --expect-text \"Taps: 2\"", lab.node("Count").bounds.center()));
    lab.step("tap --label Pick --near Pear --expect-text \"Picked Pear\"");
    let dead = lab.step("tap --label Nothing");
    assert!(dead.dispatched && !dead.changed);
    lab.step("expect --text \"Taps: 2\"");
}

pub(super) fn long_press(lab: &Lab) {
    lab.step("tap --label Count --long --expect-text Held");
}

pub(super) fn double_tap(lab: &Lab) {
    lab.step("tap --label Count --double --expect-text \"Taps: 2\"");
}

pub(super) fn raw_touch(lab: &Lab) {
    let at =
        lab.screen().nodes().iter().find(|node| node.label == "Remember").expect("a button").bounds.center();
    for phase in [TouchPhase::Down, TouchPhase::Up] {
        lab.connection.driver.send(&Input::Touch(phase, at), deadline()).expect("the touch is taken");
    }
    lab.step("expect --text \"Remembered: 1\"");
}

pub(super) fn refusals(lab: &Lab) {
    for (line, code) in [
        ("tap --label Locked", Code::ElementDisabled),
        ("tap --label Pick", Code::AmbiguousElement),
        ("tap --label Missing", Code::ElementNotFound),
    ] {
        assert!(!lab.refused(line, code).dispatched, "`{line}` sent input");
    }
    lab.step("expect --not-text Unlocked --not-text Picked");
}

pub(super) fn dialog(lab: &Lab) {
    lab.step("tap --label Ask --expect-text \"Are you sure?\"");
    // Some platforms keep what is behind a dialog in the tree, and some drop it.
    let screen = lab.screen();
    let kept = screen.nodes().iter().any(|node| node.label == "Count");
    let behind =
        lab.refused("tap --label Count", if kept { Code::ElementCovered } else { Code::ElementNotFound });
    assert!(!behind.dispatched);
    lab.step("tap --label Confirm --expect-text Confirmed --expect-text \"Taps: 0\"");
}

pub(super) fn scroll(lab: &Lab) {
    assert!(lab.step("swipe up").changed);
    lab.step("scroll-to --label \"Row 60\"");
    lab.step("tap --label \"Row 60\"");
    lab.step("scroll-to --label \"Chose 60\"");
    lab.step("scroll-to --label \"Row 1\"");
    assert_eq!(lab.node("Row 1").visibility, Visibility::Visible);
    lab.refused("scroll-to --label \"Row 61\"", Code::ElementNotFound);
}

pub(super) fn back(lab: &Lab) {
    lab.step("tap --label Pickers --expect-text \"Lab pickers\"");
    lab.step("press back --expect-text \"Taps: 0\"");
}
