//! Drawing frames when they are needed. With no GPU, frames are a quarter of the cost of a run of commands, and
//! a screenshot waits for two of them. So where the browser allows it, its tabs draw only when told to.
//!
//! Frames are put off, never left out: a page that asks for one gets it at a display's rate, any other change
//! is drawn once the commands pause, and a page in which nothing happens is drawn ever more rarely.

use std::{
    ops::Range,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex, MutexGuard};
use serde_json::{Value, json};
use tapproof_protocol::Deadline;

use super::wire::{Failure, Pending, Reply, Wire};

pub const FRAME: Duration = Duration::from_micros(16_667);
/// Some changes raise no signal, such as one to a style sheet, so even a page at rest is drawn this often.
const LONGEST_GAP: Duration = Duration::from_millis(400);
/// A run of commands is over when none has come for this long.
const PAUSE: Duration = Duration::from_millis(25);
const LONGEST_HOLD: Duration = Duration::from_millis(150);
/// A tab that is too busy to draw does not keep the others waiting for longer.
const BUSY: Duration = Duration::from_secs(1);

/// When the next frame is due.
struct Pace {
    drawn: Instant,
    gap: Duration,
    asked: bool,
    /// The present run of commands, as far as it has gone without a frame.
    held: Range<Instant>,
}

impl Pace {
    fn new(now: Instant) -> Self {
        Self { drawn: now, gap: FRAME, asked: false, held: now..now }
    }

    fn due(&self) -> Instant {
        let hold_ends = self.held.end.min(self.held.start + LONGEST_HOLD);
        if self.asked { self.drawn + FRAME } else { hold_ends.max(self.drawn + self.gap) }
    }

    fn hold(&mut self, now: Instant) {
        self.held = if now < self.held.end { self.held.start } else { now }..now + PAUSE;
    }

    /// Begins a frame, on the assumption that it will show nothing new.
    fn begin(&mut self, now: Instant) {
        (self.drawn, self.held.start, self.asked) = (now, now, false);
        self.gap = (self.gap * 2).min(LONGEST_GAP);
    }

    /// An animation is back at the full rate within three frames, and a blinking caret does not keep it there.
    fn quicken(&mut self) {
        self.gap = (self.gap / 6).max(FRAME);
    }
}

pub struct Frames {
    pace: Mutex<Pace>,
    sooner: Condvar,
    /// Held while a frame is drawn, since the browser refuses a second one meanwhile.
    drawing: Mutex<()>,
}

impl Default for Frames {
    fn default() -> Self {
        Self { pace: Mutex::new(Pace::new(Instant::now())), sooner: Condvar::new(), drawing: Mutex::new(()) }
    }
}

impl Frames {
    /// Someone waits for the next frame.
    pub fn ask(&self) {
        self.change(|pace| (pace.asked, pace.gap) = (true, FRAME));
    }

    /// The page may have something new to draw.
    pub fn stir(&self) {
        self.change(|pace| pace.gap = FRAME);
    }

    /// A command is at work, and frames that nobody waits for would only slow it.
    pub fn hold(&self) {
        self.change(|pace| pace.hold(Instant::now()));
    }

    /// Keeps other frames from being drawn until the guard is dropped.
    pub fn reserve(&self, deadline: Deadline) -> Result<MutexGuard<'_, ()>, Failure> {
        self.drawing.try_lock_until(deadline.instant()).ok_or(Failure::Timeout)
    }

    /// Notes a frame that was drawn out of turn.
    pub fn drawn(&self) {
        self.change(|pace| pace.begin(Instant::now()));
    }

    fn change(&self, change: impl FnOnce(&mut Pace)) {
        let mut pace = self.pace.lock();
        let due = pace.due();
        change(&mut pace);
        if pace.due() < due {
            self.sooner.notify_one();
        }
    }

    fn await_turn(&self) {
        let mut pace = self.pace.lock();
        while let due = pace.due()
            && Instant::now() < due
        {
            self.sooner.wait_until(&mut pace, due);
        }
        pace.begin(Instant::now());
    }
}

/// Draws the app's tabs until the browser has gone.
pub fn supply(wire: Arc<Wire>) {
    thread::spawn(move || {
        while !wire.is_closed() {
            wire.frames.await_turn();
            let (sessions, mirrored) =
                wire.state(|state| (state.drawn_on_demand(), !state.mirrors.is_empty()));
            for session in &sessions {
                let drawn = draw(&wire, session, &json!({}), Deadline::after(BUSY));
                if drawn.is_ok_and(|frame| frame.is_some_and(|frame| frame["hasDamage"] == true)) {
                    wire.frames.change(Pace::quicken);
                }
            }
            if mirrored && !sessions.is_empty() {
                wire.frames.ask();
            }
        }
    });
}

/// Draws a tab now. `None` for one that draws by itself, as all do but the headless shell's on Linux.
pub fn draw(
    wire: &Arc<Wire>,
    session: &str,
    params: &Value,
    deadline: Deadline,
) -> Result<Option<Value>, Failure> {
    if wire.state(|state| state.tab(session).is_some_and(|tab| tab.draws_by_itself)) {
        return Ok(None);
    }
    let _drawing = wire.frames.reserve(deadline)?;
    // The lock is given up on a frame that is late, and Chromium may lose a frame that overlaps another.
    if wire.state(|state| state.is_drawing_elsewhere(session)) {
        return Err(Failure::Timeout);
    }
    match finish(wire, session, begin(wire, session, params), deadline) {
        Err(Failure::Refused(why)) if why.contains("only supported") || why.contains("wasn't found") => {
            wire.state(|state| state.tab(session).into_iter().for_each(|tab| tab.draws_by_itself = true));
            Ok(None)
        }
        frame => frame.map(Some),
    }
}

/// Starts a frame. The caller has [`Frames::reserve`]d it.
pub fn begin(wire: &Arc<Wire>, session: &str, params: &Value) -> Pending {
    wire.state(|state| state.tab(session).map(|tab| *tab.undrawn_since.get_or_insert_with(Instant::now)));
    wire.begin(session, "HeadlessExperimental.beginFrame", params)
}

pub fn finish(wire: &Wire, session: &str, frame: Pending, deadline: Deadline) -> Reply {
    let drawn = frame.reply(deadline).map(|reply| reply.0);
    // Only a frame that is still out is waited for in vain, or has others refused.
    if !matches!(&drawn, Err(Failure::Timeout))
        && !matches!(&drawn, Err(Failure::Refused(why)) if why.contains("pending"))
    {
        wire.state(|state| state.tab(session).map(|tab| tab.undrawn_since = None));
    }
    drawn
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_put_a_frame_off_but_not_for_ever_nor_when_it_is_asked_for() {
        let start = Instant::now();
        let mut pace = Pace::new(start);
        pace.hold(start);
        assert_eq!(pace.due(), start + PAUSE);
        (1..100).for_each(|step| pace.hold(start + PAUSE / 2 * step));
        assert_eq!(pace.due(), start + LONGEST_HOLD);
        pace.asked = true;
        assert_eq!(pace.due(), start + FRAME);
    }

    #[test]
    fn a_page_at_rest_is_drawn_rarely_and_an_animation_at_the_full_rate() {
        let mut pace = Pace::new(Instant::now());
        (0..10).for_each(|_| pace.begin(pace.due()));
        assert_eq!(pace.due() - pace.drawn, LONGEST_GAP);
        for _ in 0..3 {
            pace.begin(pace.due());
            pace.quicken();
        }
        assert_eq!(pace.due() - pace.drawn, FRAME);
    }
}
