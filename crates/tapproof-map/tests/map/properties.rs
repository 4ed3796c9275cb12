//! Seeded properties of the file, and fuzzing of everything that is parsed.

use std::sync::Arc;

use fastrand::Rng;
use tapproof_map::{AppMap, Identity, Language, Lesson, MAX_ELEMENTS, MAX_SCREENS, Trail, Walk};
use tapproof_protocol::{Action, Code, Step, Tap, Trace};
use tapproof_screen::{Node, Rect, Role, Screen, Selector, Viewport, text::fold};

use crate::file::{FORMAT_1, FORMAT_3, FORMAT_5};
use crate::sketch::{EDITOR, add_note, day};

const PIECES: [&str; 32] = [
    "a",
    "Save",
    "保存",
    "🗼",
    " ",
    "|",
    "\"",
    "'",
    "\\",
    "\n",
    "\r",
    "`",
    "```",
    "**",
    "_",
    "# ",
    "[verified: 2020-01-01]",
    "](x)",
    "<!--",
    "-->",
    "→",
    "—",
    "&#10;",
    "&amp;",
    "(id=\"x\")",
    "<<<<<<< ",
    "---",
    "「",
    "」",
    ", ",
    ":",
    "\u{2028}",
];

fn text(rng: &mut Rng) -> String {
    let text: String = (0..rng.usize(1..5)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect();
    format!("{text}{}{}", rng.alphabetic(), PIECES[rng.usize(..PIECES.len())])
}

/// An app of 30 screens of up to 14 controls, all with awkward names.
fn app(rng: &mut Rng) -> Vec<Arc<Screen>> {
    let screen = |number: usize| {
        let roles = (0..rng.usize(1..15))
            .map(|_| [Role::Button, Role::Link, Role::Textbox][rng.usize(..3)])
            .collect::<Vec<_>>();
        let nodes = std::iter::once(Role::Heading).chain(roles).enumerate().map(|(row, role)| {
            let label = if rng.u8(..10) == 0 { String::new() } else { text(rng) };
            let id = (rng.u8(..4) == 0).then(|| text(rng));
            Node { id, ..Node::new(role, label, Rect::new(0.0, 30.0 * row as f64, 99.0, 28.0), 0) }
        });
        let mut screen = Screen::new(nodes.collect(), Viewport::pixels(390.0, 844.0));
        screen.location = Some(format!("http://a.test/{}", "p".repeat(number)));
        Arc::new(screen)
    };
    (1..=30).map(screen).collect()
}

fn wander(rng: &mut Rng, app: &[Arc<Screen>]) -> Walk {
    let mut walk = Walk::default();
    let mut here = &app[0];
    walk.launch(here);
    for _ in 0..rng.usize(..40) {
        let node = &here.nodes()[rng.usize(1..here.nodes().len())];
        let fails = rng.u8(..8) == 0;
        let next = if fails { here } else { &app[rng.usize(..app.len())] };
        let step = Step::Action(Action::Tap(Tap {
            element: Selector::labelled(&node.label).into(),
            ..Tap::default()
        }));
        let (before, after, element) = (Some(Arc::clone(here)), Some(Arc::clone(next)), Some(node.clone()));
        let error = fails.then(|| Code::ElementCovered.error("covered"));
        walk.step(
            &step,
            &Trace { before, after, element, error, dispatched: !fails, changed: !fails, ..Trace::default() },
        );
        here = next;
    }
    walk
}

#[test]
fn an_update_is_idempotent_keeps_the_caps_and_reads_back_the_same() {
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let app = app(rng);
        let start = [FORMAT_1, FORMAT_3, FORMAT_5].get(seed as usize % 4);
        let mut map = start.map_or_else(
            || AppMap::new(&text(rng), None, Language::Japanese),
            |text| AppMap::parse(text).unwrap(),
        );
        for today in [5, 5, 6, 20] {
            let mut lesson = Lesson::default();
            lesson.learn(&wander(rng, &app), None, Some(&map));
            lesson.screens.iter_mut().for_each(|learnt| learnt.surveyed = seed % 3 == 0);
            lesson.screens[0].pitfalls.push(text(rng));
            let version = map.version();
            assert_eq!(u64::from(map.update(&lesson, &day(today))), map.version() - version);
            let written = map.to_string();
            map = AppMap::parse(&written).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{written}"));
            assert_eq!(map.to_string(), written, "seed {seed}");
            let stored: Lesson = serde_json::from_str(&serde_json::to_string(&lesson).unwrap()).unwrap();
            map.update(&stored, &day(today));
            let moved = written
                .lines()
                .zip(map.to_string().lines())
                .skip(9)
                .find(|(a, b)| a != b)
                .map(|(a, b)| format!("{a}\n{b}"));
            assert!(map.to_string() == written, "seed {seed}, day {today}: {}", moved.unwrap_or_default());
            assert!(
                map.screens().count() <= MAX_SCREENS
                    && map.screens().all(|screen| screen.entries().len() <= MAX_ELEMENTS),
                "seed {seed}"
            );
        }
        if start == Some(&FORMAT_3) {
            let theirs =
                FORMAT_3.lines().skip(10).filter(|line| !line.contains("From") && !line.starts_with("|--"));
            let written = map.to_string();
            theirs.for_each(|line| assert!(written.contains(line), "seed {seed} lost {line}"));
        }
    }
}

#[test]
fn app_text_stays_text_in_the_map_and_in_routes() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let app = &app(rng)[..3];
        let walk = wander(rng, app);
        let map = AppMap::parse(&crate::sketch::map_of(&walk).to_string()).unwrap();
        let labels: Vec<String> =
            app.iter().flat_map(|screen| screen.nodes()).map(|node| fold(&node.label).into_owned()).collect();
        for screen in map.screens() {
            assert!(app.iter().any(|shown| Some(&Identity::of(shown)) == screen.identity()), "seed {seed}");
            assert!(
                screen.entries().iter().all(|entry| labels.contains(&entry.element.as_ref().unwrap().label)),
                "seed {seed}\n{map}"
            );
        }
        for row in map.transitions() {
            assert!(labels.contains(&row.operation().unwrap().1.label), "seed {seed}");
            assert!(
                [&row.from, &row.to].iter().all(|name| map.screens().any(|screen| screen.name() == *name)),
                "seed {seed}"
            );
        }
        let lines = Trail::of(&walk).write();
        assert_eq!(
            Trail::read(lines.iter().map(|(screen, facts)| (screen.as_str(), &facts[..]))),
            Some(Trail::of(&walk)),
            "seed {seed}"
        );
    }
}

fn mutate(rng: &mut Rng, original: &str) -> String {
    let mut text = original.to_owned();
    for _ in 0..rng.usize(1..8) {
        let at = text.floor_char_boundary(rng.usize(..=text.len()));
        let end = text.floor_char_boundary(at + rng.usize(..40));
        let piece = match rng.u8(..3) {
            0 => String::new(),
            1 => PIECES[rng.usize(..PIECES.len())].replace('\r', "\t"),
            _ => format!("\n{}\n", original.lines().nth(rng.usize(..60)).unwrap_or_default()),
        };
        text.replace_range(at..if rng.bool() { at } else { end }, &piece);
    }
    text
}

#[test]
fn a_mutated_map_is_refused_or_written_back_unchanged_and_takes_an_update() {
    let walk = add_note("Milk", EDITOR, "Note saved");
    let lesson = crate::sketch::lesson(&walk, None);
    let mut read = 0;
    for seed in 0..600 {
        let text = mutate(&mut Rng::with_seed(seed), [FORMAT_1, FORMAT_3, FORMAT_5][seed as usize % 3]);
        let Ok(old) = AppMap::parse(&text) else { continue };
        read += 1;
        assert_eq!((old.to_string(), old.diff(&old)), (text.clone(), vec![]), "seed {seed}");
        let mut new = old.clone();
        new.update(&lesson, &day(9));
        let new = AppMap::parse(&new.to_string())
            .unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}\n{new}"));
        let _ = (old.diff(&new), new.runner_text(day(9).date()), new.path_between("Notes", "New note"));
    }
    assert!(read > 200);
}

#[test]
fn a_mutated_route_is_refused_or_read() {
    let walk = add_note("Milk", EDITOR, "Note saved");
    let mut evidence = tapproof_map::Evidence::default();
    evidence.add(&walk);
    let mut read = 0;
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let mut lines = Trail::of(&walk).write();
        let (screen, facts) = rng.choice(&mut lines).unwrap();
        let line = rng.choice(facts.iter_mut().chain([screen]).collect::<Vec<_>>()).unwrap();
        *line = mutate(rng, line);
        if let Some(trail) = Trail::read(lines.iter().map(|(screen, facts)| (screen.as_str(), &facts[..]))) {
            let _ = (evidence.assess(&trail, None), tapproof_map::passages([&trail]));
            read += 1;
        }
    }
    assert!((1..600).contains(&read));
}
