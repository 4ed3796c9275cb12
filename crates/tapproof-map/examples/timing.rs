//! Times the App Map's work at the usual size, and at ten and a hundred times it, as a Markdown table.
//!
//!     cargo run --release -p tapproof-map --example timing [ROUNDS]

use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use tapproof_map::{AppMap, Candidate, Entered, Language, Lesson, MapError, Trail, Triage, Walk};
use tapproof_protocol::{Action, Fill, Step, Tap, Trace};
use tapproof_screen::{Conditions, Node, Rect, Role, Screen, Selector, Viewport};

const SIZES: [usize; 3] = [20, 200, 2000];
const CONTROLS: usize = 30;
/// The controls that every screen has.
const SHARED: [&str; 4] = ["Back", "Search", "Help", "Save"];

/// Numbers count as data, so screens and controls are told apart by letters.
fn word(number: usize) -> String {
    number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect()
}

fn screen(number: usize) -> Arc<Screen> {
    let own = (0..=CONTROLS - SHARED.len()).map(|row| format!("Open {} {}", word(number), word(row)));
    let node = |(row, label): (usize, String)| {
        let role = if row == 0 { Role::Heading } else { Role::Button };
        Node::new(role, label, Rect::new(0.0, 20.0 * row as f64, 90.0, 18.0), 0)
    };
    let nodes = own.chain(SHARED.map(String::from)).enumerate().map(node);
    Arc::new(Screen::new(nodes.collect(), Viewport::pixels(390.0, 844.0)))
}

/// A case that starts on the first screen, taps its way to its own, and saves, which leads on to the next.
fn walk(app: &[Arc<Screen>], case: usize) -> Walk {
    // The screens are a tree with twenty branches at each.
    let parent = |screen: &usize| screen.checked_sub(1).map(|screen| screen / 20);
    let path: Vec<usize> = std::iter::successors(Some(case), parent).collect();
    let taps = path.iter().rev().skip(1).map(|&to| (1 + (to - 1) % 20, to));
    let mut walk = Walk::default();
    let mut here = &app[0];
    walk.launch(here);
    // Every case has five screens, whatever its depth.
    let back = std::iter::repeat_n((CONTROLS - 3, case), 4 - path.len());
    for (row, to) in taps.chain(back).chain([(CONTROLS, (case + 1) % app.len())]) {
        let node = &here.nodes()[row];
        let tap = Tap { element: Selector::labelled(&node.label).into(), ..Tap::default() };
        let (before, after, element) =
            (Some(Arc::clone(here)), Some(Arc::clone(&app[to])), Some(node.clone()));
        let trace = Trace { before, after, element, dispatched: true, changed: true, ..Trace::default() };
        walk.step(&Step::Action(Action::Tap(tap)), &trace);
        here = &app[to];
    }
    walk.check(&Conditions::texts(&[here.nodes()[0].label.clone()], &[]));
    walk
}

/// As a run does: each case alone, then all together, less what any of them typed.
fn learn(walks: &[Walk]) -> Lesson {
    let (mut all, mut entered) = (Lesson::default(), Entered::default());
    for (case, walk) in walks.iter().enumerate() {
        let mut lesson = Lesson::default();
        lesson.learn(walk, Some(&format!("TC-{case}")), None);
        all.absorb(lesson);
        let text = Some(format!("Typed by {}", word(case)));
        entered.note(&Step::Action(Action::Fill(Fill { text, ..Fill::default() })));
    }
    all.withhold(&entered);
    all
}

/// Chooses and witnesses case after case, each of which has a form of its own, then lists the changes.
fn select(walks: &[Walk], trails: &[Trail], map: &AppMap, lesson: &Lesson) -> usize {
    let candidate = |trail: &Trail| Candidate { trail: Some(trail.clone()), ..Candidate::default() };
    let mut triage = Triage::new(trails.iter().map(candidate).collect(), 1, Some(map.clone()));
    let mut pending: Vec<usize> = (0..walks.len()).collect();
    while let Some(at) = triage.next(&pending) {
        let case = pending.remove(at);
        triage.witness(case, &walks[case]);
    }
    triage.changes(lesson).len()
}

/// The text of a map with all the screens. Only people take one past its cap, so it is pieced together.
fn whole_map(app: &[Arc<Screen>], now: &jiff::ZonedDateTime) -> String {
    let part = |screens: &[Arc<Screen>]| {
        let (mut walk, mut lesson) = (Walk::default(), Lesson::default());
        for screen in screens {
            walk.launch(screen);
        }
        lesson.learn(&walk, None, None);
        let mut map = AppMap::new("Timing", None, Language::English);
        map.update(&lesson, now);
        let text = map.to_string();
        text[text.find("### ").unwrap_or(0)..text.find("## Transitions").unwrap_or(0)].to_owned()
    };
    format!("---\nformat_version: 5\n---\n## Screens\n\n{}", app.chunks(20).map(part).collect::<String>())
}

/// In milliseconds.
fn median<T>(rounds: usize, mut work: impl FnMut() -> T) -> f64 {
    let time = |_| {
        let started = Instant::now();
        black_box(work());
        started.elapsed().as_secs_f64() * 1000.0
    };
    let mut times: Vec<f64> = (0..rounds).map(time).collect();
    times.sort_by(f64::total_cmp);
    times[rounds / 2]
}

fn times(size: usize, rounds: usize) -> Result<[f64; 4], MapError> {
    let now = jiff::ZonedDateTime::now();
    let app: Vec<_> = (0..size).map(screen).collect();
    let walks = || (0..size).map(|case| walk(&app, case)).collect::<Vec<_>>();
    let (walked, text) = (walks(), whole_map(&app, &now));
    let (lesson, trails): (_, Vec<_>) = (learn(&walked), walked.iter().map(Trail::of).collect());
    let (old, new) = (AppMap::parse(&text)?, AppMap::parse(&text.replace(" b\"", " z\""))?);
    let mut capped = AppMap::new("Timing", None, Language::English);
    capped.update(&lesson, &now);
    Ok([
        median(rounds, || learn(&walks())),
        median(rounds, || AppMap::parse(&text).map(|mut map| (map.update(&lesson, &now), map.to_string()))),
        median(rounds, || old.diff(&new)),
        median(rounds, || select(&walked, &trails, &capped, &lesson)),
    ])
}

fn main() -> Result<(), MapError> {
    let rounds = std::env::args().nth(1).and_then(|rounds| rounds.parse().ok()).unwrap_or(5).max(1);
    let [usual, large, huge] = SIZES.map(|size| times(size, rounds));
    let (usual, large, huge) = (usual?, large?, huge?);
    println!("\n### The App Map's growth\n");
    println!("| Work | 20 screens and cases, ms | 200, ms | Growth | 2,000, ms | Growth |");
    println!("| --- | --- | --- | --- | --- | --- |");
    let works = ["Learn screens from the cases", "Update a map that holds them all", "Diff", "Select cases"];
    for (at, work) in works.into_iter().enumerate() {
        let (usual, large, huge) = (usual[at], large[at], huge[at]);
        println!(
            "| {work} | {usual:.1} | {large:.1} | {:.1}x | {huge:.0} | {:.1}x |",
            large / usual,
            huge / large
        );
    }
    Ok(())
}
