//! Times the map's update and diff, and regression selection, at the usual size and at ten times it.
//!
//!     cargo run --release -p tapproof-map --example timing

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tapproof_map::{AppMap, Evidence, Language, Lesson, Trail, Walk};
use tapproof_protocol::{Action, Step, Tap, Trace};
use tapproof_screen::{Node, Rect, Role, Screen, Selector, Viewport};

/// Numbers count as data, so screens and controls are told apart by letters.
fn word(number: usize) -> String {
    number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect()
}

fn screen(number: usize) -> Arc<Screen> {
    let node = |row: usize| {
        let role = if row == 0 { Role::Heading } else { Role::Button };
        Node::new(
            role,
            format!("Open {} {}", word(number), word(row)),
            Rect::new(0.0, 20.0 * row as f64, 90.0, 18.0),
            0,
        )
    };
    Arc::new(Screen::new((0..=30).map(node).collect(), Viewport::pixels(390.0, 844.0)))
}

/// A case that taps its way through five screens.
fn walk(app: &[Arc<Screen>], case: usize) -> Walk {
    let mut walk = Walk::default();
    let mut here = &app[0];
    walk.launch(here);
    for hop in 1..5 {
        let (next, node) = (&app[(case * hop + hop) % app.len()], &here.nodes()[1 + case % 30]);
        let step = Step::Action(Action::Tap(Tap {
            element: Selector::labelled(&node.label).into(),
            ..Tap::default()
        }));
        let (before, after, element) = (Some(Arc::clone(here)), Some(Arc::clone(next)), Some(node.clone()));
        walk.step(
            &step,
            &Trace { before, after, element, dispatched: true, changed: true, ..Trace::default() },
        );
        here = next;
    }
    walk
}

fn median<T>(mut work: impl FnMut() -> T) -> Duration {
    let mut times = [(); 5].map(|()| {
        let started = Instant::now();
        black_box(work());
        started.elapsed()
    });
    times.sort();
    times[2]
}

fn main() -> Result<(), tapproof_map::MapError> {
    let now = jiff::ZonedDateTime::now();
    for size in [20, 200] {
        let app: Vec<_> = (0..size).map(screen).collect();
        let walks: Vec<_> = (0..size).map(|case| walk(&app, case)).collect();
        let learn = || {
            let mut lesson = Lesson::default();
            for walk in &walks {
                lesson.learn(walk, Some("TC"), None);
            }
            lesson
        };
        let lesson = learn();
        let mut map = AppMap::new("Timing", None, Language::English);
        map.update(&lesson, &now);
        // Only people take a map past its caps, so the large one repeats the small one's screens by hand.
        let text = map.to_string();
        let screens = &text[text.find("### ").unwrap_or(0)..text.find("## Transitions").unwrap_or(0)];
        let copies: String =
            (1..size / 20).map(|copy| screens.replace("Open ", &format!("Copy {} ", word(copy)))).collect();
        let text = text.replace("## Transitions", &format!("{copies}## Transitions"));
        let (old, new) = (AppMap::parse(&text)?, AppMap::parse(&text.replace(" b\"", " z\""))?);
        let update =
            median(|| AppMap::parse(&text).map(|mut map| (map.update(&lesson, &now), map.to_string())));
        let trails: Vec<_> = walks.iter().map(Trail::of).collect();
        let select = median(|| {
            let mut evidence = Evidence::new(&trails);
            for walk in &walks {
                evidence.add(walk);
            }
            trails.iter().map(|trail| evidence.assess(trail, Some(&old)).impact).max()
        });
        let (learn, diff) = (median(learn), median(|| old.diff(&new)));
        println!(
            "{size} screens and cases: learn {learn:.1?}, update {update:.1?}, diff {diff:.1?}, select {select:.1?}"
        );
    }
    Ok(())
}
