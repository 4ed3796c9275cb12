//! One task's panel: what all its tabs share, and the thread that follows the target while any is open.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::ws::Utf8Bytes;
use parking_lot::Mutex;
use serde::Serialize;
use tapproof_protocol::{Deadline, Error, Image, Progress, Target, TaskId};
use tapproof_screen::{ConnectionState, Keyboard, Viewport};
use tapproof_surface::{Health, MirrorGuard};
use tokio::sync::watch;

use crate::message::Reply;
use crate::timeline::{self, Entry};
use crate::{Approval, Attached, Draft, Host, Recorder};

const POLL: Duration = Duration::from_millis(50);
const MIRROR_RETRY: Duration = Duration::from_secs(2);

pub(crate) struct Room {
    pub host: Arc<dyn Host>,
    pub task: TaskId,
    pub secret: String,
    /// Where `show` last ran.
    pub folder: Mutex<PathBuf>,
    /// The latest [`State`] as JSON. Like `frame`, it keeps only the newest.
    pub state: watch::Sender<Option<Utf8Bytes>>,
    pub frame: watch::Sender<Option<Bytes>>,
    pub recording: Mutex<Recording>,
    /// How many fingers are down, over all tabs.
    pub fingers: AtomicUsize,
    pub hidden: AtomicBool,
    viewers: Mutex<Viewers>,
}

#[derive(Default)]
pub(crate) struct Recording {
    pub recorder: Option<Recorder>,
    pub on: bool,
}

#[derive(Default)]
struct Viewers {
    count: usize,
    followed: bool,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct State {
    task: String,
    hidden: bool,
    approvals: Vec<Approval>,
    attached: Option<View>,
    timeline: Vec<Entry>,
    touching: bool,
    recording: bool,
    draft: Option<Draft>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct View {
    target: Target,
    connection: ConnectionState,
    runtime: Option<String>,
    viewport: Option<Viewport>,
    keyboard: Keyboard,
    foreground_app: Option<String>,
    last_error: Option<Error>,
    mirror_error: Option<Error>,
    leased: bool,
    progress: Option<Progress>,
}

/// An open tab.
pub(crate) struct Seat(Arc<Room>);

impl Drop for Seat {
    fn drop(&mut self) {
        self.0.viewers.lock().count -= 1;
    }
}

impl Room {
    pub fn new(host: Arc<dyn Host>, task: TaskId, secret: String) -> Self {
        Self {
            host,
            task,
            secret,
            folder: Mutex::default(),
            state: watch::Sender::new(None),
            frame: watch::Sender::new(None),
            recording: Mutex::default(),
            fingers: AtomicUsize::new(0),
            hidden: AtomicBool::new(false),
            viewers: Mutex::default(),
        }
    }

    pub fn has_viewers(&self) -> bool {
        self.viewers.lock().count > 0
    }

    pub fn enter(self: &Arc<Self>) -> Seat {
        let mut viewers = self.viewers.lock();
        viewers.count += 1;
        if !std::mem::replace(&mut viewers.followed, true) {
            let room = self.clone();
            thread::spawn(move || room.follow());
        }
        Seat(self.clone())
    }

    fn follow(&self) {
        let (mut mirror, mut entries) = (Mirror::default(), Vec::new());
        loop {
            let attached = self.host.attached(&self.task.name);
            let view = attached.as_ref().map(|attached| {
                entries = timeline::entries(attached.surface().recent(), &entries);
                let health = attached.surface().health();
                mirror.keep_up(attached, &health, &self.frame);
                view(attached, health, mirror.error.clone())
            });
            if attached.is_none() {
                mirror = Mirror::default();
                self.frame.send_if_modified(|frame| frame.take().is_some());
            }
            self.publish(view, entries.clone());
            drop(attached);
            thread::sleep(POLL);
            let mut viewers = self.viewers.lock();
            if viewers.count == 0 {
                // The stream must be over before another tab can start the next.
                drop(mirror);
                self.state.send_replace(None);
                viewers.followed = false;
                return;
            }
        }
    }

    fn publish(&self, attached: Option<View>, timeline: Vec<Entry>) {
        let (recording, draft) = {
            let recording = self.recording.lock();
            (recording.on, recording.recorder.as_ref().map(Recorder::draft))
        };
        let state = State {
            task: self.task.name.clone(),
            hidden: self.hidden.load(Relaxed),
            approvals: self.host.approvals(),
            attached,
            timeline,
            touching: self.fingers.load(Relaxed) > 0,
            recording,
            draft,
        };
        let json = Some(Reply::State(Box::new(state)).to_json().into());
        self.state.send_if_modified(|sent| std::mem::replace(sent, json) != *sent);
    }
}

fn view(attached: &Attached, health: Health, mirror_error: Option<Error>) -> View {
    let screen = health.screen.as_deref();
    View {
        target: attached.target.clone(),
        connection: health.connection,
        runtime: attached.surface().runtime().map(|runtime| runtime.name),
        viewport: screen.map(|screen| screen.viewport),
        keyboard: screen.map_or(Keyboard::Unknown, |screen| screen.keyboard),
        foreground_app: screen.and_then(|screen| screen.app.clone()),
        last_error: health.last_error,
        mirror_error,
        leased: attached.leased,
        progress: attached.progress.clone().filter(|_| attached.leased),
    }
}

#[derive(Default)]
struct Mirror {
    /// The stream, and the connection that it is on.
    stream: Option<(usize, MirrorGuard)>,
    error: Option<Error>,
    retry: Option<Deadline>,
}

impl Mirror {
    fn keep_up(&mut self, attached: &Attached, health: &Health, frames: &watch::Sender<Option<Bytes>>) {
        let online = health.connection == ConnectionState::Online;
        self.stream.take_if(|(connection, _)| !online || *connection != attached.connection);
        if !online {
            if let Some(picture) = health.picture.as_ref().filter(|_| frames.borrow().is_none()) {
                frames.send_replace(Some(picture.bytes.clone().into()));
            }
        } else if self.stream.is_none() && self.retry.is_none_or(Deadline::passed) {
            let frames = frames.clone();
            let sink = move |frame: Image| {
                let frame = Some(frame.bytes.into());
                frames.send_if_modified(|last| std::mem::replace(last, frame) != *last);
            };
            let started = attached.surface().mirror(Arc::new(sink));
            self.error = started.as_ref().err().cloned();
            self.retry = started.is_err().then(|| Deadline::after(MIRROR_RETRY));
            self.stream = started.ok().map(|guard| (attached.connection, guard));
        }
    }
}
