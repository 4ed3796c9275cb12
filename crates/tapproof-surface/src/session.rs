//! One connection's memory, and the only way in which a driver is read or given input.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tapproof_protocol::{Code, Crash, Deadline, Error, Image, Redactor, Result};
use tapproof_screen::{ConnectionState, Motion, Screen};

use crate::{
    Budget, Driver, Input, ambient::Ambience, hints::Hints, privacy::Privacy, refs::Refs, timeline::Timeline,
};

/// What is known of the connection without asking the target.
#[derive(Clone)]
pub struct Health {
    pub connection: ConnectionState,
    pub last_error: Option<Error>,
    /// The latest screen read. It is stale unless the connection is online.
    pub screen: Option<Arc<Screen>>,
    /// The latest picture taken.
    pub picture: Option<Arc<Image>>,
}

/// What other threads may look at while an action holds the session.
pub(crate) struct Board {
    pub driver: Option<Arc<dyn Driver>>,
    pub health: Health,
    pub redactor: Redactor,
    /// A person's finger is down until then, unless it lifts first.
    pub touch: Option<Deadline>,
    pub timeline: Timeline,
}

impl Board {
    pub fn driver(&self) -> Result<Arc<dyn Driver>> {
        self.driver.clone().ok_or_else(|| Code::TargetOffline.error("the target is not connected"))
    }

    /// Keeps the health in step with an error from the driver, and redacts the error.
    pub fn note(&mut self, error: Error) -> Error {
        let error = error.map_text(|text| self.redactor.redact(text).into_owned());
        match error.code {
            Code::TargetOffline => self.health.connection = ConnectionState::Offline,
            Code::TargetStale => self.health.connection = ConnectionState::Stale,
            _ => {}
        }
        self.health.last_error = Some(error.clone());
        error
    }
}

/// One of the ways to get a screen from a driver.
pub(crate) type Look = fn(&(dyn Driver + 'static), Deadline) -> Result<Screen>;

pub(crate) struct Read {
    pub screen: Arc<Screen>,
    pub at: Instant,
    pub took: Duration,
    /// Where the platform cannot tell motion, since when reads have been identical with no input among them.
    pub rested_since: Instant,
}

pub(crate) struct LastInput {
    pub at: Instant,
    /// The screen that it was sent to.
    pub screen: Option<Arc<Screen>>,
}

pub(crate) struct Session {
    pub board: Arc<Mutex<Board>>,
    pub privacy: Privacy,
    pub ambience: Ambience,
    hints: Hints,
    pub refs: Refs,
    pub latest: Option<Read>,
    pub last_input: Option<LastInput>,
    /// The crash that has been reported already.
    pub known_crash: Option<Crash>,
    /// A spinner was up before the first input since the launch, so the steps did not begin it.
    pub standing_spinner: Option<bool>,
}

impl Session {
    pub fn new(board: Arc<Mutex<Board>>) -> Self {
        Self {
            board,
            privacy: Privacy::default(),
            ambience: Ambience::default(),
            hints: Hints::default(),
            refs: Refs::default(),
            latest: None,
            last_input: None,
            known_crash: None,
            standing_spinner: None,
        }
    }

    pub fn driver(&self) -> Result<Arc<dyn Driver>> {
        self.board.lock().driver()
    }

    /// Calls the driver and notes any failure.
    pub fn call<T>(&self, call: impl FnOnce(&(dyn Driver + 'static)) -> Result<T>) -> Result<T> {
        self.driver().and_then(|driver| call(&*driver)).map_err(|error| self.board.lock().note(error))
    }

    /// Reads the screen afresh.
    pub fn read(&mut self, budget: &Budget) -> Result<Arc<Screen>> {
        self.look(<dyn Driver>::read, budget)
    }

    /// See [`Driver::glance`].
    pub fn glance(&mut self, budget: &Budget) -> Result<Arc<Screen>> {
        self.look(<dyn Driver>::glance, budget)
    }

    /// A tree that is unreadable for a moment is read again.
    pub fn look(&mut self, how: Look, budget: &Budget) -> Result<Arc<Screen>> {
        let patience = budget.deadline.within(Duration::from_secs(3));
        let (mut screen, began) = loop {
            budget.wanted()?;
            let began = Instant::now();
            match self.call(|driver| how(driver, budget.for_driver())) {
                Err(error) if error.code == Code::TreeUnreadable && !patience.passed() => {
                    self.pause(patience);
                }
                read => break (read?, began),
            }
        };
        self.privacy.protect(&mut screen);
        self.hints.confirm(&mut screen);
        if let Some(latest) = &self.latest {
            self.ambience.observe(
                (&latest.screen, latest.at),
                &mut screen,
                self.last_input.as_ref().map(|i| i.at),
            );
        }
        let screen = Arc::new(screen);
        let at = Instant::now();
        let same = self.latest.as_ref().filter(|old| {
            screen.motion == Motion::Unknown
                && self.last_input.as_ref().is_none_or(|input| input.at < old.at)
                && old.screen == screen
        });
        let rested_since = same.map_or(at, |old| old.rested_since);
        self.latest = Some(Read { screen: screen.clone(), at, took: at - began, rested_since });
        let health = &mut self.board.lock().health;
        health.connection = ConnectionState::Online;
        health.screen = Some(screen.clone());
        Ok(screen)
    }

    /// Waits until the screen may have changed, or until `until`.
    pub fn pause(&self, until: Deadline) {
        pause(self.driver().ok().as_deref(), until);
    }

    /// Sends the input once. All refs are stale from here on.
    pub fn send(&mut self, input: &Input<'_>, budget: &Budget) -> Result<()> {
        budget.wanted()?;
        let sent = self.call(|driver| driver.send(input, budget.for_driver()));
        if sent.as_ref().err().is_none_or(may_have_been_sent) {
            self.touched();
            self.hints.sent(input, self.latest.as_ref().map(|read| read.screen.clone()));
        }
        sent.map_err(|error| {
            if error.is_disconnection() || error.code == Code::Timeout {
                Code::OutcomeUnknown
                    .error(format!("{error}; the input may have arrived, so its outcome is unknown"))
            } else {
                error
            }
        })
    }

    /// Notes that something acted on the app.
    pub fn touched(&mut self) {
        let screen = self.latest.as_ref().map(|read| read.screen.clone());
        self.standing_spinner.get_or_insert_with(|| screen.as_deref().is_some_and(Screen::has_spinner));
        self.last_input = Some(LastInput { at: Instant::now(), screen });
        self.refs.invalidate();
        self.hints.touched();
    }

    pub fn crash(&self, budget: &Budget) -> Result<Option<Crash>> {
        let redact = |text: &str| self.privacy.redactor.redact(text).into_owned();
        let crash = self.call(|driver| driver.crash(budget.for_driver()))?;
        Ok(crash.map(|crash| Crash { summary: redact(&crash.summary), log: redact(&crash.log) }))
    }

    /// `app_crashed`, once for each crash.
    pub fn check_crash(&mut self, budget: &Budget) -> Result<()> {
        let crash = self.crash(budget)?;
        let known = std::mem::replace(&mut self.known_crash, crash.clone());
        match crash.filter(|crash| Some(crash) != known.as_ref()) {
            Some(crash) => Err(Code::AppCrashed
                .error(format!("the app crashed: {}", crash.summary))
                .with("log", crash.log)),
            None => Ok(()),
        }
    }
}

/// A wait is cut short now and then: another reader may have taken the change that it waits for.
pub(crate) fn pause(driver: Option<&dyn Driver>, until: Deadline) {
    let until = until.within(Duration::from_millis(200));
    match driver.filter(|driver| driver.alive().is_ok()) {
        Some(driver) => driver.wait_for_change(until),
        None => std::thread::sleep(until.remaining().min(Duration::from_millis(50))),
    }
}

/// A driver that refuses after part of an input says so in the error's details.
pub(crate) fn may_have_been_sent(error: &Error) -> bool {
    error.details.contains_key("dispatched")
        || !matches!(
            error.code,
            Code::Unsupported
                | Code::ElementMoving
                | Code::InvalidValue
                | Code::NotEditable
                | Code::SecureField
                | Code::Cancelled
        )
}
