//! Carries out one tab's commands, in order, on a thread of its own.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use tapproof_protocol::{Code, Result};
use tapproof_screen::{Point, Screen};
use tapproof_surface::{Budget, Input, TouchPhase};
use tokio::sync::mpsc::Sender;

use crate::message::{Command, Reply};
use crate::room::{Recording, Room};
use crate::{Attached, Recorder, inspect};

/// The surface lets a silent touch expire, so a finger that rests is reported again this often.
const STILL_DOWN: Duration = Duration::from_secs(2);
const LONG_PRESS: Duration = Duration::from_millis(500);
/// A finger that moves less than this share of the screen's width has tapped.
const SLOP: f64 = 0.02;
/// While recording, text up to this long goes key by key, so that the recorder sees the focus move.
const KEY_BY_KEY: usize = 16;

pub(crate) struct Hands {
    room: Arc<Room>,
    replies: Sender<Reply>,
    finger: Option<Finger>,
}

struct Finger {
    from: Point,
    at: Point,
    since: Instant,
    /// While recording, the screen that it came down on.
    screen: Option<Arc<Screen>>,
}

fn budget() -> Budget {
    Budget::ms(20_000)
}

impl Hands {
    pub fn new(room: Arc<Room>, replies: Sender<Reply>) -> Self {
        Self { room, replies, finger: None }
    }

    /// Works until the tab has gone, then lifts its finger.
    pub fn work(mut self, queue: &Receiver<Command>) {
        loop {
            let first = match (queue.recv_timeout(STILL_DOWN), &self.finger) {
                (Ok(command), _) => command,
                (Err(RecvTimeoutError::Timeout), Some(finger)) => Command::Move { at: finger.at },
                (Err(RecvTimeoutError::Timeout), None) => continue,
                (Err(RecvTimeoutError::Disconnected), _) => break,
            };
            let waiting: Vec<_> = [first].into_iter().chain(queue.try_iter()).collect();
            let mut waiting = waiting.into_iter().peekable();
            while let Some(command) = waiting.next() {
                let outdated =
                    matches!((&command, waiting.peek()), (Command::Move { .. }, Some(Command::Move { .. })));
                if !outdated && let Err(error) = self.perform(command) {
                    self.reply(Reply::Failed { error });
                }
            }
        }
        let _ = self.lift(None);
    }

    fn perform(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Drawn => {}
            Command::Down { at } => self.touch(at)?,
            Command::Move { at } => {
                if let Some(finger) = &mut self.finger {
                    finger.at = at;
                    self.send(&Input::Touch(TouchPhase::Move, at)).inspect_err(|_| _ = self.lift(None))?;
                }
            }
            Command::Up { at } => self.lift(Some(at))?,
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

    fn touch(&mut self, at: Point) -> Result<()> {
        self.lift(None)?;
        let screen = self.screen_to_record()?;
        self.send(&Input::Touch(TouchPhase::Down, at))?;
        self.finger = Some(Finger { from: at, at, since: Instant::now(), screen });
        self.room.fingers.fetch_add(1, Relaxed);
        Ok(())
    }

    /// Ends the touch at `at`, or cancels it.
    fn lift(&mut self, at: Option<Point>) -> Result<()> {
        let Some(Finger { from, at: last, since, screen }) = self.finger.take() else { return Ok(()) };
        self.room.fingers.fetch_sub(1, Relaxed);
        let long = since.elapsed() >= LONG_PRESS;
        // A finger may always leave, even if a run has taken the target since it came down.
        let input = at.map_or(Input::Touch(TouchPhase::Cancel, last), |at| Input::Touch(TouchPhase::Up, at));
        self.attached()?.surface().send_for_person(&input, &budget())?;
        if let Some((to, screen)) = at.zip(screen) {
            let dragged = (to.x - from.x).hypot(to.y - from.y) > screen.viewport.width * SLOP;
            self.record(|recorder| {
                if dragged { recorder.drag(&screen, from, to) } else { recorder.tap(&screen, from, long) }
            });
            self.read_back();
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
        if let Ok(Some(screen)) = self.screen_to_record() {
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
