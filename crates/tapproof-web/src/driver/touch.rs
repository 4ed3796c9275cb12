//! Fingers: aiming, taps and swipes. The page gets real touch, pointer and gesture events.

use std::{
    thread,
    time::{Duration, Instant},
};

use serde::Deserialize;
use serde_json::{Value, json};
use tapproof_protocol::{Code, Deadline, Result};
use tapproof_screen::{Node, Point, Visibility};
use tapproof_surface::{Aim, TouchPhase};

use super::WebDriver;
use crate::browser::{frames, state::Landing, wire::Failure};

/// Longer than Chromium's own threshold, and than that of the usual libraries.
const LONG_PRESS: Duration = Duration::from_millis(800);
/// A page reports a tap within milliseconds. One that cannot, such as a PDF, gets this long.
const LANDING: Duration = Duration::from_secs(3);
/// How far a finger moves before Chromium takes it for a scroll; content does not follow it that far.
const SLOP: f64 = 15.0;
/// A finger that has rested this long has no speed left.
const REST: Duration = Duration::from_millis(100);

/// What `aim` in `page/isolated/calls.js` gives.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Found {
    At(Point),
    Covered(String),
    Offscreen,
    Changed,
}

impl WebDriver {
    pub(super) fn hit_test(&self, node: &Node, deadline: Deadline) -> Result<Aim> {
        if node.visibility == Visibility::Behind {
            return Ok(Aim::Covered("a dialog or overlay".into()));
        }
        let run = |handle: u64, function: &str, at: Point| {
            let (world, handle) = self.latest.lock().locate(handle).ok_or(Failure::Interrupted)?;
            self.browser.run(&world, function, &json!([handle, at.x, at.y]), deadline)
        };
        let test = || {
            let found =
                Found::deserialize(run(node.handle, "aim", Point::default())?).unwrap_or(Found::Changed);
            let at = match found {
                Found::At(at) => at,
                Found::Covered(cover) => return Ok(Aim::Covered(cover)),
                Found::Offscreen => return Ok(Aim::Offscreen),
                Found::Changed => return Ok(Aim::Changed),
            };
            // Each frame around the element has to be on top at that point too.
            let host_of = |handle: u64| self.latest.lock().documents.get(&((handle >> 32) as u32))?.1;
            for host in std::iter::successors(host_of(node.handle), |&host| host_of(host)) {
                if let Value::String(cover) = run(host, "coverOfFrame", at)? {
                    return Ok(Aim::Covered(cover));
                }
            }
            Ok(Aim::At(at))
        };
        match test() {
            Err(Failure::Interrupted | Failure::Refused(_)) => Ok(Aim::Changed),
            aim => Ok(aim?),
        }
    }

    /// Input is placed in the page's pixels, which are smaller than the screen's when the page is shrunk to fit.
    fn on_page(&self, at: Point) -> Point {
        let scale = Some(self.latest.lock().scale).filter(|&scale| scale > 0.0).unwrap_or(1.0);
        Point::new(at.x / scale, at.y / scale)
    }

    /// `Input.dispatchTouchEvent` waits for a frame before each event, and has no long press. Chromium's touch
    /// emulator makes the same events from a mouse at once. This readies it, and gives a function that sends
    /// it a press or a release.
    fn finger(&self, session: &str, at: Point, deadline: Deadline) -> impl Fn(&str) {
        // Until a document has been drawn, Chromium knows of no listeners in it, and gives it only the click.
        let view = self.latest.lock().loaded_view();
        if view.is_none() || *self.drawn.lock() != view {
            *self.drawn.lock() = view.filter(|_| self.draw(deadline).is_ok());
        }
        let outbox = &self.browser.wire.outbox;
        // A new emulator has forgotten the last tap, so two quick taps are not taken for a double one. The
        // desktop configuration has no zoom by double tap, which would hold each click back for 300 ms.
        for enabled in [false, true] {
            let params = json!({ "enabled": enabled, "configuration": "desktop" });
            outbox.post(session, "Emulation.setEmitTouchEventsForMouse", &params);
        }
        let Point { x, y } = self.on_page(at);
        move |kind| {
            let params = json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 });
            outbox.post(session, "Input.dispatchMouseEvent", &params);
        }
    }

    pub(super) fn tap(&self, at: Point, times: u8, deadline: Deadline) -> Result<()> {
        self.touch_for(at, times, Duration::ZERO, deadline)
    }

    pub(super) fn long_press(&self, at: Point, deadline: Deadline) -> Result<()> {
        self.touch_for(at, 1, LONG_PRESS, deadline)
    }

    /// The emulator acknowledges nothing, so the page reports when a touch has ended.
    fn touch_for(&self, at: Point, times: u8, held: Duration, deadline: Deadline) -> Result<()> {
        let wire = &self.browser.wire;
        let (session, world) = self.browser.front(|tab| (tab.session.clone(), tab.top_world().cloned()))?;
        let finger = self.finger(&session, at, deadline);
        for _ in 0..times {
            wire.state(|state| state.landing = None);
            finger("mousePressed");
            thread::sleep(held.min(deadline.remaining()));
            finger("mouseReleased");
            let landing = wire.wait(deadline.within(LANDING), |state| {
                let same_page = state.answers(&session) && state.tab(&session)?.top_world() == world.as_ref();
                state.landing.or((!same_page).then_some(Landing::Tapped))
            });
            match landing {
                Ok(Landing::Strayed) => {
                    return Err(Code::ElementMoving
                        .error("something else was under the finger when it came down, so the tap was kept from the app"));
                }
                Err(Failure::Closed) => return Err(Failure::Closed.into()),
                Ok(Landing::Tapped) | Err(_) => {}
            }
        }
        Ok(())
    }

    pub(super) fn touch(&self, phase: TouchPhase, at: Point, deadline: Deadline) -> Result<()> {
        let Point { x, y } = self.on_page(at);
        let (kind, points) = match phase {
            TouchPhase::Down => ("touchStart", json!([{ "x": x, "y": y }])),
            TouchPhase::Move => ("touchMove", json!([{ "x": x, "y": y }])),
            TouchPhase::Up => ("touchEnd", json!([])),
            TouchPhase::Cancel => ("touchCancel", json!([])),
        };
        if phase == TouchPhase::Down {
            self.disarm(deadline);
            // A scroll finds what it moves in the last frame drawn.
            let _ = self.draw(deadline);
        }
        self.browser.wire.frames.ask();
        self.input(&[("Input.dispatchTouchEvent", json!({ "type": kind, "touchPoints": points }))], deadline)
    }

    fn draw(&self, deadline: Deadline) -> Result<()> {
        let session = self.browser.front(|tab| tab.session.clone())?;
        Ok(frames::draw(&self.browser.wire, &session, &json!({}), deadline.within(LANDING)).map(drop)?)
    }

    /// Lifts the guard that `aim` has set for a tap.
    fn disarm(&self, deadline: Deadline) {
        let worlds: Vec<_> = self.latest.lock().documents.values().map(|(world, _)| world.clone()).collect();
        for world in worlds {
            // A document that has gone has no guard.
            let _ = self.browser.run(&world, "disarm", &json!([]), deadline);
        }
    }

    /// Each move is answered with a frame, which paces the finger.
    pub(super) fn swipe(&self, from: Point, to: Point, fling: bool, deadline: Deadline) -> Result<()> {
        let length = (to.x - from.x).hypot(to.y - from.y);
        let steps = (length / (SLOP * 4.0)).ceil().clamp(3.0, 8.0) as u8;
        self.touch(TouchPhase::Down, from, deadline)?;
        let mut moved = Instant::now();
        for step in 1..=steps {
            let share = f64::from(step) / f64::from(steps);
            moved = Instant::now();
            let at = Point::new(from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share);
            self.touch(TouchPhase::Move, at, deadline)?;
        }
        if !fling {
            thread::sleep(REST.saturating_sub(moved.elapsed()).min(deadline.remaining()));
        }
        self.touch(TouchPhase::Up, to, deadline)
    }
}
