//! Proof of effect: whether an input changed anything, and whether it did what was expected.

use std::time::Duration;

use tapproof_protocol::{Code, Deadline, Expectation, Result};
use tapproof_screen::{Changes, Conditions, Motion, Screen, text::Quoted};

use crate::{
    act::Act,
    ambient::SUSPICION,
    settle::{QUIET_WINDOW, SETTLE_LIMIT, Watch},
    wait::STILL_LOADING,
};

const EXPECTATION_TIMEOUT_MS: u64 = 5000;
/// The period of a ticker that is likely to tick during any action.
const FAST_CLOCK: Duration = Duration::from_millis(120);
/// The period that is ruled out when success or failure rests on whether anything changed.
const SLOW_CLOCK: Duration = Duration::from_millis(1100);

impl Act<'_> {
    /// Settles, then holds the action to its expectation.
    pub fn verify(&mut self, mut watch: Watch, before: &Screen, expectation: &Expectation) -> Result<()> {
        let window = Deadline::after(QUIET_WINDOW);
        let held_before = expectation.conditions().is_some_and(|conditions| conditions.hold(before));
        let outcome = match expectation.conditions() {
            Some(conditions) => self.await_expectation(&mut watch, before, &conditions, expectation),
            None => watch.settle(self.session, self.budget),
        };
        let outcome = outcome.and_then(|()| {
            // Where the platform cannot say that the app has reacted, "nothing happened" takes time to show.
            if expectation.expect_no_change || watch.screen.motion == Motion::Unknown {
                let late = !window.passed();
                watch.until(self.session, window, self.budget, |watch| watch.shows_effect(before, true))?;
                if late {
                    watch.settle(self.session, self.budget)?;
                }
            }
            match expectation.conditions() {
                _ if held_before || expectation.expect_no_change => {
                    self.rule_out_clocks(&mut watch, before, SLOW_CLOCK)
                }
                None => self.rule_out_clocks(&mut watch, before, FAST_CLOCK),
                Some(_) => Ok(()),
            }
        });
        self.record(&watch, before);
        outcome?;
        if expectation.expect_no_change && self.trace.changed {
            return Err(Code::ExpectationNotMet.error("nothing should have changed, but the screen did"));
        }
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
            let busy = screen.is_busy();
            if let Some(text) = unseen.iter().find(|text| !busy && screen.holding(text).next().is_some()) {
                return Err(Code::ExpectationNotMet.error(format!("{} appeared", Quoted(text))));
            }
            let mut misses = conditions.misses(screen);
            misses.extend(
                (!unseen.is_empty() && screen.is_busy_since(before)).then(|| STILL_LOADING.to_owned()),
            );
            // While a request is out, what the screen shows may still be rolled back.
            let at_rest = !screen.loading && (watch.is_still() || settling.passed());
            let needs_window = !window.passed()
                && (!unseen.is_empty() || (held_before && !watch.shows_effect(before, true)));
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

    /// When all that changed is text in its place, or places alone, it may be a clock that has not been seen ticking yet.
    /// So the screen is watched until it has had `needed` with no input, and a text that ticks is followed up.
    fn rule_out_clocks(&mut self, watch: &mut Watch, before: &Screen, needed: Duration) -> Result<()> {
        let limit = self.budget.deadline.within(SUSPICION);
        while !limit.passed() {
            let ambience = &self.session.ambience;
            let left = needed.saturating_sub(ambience.watched);
            let mut changes = Changes::between(before, &watch.screen);
            let seems_an_effect = changes.is_effect();
            let unwatched = |index: usize| !left.is_zero() && !watch.screen.nodes()[index].is_control();
            changes.updated.retain(|pair| !ambience.suspects(pair.1) && !unwatched(pair.1));
            let shifts = ambience.shifts();
            let movement_in_doubt = !self.is_swipe() && (shifts == 1 || (shifts == 0 && !left.is_zero()));
            changes.moved &= !movement_in_doubt;
            if !seems_an_effect || changes.is_effect() {
                break;
            }
            watch.next(self.session, if left.is_zero() { limit } else { limit.within(left) }, self.budget)?;
        }
        Ok(())
    }
}
