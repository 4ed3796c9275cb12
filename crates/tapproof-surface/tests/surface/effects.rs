use std::time::Duration;

use tapproof_protocol::{Code, Step};
use tapproof_screen::{Motion, Point};
use tapproof_surface::{Input, TouchPhase};

use crate::script::{App, budget, loading, screen};

#[test]
fn an_expectation_that_held_before_a_dead_tap_is_no_effect() {
    let app = App::new(|_| screen("button|Save\ntext|Saved"));
    assert_eq!(app.code("tap --label Save --expect-text Saved"), Some(Code::NoEffect));
    assert_eq!(app.code("tap --label Save --expect-no-change"), None);
    let plain = app.run("tap --label Save");
    assert!(plain.dispatched && plain.settled && !plain.changed);
}

#[test]
fn a_node_is_ambient_only_once_it_has_been_seen_ticking() {
    let app = App::new(|now| screen(&format!("button|Save\ntext|12:{:02}", now.phase + now.inputs)));
    assert!(app.run("tap --label Save").changed, "text shaped like a clock is not one");
    let app = App::new(|now| screen(&format!("button|Save\ntext|{} left", 99 - now.phase - now.inputs)));
    for phase in 0..3 {
        app.set_phase(phase);
        app.snapshot();
    }
    assert!(!app.run("tap --label Save").changed);
    assert_eq!(app.code("expect --text '96 left'"), None, "conditions still read it");
}

#[test]
fn a_clock_that_ticks_during_the_very_first_action_is_no_effect() {
    let app =
        || App::new(|now| screen(&format!("button|Save\ntext|{}", 1000 - now.inputs * 500 - now.reads)));
    assert!(!app().run("tap --label Save").changed);
    assert_eq!(app().code("tap --label Save --expect-text Save"), Some(Code::NoEffect));
    assert_eq!(app().code("tap --label Save --expect-no-change"), None);
}

#[test]
fn a_layout_that_keeps_shifting_by_itself_is_no_effect_of_a_tap() {
    let app = App::new(|now| {
        screen(&format!("button|Save\n{}text|Hi", "group|\n".repeat(now.inputs * 2 + now.reads)))
    });
    assert_eq!(app.code("tap --label Save --expect-text Hi"), Some(Code::NoEffect));
    let app = App::new(|now| screen(&format!("button|Top\n{}text|Hi", "group|\n".repeat(now.inputs))));
    assert!(app.run("tap --label Top").changed, "one move in answer to a tap is an effect");
}

#[test]
fn a_ticker_does_not_keep_a_screen_from_settling() {
    let app = App::new(|now| {
        let mut screen = screen(&format!("button|Add\ntext|{} items\ntext|{}", now.inputs, 1000 - now.reads));
        screen.motion = Motion::Unknown;
        screen
    });
    let trace = app.run("tap --label Add");
    assert!(trace.changed && trace.settled, "{trace:?}");
}

#[test]
fn a_toast_that_has_gone_is_still_an_effect_and_is_reported() {
    let app = App::new(|now| {
        if (now.inputs, now.reads) == (1, 1) {
            loading("button|Copy\nalert|Copied")
        } else {
            screen("button|Copy")
        }
    });
    let Ok(Step::Action(tap)) = "tap --label Copy".parse() else { panic!() };
    let trace = app.surface.act(&tap, &budget());
    assert!(trace.changed);
    assert!(app.surface.effect(&tap, &trace).unwrap().to_string().contains("in passing: alert \"Copied\""));
}

#[test]
fn an_update_that_is_rolled_back_does_not_meet_an_expectation() {
    let app = App::new(|now| {
        if now.inputs == 1 && now.reads < 3 {
            loading("button|Like\ntext|Liked")
        } else {
            screen("button|Like")
        }
    });
    assert_eq!(
        app.code("tap --label Like --expect-text Liked --timeout 3000"),
        Some(Code::ExpectationNotMet)
    );
}

#[test]
fn an_error_that_arrives_late_breaks_an_absence() {
    let late = || {
        App::new(|now| {
            screen(match now.inputs {
                0 => "button|Save",
                _ if now.since_input < Duration::from_millis(300) => "button|Save\ntext|Sent",
                _ => "button|Save\ntext|Sent\nalert|Error",
            })
        })
    };
    assert_eq!(late().code("tap --label Save --expect-not-text Error"), Some(Code::ExpectationNotMet));
    let app = late();
    app.run("tap --label Save");
    assert_eq!(app.code("expect --not-text Error --timeout 0"), Some(Code::ConditionNotMet));
}

#[test]
fn a_fill_is_judged_on_the_settled_value() {
    let app = App::new(|now| match now.reads {
        1 if now.inputs > 0 => loading(&format!("textbox|Name|value={}", now.text)),
        _ => screen(&format!("textbox|Name|value={}", now.text.replace('b', ""))),
    });
    let error = app.run("fill --label Name abc").error.unwrap();
    assert_eq!(
        (error.code, &error.details["expected"], &error.details["actual"]),
        (Code::ValueMismatch, &"abc".into(), &"ac".into())
    );
    assert_eq!(app.code("fill --label Name abc --expect-value ac"), None);
}

#[test]
fn an_input_is_never_sent_again_after_the_connection_drops() {
    let app = App::new(|_| screen("button|Pay"));
    *app.script.send_fails.lock() = Some(Code::TargetOffline.error("the cable was pulled"));
    let trace = app.run("tap --label Pay");
    assert_eq!((trace.error.unwrap().code, trace.dispatched, app.inputs()), (Code::OutcomeUnknown, true, 1));
}

#[test]
fn an_element_is_waited_for_but_never_tapped_while_disabled() {
    let app = App::new(|now| {
        screen(if now.inputs == 0 && now.reads < 2 {
            "button|Go|DISABLED"
        } else {
            "button|Go\nbutton|No|DISABLED"
        })
    });
    assert_eq!(app.code("tap --label Go"), None);
    assert_eq!((app.code("tap --label No"), app.inputs()), (Some(Code::ElementDisabled), 1));
}

#[test]
fn an_action_waits_while_a_person_touches_the_screen() {
    let app = App::new(|_| screen("button|Go"));
    let touch =
        |phase| app.surface.send_for_person(&Input::Touch(phase, Point::default()), &budget()).unwrap();
    touch(TouchPhase::Down);
    std::thread::scope(|scope| {
        let action = scope.spawn(|| app.code("tap --label Go"));
        std::thread::sleep(Duration::from_millis(200));
        assert_eq!(app.inputs(), 1);
        touch(TouchPhase::Up);
        assert_eq!((action.join().unwrap(), app.inputs()), (None, 3));
    });
}
