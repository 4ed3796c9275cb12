use proptest::prelude::*;
use tapproof_protocol::{Action, Code, Fill, Step, substitute, words};
use tapproof_screen::Selector;

fn fill(line: &str) -> Fill {
    match line.parse() {
        Ok(Step::Action(Action::Fill(fill))) => fill,
        other => panic!("{line}: {other:?}"),
    }
}

#[test]
fn every_verb_prints_as_it_was_written() {
    for line in [
        r#"tap --label "Add note" --role button --near Milk --long --expect-text Saved --expect-text Done"#,
        "tap @e3 --if-present",
        "tap --at 10.5,20",
        r#"fill --label Note "東京 🗼\nline" --expect-value x"#,
        "fill --id password --secret PASSWORD",
        "fill --label Note -- --help",
        r#"fill @e1 """#,
        "type 1234 --expect-not-text Wrong",
        "set --label Volume 5",
        "swipe left --label Row",
        "swipe --from 1,2 --to 3,4",
        "scroll-to --label End --direction down",
        "press page-down --expect-no-change",
        "keyboard hide",
        "wait --not-text Loading --keyboard hidden --stable 500 --timeout 100",
        "expect --label A --label-match prefix --count 2",
        "expect --text Saved --seen",
        r#"open-url "app://item?id=1""#,
        "relaunch",
        "background",
        "permission deny camera",
        "capture CODE --run read_code",
    ] {
        assert_eq!(line.parse::<Step>().unwrap_or_else(|error| panic!("{line}: {error}")).to_string(), line);
    }
}

#[test]
fn a_word_after_a_selector_is_text_even_if_it_looks_like_a_ref() {
    let by_label = fill("fill --label Handle @e3");
    assert_eq!((by_label.element.reference, by_label.text), (None, Some("@e3".into())));
    assert_eq!(fill("fill @e3 @e4").element.ref_number(), Some(3));
}

#[test]
fn steps_are_read_as_people_type_them() {
    let clean = fill(r#"fill --label "My note" "it's #1""#);
    for line in [
        "fill\u{3000}--label\u{3000}“My note”  “it's #1”",
        r"tapproof app fill --label='My note' it\'s\ #1",
        r"fill --label ‘My note’ $'it\'s #1'",
    ] {
        assert_eq!(fill(line), clean, "{line}");
    }
    assert_eq!(fill(r#"fill @e1 "C:\Users\x""#).text.unwrap(), r"C:\Users\x");
}

#[test]
fn a_bad_step_says_what_is_wrong() {
    for (line, cause) in [
        ("tap", "name the element"),
        ("tap Save", "use --label"),
        ("tap --label Add note", "in quotes"),
        ("tap --lable Save", "--label"),
        ("tapp --label Save", "'tap'"),
        ("tap --label \"Save", "not closed"),
        ("tap --label Save --expect-text ''", "empty text"),
        ("fill --label Note", "give either"),
        ("expect", "at least one condition"),
        ("expect --not-text Error --seen", "absences"),
        ("attach", "attach"),
    ] {
        let error = line.parse::<Step>().expect_err(line);
        assert!(error.code == Code::BadUsage && error.message.contains(cause), "{line}: {error}");
    }
}

#[test]
fn an_empty_variable_cannot_make_a_check_that_always_holds() {
    let step: Step = "expect --text ${NAME}".parse().unwrap();
    assert_eq!(step.variables(), ["NAME"]);
    assert_eq!(step.expand(|_| Some(String::new())).unwrap_err().code, Code::BadUsage);
    assert!(step.expand(|_| None).unwrap_err().message.contains("NAME"));
}

#[test]
fn dollars_that_are_no_placeholders_stay() {
    let expanded = substitute("$5 $${A} ${$}{A} ${ ${A}", |_| Some("${B}".into())).unwrap();
    assert_eq!(expanded, "$5 $${B} ${A} ${ ${B}");
}

#[test]
fn text_past_the_limit_is_refused() {
    let step: Step = "type ${TEXT}".parse().unwrap();
    assert_eq!(step.expand(|_| Some("a".repeat((1 << 20) + 1))).unwrap_err().code, Code::TooLarge);
}

const AWKWARD: &str = r#"(\PC|[-\\"'`$#{}\n\t\x00\u{2028}“” ]){0,12}"#;

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_survives_printing_and_parsing(label in AWKWARD, text in AWKWARD) {
        let step = Step::Action(Action::Fill(Fill { element: Selector::labelled(label).into(), text: Some(text), ..Fill::default() }));
        let line = step.to_string();
        prop_assert!(!line.contains(['\n', '`']));
        prop_assert_eq!(line.parse::<Step>(), Ok(step));
    }

    #[test]
    fn a_variables_value_stays_data(value in AWKWARD) {
        let step = "fill --label Note ${V}".parse::<Step>().unwrap().expand(|_| Some(value.clone()));
        let expected = Fill { element: Selector::labelled("Note").into(), text: Some(value.clone()), ..Fill::default() };
        prop_assert_eq!(step, Ok(Step::Action(Action::Fill(expected))));
    }

    #[test]
    fn whatever_parses_prints_to_the_same_step(line in r#"(tap|fill|wait|swipe|set)( (--label|--text|--at|--id|--|@e1|1,2|up|-5|\PC{0,3}|["'\\]))*"#) {
        match line.parse::<Step>() {
            Ok(step) => prop_assert_eq!(step.to_string().parse::<Step>(), Ok(step)),
            Err(error) => prop_assert_eq!(error.code, Code::BadUsage),
        }
        prop_assert!(words::split(&line).map_or(0, |words| words.concat().len()) <= line.len());
    }
}
