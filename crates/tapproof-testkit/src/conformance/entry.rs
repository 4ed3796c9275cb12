//! Checks of entering text and setting values.

use tapproof_protocol::{Code, Secrets};
use tapproof_screen::{Keyboard, States};

use super::lab::Lab;

pub(super) fn fill(lab: &Lab) {
    assert_eq!(lab.node("Name").value.as_deref(), Some(""));
    for text in ["Ada", "it's $(x) & `y` %s; <b>", "-n", ""] {
        lab.step(&format!("fill --label Name -- {text:?}"));
        assert_eq!(lab.node("Name").value.as_deref(), Some(text));
    }
}

pub(super) fn unicode(lab: &Lab) {
    lab.step("fill --label Story \"東京 🗼\\nsecond line\"");
    assert_eq!(lab.node("Story").value.as_deref(), Some("東京 🗼\nsecond line"));
}

pub(super) fn formatted_field(lab: &Lab) {
    lab.step("fill --label Phone 5550104477 --expect-value \"(555) 010-4477\"");
    lab.refused("fill --label Phone 5550109999", Code::ValueMismatch);
}

pub(super) fn secure_field(lab: &Lab) {
    const SECRET: &str = "marble-Canyon-7";
    assert!(!lab.refused("fill --label Password guess", Code::SecureField).dispatched);
    lab.surface.set_secrets(Secrets([("PASSWORD".into(), SECRET.into())].into()));
    lab.step("fill --label Password --secret PASSWORD");
    lab.step("expect --text \"Password length: 15\"");
    let field = lab.node("Password");
    assert!(field.is(States::SECURE) && field.value.is_none(), "{field:?}");
    let raw = lab.connection.driver.read(super::lab::deadline()).expect("a tree");
    assert!(!format!("{raw:?}").contains(SECRET), "the driver's own tree holds the secret");
}

pub(super) fn typing(lab: &Lab) {
    lab.step("tap --label Name");
    lab.step("type abc");
    lab.step("press delete");
    lab.step("expect --label Name --value ab");
    lab.step("tap --label \"Digit 1\"");
    lab.step("type 4816");
    let digits = [1, 2, 3, 4].map(|n| lab.node(&format!("Digit {n}")).value.unwrap_or_default());
    assert_eq!(digits, ["4", "8", "1", "6"]);
}

pub(super) fn keyboard(lab: &Lab) {
    assert_eq!(lab.screen().keyboard, Keyboard::Hidden);
    lab.step("tap --label Name");
    lab.step("expect --keyboard shown");
    assert!(!lab.refused("tap --label Bottom", Code::ElementCovered).dispatched);
    lab.step("keyboard hide");
    assert!(lab.step("keyboard hide").skipped, "a second key would leave the screen");
    lab.step("tap --label Bottom --expect-text \"Bottom tapped\"");
}

pub(super) fn toggles(lab: &Lab) {
    lab.step("set --label Wi-Fi on");
    assert!(lab.step("set --label Wi-Fi on").skipped);
    lab.step("tap --label Agree --expect-text \"wifi=on agree=on\"");
    lab.step("expect --label Agree --checked");
    lab.step("set --label Agree off");
    lab.step("expect --text agree=off");
}

pub(super) fn slider(lab: &Lab) {
    lab.step("set --label Volume 80");
    lab.step("expect --text volume=80");
}

pub(super) fn select(lab: &Lab) {
    lab.step("set --label Size Large");
    lab.refused("set --label Size Huge", Code::InvalidValue);
    lab.step("expect --text size=Large");
}

pub(super) fn date(lab: &Lab) {
    lab.step("set --label Day 2031-04-09");
    lab.step("expect --text date=2031-04-09");
}
