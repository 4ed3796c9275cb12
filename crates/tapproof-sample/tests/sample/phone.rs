use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tapproof_protocol::{App, Code, Control, Deadline, Key};
use tapproof_sample::{BUGS, HEIGHT, Phone, WIDTH, demo};
use tapproof_screen::{Point, Selector};
use tapproof_surface::{Driver, Input, Lifecycle, TouchPhase};

fn soon() -> Deadline {
    Deadline::after_ms(30_000)
}

fn open(phone: &Phone, path: &str) {
    phone.control(&App(String::new()), &Control::OpenUrl(format!("pocket://{path}")), soon()).unwrap();
}

fn middle(phone: &Phone, label: &str) -> Point {
    let screen = phone.screen();
    screen.nodes()[Selector::labelled(label).find(&screen)[0]].bounds.center()
}

const LINKS: [&str; 12] = [
    "notes",
    "shop",
    "cart",
    "catalog",
    "chat",
    "account",
    "sign-up",
    "preferences",
    "stopwatch",
    "lab",
    "lab/fields",
    "lab/pickers",
];

#[test]
fn every_screen_has_a_picture_of_its_own() {
    let phone = Phone::default();
    let mut pictures = LINKS.map(|link| {
        open(&phone, link);
        phone.png(1.0)
    });
    assert_eq!(image::load_from_memory(&pictures[0]).unwrap().into_rgba8().dimensions(), (390, 844));
    pictures.sort();
    assert!(pictures.array_windows().all(|[a, b]| a != b));
}

#[test]
fn the_keys_of_the_keyboard_type() {
    let phone = Phone::default();
    open(&phone, "chat");
    phone.send(&Input::Tap(middle(&phone, "Message")), soon()).unwrap();
    let screen = phone.screen();
    for label in ["h", "i", "x", "delete"] {
        let key = screen.nodes().iter().find(|node| node.label == label).unwrap();
        phone.send(&Input::Tap(key.bounds.center()), soon()).unwrap();
    }
    assert_eq!(phone.value("message"), "hi");
}

#[test]
fn an_unknown_bug_is_refused_by_name() {
    let error = Phone::with_bugs(&["dead-sav"]).unwrap_err();
    assert_eq!(error.code, Code::BadUsage);
    assert!(error.message.contains("dead-sav"));
}

#[test]
fn the_demo_embeds_every_case_that_it_lists_or_a_bug_names() {
    let (_, suite) = demo::FILES.iter().find(|(path, _)| *path == demo::SUITE).unwrap();
    let listed: Vec<_> = suite.lines().filter_map(|line| line.strip_prefix("- ")).collect();
    assert_eq!(listed, demo::FILES[1..].iter().map(|(path, _)| *path).collect::<Vec<_>>());
    for bug in BUGS {
        assert!(listed.iter().any(|path| path.contains(bug.case.unwrap())), "{}", bug.name);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_input_leaves_a_readable_screen(
        link in 0..LINKS.len(),
        steps in prop::collection::vec((0..9, -20.0..WIDTH + 20.0, -20.0..HEIGHT + 20.0, "(?s).{0,40}"), 0..40),
    ) {
        let phone = Phone::default();
        open(&phone, LINKS[link]);
        for (kind, x, y, text) in &steps {
            let at = Point::new(*x, *y);
            let input = match kind {
                0 => Input::Swipe { from: Point::new(200.0, 400.0), to: at, fling: true },
                1 => Input::Type(text),
                2 => Input::Key([Key::Back, Key::Enter, Key::Tab, Key::Delete][text.len() % 4]),
                3 => Input::Touch([TouchPhase::Down, TouchPhase::Move, TouchPhase::Up][text.len() % 3], at),
                _ => Input::Tap(at),
            };
            phone.send(&input, soon()).unwrap();
        }
        prop_assert!(!phone.read(soon()).unwrap().is_blank());
        prop_assert!(phone.screenshot(soon()).unwrap().bytes.starts_with(b"\x89PNG"));
    }
}
