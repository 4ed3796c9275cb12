use std::time::Duration;

use tapproof_protocol::{Code, Conclusion};
use tapproof_screen::Conditions;
use tapproof_surface::Budget;

use crate::script::{App, loading, screen};

fn conclude(app: &App, shown: &[&str], absent: &[&str], limit_ms: u64) -> Conclusion {
    let owned = |texts: &[&str]| texts.iter().map(ToString::to_string).collect::<Vec<_>>();
    let expected = [Conditions::texts(&owned(shown), &owned(absent))];
    app.surface.conclude(&expected, Duration::from_secs(1), &Budget::ms(limit_ms)).unwrap()
}

#[test]
fn the_final_screen_comes_after_loading_has_ended() {
    let app = App::new(|now| if now.reads < 4 { loading("text|Liked") } else { screen("text|Like") });
    let end = conclude(&app, &["Liked"], &[], 60_000);
    assert!(end.settled && end.misses == [["\"Liked\" is not shown"]], "{end:?}");
}

#[test]
fn an_endless_spinner_proves_nothing() {
    let app = App::new(|now| screen(if now.inputs == 0 { "button|Pay" } else { "text|Done\nprogress|" }));
    app.run("tap --label Pay");
    let end = conclude(&app, &["Done"], &[], 500);
    assert!(end.loading && !end.settled);
}

#[test]
fn a_spinner_that_the_steps_did_not_begin_is_not_waited_for() {
    let app = App::new(|_| screen("button|Pay\nprogress|"));
    app.run("tap --label Pay");
    assert!(conclude(&app, &["Pay"], &[], 60_000).settled);
}

#[test]
fn an_absence_broken_in_the_quiet_window_stays_broken() {
    let app = App::new(|now| screen(if now.reads == 2 { "text|Sent\nalert|Error" } else { "text|Sent" }));
    let end = conclude(&app, &["Sent"], &["Error"], 60_000);
    assert!(end.screen.shows("Error") && end.misses == [["\"Error\" is shown"]], "{end:?}");
}

#[test]
fn an_error_is_not_waited_out() {
    let app = App::new(|now| screen(if now.reads == 1 { "text|Sent\nalert|Error" } else { "text|Sent" }));
    assert_ne!(conclude(&app, &[], &["Error"], 60_000).misses[0], [] as [std::string::String; 0]);
}

#[test]
fn a_blank_screen_is_never_the_final_one() {
    let end = conclude(&App::new(|_| screen("")), &[], &["Error"], 300);
    assert!(!end.settled && !end.misses[0].is_empty());
}

#[test]
fn an_absence_is_not_proved_under_a_spinner_that_the_action_began() {
    for line in ["tap --label Pay --expect-not-text Error", "expect --not-text Error --timeout 1500"] {
        let app = App::new(|now| match (now.inputs, now.since_input.as_millis()) {
            (0, _) => screen("button|Pay"),
            (_, ..900) => screen("button|Pay\nprogress|"),
            _ => screen("button|Pay\ntext|Error"),
        });
        if line.starts_with("expect") {
            assert_eq!(app.code("tap --label Pay --expect-text Pay --timeout 0"), None);
        }
        assert!(app.code(line).is_some(), "{line}");
    }
}

#[test]
fn one_text_that_went_does_not_excuse_another_from_its_quiet_window() {
    let app = App::new(|now| match (now.inputs, now.since_input.as_millis()) {
        (0, _) => screen("button|Go\ntext|Saving"),
        (_, ..400) => screen("button|Go"),
        _ => screen("button|Go\ntext|Error"),
    });
    assert_eq!(app.code("tap --label Go --expect-not-text Saving"), None);
    assert_eq!(
        app.code("expect --not-text Saving --not-text Error --timeout 700"),
        Some(Code::ConditionNotMet)
    );
}

#[test]
fn part_of_a_tree_is_no_reason_to_skip_a_tap() {
    let app = App::new(|_| {
        let mut screen = screen("button|Go");
        screen.partial = true;
        screen
    });
    assert_eq!(app.code("tap --label Later --if-present"), Some(Code::ElementNotFound));
}
