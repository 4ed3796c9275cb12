//! Watching a screen until it is at rest.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tapproof_protocol::{Deadline, Result};
use tapproof_screen::{Changes, Motion, Screen};

use crate::{
    Budget, Driver,
    session::{Look, Session},
};

/// Settling gives up after this long.
pub(crate) const SETTLE_LIMIT: Duration = Duration::from_secs(2);
/// How long an absence must last to be believed.
pub(crate) const QUIET_WINDOW: Duration = Duration::from_millis(500);
const PASSING_KEPT: usize = 16;

/// A series of reads.
pub(crate) struct Watch {
    pub screen: Arc<Screen>,
    /// Earlier screens that showed something else than the next.
    pub passing: Vec<Arc<Screen>>,
    /// Since when reads have agreed, ambient nodes apart.
    agreed_since: Instant,
    read_at: Instant,
    quiet: Duration,
}

impl Watch {
    pub fn begin(session: &mut Session, budget: &Budget) -> Result<Self> {
        Self::begin_by(<dyn Driver>::read, session, budget)
    }

    fn begin_by(look: Look, session: &mut Session, budget: &Budget) -> Result<Self> {
        let input_at = session.last_input.as_ref().map(|input| input.at);
        let earlier = session.latest.as_ref().map(|read| (read.screen.clone(), read.at));
        let screen = session.look(look, budget)?;
        let now = Instant::now();
        // An earlier read that agrees has already seen the screen stand still.
        let agreed_since = earlier
            .filter(|(old, at)| {
                screen.motion == Motion::Unknown
                    && input_at.is_none_or(|input| input < *at)
                    && Changes::between(old, &screen).is_empty()
            })
            .map_or(now, |(_, at)| at);
        let quiet = session.driver()?.runtime().quiet;
        Ok(Self { screen, passing: Vec::new(), agreed_since, read_at: now, quiet })
    }

    /// Begins the watch before an input. In a quick run of actions, the read that ended the last one serves.
    pub fn before_input(session: &mut Session, budget: &Budget) -> Result<Self> {
        let driver = session.driver()?;
        let recalled = session.latest.as_ref().filter(|read| {
            let untouched = session.last_input.as_ref().is_none_or(|input| input.at < read.at);
            untouched && read.screen.motion == Motion::Still && !read.screen.loading && driver.recall()
        });
        match recalled.map(|read| (read.screen.clone(), read.at)) {
            Some((screen, at)) => {
                Ok(Self { screen, passing: Vec::new(), agreed_since: at, read_at: at, quiet: Duration::ZERO })
            }
            None => Self::begin_by(<dyn Driver>::glance, session, budget),
        }
    }

    /// Waits for a change, but not past `until` or the moment when the screen would count as still; then reads.
    pub fn next(&mut self, session: &mut Session, until: Deadline, budget: &Budget) -> Result<()> {
        session.pause(self.wake_at(until));
        self.take(session.read(budget)?);
        Ok(())
    }

    pub fn wake_at(&self, until: Deadline) -> Deadline {
        let quiet_ends = Deadline::at(self.agreed_since + self.quiet);
        if self.screen.motion == Motion::Unknown && !self.is_still() { until.min(quiet_ends) } else { until }
    }

    pub fn take(&mut self, screen: Arc<Screen>) {
        self.read_at = Instant::now();
        let old = std::mem::replace(&mut self.screen, screen);
        if old.nodes() == self.screen.nodes() && old.keyboard == self.screen.keyboard {
            return;
        }
        let changes = Changes::between(&old, &self.screen);
        if !changes.is_empty() {
            self.agreed_since = self.read_at;
        }
        if !(changes.removed.is_empty() && changes.updated.is_empty()) {
            self.passing.push(old);
            if self.passing.len() > PASSING_KEPT {
                self.passing.remove(0);
            }
        }
    }

    /// The quiet time that the last action waited for need not pass again before the next input.
    pub fn count_earlier_rest(&mut self, session: &Session) {
        if let Some(read) = &session.latest {
            self.agreed_since = self.agreed_since.min(read.rested_since);
        }
    }

    pub fn is_still(&self) -> bool {
        match self.screen.motion {
            Motion::Still => true,
            Motion::Moving => false,
            Motion::Unknown => self.read_at - self.agreed_since >= self.quiet,
        }
    }

    pub fn is_settled(&self) -> bool {
        self.is_still() && !self.screen.loading
    }

    /// Reads on until the screen is settled, for at most [`SETTLE_LIMIT`].
    pub fn settle(&mut self, session: &mut Session, budget: &Budget) -> Result<()> {
        self.until(session, budget.deadline.within(SETTLE_LIMIT), budget, Self::is_settled)
    }

    /// Reads on until `done`, or until `limit`.
    pub fn until(
        &mut self,
        session: &mut Session,
        limit: Deadline,
        budget: &Budget,
        done: impl Fn(&Self) -> bool,
    ) -> Result<()> {
        while !done(self) && !limit.passed() {
            self.next(session, limit, budget)?;
        }
        Ok(())
    }

    /// Whether the app did anything since `before`, lastingly or in passing.
    pub fn shows_effect(&self, before: &Screen, movement_counts: bool) -> bool {
        let mut lasting = Changes::between(before, &self.screen);
        lasting.moved &= movement_counts;
        let ambient = |index: usize| {
            let now = lasting.kept.iter().find(|pair| pair.0 == index);
            now.is_some_and(|pair| self.screen.nodes()[pair.1].is(tapproof_screen::States::AMBIENT))
        };
        // What moved and came back, like a list pulled past its end or a pressed button, did nothing.
        let passed = |screen: &Arc<Screen>| {
            let mut changes = Changes::between(before, screen);
            changes.updated.retain(|pair| !ambient(pair.0));
            !screen.is_blank() && changes.in_content()
        };
        lasting.is_effect() || self.passing.iter().any(passed)
    }
}
