//! Reading the screen: a walk of each frame, joined into one tree.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};
use tapproof_protocol::{Code, Deadline, Error, Result};
use tapproof_screen::{Motion, Node, Rect, Role, Screen, States, Visibility};

use super::{
    WebDriver, dialog,
    latest::{Latest, Renewals},
};
use crate::browser::{
    RELOAD,
    tab::{VIEWPORT, World},
    wire::Failure,
};

/// Chromium holds every call back while it waits for the next page, so a read gives up on it after this long.
const LEAVING_PATIENCE: Duration = Duration::from_millis(1500);
/// What waits for a frame has not happened yet, so a page whose frame is this late is not at rest.
const LATE_FRAME: Duration = Duration::from_millis(300);

/// What a walk of the top document gave.
pub struct Walked {
    pub json: Value,
    /// The count of changes that it has seen.
    pub changes: u64,
    pub renewals: Option<Renewals>,
}

type Walk = fn(&WebDriver, &World, Deadline) -> Result<Walked, Failure>;

/// What `read` in `page/isolated/calls.js` gives.
#[derive(Deserialize)]
struct Document {
    rows: Vec<Row>,
    moving: bool,
    loading: bool,
    scale: f64,
    url: String,
    origin: String,
}

/// Sent as an array, in this order.
#[derive(Deserialize)]
struct Row {
    handle: u32,
    depth: u16,
    role: Role,
    label: String,
    value: Option<String>,
    id: Option<String>,
    /// In tenths of a pixel.
    bounds: [i64; 4],
    states: u32,
    visibility: Visibility,
    extras: Option<Box<Extras>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Extras {
    options: Vec<String>,
    href: Option<String>,
    submits: bool,
    /// Where the frame that this element shows lies; only the page's script looks inside.
    frame: Option<Value>,
}

/// One read in progress.
struct Reading {
    nodes: Vec<Node>,
    moving: bool,
    loading: bool,
    partial: bool,
    found: Latest,
    deadline: Deadline,
}

pub fn crashed() -> Error {
    Code::AppCrashed.error("the tab has crashed").next(RELOAD)
}

impl WebDriver {
    pub(super) fn read_screen(&self, walk: Walk, deadline: Deadline) -> Result<Screen> {
        let wire = &self.browser.wire;
        loop {
            let changes = wire.state(|state| state.changes);
            let (world, asking, has_crashed, leaving) = self
                .browser
                .front(|tab| (tab.top_world().cloned(), tab.dialog.clone(), tab.crashed, tab.is_leaving()))?;
            if has_crashed {
                return Err(crashed());
            }
            if let Some(asking) = asking {
                let mut latest = self.latest.lock();
                latest.touch();
                (latest.changes, latest.motion) = (changes, Motion::Still);
                // A page that asks as it loads has never been read.
                let is_read = world.is_some_and(|world| latest.documents.contains_key(&world.serial));
                return Ok(dialog::screen(&asking, latest.screen.as_ref().filter(|_| is_read)));
            }
            // A navigation can also begin after the call has been sent, so a first attempt is always short.
            let attempt =
                if leaving || !self.is_slow() { deadline.within(LEAVING_PATIENCE) } else { deadline };
            let failure = match world.as_ref().map(|world| self.read_top(world, walk, attempt)) {
                Some(Ok(screen)) => return self.check_drawn(deadline).map(|()| screen),
                Some(Err(failure)) => failure,
                None => Failure::Refused("the page has no document yet".into()),
            };
            match failure {
                Failure::Closed => return Err(failure.into()),
                Failure::Refused(why) if why.starts_with("RangeError") => {
                    return Err(Code::TooLarge
                        .error(why.lines().next().unwrap_or_default().replace("RangeError: ", "")));
                }
                Failure::Timeout if self.browser.front(|tab| tab.is_leaving())? => {
                    match self.page_being_left(world.as_ref()) {
                        Some(screen) => return Ok(screen),
                        None if deadline.passed() => {
                            return Err(Code::TreeUnreadable.error("the page is still loading"));
                        }
                        None => {}
                    }
                }
                _ if deadline.passed() => return Err(failure.into()),
                Failure::Timeout => self.latest.lock().slow = true,
                // The document gave way to another during the call.
                Failure::Interrupted | Failure::Refused(_) => {
                    let soon = deadline.within(Duration::from_millis(50));
                    let _ = wire.wait(soon, |state| (state.changes != changes).then_some(()));
                }
            }
        }
    }

    fn is_slow(&self) -> bool {
        self.latest.lock().slow
    }

    /// The old page stays on screen until the next arrives.
    fn page_being_left(&self, world: Option<&World>) -> Option<Screen> {
        let latest = self.latest.lock();
        latest.documents.get(&world?.serial)?;
        let mut screen = latest.screen.clone()?;
        (screen.motion, screen.loading) = (Motion::Moving, true);
        Some(screen)
    }

    fn read_top(&self, world: &World, walk: Walk, deadline: Deadline) -> Result<Screen, Failure> {
        let Walked { json, changes, renewals } = walk(self, world, deadline)?;
        let found = Latest { changes, renewals, ended: Some(Instant::now()), ..Latest::default() };
        let mut reading =
            Reading { nodes: Vec::new(), moving: false, loading: false, partial: false, found, deadline };
        let top = self.add_document(&mut reading, world, None, &json)?;
        let (unsettled, loading) = self.browser.wire.state(|state| {
            let tab =
                state.front().filter(|tab| tab.top_world() == Some(world)).ok_or(Failure::Interrupted)?;
            Ok((tab.is_leaving() || tab.is_undrawn_for(LATE_FRAME), tab.is_loading()))
        })?;
        let mut screen = Screen::new(reading.nodes, VIEWPORT);
        screen.app = Some(top.origin);
        screen.location = Some(top.url);
        screen.motion = if reading.moving || unsettled { Motion::Moving } else { Motion::Still };
        screen.loading = reading.loading || loading;
        screen.partial = reading.partial;
        screen.stable_handles = true;
        *self.latest.lock() =
            Latest { motion: screen.motion, scale: top.scale, screen: Some(screen.clone()), ..reading.found };
        Ok(screen)
    }

    /// Adds a document's nodes, and those of its frames, below the element that shows it.
    fn add_document(
        &self,
        reading: &mut Reading,
        world: &World,
        host: Option<&Node>,
        json: &Value,
    ) -> Result<Document, Failure> {
        let mut document: Document = serde_json::from_str(json.as_str().unwrap_or_default())
            .map_err(|error| Failure::Refused(error.to_string()))?;
        reading.moving |= document.moving;
        reading.loading |= document.loading;
        reading.found.documents.insert(world.serial, (world.clone(), host.map(|host| host.handle)));
        for row in std::mem::take(&mut document.rows) {
            let (node, mount) = row.into_node(world, host);
            if reading.nodes.len() >= Screen::MAX_NODES || node.depth > Screen::MAX_DEPTH {
                return Err(Failure::Refused(
                    "RangeError: the page and its frames have too many elements".into(),
                ));
            }
            let frame = mount.map(|mount| (node.clone(), mount));
            reading.nodes.push(node);
            if let Some((host, mount)) = frame {
                self.read_frame(reading, world, &host, &mount)?;
            }
        }
        Ok(document)
    }

    fn read_frame(
        &self,
        reading: &mut Reading,
        parent: &World,
        host: &Node,
        mount: &Value,
    ) -> Result<(), Failure> {
        let known = self.latest.lock().frames.get(&host.handle).cloned();
        let world_of = |frame: &str| {
            self.browser.wire.state(|state| state.tab(&parent.session)?.worlds.get(frame).cloned())
        };
        // An element that is moved in the document gets a new frame.
        let frame = match known.filter(|frame| world_of(frame).is_some()) {
            Some(frame) => frame,
            None => self.browser.frame_in(parent, host.handle as u32, reading.deadline)?,
        };
        // A frame that is loaded lazily, or shows a PDF, has no document to read.
        match world_of(&frame) {
            Some(world) => {
                let json = self.browser.run(&world, "read", &json!([mount]), reading.deadline)?;
                self.add_document(reading, &world, Some(host), &json)?;
            }
            None => reading.partial |= host.visibility == Visibility::Visible,
        }
        reading.found.frames.insert(host.handle, frame);
        Ok(())
    }
}

impl Row {
    fn into_node(self, world: &World, host: Option<&Node>) -> (Node, Option<Value>) {
        let extras = self.extras.map_or_default(|extras| *extras);
        let behind = host.is_some_and(|host| host.visibility == Visibility::Behind);
        let submits = if extras.submits { States::SUBMIT } else { States::empty() };
        let [x, y, width, height] = self.bounds.map(|tenths| tenths as f64 / 10.0);
        let node = Node {
            value: self.value,
            id: self.id,
            options: extras.options,
            states: States::from_bits_truncate(self.states) | submits,
            href: extras.href,
            visibility: if behind { Visibility::Behind } else { self.visibility },
            handle: u64::from(world.serial) << 32 | u64::from(self.handle),
            ..Node::new(
                self.role,
                self.label,
                Rect::new(x, y, width, height),
                self.depth + host.map_or(0, |host| host.depth + 1),
            )
        };
        (node, extras.frame)
    }
}
