//! One connection to one Simulator, and reading its screen.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use parking_lot::Mutex;
use tapproof_protocol::{Capability, Code, Crash, Deadline, Image, LogLine, Result};
use tapproof_screen::{CoordinateSpace, Node, Point, Rect, Screen, Viewport};
use tapproof_surface::{Aim, Driver, FrameSink, Input, MirrorGuard, Runtime};

use crate::{
    client::{Client, NO_READER, if_readable},
    companion::{Companion, NAME, UPGRADE},
    document::{Document, Element},
    front::Front,
    hid, logs,
    picture::Camera,
    placeholder::{FieldKey, Placeholders},
    simctl::Simctl,
    tree::Tree,
    wire::{self, BACKEND_AX, BACKEND_BRIDGE, DescribeResponse, Empty, HidEvent, InfoRequest},
};

/// iOS gives no dependable sign that a transition has ended, so reads must agree for this long.
const QUIET: Duration = Duration::from_millis(200);

/// A finished read.
pub struct Reading {
    pub tree: Tree,
    pub fields: Vec<(usize, FieldKey)>,
}

pub struct Simulator {
    pub(crate) client: Client,
    pub(crate) simctl: Simctl,
    pub(crate) backend: i32,
    pub(crate) front: Front,
    pub(crate) placeholders: Mutex<Placeholders>,
    /// The lifts of the fingers and keys that a failed input may have left down.
    pub(crate) held: Mutex<Vec<HidEvent>>,
    upright: Viewport,
    camera: Camera,
    latest: Mutex<Option<Arc<Reading>>>,
    _companion: Companion,
}

impl From<Point> for wire::Point {
    fn from(Point { x, y }: Point) -> Self {
        Self { x, y }
    }
}

impl Simulator {
    pub fn connect(simctl: Simctl, deadline: Deadline) -> Result<Self> {
        let companion = Companion::start(&simctl, deadline)?;
        let client = Client::new(&companion.socket, simctl.clone(), companion.loss.clone())?;
        let DescribeResponse { target } = client.call("describe", Empty {}, deadline)?;
        let target = target.filter(|target| target.state == "Booted").ok_or_else(|| simctl.offline())?;
        let screen = target.screen.filter(|screen| screen.density > 0.0).ok_or_else(|| {
            Code::RuntimeFailed.error(format!("{NAME} does not give the Simulator's size")).next(UPGRADE)
        })?;
        // This also starts the reader, which takes far longer than any later read.
        let backend = match client.document(InfoRequest::tree(BACKEND_BRIDGE), deadline) {
            Ok(document) if document.is_flat() => BACKEND_AX,
            Err(error) if error.message.contains(NO_READER) => BACKEND_AX,
            Err(error) if error.code != Code::TreeUnreadable => return Err(error),
            _ => BACKEND_BRIDGE,
        };
        client.hid(hid::warm_up(), deadline)?;
        Ok(Self {
            upright: Viewport {
                width: screen.width_points as f64,
                height: screen.height_points as f64,
                coordinate_space: CoordinateSpace::Points,
                screenshot_scale: screen.density,
            },
            front: Front::new(client.clone(), backend, &simctl.environment),
            camera: Camera::new(client.clone(), backend),
            client,
            simctl,
            backend,
            placeholders: Mutex::default(),
            held: Mutex::default(),
            latest: Mutex::default(),
            _companion: companion,
        })
    }

    /// Reads the screen without making it the one that handles refer to.
    pub(crate) fn look(&self, deadline: Deadline) -> Result<Reading> {
        let document = self.client.document(InfoRequest::tree(self.backend), deadline)?;
        let mut tree = Tree::new(&document, self.upright)?;
        self.front.saw(&document, deadline)?;
        self.camera.saw(tree.geometry);
        if let Some(height) = tree.parked
            && self.shows_keys(deadline)?
        {
            let screen = tree.viewport().rect();
            tree.keyboard = Some(Rect { y: screen.height - height, height, ..screen });
        }
        tree.cover();
        let fields = tree.fields();
        self.placeholders.lock().apply(&mut tree, |at, frame| {
            let found = self.element(InfoRequest::placeholder(at.into()), deadline)?;
            Ok(found.filter(|field| field.frame.is_about(frame)).map(|field| field.placeholder))
        })?;
        Ok(Reading { tree, fields })
    }

    /// Keys listed below the screen may only have their window's offset wrong. The other backend settles it.
    fn shows_keys(&self, deadline: Deadline) -> Result<bool> {
        let read = self.client.document(InfoRequest::tree(BACKEND_AX), deadline);
        let tree = if_readable(read.and_then(|document| Tree::new(&document, self.upright)))?;
        Ok(tree.is_some_and(|tree| tree.keyboard.is_some()))
    }

    fn element(&self, request: InfoRequest, deadline: Deadline) -> Result<Option<Element>> {
        let found = if_readable(self.client.document(request, deadline))?;
        Ok(found.and_then(|Document { elements, .. }| elements.into_iter().next()))
    }

    pub(crate) fn aim_at(&self, tree: &Tree, index: usize, deadline: Deadline) -> Result<Aim> {
        tree.aim(index, |at| {
            self.element(InfoRequest { point: Some(at.into()), ..InfoRequest::tree(self.backend) }, deadline)
        })
    }

    /// The read that the surface last saw, or a new one if there has been none.
    pub(crate) fn latest(&self, deadline: Deadline) -> Result<Arc<Reading>> {
        let latest = self.latest.lock().clone();
        latest.map_or_else(|| self.look(deadline).map(Arc::new), Ok)
    }
}

impl Driver for Simulator {
    fn runtime(&self) -> Runtime {
        let degraded = self.backend == BACKEND_AX;
        Runtime {
            name: format!("{NAME} ({})", if degraded { "ax" } else { "axbridge" }),
            note: degraded.then(|| {
                format!("{NAME}'s axbridge reader is missing, so tabs, bar buttons and web content are not read. {UPGRADE}")
            }),
            capabilities: Capability::ALL.into(),
            quiet: QUIET,
        }
    }

    fn read(&self, deadline: Deadline) -> Result<Screen> {
        self.lift(deadline)?;
        let reading = self.look(deadline)?;
        let mut screen = reading.tree.screen(self.front.bundle(reading.tree.pid));
        screen.partial |= self.backend == BACKEND_AX;
        *self.latest.lock() = Some(Arc::new(reading));
        Ok(screen)
    }

    fn aim(&self, _: &Screen, node: &Node, deadline: Deadline) -> Result<Aim> {
        let tree = &self.latest(deadline)?.tree;
        tree.index(node).map_or(Ok(Aim::Changed), |index| self.aim_at(tree, index, deadline))
    }

    fn send(&self, input: &Input<'_>, deadline: Deadline) -> Result<()> {
        self.perform(*input, deadline)
    }

    fn screenshot(&self, deadline: Deadline) -> Result<Image> {
        self.camera.screenshot(deadline)
    }

    fn mirror(&self, sink: FrameSink) -> Result<Option<MirrorGuard>> {
        Ok(Some(self.camera.mirror(sink)))
    }

    fn logs(&self, since: Option<SystemTime>, deadline: Deadline) -> Result<Vec<LogLine>> {
        self.front.app().map_or(Ok(Vec::new()), |app| logs::read(&self.simctl, app.pid, since, deadline))
    }

    fn crash(&self, deadline: Deadline) -> Result<Option<Crash>> {
        self.front.crash(deadline)
    }

    fn alive(&self) -> Result<()> {
        self.client.alive()
    }
}
