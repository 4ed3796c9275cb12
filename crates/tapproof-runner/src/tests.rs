//! How a model's commands become lasting steps, and which are refused. Whole runs are tested through the binary.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tapproof_model::Variables;
use tapproof_protocol::{Step, substitute};
use tapproof_screen::{Node, Rect, Role, Screen, Viewport};

use crate::command::{self, Command};
use crate::view::{View, looks_generated};
use crate::{Brief, bounds};

/// Two rows, each a text and a bare button, and then a field.
fn screen(ids: [&str; 2]) -> Screen {
    let node = |role, label, x, y| Node::new(role, label, Rect::new(x, y, 100.0, 40.0), 0);
    let button = |id: &str, y| Node { id: Some(id.into()), ..node(Role::Button, "", 200.0, y) };
    let rows = [
        node(Role::Text, "Tea", 0.0, 0.0),
        button(ids[0], 0.0),
        node(Role::Text, "Milk k3v9xq2mzb", 0.0, 50.0),
        button(ids[1], 50.0),
    ];
    Screen::new(
        [&rows[..], &[node(Role::Textbox, "Count", 0.0, 100.0)]].concat(),
        Viewport::pixels(400.0, 800.0),
    )
}

fn variables() -> Variables {
    Variables([("UNIQUE", "k3v9xq2mzb"), ("N", "2")].map(|(name, value)| (name.into(), value.into())).into())
}

fn lasting(line: &str, screen: &Screen) -> Result<String, String> {
    match command::read(line, &View::of(screen), &variables(), &["Order ${N} of them.".into()])? {
        Command::Step { step, .. } => Ok(step.to_string()),
        other => Ok(format!("{other:?}")),
    }
}

#[test]
fn a_ref_becomes_a_selector_that_holds_no_generated_id_and_no_value() {
    let generated = screen(["remove-tea", "row-8f3a9c"]);
    assert_eq!(lasting("tap @e2", &generated).unwrap(), "tap --id remove-tea");
    assert_eq!(lasting("tap @e4", &generated).unwrap(), "tap --role button --near \"Milk ${UNIQUE}\"");
    assert!(lasting("tap --id row-8f3a9c", &generated).is_err());
    assert!(lasting("tap @e6", &generated).is_err());
}

#[test]
fn generated_ids_are_told_from_chosen_ones() {
    for id in [":r1:", "«r2a»", "ember42", "mui-7", "item-1736", "radix-:Rb:", "550e8400-e29b", "a1b2"] {
        assert!(looks_generated(id), "{id}");
    }
    for id in ["save", "digit-1", "id_password2", "com.a123.app:id/title", "mat-toolbar", "h1"] {
        assert!(!looks_generated(id), "{id}");
    }
}

#[test]
fn a_short_value_is_kept_as_its_placeholder_only_where_a_step_names_it() {
    let screen = screen(["a", "b"]);
    assert_eq!(lasting("fill @e5 2", &screen).unwrap(), "fill --label Count --role textbox \"${N}\"");
    assert_eq!(
        lasting("fill @e5 \"2 cups\"", &screen).unwrap(),
        "fill --label Count --role textbox \"2 cups\""
    );
}

#[test]
fn a_model_cannot_attach_expectations() {
    assert_eq!(lasting("press enter --expect-text Saved", &screen(["a", "b"])).unwrap(), "press enter");
    assert!(lasting("fill @e5 2 --submit", &screen(["a", "b"])).unwrap_err().contains("press enter"));
}

#[test]
fn outside_the_app_and_its_sheets_only_back_is_allowed() {
    let brief = Brief { apps: vec!["dev.notes".into(), "https://notes.test".into()], ..Brief::default() };
    for (app, location, allowed) in [
        ("dev.notes", "", true),
        ("com.google.android.permissioncontroller", "", true),
        ("https://id.test", "https://id.test/oauth/authorize", true),
        ("com.android.settings", "", false),
        ("com.apple.springboard", "", false),
        ("https://news.test", "https://news.test/", false),
        ("https://news.test", "https://news.test/authors/lessons", false),
    ] {
        let mut screen = screen(["a", "b"]);
        (screen.app, screen.location) = (Some(app.into()), Some(location.into()));
        let allows = |line: &str| matches!(line.parse(), Ok(Step::Action(action)) if bounds::refusal(&action, &[], &screen, &brief).is_none());
        assert_eq!((allows("tap --label Tea"), allows("press back")), (allowed, true), "{app}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_accepted_reads_back_from_a_route(line in r#"(tap|fill|type|dismiss|wait|set) (@e[0-9] |--label |--text |"|\$\{N\}|\$\{|\\n|\PC| ){0,8}"#) {
        if let Ok(step) = lasting(&line, &screen(["a", "b"])) {
            prop_assert!(step.parse::<Step>().is_ok(), "{step}");
        }
    }

    #[test]
    fn naming_variables_loses_nothing(text in r"(k3v9xq2mzb|\$|\{|\}|\$\{N\}|2|\PC){0,12}") {
        let variables = variables();
        prop_assert_eq!(substitute(&variables.by_name(&text), |name| variables.value(name)).unwrap(), text);
    }
}
