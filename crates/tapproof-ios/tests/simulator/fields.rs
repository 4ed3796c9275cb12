//! Placeholders, writes that are lost, keys, the keyboard and the back button.

use tapproof_ios_stand_in::Fault;
use tapproof_protocol::Code;

use crate::Rig;

#[test]
fn a_placeholder_is_no_value_and_is_asked_for_once() {
    let rig = Rig::on("lab/fields", &[]);
    rig.step("expect --label Name --value \"\" --not-text \"Your name\"");
    let before = rig.calls("accessibility_info");
    rig.connection.driver.read(crate::deadline()).unwrap();
    assert_eq!(rig.calls("accessibility_info"), before + 1);
    assert!(!rig.attempt("fill --label Name \"Your name\"").dispatched);
}

#[test]
fn a_placeholder_that_the_simulator_does_not_name_passes_for_no_value() {
    let rig = Rig::on("lab/fields", &[Fault::HidesPlaceholders, Fault::IgnoresWrites]);
    rig.refused("expect --label Name --value \"Your name\" --timeout 0", Code::ConditionNotMet);
    rig.refused("fill --label Name \"Your name\"", Code::Unsupported);
    rig.refused("fill --label Name name --expect-value \"Your name\"", Code::ValueMismatch);
    rig.mac.state().faults.retain(|fault| *fault != Fault::IgnoresWrites);
    for line in ["fill --label Name Ada", "type m", "keyboard hide", "expect --label Name --value Adam"] {
        rig.step(line);
    }
}

#[test]
fn text_too_long_for_keys_is_refused_before_any_is_sent() {
    let rig = Rig::on("lab/fields", &[]);
    rig.step("tap --label Name");
    let before = rig.calls("hid");
    let sent =
        rig.connection.driver.send(&tapproof_surface::Input::Type(&"a".repeat(5000)), crate::deadline());
    assert_eq!((sent.unwrap_err().code, rig.calls("hid")), (Code::Unsupported, before));
}

#[test]
fn a_clear_is_proved_even_where_the_simulator_names_no_placeholder() {
    let rig = Rig::on("lab/fields", &[Fault::HidesPlaceholders]);
    for text in ["Ada", "\"\"", "Grace", "\"\""] {
        rig.step(&format!("fill --label Name {text}"));
    }
    assert_eq!(rig.mac.state().phone.value("name"), "");
}

#[test]
fn a_write_that_the_app_discards_is_a_mismatch_and_leaves_the_text() {
    let rig = Rig::on("lab/fields", &[Fault::HidesPlaceholders]);
    rig.step("fill --label Name Ada");
    rig.mac.state().faults.push(Fault::IgnoresWrites);
    rig.refused("fill --label Name Grace", Code::ValueMismatch);
    rig.refused("fill --label Name \"\"", Code::ValueMismatch);
    assert_eq!(rig.mac.state().phone.value("name"), "Ada");
}

#[test]
fn keys_type_all_of_ascii_and_other_text_is_appended() {
    let rig = Rig::on("lab/fields", &[]);
    rig.step("tap --label Name");
    let ascii: String = (' '..='~').collect();
    rig.connection.driver.send(&tapproof_surface::Input::Type(&ascii), crate::deadline()).unwrap();
    rig.step("type é東a");
    assert_eq!(rig.mac.state().phone.value("name"), ascii + "é東a");
}

#[test]
fn nothing_is_appended_to_what_may_be_a_placeholder() {
    let rig = Rig::on("lab/fields", &[Fault::HidesPlaceholders]);
    rig.step("tap --label Name");
    assert!(rig.refused("type é", Code::Unsupported).next_action.contains("fill"));
    assert_eq!(rig.mac.state().phone.value("name"), "");
}

#[test]
fn a_keyboard_listed_below_the_screen_covers_only_if_the_other_reader_sees_it() {
    let rig = Rig::on("lab/fields", &[Fault::MisplacesKeyboard]);
    rig.step("tap --label Name");
    assert!(rig.refused("tap --label Bottom", Code::ElementCovered).message.contains("the keyboard"));
    rig.step("keyboard hide");
    rig.step("expect --keyboard hidden");
    rig.step("tap --label Bottom --expect-text \"Bottom tapped\"");
}

#[test]
fn back_is_unsupported_without_a_reachable_back_button() {
    let rig = Rig::on("notes", &[]);
    let before = rig.calls("hid");
    rig.refused("press back", Code::Unsupported);
    assert_eq!(rig.calls("hid"), before);
}

#[test]
fn a_slider_can_be_moved_by_one_step_and_to_both_ends() {
    let rig = Rig::on("lab/pickers", &[]);
    for value in ["51", "0", "100"] {
        rig.step(&format!("set --label Volume {value}"));
        assert_eq!(rig.mac.state().phone.value("volume"), value);
    }
    rig.refused("set --label Volume 101", Code::InvalidValue);
}
