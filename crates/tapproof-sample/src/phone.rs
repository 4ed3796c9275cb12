//! One simulated phone: the app behind a lock, and the ways to look at it and touch it.

use std::sync::Arc;
use std::time::Instant;

use image::RgbaImage;
use parking_lot::{Condvar, Mutex, MutexGuard};
use tapproof_protocol::{Code, Result};
use tapproof_screen::{Point, Screen, text::Quoted};

use crate::app::{App, Process};
use crate::bugs::{Quirk, planted};
use crate::input::Finger;
use crate::layout::Layout;
use crate::{draw, tree};

/// Operate it through its `Driver` and `Lifecycle`. Clones are the same phone.
#[derive(Clone, Debug)]
pub struct Phone(pub(crate) Arc<Shared>);

#[derive(Debug)]
pub(crate) struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Debug)]
pub(crate) struct State {
    pub app: App,
    pub finger: Option<Finger>,
    /// Goes up whenever the screen may have changed.
    pub version: u64,
    /// The version of the driver's latest read.
    pub read: u64,
}

impl State {
    fn catch_up(&mut self) {
        let now = Instant::now();
        self.version += u64::from(self.app.next_change().is_some_and(|due| due <= now));
        self.app.advance(now);
    }
}

impl Default for Phone {
    fn default() -> Self {
        Self::running(App::new(Vec::new()))
    }
}

impl Phone {
    /// A phone whose app is running with these bugs and variations.
    pub fn with_bugs(names: &[impl AsRef<str>]) -> Result<Self> {
        Ok(Self::running(App::new(quirks(names)?)))
    }

    fn running(app: App) -> Self {
        let state = Mutex::new(State { app, finger: None, version: 0, read: 0 });
        Self(Arc::new(Shared { state, changed: Condvar::new() }))
    }

    /// Swaps the bugs and variations, as installing another build would. The app's data stays.
    pub fn plant(&self, names: &[impl AsRef<str>]) -> Result<()> {
        let quirks = quirks(names)?;
        self.change(|state| state.app.quirks = quirks);
        Ok(())
    }

    pub fn screen(&self) -> Screen {
        tree::screen(&self.lock().app)
    }

    /// A number that goes up whenever the screen may have changed.
    pub fn version(&self) -> u64 {
        self.lock().version
    }

    /// Waits until the version is past `version`, or until `limit`, and returns the version then.
    pub fn wait_past(&self, version: u64, limit: Instant) -> u64 {
        let mut state = self.lock();
        while state.version <= version && Instant::now() < limit {
            let wake = state.app.next_change().map_or(limit, |due| due.min(limit));
            self.0.changed.wait_until(&mut state, wake);
            state.catch_up();
        }
        state.version
    }

    /// The screen's pixels, `scale` of them to each unit of the tree's coordinates.
    pub fn pixels(&self, scale: f64) -> RgbaImage {
        let layout = Layout::of(&self.lock().app);
        let picture = draw::picture(&layout, scale);
        RgbaImage::from_raw(picture.width(), picture.height(), picture.take())
            .expect("both hold four bytes a pixel")
    }

    pub fn png(&self, scale: f64) -> Vec<u8> {
        let layout = Layout::of(&self.lock().app);
        draw::png(&layout, scale)
    }

    /// Focuses the field at this point and replaces its text.
    pub fn set_text(&self, at: Point, text: &str) -> Result<()> {
        self.change(|state| state.app.set_text(at, text))
    }

    /// Sets the slider, select or date at this point.
    pub fn set_value(&self, at: Point, value: &str) -> Result<()> {
        self.change(|state| state.app.set_value(at, value))
    }

    /// What the control with this id holds, also when it is secure.
    pub fn value(&self, id: &str) -> String {
        self.lock().app.value(id).into()
    }

    /// Whether the app's process is alive, in front or not.
    pub fn is_running(&self) -> bool {
        self.lock().app.run.process != Process::Ended
    }

    /// Brings the app to the front, starting it if it has ended.
    pub fn resume_app(&self) {
        self.change(|state| state.app.resume());
    }

    pub fn end_app(&self) {
        self.change(|state| state.app.end());
    }

    /// Ends the app and clears its data and permissions.
    pub fn clear_data(&self) {
        self.change(|state| state.app.clear_data());
    }

    /// While it is unplugged, the driver fails with `target_offline`.
    pub(crate) fn set_plugged(&self, plugged: bool) {
        self.change(|state| state.app.unplugged = !plugged);
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, State> {
        let mut state = self.0.state.lock();
        state.catch_up();
        state
    }

    pub(crate) fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.lock();
        state.version += 1;
        self.0.changed.notify_all();
        change(&mut state)
    }
}

fn quirks(names: &[impl AsRef<str>]) -> Result<Vec<Quirk>> {
    let quirk = |name: &str| {
        planted(name).map(|planted| planted.quirk).ok_or_else(|| {
            let unknown = Code::BadUsage.error(format!("the sample app has no bug named {}", Quoted(name)));
            unknown.next("Run `tapproof demo --list-bugs` for the names.")
        })
    };
    names.iter().map(|name| quirk(name.as_ref())).collect()
}
