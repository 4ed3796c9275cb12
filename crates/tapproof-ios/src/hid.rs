//! Touches and keys as the runtime's events. Each list is one call and leaves nothing held down.

use std::time::Duration;

use crate::wire::{Button, Control, Delay, Event, HidEvent, Key, Point, Press, PressAction, Touch};

pub const RETURN: u64 = 40;
pub const ESCAPE: u64 = 41;
pub const BACKSPACE: u64 = 42;
pub const TAB: u64 = 43;
pub const SPACE: u64 = 44;
pub const PAGE_UP: u64 = 75;
pub const PAGE_DOWN: u64 = 78;
pub const RIGHT: u64 = 79;
pub const LEFT: u64 = 80;
pub const DOWN: u64 = 81;
pub const UP: u64 = 82;
const A: u64 = 4;
const SHIFT: u64 = 225;
const COMMAND: u64 = 227;

/// Shorter touches are sometimes dropped.
pub const TAP: Duration = Duration::from_millis(50);
pub const LONG_PRESS: Duration = Duration::from_millis(800);
const FRAME: Duration = Duration::from_millis(16);
const RESTING_FRAMES: usize = 6;

fn press(control: Control, up: bool) -> HidEvent {
    let action = Some(PressAction { control: Some(control) });
    HidEvent { event: Some(Event::Press(Press { action, up })) }
}

fn pause(time: Duration) -> HidEvent {
    HidEvent { event: Some(Event::Delay(Delay { seconds: time.as_secs_f64() })) }
}

pub fn finger(at: Point, up: bool) -> HidEvent {
    press(Control::Touch(Touch { point: Some(at) }), up)
}

fn key_event(keycode: u64, up: bool) -> HidEvent {
    press(Control::Key(Key { keycode }), up)
}

pub fn touch(at: Point, hold: Duration) -> Vec<HidEvent> {
    vec![finger(at, false), pause(hold), finger(at, true)]
}

pub fn double_tap(at: Point) -> Vec<HidEvent> {
    [touch(at, TAP), vec![pause(Duration::from_millis(100))], touch(at, TAP)].concat()
}

/// A drag along `path` that moves content by its own length. iOS flings at the last speed that it saw, even
/// if the finger then goes silent, so the finger slows down and keeps reporting before it lifts.
pub fn drag(path: &[Point]) -> Vec<HidEvent> {
    let slowing = |done: f64| 1.0 - (1.0 - done).powi(2);
    let legs = path.array_windows().flat_map(|&[from, to]| leg(from, to, 14, slowing));
    let rest = path.last().into_iter().flat_map(|&end| [end; RESTING_FRAMES]);
    stroke(&path.first().copied().into_iter().chain(legs).chain(rest).collect::<Vec<_>>())
}

/// The finger lifts at full speed.
pub fn fling(from: Point, to: Point) -> Vec<HidEvent> {
    stroke(&[from].into_iter().chain(leg(from, to, 8, |done| done)).collect::<Vec<_>>())
}

fn leg(from: Point, to: Point, steps: u32, pace: impl Fn(f64) -> f64) -> impl Iterator<Item = Point> {
    (1..=steps).map(move |step| {
        let done = pace(f64::from(step) / f64::from(steps));
        Point { x: from.x + (to.x - from.x) * done, y: from.y + (to.y - from.y) * done }
    })
}

/// A move is another touch-down at the new point.
fn stroke(points: &[Point]) -> Vec<HidEvent> {
    let moves = points.iter().flat_map(|&at| [pause(FRAME), finger(at, false)]).skip(1);
    moves.chain(points.last().map(|&end| finger(end, true))).collect()
}

/// How long the events take to play.
pub fn duration(events: &[HidEvent]) -> Duration {
    let pauses = events.iter().filter_map(|event| match event.event? {
        Event::Delay(Delay { seconds }) => Some(seconds),
        Event::Press(_) => None,
    });
    Duration::from_secs_f64(pauses.fold(0.0, |sum, seconds| sum + seconds))
}

/// Lifts whatever the events would have lifted, each once.
pub fn release(events: &[HidEvent]) -> Vec<HidEvent> {
    let mut lifts = Vec::new();
    for event in events {
        if matches!(event.event, Some(Event::Press(Press { up: true, .. }))) && !lifts.contains(event) {
            lifts.push(*event);
        }
    }
    lifts
}

pub fn button(button: i32) -> Vec<HidEvent> {
    [false, true].map(|up| press(Control::Button(Button { button }), up)).into()
}

pub fn key(code: u64) -> Vec<HidEvent> {
    [false, true].map(|up| key_event(code, up)).into()
}

fn chord(modifier: u64, code: u64) -> Vec<HidEvent> {
    [vec![key_event(modifier, false)], key(code), vec![key_event(modifier, true)]].concat()
}

pub fn select_all() -> Vec<HidEvent> {
    chord(COMMAND, A)
}

/// The first input after a start can be late or lost, so one that does nothing goes first.
pub fn warm_up() -> Vec<HidEvent> {
    vec![key_event(SHIFT, true)]
}

/// The keys of a US keyboard that type `text`, or the first character that it lacks.
pub fn typing(text: &str) -> Result<Vec<HidEvent>, char> {
    // In the order of their codes, from `A`. NUL stands for keys that type nothing.
    const PLAIN: &str = "abcdefghijklmnopqrstuvwxyz1234567890\n\0\0\t -=[]\\\0;'`,./";
    const SHIFTED: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ!@#$%^&*()\0\0\0\0\0_+{}|\0:\"~<>?";
    let mut events = Vec::new();
    for character in text.chars() {
        let code = |row: &str| row.find(character).filter(|_| character != '\0').map(|at| A + at as u64);
        events.extend(match (code(PLAIN), code(SHIFTED)) {
            (Some(code), _) => key(code),
            (_, Some(code)) => chord(SHIFT, code),
            _ => return Err(character),
        });
        // The app may need a frame to move the focus on.
        events.push(pause(FRAME));
    }
    Ok(events)
}
