//! The face of one attached target: every verb goes through here, on every platform.

use std::{
    sync::{Arc, mpsc},
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tapproof_protocol::{
    Action, App, Code, Conclusion, Control, Crash, Error, Image, LogLine, Redactor, Result, Secrets, Trace,
    Wait,
};
use tapproof_screen::{Conditions, ConnectionState, Screen, text::shorten};

use crate::{
    Budget, Driver, Effect, Exposure, FrameSink, Health, Lifecycle, Listing, MirrorGuard, Runtime,
    act::Act,
    developed, idle, mirror,
    session::{Board, Session},
    settle::Watch,
    timeline::{Recent, Timeline},
    wait,
};

const LOG_LINES: usize = 200;

pub struct Surface {
    pub(crate) session: Arc<Mutex<Session>>,
    pub(crate) board: Arc<Mutex<Board>>,
    /// Tells the idle watcher that a command has just ended.
    ended: mpsc::SyncSender<()>,
}

impl Surface {
    pub fn new(driver: Arc<dyn Driver>) -> Self {
        let health =
            Health { connection: ConnectionState::Online, last_error: None, screen: None, picture: None };
        let board = Board {
            driver: Some(driver),
            health,
            redactor: Redactor::default(),
            touch: None,
            timeline: Timeline::default(),
        };
        let board = Arc::new(Mutex::new(board));
        let session = Arc::new(Mutex::new(Session::new(board.clone())));
        let (ended, commands) = mpsc::sync_channel(1);
        let watched = Arc::downgrade(&session);
        thread::spawn(move || idle::watch(&watched, &commands));
        Self { session, board, ended }
    }

    /// Swaps the connection, or drops it. What is known of refs and secure fields stays.
    pub fn replace_driver(&self, driver: Option<Arc<dyn Driver>>) {
        let mut session = self.session.lock();
        session.refs.invalidate();
        let mut board = self.board.lock();
        board.health.connection =
            if driver.is_some() { ConnectionState::Stale } else { ConnectionState::Offline };
        let old = std::mem::replace(&mut board.driver, driver);
        drop(board);
        drop(old);
    }

    /// Answers at once, whatever else is running.
    pub fn health(&self) -> Health {
        let driver = self.board.lock().driver();
        let lost = driver.and_then(|driver| driver.alive()).err();
        let mut board = self.board.lock();
        if let Some(error) = lost.filter(|_| board.driver.is_some()) {
            board.note(error);
        }
        board.health.clone()
    }

    pub fn runtime(&self) -> Option<Runtime> {
        let driver = self.board.lock().driver().ok()?;
        Some(driver.runtime())
    }

    /// Notes an error for `status`, and returns it redacted.
    pub fn note(&self, error: Error) -> Error {
        self.board.lock().note(error)
    }

    pub fn redact(&self, text: &str) -> String {
        self.board.lock().redactor.redact(text).into_owned()
    }

    /// Sets what `fill --secret` may type. Secrets declared earlier stay redacted.
    pub fn set_secrets(&self, secrets: Secrets) {
        let session = &mut *self.session.lock();
        session.privacy.declare(secrets);
        self.board.lock().redactor = session.privacy.redactor.clone();
    }

    /// The screen at this moment, moving or not.
    pub fn read(&self, budget: &Budget) -> Result<Arc<Screen>> {
        self.with_session(|session| session.glance(budget))
    }

    /// A fresh read, or the latest one while an action is running.
    pub fn peek(&self, budget: &Budget) -> Result<Arc<Screen>> {
        let latest = self.board.lock().health.screen.clone();
        match (self.session.try_lock(), latest) {
            (Some(mut session), _) => session.glance(budget),
            (None, Some(latest)) => Ok(latest),
            (None, None) => self.read(budget),
        }
    }

    /// The latest actions, oldest first.
    pub fn recent(&self) -> Vec<Recent> {
        let board = self.board.lock();
        board.timeline.recent(&board.redactor)
    }

    /// The screen, given up to 2 s to settle.
    pub fn screen(&self, budget: &Budget) -> Result<Arc<Screen>> {
        self.with_session(|session| {
            let mut watch = Watch::begin(session, budget)?;
            watch.settle(session, budget).map(|()| watch.screen)
        })
    }

    /// Gives refs to the elements that matter, or to all nodes.
    pub fn list(&self, screen: Arc<Screen>, all: bool) -> Listing {
        let nodes = if all { (0..screen.nodes().len()).collect() } else { screen.listed() };
        Listing::new(screen, nodes, &mut self.session.lock().refs)
    }

    /// What the traced action did, with fresh refs. `None` if it never saw a screen.
    pub fn effect<'a>(&self, action: &'a Action, trace: &'a Trace) -> Option<Effect<'a>> {
        let after = trace.after.as_ref()?;
        Some(Effect::new(
            action,
            trace,
            trace.before.as_ref().unwrap_or(after),
            self.list(after.clone(), false),
        ))
    }

    /// An action of two parts ends at the first that fails. Its trace spans both screens, but only the last
    /// part's effect counts: text in a field is no sign that the app took it.
    pub fn act(&self, action: &Action, budget: &Budget) -> Trace {
        let action = &action.masked(&self.board.lock().redactor);
        let Some([first, last]) = action.parts() else { return self.act_once(action, budget) };
        let first = self.act_once(&first, budget);
        if first.error.is_some() {
            return first;
        }
        let last = self.act_once(&last, budget);
        let duration_ms = first.duration_ms + last.duration_ms;
        let error = last.error.clone().map(|error| error.with("dispatched", true));
        Trace { before: first.before, element: first.element, error, dispatched: true, duration_ms, ..last }
    }

    fn act_once(&self, action: &Action, budget: &Budget) -> Trace {
        let mut trace = self.traced(|trace| {
            trace.action_id = self.board.lock().timeline.begin(action);
            let mut session = self.agents_turn(budget)?;
            let outcome = Act { session: &mut session, budget, trace }.perform(action);
            trace.after = session.latest.as_ref().map(|read| read.screen.clone());
            match outcome {
                Err(error)
                    if error.is_disconnection() && trace.dispatched && error.code != Code::OutcomeUnknown =>
                {
                    Err(Code::OutcomeUnknown
                        .error(format!("{error}; the input was sent, but its outcome is unknown")))
                }
                Err(error) if error.is_disconnection() || error.code == Code::AppCrashed => Err(error),
                outcome => match session.check_crash(budget) {
                    Err(crash) if crash.code == Code::AppCrashed => Err(crash),
                    _ => outcome,
                },
            }
        });
        trace.error = trace
            .error
            .map(|error| error.with("actionId", &trace.action_id).with("dispatched", trace.dispatched));
        self.board.lock().timeline.end(&trace);
        trace
    }

    /// A timeout is `condition_not_met`, whatever `wait.require` says.
    pub fn wait(&self, wait: &Wait, budget: &Budget) -> Trace {
        let wait = &wait.masked(&self.board.lock().redactor);
        self.traced(|trace| {
            let outcome = wait::wait(&self.session, wait, budget, trace);
            trace.after.clone_from(&self.board.lock().health.screen);
            outcome
        })
    }

    /// See [`tapproof_protocol::Lease::conclude`].
    pub fn conclude(
        &self,
        expected: &[Conditions],
        patience: Duration,
        budget: &Budget,
    ) -> Result<Conclusion> {
        self.with_session(|session| session.conclude(expected, patience, budget))
    }

    pub fn crash(&self, budget: &Budget) -> Result<Option<Crash>> {
        self.session.lock().crash(budget)
    }

    /// Acts on the app's life, and returns the settled screen that follows.
    pub fn control(
        &self,
        lifecycle: &dyn Lifecycle,
        app: &App,
        control: &Control,
        budget: &Budget,
    ) -> Result<Option<Arc<Screen>>> {
        self.with_session(|session| {
            let done = session.call(|_| lifecycle.control(app, control, budget.deadline));
            session.touched();
            done?;
            let launched = match control {
                Control::Install(_) => return Ok(None),
                Control::Launch(_) => true,
                _ => false,
            };
            let mut watch = Watch::begin(session, budget)?;
            if launched {
                let limit = budget.deadline.within(Duration::from_secs(10));
                watch.until(session, limit, budget, |watch| {
                    !watch.screen.is_blank() && !watch.screen.loading
                })?;
                (session.known_crash, session.standing_spinner) = (None, None);
                session.last_input.iter_mut().for_each(|input| input.screen = None);
            }
            watch.settle(session, budget).map(|()| Some(watch.screen))
        })
    }

    /// A PNG with secrets blanked, and with refs drawn if asked.
    pub fn picture(&self, annotate: bool, budget: &Budget) -> Result<Image> {
        let shoot = |driver: &dyn Driver| driver.screenshot(budget.for_driver()).map(developed);
        let image = self.session.lock().expose(shoot, annotate, budget)?()?;
        self.board.lock().health.picture = Some(Arc::new(image.clone()));
        Ok(image)
    }

    /// A picture for a film strip, with secrets blanked. The next action need not wait for it.
    pub fn film(&self, budget: &Budget) -> Result<Exposure> {
        self.session.lock().expose(|driver| driver.film(budget.for_driver()), false, budget)
    }

    /// Streams frames, with secrets blanked, until the guard is dropped or the driver is replaced.
    pub fn mirror(&self, sink: FrameSink) -> Result<MirrorGuard> {
        mirror::start(&self.board, sink)
    }

    pub fn logs(&self, since: Option<&str>, budget: &Budget) -> Result<Vec<LogLine>> {
        let began = |id: &str| {
            let known = self.board.lock().timeline.began(id);
            known.ok_or_else(|| {
                let error = Code::BadUsage.error(format!("this connection has had no recent action {id}"));
                error.next("Use the id that an action printed, or leave out --since.")
            })
        };
        let (since, driver) = (since.map(began).transpose()?, self.board.lock().driver()?);
        let mut lines = driver.logs(since, budget.for_driver()).map_err(|error| self.note(error))?;
        lines.drain(..lines.len().saturating_sub(LOG_LINES));
        for line in &mut lines {
            line.text = shorten(&self.redact(&line.text), 2000).into_owned();
        }
        Ok(lines)
    }

    pub(crate) fn with_session<T>(&self, work: impl FnOnce(&mut Session) -> T) -> T {
        let result = work(&mut self.session.lock());
        let _ = self.ended.try_send(());
        result
    }

    fn traced(&self, work: impl FnOnce(&mut Trace) -> Result<()>) -> Trace {
        let began = Instant::now();
        let mut trace = Trace::default();
        trace.error = work(&mut trace).err().map(|error| self.note(error));
        trace.duration_ms = began.elapsed().as_millis() as u64;
        let _ = self.ended.try_send(());
        trace
    }
}
