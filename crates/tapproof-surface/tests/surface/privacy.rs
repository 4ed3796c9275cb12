use tapproof_protocol::{Code, Secrets};

use crate::script::{App, budget, screen};

fn declare(app: &App) {
    app.surface.set_secrets(Secrets([("PW".into(), "hunter2".into())].into()));
}

fn is_blanked(app: &App, row: u32) -> bool {
    let picture = app.surface.picture(false, &budget()).unwrap();
    image::load_from_memory(&picture.bytes).unwrap().into_rgb8().get_pixel(50, row * 40 + 20).0 != [255; 3]
}

#[test]
fn a_secure_field_is_refused_however_it_is_addressed() {
    let app = App::new(|_| screen("textbox|Password|SECURE|FOCUSED"));
    app.snapshot();
    for line in [
        "fill --label Password pw1",
        "fill @e1 pw1",
        "fill --at 5,5 pw1",
        "set --role textbox pw1",
        "type pw1",
    ] {
        assert_eq!(app.code(line), Some(Code::SecureField), "{line}");
    }
    assert_eq!(app.inputs(), 0);
    assert!(!format!("{:?}", app.surface.recent()).contains("pw1"));
}

#[test]
fn typing_stops_when_the_focus_moves_into_a_secure_field() {
    let app = App::new(|now| {
        screen(if now.inputs < 2 {
            "textbox|Code|FOCUSED\ntextbox|PIN|SECURE"
        } else {
            "textbox|Code\ntextbox|PIN|SECURE|FOCUSED"
        })
    });
    assert_eq!((app.code("type 1234"), app.inputs()), (Some(Code::SecureField), 2));
}

#[test]
fn show_password_reveals_nothing_even_in_an_unlabelled_field() {
    for label in ["Password", ""] {
        let app = App::new(move |now| {
            screen(&format!("textbox|{label}|value=swordfish{}\ntext|Hi", ["|SECURE", ""][now.phase]))
        });
        app.snapshot();
        app.set_phase(1);
        assert!(!app.snapshot().contains("swordfish"));
        assert_eq!(app.code("fill --role textbox x"), Some(Code::SecureField));
        assert!(is_blanked(&app, 0) && !is_blanked(&app, 1));
    }
}

#[test]
fn a_secret_that_the_app_echoes_is_redacted_and_blanked_also_after_the_run() {
    let app = App::new(|now| screen(&format!("textbox|Password|SECURE\ntext|You typed {}", now.text)));
    assert_eq!(app.code("fill --label Password --secret PW"), Some(Code::SecretNotDeclared));
    declare(&app);
    let trace = app.run("fill --label Password --secret PW");
    assert_eq!(app.script.moment.lock().text, "hunter2");
    app.surface.set_secrets(Secrets::default());
    let all = format!("{trace:?} {} {:?}", app.snapshot(), app.surface.logs(None, &budget()));
    assert!(all.contains("You typed [secret PW]") && !all.contains("hunter2"), "{all}");
    assert!(is_blanked(&app, 1));
    assert_eq!(app.code("fill --label Password --secret PW"), Some(Code::SecretNotDeclared));
}

#[test]
fn a_plain_field_that_reformats_a_secret_does_not_show_it() {
    let app = App::new(|now| screen(&format!("textbox|Card|value={}", now.text.replace('t', " t"))));
    declare(&app);
    app.run("fill --label Card --secret PW");
    assert!(!app.snapshot().contains("ter2"));
    assert_eq!(app.code("fill --label Card 1234"), None);
}

#[test]
fn a_text_that_holds_a_secret_is_still_found() {
    let app =
        App::new(|now| screen(if now.inputs == 0 { "button|Go" } else { "button|Go\ntext|Wrong hunter2" }));
    declare(&app);
    assert_eq!(app.code("tap --label Go --expect-not-text 'Wrong hunter2'"), Some(Code::ExpectationNotMet));
    assert_eq!(app.code("expect --not-text 'Wrong hunter2' --timeout 0"), Some(Code::ConditionNotMet));
}

#[test]
fn a_field_with_no_label_stays_secure_after_it_has_been_out_of_sight() {
    let app = App::new(|now| {
        let mut screen = screen(["textbox||SECURE", "text|Elsewhere", "textbox||value=pw1"][now.phase]);
        screen.edit(|_, node| node.id = Some("password".into()));
        screen
    });
    for phase in 0..3 {
        app.set_phase(phase);
        assert!(!app.snapshot().contains("pw1"));
    }
}
