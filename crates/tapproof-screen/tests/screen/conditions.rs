use tapproof_screen::Conditions;

use crate::{flags, screen};

fn holds(tree: &str, conditions: &str) -> bool {
    flags::<Conditions>(conditions).hold(&screen(tree))
}

#[test]
fn what_stands_in_a_field_is_a_value_and_no_text() {
    let form = "textbox|Note|value=Buy milk\n text|Buy milk";
    assert!(!holds(form, "--text|Buy milk"));
    assert!(holds(form, "--not-text|Buy milk"));
    assert!(holds(form, "--label|Note|--value|Buy milk"));
    assert!(holds(form, "--value|Buy milk"));
    assert!(!holds(form, "--label|Note|--value|Buy"));
}

#[test]
fn the_keyboard_and_the_status_bar_are_not_the_apps_text() {
    assert!(!holds("text|Hi\nbutton|milk|keyboard\ntext|milk|system", "--text|milk"));
}

#[test]
fn an_empty_or_cut_tree_proves_no_absence() {
    for absence in ["--not-text|Error", "--label|Error|--gone", "--role|dialog|--count|0"] {
        assert!(holds("text|Fine", absence));
        assert!(!holds("group\ntext|12:00|system", absence), "{absence}");
        let mut cut = screen("text|Fine");
        cut.partial = true;
        assert!(!flags::<Conditions>(absence).hold(&cut), "{absence}");
    }
}

#[test]
fn what_is_behind_a_dialog_is_neither_shown_nor_gone() {
    let tree = "text|Milk|behind\ndialog|Delete it?";
    for conditions in ["--text|Milk", "--not-text|Milk", "--label|Milk", "--label|Milk|--gone"] {
        assert!(!holds(tree, conditions), "{conditions}");
    }
}

#[test]
fn states_and_counts_are_checked_on_the_element() {
    let tree = "checkbox|A|checked\ncheckbox|B\ntext|Save\nbutton|Save|disabled";
    assert!(holds(tree, "--role|checkbox|--count|2"));
    assert!(holds(tree, "--role|checkbox|--checked|--count|1"));
    assert!(holds(tree, "--label|B|--unchecked"));
    assert!(!holds(tree, "--label|B|--checked"));
    assert!(!holds(tree, "--label|Save|--unchecked"), "it cannot be checked at all");
    assert!(!holds(tree, "--label|Save|--enabled"), "the caption does not speak for the button");
}

#[test]
fn a_secure_value_is_dropped_and_can_be_neither_confirmed_nor_ruled_out() {
    let tree = "textbox|Password|secure|value=hunter2";
    assert!(!format!("{0:?} {0}", screen(tree)).contains("hunter2"));
    for conditions in ["--value|hunter2", "--label|Password|--value|", "--value|hunter2|--gone"] {
        assert!(!holds(tree, conditions), "{conditions}");
    }
}

#[test]
fn conditions_that_cannot_fail_are_flawed() {
    assert!(Conditions::default().flaw().is_some());
    for conditions in [
        "--text|",
        "--not-text| ",
        "--gone",
        "--text|a|--checked",
        "--label||--label-match|contains",
        "--label|",
    ] {
        assert!(flags::<Conditions>(conditions).flaw().is_some(), "{conditions}");
    }
    assert_eq!(flags::<Conditions>("--label|Note|--value|").flaw(), None);
}
