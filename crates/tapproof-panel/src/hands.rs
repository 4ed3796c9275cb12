//! Carries out one tab's commands, in order, on a thread of its own.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use tapproof_protocol::{Capability, Code, Result};
use tapproof_screen::{Point, Screen};
use tapproof_surface::{Budget, Input, TouchPhase};
use tokio::sync::mpsc::Sender;

use crate::message::{Command, Reply};
use crate::room::{Recording, Room};
use crate::{Attached, Recorder, inspect};

/// The surface lets a silent touch expire, so a finger that rests is reported again this often.
const STILL_DOWN: Duration = Duration::from_secs(2);
const LONG_PRESS: Duration = Duration::from_millis(500);
/// A finger that comes down again this soon after a tap makes a double tap, as on Android and iOS.
const DOUBLE_TAP: Duration = Duration::from_millis(300);
/// A finger that moves less than this share of the screen's width has tapped.
const SLOP: f64 = 0.02;
/// While recording, text up to this long goes key by key, so that the recorder sees the focus move.
const KEY_BY_KEY: usize = 16;

pub(crate) struct Hands {
    room: Arc<Room>,
    replies: Sender<Reply>,
    finger: Option<Finger>,
    /// While recording, the finger that last tapped, and when the tab said that it left.
    tapped: Option<(Finger, Instant)>,
}

struct Finger {
    from: Point,
    at: Point,
    since: Instant,
    /// While recording, the screen that it came down on.
    screen: Option<Arc<Screen>>,
    /// It may be the second half of a double tap.
    again: bool,
}

impl Finger {
    fn is_near(&self, point: Point) -> bool {
        let distance = (point.x - self.from.x).hypot(point.y - self.from.y);
        self.screen.as_ref().is_some_and(|screen| distance <= screen.viewport.width * SLOP)
    }
}

fn budget() -> Budget {
    Budget::ms(20_000)
}

impl Hands {
    pub fn new(room: Arc<Room>, replies: Sender<Reply>) -> Self {
        Self { room, replies, finger: None, tapped: None }
    }

    /// Works until the tab has gone, then lifts its finger. Each command comes with the time that it arrived.
    pub fn work(mut self, queue: &Receiver<(Instant, Command)>) {
        loop {
            let first = match (queue.recv_timeout(STILL_DOWN), &self.finger) {
                (Ok(command), _) => command,
                (Err(RecvTimeoutError::Timeout), Some(finger)) => {
                    (Instant::now(), Command::Move { at: finger.at })
                }
                (Err(RecvTimeoutError::Timeout), None) => continue,
                (Err(RecvTimeoutError::Disconnected), _) => break,
            };
            let waiting: Vec<_> = [first].into_iter().chain(queue.try_iter()).collect();
            let mut waiting = waiting.into_iter().peekable();
            while let Some((arrived, command)) = waiting.next() {
                let outdated = matches!(
                    (&command, waiting.peek()),
                    (Command::Move { .. }, Some((_, Command::Move { .. })))
                );
                if !outdated && let Err(error) = self.perform(command, arrived) {
                    self.reply(Reply::Failed { error });
                }
            }
        }
        let _ = self.lift(None);
    }

    fn perform(&mut self, command: Command, arrived: Instant) -> Result<()> {
        match command {
            Command::Drawn => {}
            Command::Down { at } => self.touch(at, arrived)?,
            Command::Move { at } => {
                if let Some(finger) = &mut self.finger {
                    finger.at = at;
                    self.send(&Input::Touch(TouchPhase::Move, at)).inspect_err(|_| _ = self.lift(None))?;
                }
            }
            Command::Up { at } => self.lift(Some((at, arrived)))?,
            Command::Cancel => self.lift(None)?,
            Command::Scroll { from, to } => {
                self.recorded(&Input::Swipe { from, to, fling: false }, |recorder, screen| {
                    recorder.drag(screen, from, to);
                })?;
            }
            Command::Key { key } => {
                self.recorded(&Input::Key(key), |recorder, screen| recorder.key(screen, key))?;
            }
            Command::Text { text } => {
                let by_key = self.room.recording.lock().on && text.len() <= KEY_BY_KEY;
                for piece in text.split_inclusive(|_| by_key) {
                    self.recorded(&Input::Type(piece), |recorder, screen| recorder.text(screen, piece))?;
                }
            }
            Command::Set { at, label, value } => self.set(at, &label, &value)?,
            Command::Inspect { at } => self.inspect(|screen| screen.node_at(at)),
            Command::Walk { place } => self.inspect(|screen| {
                let visible = inspect::visible(screen);
                Some(visible[place.checked_rem_euclid(visible.len().cast_signed())? as usize])
            }),
            Command::Record { on } => {
                self.read_back();
                let mut recording = self.room.recording.lock();
                recording.on = on;
                recording.recorder.get_or_insert_default();
            }
            Command::Expect { at } => {
                let screen = self.attached()?.surface().read(&budget())?;
                self.record(|recorder| recorder.expect(&screen, at)).transpose()?;
            }
            Command::Remove { line } => _ = self.record(|recorder| recorder.remove(line)),
            Command::Save { title } => self.save(&title)?,
            Command::Discard => *self.room.recording.lock() = Recording::default(),
            Command::Reconnect => self.room.host.reconnect(&self.room.task.name)?,
            Command::Decide { identity, approve } => self.room.host.decide(&identity, approve),
            Command::Unhide => self.room.hidden.store(false, Relaxed),
        }
        Ok(())
    }

    fn touch(&mut self, at: Point, arrived: Instant) -> Result<()> {
        self.lift(None)?;
        let first = (self.tapped.take())
            .filter(|(first, left)| arrived - *left <= DOUBLE_TAP && first.is_near(at) && self.may_double());
        let again = first.is_some();
        // A read between the two taps could take so long that the app would not see a double tap.
        let screen = first.map_or_else(|| self.screen_to_record(), |(first, _)| Ok(first.screen))?;
        self.send(&Input::Touch(TouchPhase::Down, at))?;
        self.finger = Some(Finger { from: at, at, since: Instant::now(), screen, again });
        self.room.fingers.fetch_add(1, Relaxed);
        Ok(())
    }

    fn may_double(&self) -> bool {
        let replays = |attached: Attached| attached.target.capabilities.contains(&Capability::DoubleTap);
        self.record(|recorder| recorder.may_double()) == Some(true) && self.attached().is_ok_and(replays)
    }

    /// Ends the touch at this place and time, or cancels it.
    fn lift(&mut self, end: Option<(Point, Instant)>) -> Result<()> {
        let Some(finger) = self.finger.take() else { return Ok(()) };
        self.room.fingers.fetch_sub(1, Relaxed);
        let long = finger.since.elapsed() >= LONG_PRESS;
        // A finger may always leave, even if a run has taken the target since it came down.
        let input = end
            .map_or(Input::Touch(TouchPhase::Cancel, finger.at), |(at, _)| Input::Touch(TouchPhase::Up, at));
        self.attached()?.surface().send_for_person(&input, &budget())?;
        if let Some(((to, left), screen)) = end.zip(finger.screen.as_ref()) {
            self.record(|recorder| match (finger.is_near(to), finger.again && !long) {
                (false, _) => recorder.drag(screen, finger.from, to),
                (true, true) => recorder.double(),
                (true, false) => recorder.tap(screen, finger.from, long),
            });
            self.read_back();
            self.tapped = Some((finger, left));
        }
        Ok(())
    }

    fn set(&self, at: Point, label: &str, value: &str) -> Result<()> {
        let screen = self.attached()?.surface().read(&budget())?;
        let index = screen.node_at(at).filter(|&index| inspect::label_of(&screen.nodes()[index]) == label);
        let index = index.ok_or_else(|| {
            Code::ElementNotFound.error("the control is no longer there").next("Choose it again.")
        })?;
        self.send(&Input::SetValue { node: &screen.nodes()[index], at, value })?;
        if self.room.recording.lock().on {
            self.record(|recorder| recorder.set(&screen, index, value));
        }
        Ok(())
    }

    fn recorded(&self, input: &Input<'_>, note: impl FnOnce(&mut Recorder, &Arc<Screen>)) -> Result<()> {
        let screen = self.screen_to_record()?;
        self.send(input)?;
        if let Some(screen) = screen {
            self.record(|recorder| note(recorder, &screen));
        }
        Ok(())
    }

    fn send(&self, input: &Input<'_>) -> Result<()> {
        let attached = self.attached()?;
        if attached.leased {
            return Err(Code::TargetInUse
                .error("a qa run is using the target")
                .next("Wait until it has ended."));
        }
        attached.surface().send_for_person(input, &budget())
    }

    fn inspect(&self, choose: impl FnOnce(&Screen) -> Option<usize>) {
        let screen = self.attached().and_then(|attached| attached.surface().peek(&budget()));
        let element = screen.ok().and_then(|screen| Some(inspect::describe(&screen, choose(&screen)?)));
        self.reply(Reply::Element { element });
    }

    fn save(&self, title: &str) -> Result<()> {
        self.read_back();
        let folder = self.room.folder.lock().clone();
        if let Some(path) = self.record(|recorder| recorder.save(&folder, title)).transpose()? {
            *self.room.recording.lock() = Recording::default();
            self.reply(Reply::Saved {
                path: path.strip_prefix(&folder).unwrap_or(&path).display().to_string(),
            });
        }
        Ok(())
    }

    fn read_back(&self) {
        if self.record(|recorder| recorder.awaits_value()) == Some(true)
            && let Ok(Some(screen)) = self.screen_to_record()
        {
            self.record(|recorder| recorder.read_back(&screen));
        }
    }

    fn screen_to_record(&self) -> Result<Option<Arc<Screen>>> {
        let on = self.room.recording.lock().on;
        on.then(|| self.attached()?.surface().read(&budget())).transpose()
    }

    fn record<T>(&self, note: impl FnOnce(&mut Recorder) -> T) -> Option<T> {
        self.room.recording.lock().recorder.as_mut().map(note)
    }

    fn attached(&self) -> Result<Attached> {
        self.room
            .host
            .attached(&self.room.task.name)
            .ok_or_else(|| Code::NotAttached.error("the task has no target"))
    }

    fn reply(&self, reply: Reply) {
        // This fails only when the tab has gone.
        let _ = self.replies.blocking_send(reply);
    }
}
