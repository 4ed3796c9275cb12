//! Reaching the one final screen on which a case's expected results are decided.

use std::time::Duration;

use tapproof_protocol::{Conclusion, Deadline, Result};
use tapproof_screen::Conditions;

use crate::{
    Budget,
    session::Session,
    settle::{QUIET_WINDOW, SETTLE_LIMIT, Watch},
    wait::Stability,
};

impl Session {
    pub fn conclude(
        &mut self,
        expected: &[Conditions],
        patience: Duration,
        budget: &Budget,
    ) -> Result<Conclusion> {
        let denies = expected.iter().any(Conditions::is_negative);
        let mut stabilities: Vec<Stability> = expected.iter().map(Stability::new).collect();
        let streams = expected.iter().any(|conditions| conditions.stable.is_some());
        let mut watch = Watch::begin(self, budget)?;
        // These start when the screen first comes to rest. The window starts over if loading resumes.
        let (mut waiting, mut window): (Option<Deadline>, Option<Deadline>) = (None, None);
        let mut restless = budget.deadline.within(SETTLE_LIMIT * 5);
        loop {
            let screen = watch.screen.clone();
            let loading = screen.loading || (screen.has_spinner() && self.standing_spinner != Some(true));
            let before_input = self.last_input.as_ref().and_then(|input| input.screen.as_deref());
            let unstable: Vec<Option<String>> = stabilities
                .iter_mut()
                .zip(expected)
                .map(|(stability, c)| stability.miss(c, &screen, before_input))
                .collect();
            let streaming = unstable.iter().any(Option::is_some);
            let misses: Vec<Vec<String>> = expected
                .iter()
                .zip(unstable)
                .map(|(c, unstable)| c.misses(&screen).into_iter().chain(unstable).collect())
                .collect();
            let at_rest = !loading && watch.is_still() && !screen.is_blank();
            let broken = !loading && expected.iter().any(|conditions| conditions.is_contradicted(&screen));
            if loading {
                (window, restless) = (None, budget.deadline.within(SETTLE_LIMIT * 5));
            } else if at_rest {
                window.get_or_insert_with(|| {
                    Deadline::after(if denies { QUIET_WINDOW } else { Duration::ZERO })
                });
                waiting.get_or_insert_with(|| budget.deadline.within(patience));
                restless = budget.deadline.within(SETTLE_LIMIT * 5);
            }
            let watched = at_rest && window.is_some_and(Deadline::passed);
            let given_up =
                waiting.is_some_and(Deadline::passed) && !(streams && streaming && !budget.deadline.passed());
            let decided =
                (broken && window.is_some()) || (watched && (given_up || misses.iter().all(Vec::is_empty)));
            let crash = if decided || !at_rest || window.is_some_and(Deadline::passed) {
                self.crash(budget)?
            } else {
                None
            };
            let out_of_time = !at_rest && restless.passed();
            if decided || out_of_time || crash.is_some() {
                return Ok(Conclusion {
                    screen,
                    settled: decided,
                    loading,
                    misses,
                    passing: watch.passing,
                    crash,
                });
            }
            let coming = stabilities.iter().filter_map(Stability::due).chain(window).chain(waiting);
            let until = coming.filter(|moment| !moment.passed()).min().unwrap_or(restless);
            watch.next(self, until, budget)?;
        }
    }
}
