//! The two ways in which an operation is told to end: its time runs out, or it is cancelled.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

/// The moment by which an operation must end. One is made per operation and passed down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Deadline(Instant);

impl Deadline {
    pub fn after(time: Duration) -> Self {
        const YEAR: Duration = Duration::from_hours(365 * 24);
        Self(Instant::now() + time.min(YEAR))
    }

    pub fn after_ms(milliseconds: u64) -> Self {
        Self::after(Duration::from_millis(milliseconds))
    }

    pub const fn at(instant: Instant) -> Self {
        Self(instant)
    }

    pub const fn instant(self) -> Instant {
        self.0
    }

    pub fn remaining(self) -> Duration {
        self.0.saturating_duration_since(Instant::now())
    }

    /// The time left as a socket's timeout, which may not be zero.
    pub fn timeout(self) -> Duration {
        self.remaining().max(Duration::from_millis(1))
    }

    pub fn passed(self) -> bool {
        Instant::now() >= self.0
    }

    /// This deadline, or `time` from now if that is sooner.
    pub fn within(self, time: Duration) -> Self {
        self.min(Self::after(time))
    }
}

/// A flag that one thread raises to stop the work of others. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
