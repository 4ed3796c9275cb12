//! Delays and pretend requests. They fire when the phone is next looked at, so the app needs no thread.

use std::time::{Duration, Instant};

use super::{App, Event, Place, more};

#[derive(Debug)]
pub(super) struct Timer {
    due: Instant,
    pub event: Event,
    /// Stands for a network request, which a driver can see.
    request: bool,
}

impl App {
    /// Fires the timers that are due by `now`, each at its own time.
    pub fn advance(&mut self, now: Instant) {
        while self.run.timers.first().is_some_and(|timer| timer.due <= now) {
            let timer = self.run.timers.remove(0);
            self.now = timer.due;
            if timer.request {
                self.run.working = None;
            }
            self.handle(timer.event);
        }
        self.now = now;
    }

    /// When the screen may next change with no input.
    pub fn next_change(&self) -> Option<Instant> {
        let tick = self.launched + Duration::from_millis((self.ticks() + 1) * more::TICK_MS);
        let ticking = self.run.place == Place::Stopwatch;
        self.run.timers.first().map(|timer| timer.due).into_iter().chain(ticking.then_some(tick)).min()
    }

    pub fn is_loading(&self) -> bool {
        self.run.timers.iter().any(|timer| timer.request)
    }

    pub(super) fn ticks(&self) -> u64 {
        (self.now - self.launched).as_millis() as u64 / more::TICK_MS
    }

    fn schedule(&mut self, ms: u64, event: Event, request: bool) {
        let due = self.now + Duration::from_millis(ms);
        let index = self.run.timers.partition_point(|timer| timer.due <= due);
        self.run.timers.insert(index, Timer { due, event, request });
    }

    pub(super) fn after(&mut self, ms: u64, event: impl Into<Event>) {
        self.schedule(ms, event.into(), false);
    }

    pub(super) fn request(&mut self, ms: u64, answer: impl Into<Event>) {
        self.schedule(ms, answer.into(), true);
    }

    /// A request that shows a spinner.
    pub(super) fn work(&mut self, label: &'static str, ms: u64, answer: impl Into<Event>) {
        self.run.working = Some(label);
        self.request(ms, answer);
    }
}
