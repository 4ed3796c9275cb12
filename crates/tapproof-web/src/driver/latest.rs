//! What the latest read found, for the calls that follow it.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use tapproof_protocol::Deadline;
use tapproof_screen::{Motion, Screen};

use crate::browser::{Running, tab::World};

/// Some changes raise no signal, so a read stands for the screen for less time than one takes on a phone.
const STANDS: Duration = Duration::from_millis(40);

/// The serial of a document, and its scale.
pub type View = (u32, f64);

/// How often the browser has worked out a page's styles, and its layout.
pub type Renewals = [f64; 2];

/// A read that was sent along with an input.
pub struct Ahead {
    pub world: World,
    pub read: Running,
    /// Input from the panel is followed by no read, and a later one must not get this.
    pub expires: Deadline,
}

#[derive(Default)]
pub struct Latest {
    /// The count of changes that it has seen.
    pub changes: u64,
    /// When it ended, unless input has followed.
    pub ended: Option<Instant>,
    /// As they were before it began.
    pub renewals: Option<Renewals>,
    pub ahead: Option<Ahead>,
    pub motion: Motion,
    /// Screen pixels for each of the top frame's.
    pub scale: f64,
    /// Each document by its serial, with the handle of the element that shows it.
    pub documents: HashMap<u32, (World, Option<u64>)>,
    /// The frame id of each frame element, by handle.
    pub frames: HashMap<u64, String>,
    pub screen: Option<Screen>,
    /// The page took long to answer for another reason than a navigation.
    pub slow: bool,
}

impl Latest {
    /// The document that a handle is from, and its own handle for the node.
    pub fn locate(&self, handle: u64) -> Option<(World, u32)> {
        self.documents.get(&((handle >> 32) as u32)).map(|(world, _)| (world.clone(), handle as u32))
    }

    pub fn stands(&self, changes: u64) -> bool {
        self.changes == changes && self.ended.is_some_and(|ended| ended.elapsed() < STANDS)
    }

    /// The top document and its scale, once it has loaded.
    pub fn loaded_view(&self) -> Option<View> {
        let top = self.documents.iter().find(|(_, (_, host))| host.is_none())?;
        self.screen.as_ref().is_some_and(|screen| !screen.loading).then_some((*top.0, self.scale))
    }

    /// The page's document, if it has no frames and has had no input since the read.
    pub fn sole_untouched(&self) -> Option<World> {
        let sole = self.ended.is_some() && self.documents.len() == 1;
        self.documents.values().find(|_| sole).map(|(world, _)| world.clone())
    }

    /// Notes an input.
    pub fn touch(&mut self) {
        (self.ahead, self.ended) = (None, None);
    }
}
