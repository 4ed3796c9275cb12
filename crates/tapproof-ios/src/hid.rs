//! Touches and keys as the runtime's events. Each list is one call and leaves nothing held down.

use std::time::Duration;

use crate::wire::{Button, Control, Delay, Event, HidEvent, Key, Point, Press, PressAction, Touch};

pub const RETURN: u64 = 40;
pub const ESCAPE: u64 = 41;
pub const BACKSPACE: u64 = 42;
pub const TAB: u64 = 43;
pub const SPACE: u64 = 44;
pub const RIGHT: u64 = 79;
pub const LEFT: u64 = 80;
pub const DOWN: u64 = 81;
pub const UP: u64 = 82;
const A: u64 = 4;
const SHIFT: u64 = 225;
const COMMAND: u64 = 227;

/// Shorter touches are sometimes dropped.
pub const TAP: Duration = Duration::from_millis(50);
const FRAME: Duration = Duration::from_millis(16);
const RESTING_FRAMES: usize = 6;

fn press(control: Control, up: bool) -> HidEvent {
    let action = Some(PressAction { control: Some(control) });
    HidEvent { event: Some(Event::Press(Press { action, up })) }
}

fn pause(time: Duration) -> HidEvent {
    HidEvent { event: Some(Event::Delay(Delay { seconds: time.as_secs_f64() })) }
}

fn finger(at: Point, up: bool) -> HidEvent {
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

/// A drag that moves content by its own length. iOS flings at the last speed that it saw, even if
/// the finger then goes silent, so the finger slows down and keeps reporting before it lifts.
pub fn drag(from: Point, to: Point, time: Duration) -> Vec<HidEvent> {
    let steps = (time.as_millis() / FRAME.as_millis()).clamp(4, 1000) as u32;
    let moving = (1..steps).map(|step| {
        let done = 1.0 - (1.0 - f64::from(step) / f64::from(steps)).powi(2);
        Point { x: from.x + (to.x - from.x) * done, y: from.y + (to.y - from.y) * done }
    });
    let mut events = vec![finger(from, false)];
    for at in moving.chain([to; RESTING_FRAMES]) {
        events.extend([pause(FRAME), finger(at, false)]);
    }
    events.push(finger(to, true));
    events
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
    }
    Ok(events)
}
