//! One action from start to end: choose the element, send the input once, and prove the effect.

use std::sync::Arc;

use tapproof_protocol::{Action, Code, Direction, Expectation, Gesture, Key, Result, Swipe, Tap, Trace};
use tapproof_screen::{Keyboard, Point, Screen};

use crate::{
    Budget, Input,
    locate::{Located, on_screen},
    scroll,
    session::{Session, may_have_been_sent},
    settle::{SETTLE_LIMIT, Watch},
};

/// An action in progress. Whatever happens, `trace` tells how far it got.
pub(crate) struct Act<'a> {
    pub session: &'a mut Session,
    pub budget: &'a Budget,
    pub trace: &'a mut Trace,
}

impl Act<'_> {
    pub fn perform(&mut self, action: &Action) -> Result<()> {
        let patience = self.budget.deadline.within(SETTLE_LIMIT);
        loop {
            match self.attempt(action) {
                // The element slid from under the finger, and the driver kept the touch from the app.
                Err(error)
                    if error.code == Code::ElementMoving && !self.trace.dispatched && !patience.passed() => {}
                outcome => return outcome,
            }
        }
    }

    fn attempt(&mut self, action: &Action) -> Result<()> {
        match action {
            Action::Tap(tap) => self.tap(tap),
            Action::Fill(fill) => self.fill(fill),
            Action::Type(keys) => self.type_text(keys),
            Action::Set(set) => self.set(set),
            Action::Swipe(swipe) => self.swipe(swipe),
            Action::ScrollTo(scroll) => self.scroll_to(scroll),
            Action::Press(press) => self.press(press.key, &press.expectation),
            Action::Keyboard { .. } => self.hide_keyboard(),
        }
    }

    /// Records the screen and the element that the input is meant for.
    pub fn aim_at(&mut self, located: &Located) {
        self.trace.before = Some(located.screen.clone());
        self.trace.element = Some(located.node().clone());
    }

    pub fn still_screen(&mut self) -> Result<Arc<Screen>> {
        let screen = self.session.still_screen(self.budget)?;
        self.trace.before = Some(screen.clone());
        Ok(screen)
    }

    /// Sends the input and takes the first read after it.
    pub fn send(&mut self, input: &Input<'_>, gesture: Option<Gesture>) -> Result<Watch> {
        let sent = self.session.send(input, self.budget);
        if sent.as_ref().err().is_none_or(may_have_been_sent) {
            self.trace.dispatched = true;
            self.trace.gesture = gesture;
            self.session.board.lock().timeline.dispatched(self.trace);
        }
        sent?;
        Watch::begin(self.session, self.budget)
    }

    /// Records what the watch saw since `before`.
    pub fn record(&mut self, watch: &Watch, before: &Screen) {
        self.trace.changed =
            watch.shows_effect(before, self.is_swipe() || self.session.ambience.shifts() < 2);
        self.trace.settled = watch.is_settled();
        self.trace.passing.clone_from(&watch.passing);
    }

    /// Movement is all that a swipe is for, so it counts even on a screen that also shifts by itself.
    pub fn is_swipe(&self) -> bool {
        matches!(self.trace.gesture, Some(Gesture::Swipe { .. }))
    }

    pub fn skip(&mut self) {
        self.trace.skipped = true;
        self.trace.settled = true;
    }

    fn tap(&mut self, tap: &Tap) -> Result<()> {
        if tap.if_present && self.is_absent(tap)? {
            self.skip();
            return Ok(());
        }
        let (before, at) = if let Some(point) = tap.element.at {
            let screen = self.still_screen()?;
            self.trace.element = screen.node_at(point).map(|index| screen.nodes()[index].clone());
            (screen.clone(), on_screen(&screen, point)?)
        } else {
            let located = self.session.locate(&tap.element, |_| true, |_| Ok(()), self.budget)?;
            self.aim_at(&located);
            (located.screen, located.at)
        };
        let (input, gesture) = match (tap.long, tap.double) {
            (true, _) => (Input::LongPress(at), Gesture::LongPress { at }),
            (_, true) => (Input::DoubleTap(at), Gesture::DoubleTap { at }),
            _ => (Input::Tap(at), Gesture::Tap { at }),
        };
        let watch = self.send(&input, Some(gesture))?;
        self.verify(watch, &before, &tap.expectation)
    }

    fn is_absent(&mut self, tap: &Tap) -> Result<bool> {
        let mut watch = Watch::begin(self.session, self.budget)?;
        watch.settle(self.session, self.budget)?;
        self.trace.before = Some(watch.screen.clone());
        let found = self.session.resolve(&tap.element, &watch.screen, |_| true);
        let is_whole = !watch.screen.is_blank() && !watch.screen.partial;
        Ok(is_whole && found.is_err_and(|error| error.code == Code::ElementNotFound))
    }

    fn swipe(&mut self, swipe: &Swipe) -> Result<()> {
        let (before, area) = if swipe.element.is_empty() {
            let screen = self.still_screen()?;
            (screen.clone(), scroll::open_area(&screen))
        } else {
            let located = self.session.locate(&swipe.element, |_| true, |_| Ok(()), self.budget)?;
            self.aim_at(&located);
            let open = scroll::open_area(&located.screen);
            (located.screen.clone(), located.node().bounds.intersection(open).unwrap_or(open))
        };
        let (from, to): (Point, Point) = match swipe.from.zip(swipe.to) {
            Some((from, to)) => (on_screen(&before, from)?, on_screen(&before, to)?),
            None => scroll::stroke(area, swipe.direction.unwrap_or(Direction::Up), f64::INFINITY),
        };
        let watch = self.send(&Input::Swipe { from, to, fling: true }, Some(Gesture::Swipe { from, to }))?;
        self.verify(watch, &before, &swipe.expectation)
    }

    fn press(&mut self, key: Key, expectation: &Expectation) -> Result<()> {
        let before = self.still_screen()?;
        let watch = self.send(&Input::Key(key), Some(Gesture::Key { key }))?;
        self.verify(watch, &before, expectation)
    }

    fn hide_keyboard(&mut self) -> Result<()> {
        let before = self.still_screen()?;
        match before.keyboard {
            Keyboard::Shown => {}
            Keyboard::Hidden => {
                self.skip();
                return Ok(());
            }
            Keyboard::Unknown => {
                return Err(Code::Unsupported.error("this runtime cannot tell whether the keyboard is shown"));
            }
        }
        let mut watch = self.send(&Input::HideKeyboard, None)?;
        let gone = |watch: &Watch| watch.screen.keyboard == Keyboard::Hidden;
        let limit = self.budget.deadline.within(SETTLE_LIMIT);
        watch.until(self.session, limit, self.budget, |watch| gone(watch) && watch.is_settled())?;
        self.record(&watch, &before);
        if gone(&watch) {
            return Ok(());
        }
        let error = Code::NoEffect.error("the keyboard is still shown");
        Err(error.next("Tap the app's own Done button, or a blank part of the screen."))
    }
}
