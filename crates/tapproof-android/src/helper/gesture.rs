//! Gestures as the timed steps that the helper plays.

use tapproof_screen::Point;
use tapproof_surface::TouchPhase::{self, Cancel, Down, Move, Up};

use super::wire::Step;

/// Long enough for Compose and Flutter to see the press in a frame of its own.
pub const TAP_MS: u32 = 20;
const FRAME_MS: u32 = 8;

pub fn step(phase: TouchPhase, at: Point, time: u32) -> Step {
    let action = match phase {
        Down => 0,
        Up => 1,
        Move => 2,
        Cancel => 3,
    };
    (action, at.x, at.y, time)
}

pub fn press(at: Point, start: u32, length: u32) -> [Step; 2] {
    [step(Down, at, start), step(Up, at, start + length)]
}

/// Android takes two taps for a double one if 40 to 300 ms lie between them.
pub fn double_tap(at: Point) -> Vec<Step> {
    [press(at, 0, TAP_MS), press(at, 100, TAP_MS)].concat()
}

pub fn swipe(from: Point, to: Point, fling: bool) -> Vec<Step> {
    let frames = if fling { 12 } else { 20 };
    let along = |share: f64| Point::new(from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share);
    let mut steps = vec![step(Down, from, 0)];
    steps.extend(
        (1..=frames).map(|frame| step(Move, along(f64::from(frame) / f64::from(frames)), frame * FRAME_MS)),
    );
    let mut time = frames * FRAME_MS;
    if !fling {
        // Velocity trackers look back 100 ms and forget a finger that has rested. The last move makes them look.
        time += 120;
        steps.push(step(Move, Point::new(to.x + 1.0, to.y), time));
    }
    steps.push(step(Up, to, time));
    steps
}
