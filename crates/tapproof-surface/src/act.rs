//! One action from start to end: choose the element, send the input once, and prove the effect.

use std::{sync::Arc, time::Duration};

use tapproof_protocol::{
    Action, Code, Deadline, Direction, Expectation, Gesture, Key, Result, Swipe, Tap, Trace,
};
use tapproof_screen::{Changes, Conditions, Keyboard, Motion, Point, Screen, text::Quoted};

use crate::{
    Budget, Input,
    locate::{Located, on_screen},
    scroll,
    session::{Session, may_have_been_sent},
    settle::{QUIET_WINDOW, SETTLE_LIMIT, Watch},
};

const EXPECTATION_TIMEOUT_MS: u64 = 5000;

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
        self.trace.changed = watch.shows_effect(before);
        self.trace.settled = watch.is_settled();
        self.trace.passing.clone_from(&watch.passing);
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
        Ok(!watch.screen.is_blank() && found.is_err_and(|error| error.code == Code::ElementNotFound))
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

    /// Settles, then holds the action to its expectation.
    pub fn verify(&mut self, mut watch: Watch, before: &Screen, expectation: &Expectation) -> Result<()> {
        let window = Deadline::after(QUIET_WINDOW);
        let outcome = match expectation.conditions() {
            Some(conditions) => self.await_expectation(&mut watch, before, &conditions, expectation),
            None => watch.settle(self.session, self.budget),
        };
        let outcome = outcome.and_then(|()| {
            // Where the platform cannot say that the app has reacted, "nothing happened" takes time to show.
            if expectation.expect_no_change || watch.screen.motion == Motion::Unknown {
                let late = !window.passed();
                watch.until(self.session, window, self.budget, |watch| watch.shows_effect(before))?;
                if late {
                    watch.settle(self.session, self.budget)?;
                }
            }
            self.confirm_suspects(&mut watch, before)
        });
        self.record(&watch, before);
        outcome?;
        if expectation.expect_no_change && self.trace.changed {
            return Err(Code::ExpectationNotMet.error("nothing should have changed, but the screen did"));
        }
        let held_before = expectation.conditions().is_some_and(|conditions| conditions.hold(before));
        if held_before && !self.trace.changed && !expectation.expect_no_change {
            return Err(Code::NoEffect.error("the expectation held before the action, and nothing changed"));
        }
        Ok(())
    }

    fn await_expectation(
        &mut self,
        watch: &mut Watch,
        before: &Screen,
        conditions: &Conditions,
        expectation: &Expectation,
    ) -> Result<()> {
        let within = |time| self.budget.deadline.within(time);
        let timeout = within(Duration::from_millis(expectation.timeout.unwrap_or(EXPECTATION_TIMEOUT_MS)));
        let (settling, window) = (within(SETTLE_LIMIT), Deadline::after(QUIET_WINDOW));
        // A text that was there and went is proof at once. One that was never there may yet come.
        let unseen: Vec<&String> =
            conditions.not_text.iter().filter(|text| before.holding(text).next().is_none()).collect();
        let held_before = conditions.hold(before);
        loop {
            let screen = &watch.screen;
            let busy = screen.loading || screen.has_spinner();
            if let Some(text) = unseen.iter().find(|text| !busy && screen.holding(text).next().is_some()) {
                return Err(Code::ExpectationNotMet.error(format!("{} appeared", Quoted(text))));
            }
            let misses = conditions.misses(screen);
            // While a request is out, what the screen shows may still be rolled back.
            let at_rest = !screen.loading && (watch.is_still() || settling.passed());
            let needs_window =
                !window.passed() && (!unseen.is_empty() || (held_before && !watch.shows_effect(before)));
            if misses.is_empty() && !needs_window && (at_rest || timeout.passed()) {
                return Ok(());
            }
            if !misses.is_empty() {
                if timeout.passed() {
                    return Err(Code::ExpectationNotMet.error(misses.join("; ")));
                }
                self.session.check_crash(self.budget)?;
            }
            watch.next(self.session, if needs_window { window } else { timeout }, self.budget)?;
        }
    }

    /// When all that changed has changed by itself before, waits to see whether it does so again.
    fn confirm_suspects(&mut self, watch: &mut Watch, before: &Screen) -> Result<()> {
        let limit = self.budget.deadline.within(SETTLE_LIMIT);
        while !limit.passed() && self.session.ambience.has_suspects() {
            let mut changes = Changes::between(before, &watch.screen);
            let seems_an_effect = changes.is_effect();
            changes.updated.retain(|pair| !self.session.ambience.suspects(pair.1));
            if !seems_an_effect || changes.is_effect() {
                break;
            }
            watch.next(self.session, limit, self.budget)?;
        }
        Ok(())
    }
}
