use tapproof_protocol::Code;

use crate::script::{App, screen};

/// A field whose hint, "Title", stands as its value while it is empty. In phase 1 the app has emptied it.
fn form() -> App {
    App::new(|now| {
        let shown = if now.text.is_empty() || now.phase == 1 { "Title" } else { &now.text };
        screen(&format!("textbox|Name|value={shown}|MAYBE_HINT\ntext|Edit"))
    })
}

#[test]
fn what_may_be_a_hint_neither_proves_nor_rules_out_a_value() {
    let app = form();
    for conditions in ["--value Title", "--value ''", "--value Title --gone", "--value '' --gone"] {
        let line = format!("expect --label Name {conditions} --timeout 0");
        assert_eq!(app.code(&line), Some(Code::ConditionNotMet), "{line}");
    }
    assert_eq!(app.code("expect --label Name --value Other --gone"), None);
    assert!(app.snapshot().contains("value=\"Title\" maybe-hint"));
    assert_eq!((app.code("fill --label Name Title"), app.inputs()), (Some(Code::Unsupported), 0));
    assert_eq!(app.code("fill --label Name '' --expect-value Title"), Some(Code::ValueMismatch));
}

#[test]
fn text_that_was_seen_to_go_in_is_a_value_also_after_other_input() {
    let app = form();
    for line in ["fill --label Name Ada", "tap --label Edit", "expect --label Name --value Ada"] {
        assert_eq!(app.code(line), None, "{line}");
    }
    app.set_phase(1);
    assert_eq!(app.code("expect --value Title --timeout 0"), Some(Code::ConditionNotMet));
}
