//! The recorder, fed by a person's input to the sample phone.

use std::sync::Arc;

use tapproof_panel::Recorder;
use tapproof_protocol::{App, Control, Deadline, Key};
use tapproof_sample::Phone;
use tapproof_screen::{Point, Screen, States};
use tapproof_surface::{Driver, Input, Lifecycle};

struct Person {
    phone: Phone,
    recorder: Recorder,
}

impl Person {
    fn at(screen: &str) -> Self {
        let (phone, link) = (Phone::default(), Control::OpenUrl(format!("pocket://{screen}")));
        phone.control(&App(String::new()), &link, Deadline::after_ms(1000)).unwrap();
        Self { phone, recorder: Recorder::default() }
    }

    fn place(&self, label: &str) -> Point {
        self.phone.screen().nodes().iter().rfind(|node| node.label == label).unwrap().bounds.center()
    }

    fn send(&mut self, input: Input<'_>, note: impl FnOnce(&mut Recorder, &Arc<Screen>)) -> &mut Self {
        note(&mut self.recorder, &Arc::new(self.phone.screen()));
        self.phone.send(&input, Deadline::after_ms(1000)).unwrap();
        self.recorder.read_back(&self.phone.screen());
        self
    }

    fn tap(&mut self, label: &str) -> &mut Self {
        let at = self.place(label);
        self.send(Input::Tap(at), |recorder, screen| recorder.tap(screen, at, false))
    }

    fn drag(&mut self, from: Point, to: Point) -> &mut Self {
        self.send(Input::Swipe { from, to, fling: false }, |recorder, screen| recorder.drag(screen, from, to))
    }

    fn keys(&mut self, text: &str) -> &mut Self {
        for key in text.split_inclusive(|_| true) {
            self.send(Input::Type(key), |recorder, screen| recorder.text(screen, key));
        }
        self
    }

    fn expect(&mut self, label: &str) -> tapproof_protocol::Result<()> {
        self.recorder.expect(&self.phone.screen(), self.place(label))
    }

    fn steps(&self) -> Vec<String> {
        self.recorder.draft().steps
    }
}

#[test]
fn keys_become_one_fill_with_the_apps_formatting() {
    let mut person = Person::at("lab/fields");
    person.tap("Phone").keys("5550104477").tap("Story").tap("h").tap("i").tap("return").keys("${x}");
    assert_eq!(
        person.steps(),
        [
            r#"fill --label Phone --role textbox "(555) 010-4477""#,
            r#"fill --label Story --role textbox "hi\n${$}{x}""#
        ]
    );
}

#[test]
fn a_code_follows_the_focus_from_box_to_box() {
    let mut person = Person::at("lab/fields");
    person.tap("Digit 1").keys("48");
    assert_eq!(
        person.steps(),
        [r#"fill --label "Digit 1" --role textbox 4"#, r#"fill --label "Digit 2" --role textbox 8"#]
    );
}

#[test]
fn no_way_of_typing_a_password_keeps_it() {
    let mut person = Person::at("lab/fields");
    person.tap("Password").keys("zq").tap("z").tap("delete");
    // Some platforms report no focus.
    let mut unfocused = person.phone.screen();
    unfocused.edit(|_, node| node.states.remove(States::FOCUSED));
    person.recorder.text(&unfocused, "zq");
    let mut fresh = Recorder::default();
    fresh.text(&unfocused, "zq");
    for recorder in [&person.recorder, &fresh] {
        assert_eq!(recorder.draft().steps, ["fill --label Password --role textbox --secret PASSWORD"]);
    }
    assert!(person.expect("Password").is_err());
}

#[test]
fn swipes_that_reveal_an_element_become_a_search_and_others_stay() {
    let (low, high) = (Point::new(200.0, 800.0), Point::new(200.0, 200.0));
    let mut person = Person::at("catalog");
    person.drag(low, high).drag(low, high).tap("Item 25");
    assert_eq!(
        person.steps(),
        [r#"scroll-to --label "Item 25" --role link"#, r#"tap --label "Item 25" --role link"#]
    );
    let mut person = Person::at("catalog");
    person.drag(high, low).tap("Item 2");
    assert_eq!(person.steps(), ["swipe down", r#"tap --label "Item 2" --role link"#]);
}

#[test]
fn a_slider_is_set_and_an_earlier_expectation_is_checked_in_place() {
    let mut person = Person::at("lab/pickers");
    let slider = person.place("Volume");
    person.tap("Wi-Fi").expect("Wi-Fi").unwrap();
    person.drag(slider, Point::new(389.0, slider.y)).expect("Volume").unwrap();
    let steps = [
        "tap --label Wi-Fi --role switch",
        "expect --label Wi-Fi --role switch --checked",
        "set --label Volume --role slider 100",
    ];
    assert_eq!(person.steps(), steps);
    assert_eq!(person.recorder.draft().expected, ["expect --label Volume --role slider --value 100"]);
}

#[test]
fn only_a_plain_tap_on_the_app_becomes_a_double_tap() {
    let mut person = Person::at("lab");
    person.tap("Count").recorder.double();
    assert!(!person.recorder.may_double());
    person.tap("Fields").tap("Name").tap("l").recorder.double();
    assert_eq!(
        person.steps(),
        [
            "tap --label Count --role button --double",
            "tap --label Fields --role link",
            "fill --label Name --role textbox l"
        ]
    );
}

#[test]
fn saving_never_replaces_a_draft_and_refuses_an_empty_one() {
    let folder = tempfile::tempdir().unwrap();
    let mut person = Person::at("lab");
    assert!(person.recorder.save(folder.path(), "Back").is_err());
    person.send(Input::Key(Key::Back), |recorder, screen| recorder.key(screen, Key::Back));
    let [first, second] = [(); 2].map(|()| person.recorder.save(folder.path(), "../a: \"b\"").unwrap());
    assert!(first != second && first.parent() == Some(&folder.path().join("tests/cases")));
    assert_eq!(tapproof_suite::Case::read(&second).unwrap().title, "../a: \"b\"");
}
