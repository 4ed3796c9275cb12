//! Reads and operates the tab in front.

mod dialog;
mod fields;
mod keys;
mod latest;
#[cfg(test)]
mod parity;
mod read;
mod shortcuts;
mod touch;

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use parking_lot::Mutex;
use serde_json::Value;
use tapproof_protocol::{
    Capability, Code, Crash, Deadline, Image, ImageFormat, Key, LogLine, Result, epoch_ms,
};
use tapproof_screen::{Motion, Node, Screen};
use tapproof_surface::{Aim, Driver, Exposure, FrameSink, Input, MirrorGuard, Runtime, developed};

use crate::browser::{
    Browser, frames, picture,
    state::State,
    tab::{NEVER_DRAWN, Tab},
    wire::{Failure, Reply, Wire},
};

/// Some changes raise no event, such as a script setting a field's value, so a wait also looks this often.
const STILL_POLL: Duration = Duration::from_millis(100);
const MOVING_POLL: Duration = Duration::from_millis(10);

/// A picture asked for while one document gives way to the next is never taken.
const ATTEMPT: Duration = Duration::from_secs(3);

/// A browser has no keyboard on its screen.
pub fn capabilities() -> Vec<Capability> {
    Capability::ALL.iter().copied().filter(|&capability| capability != Capability::KeyboardState).collect()
}

pub struct WebDriver {
    browser: Arc<Browser>,
    latest: Mutex<latest::Latest>,
    /// What was last drawn for the sake of a tap.
    drawn: Mutex<Option<latest::View>>,
}

impl WebDriver {
    pub fn new(browser: Arc<Browser>) -> Self {
        Self { browser, latest: Mutex::default(), drawn: Mutex::default() }
    }

    fn picture(&self, format: ImageFormat, deadline: Deadline) -> Result<Image> {
        loop {
            let (session, dialog, crashed) =
                self.browser.front(|tab| (tab.session.clone(), tab.dialog.clone(), tab.crashed))?;
            match dialog {
                Some(dialog) => return dialog::picture(&self.browser, &dialog, deadline),
                None if crashed => return Err(read::crashed()),
                None => {}
            }
            match picture::take(&self.browser.wire, &session, format, deadline.within(ATTEMPT)) {
                Err(failure) if failure != Failure::Closed && !deadline.passed() => {
                    // A refusal comes at once, and no signal tells when its cause has passed.
                    std::thread::sleep(frames::FRAME.min(deadline.remaining()));
                }
                picture => return Ok(picture?),
            }
        }
    }

    /// Called when the page has just answered. A script that ran long has held its frame up too, so that frame
    /// gets a last moment.
    fn check_drawn(&self, deadline: Deadline) -> Result<()> {
        let stuck = |state: &mut State| state.front().is_some_and(|tab| tab.is_undrawn_for(NEVER_DRAWN));
        let limit = deadline.within(ATTEMPT);
        while self.browser.wire.state(stuck) {
            if limit.passed() {
                return Err(Code::TargetStale.error("the browser has stopped drawing the page"));
            }
            self.wait_for_change(limit);
        }
        Ok(())
    }

    /// Sends the commands of one input together, and waits for the last.
    fn input(&self, commands: &[(&str, Value)], deadline: Deadline) -> Result<()> {
        let session = self.browser.front(|tab| tab.session.clone())?;
        let Some(((method, params), before)) = commands.split_last() else { return Ok(()) };
        for (method, params) in before {
            self.browser.wire.outbox.post(&session, method, params);
        }
        taken(self.browser.wire.call(&session, method, params, deadline))
    }
}

/// An input that opens a dialog or ends the page is never answered, but it was taken.
fn taken(reply: Reply) -> Result<()> {
    match reply {
        Ok(_) | Err(Failure::Interrupted) => Ok(()),
        Err(failure) => Err(failure.into()),
    }
}

impl Driver for WebDriver {
    fn runtime(&self) -> Runtime {
        Runtime {
            name: self.browser.product.clone(),
            note: None,
            capabilities: capabilities(),
            quiet: Duration::ZERO,
        }
    }

    fn read(&self, deadline: Deadline) -> Result<Screen> {
        self.read_screen(Self::walk_after_input, deadline)
    }

    fn glance(&self, deadline: Deadline) -> Result<Screen> {
        self.vouched(deadline).map_or_else(|| self.read_screen(Self::walk_to_vouch, deadline), Ok)
    }

    fn recall(&self) -> bool {
        self.latest.lock().stands(self.browser.wire.state(|state| state.changes))
    }

    fn aim(&self, screen: &Screen, node: &Node, deadline: Deadline) -> Result<Aim> {
        if self.browser.front(|tab| tab.dialog.is_some())? {
            return Ok(Aim::by_tree(screen, node));
        }
        self.hit_test(node, deadline)
    }

    fn send(&self, input: &Input<'_>, deadline: Deadline) -> Result<()> {
        let sole = self.latest.lock().sole_untouched();
        self.latest.lock().touch();
        self.browser.wire.frames.stir();
        if let Some(dialog) = self.browser.front(|tab| tab.dialog.clone())? {
            return dialog::operate(&self.browser, &dialog, input);
        }
        match *input {
            Input::Tap(at) => self.and_read(sole, || self.tap(at, 1, deadline)),
            Input::DoubleTap(at) => self.tap(at, 2, deadline),
            Input::LongPress(at) => self.long_press(at, deadline),
            Input::Swipe { from, to, fling } => self.swipe(from, to, fling, deadline),
            Input::Touch(phase, at) => self.touch(phase, at, deadline),
            Input::Key(Key::Back) => self.press(Key::Back, deadline),
            Input::Key(key) => self.and_read(sole, || self.press(key, deadline)),
            Input::Type(text) => self.type_text(text, deadline),
            Input::SetText { node, text, .. } => {
                self.select_text(node, text, deadline)?;
                self.and_read(sole, || self.commit_text(text, deadline))
            }
            Input::SetValue { node, at, value } => self.set_value(node, at, value, deadline),
            Input::HideKeyboard => Err(Code::Unsupported.error("a browser shows no keyboard")),
        }
    }

    fn wait_for_change(&self, deadline: Deadline) {
        let (seen, moving) = {
            let latest = self.latest.lock();
            (latest.changes, latest.motion == Motion::Moving)
        };
        let deadline = deadline.within(if moving { MOVING_POLL } else { STILL_POLL });
        self.browser.wire.frames.ask();
        // A lost browser is reported by the read that follows.
        let _ = self.browser.wire.wait(deadline, |state| (state.changes != seen).then_some(()));
    }

    fn screenshot(&self, deadline: Deadline) -> Result<Image> {
        self.picture(ImageFormat::Png, deadline)
    }

    fn film(&self, deadline: Deadline) -> Result<Exposure> {
        let drawn_on_demand =
            |tab: &mut Tab| tab.top_world().filter(|_| tab.answers() && !tab.draws_by_itself).cloned();
        let exposure = self
            .browser
            .front(drawn_on_demand)?
            .and_then(|world| picture::expose(&self.browser, world, deadline.within(ATTEMPT)));
        exposure.map_or_else(|| self.picture(ImageFormat::Jpeg, deadline).map(developed), Ok)
    }

    fn mirror(&self, sink: FrameSink) -> Result<Option<MirrorGuard>> {
        let wire = Arc::clone(&self.browser.wire);
        wire.state(|state| {
            state.mirrors.push(Arc::clone(&sink));
            state.direct_mirror(&wire.outbox);
        });
        Ok(Some(Box::new(Mirroring { wire, sink })))
    }

    fn logs(&self, since: Option<SystemTime>, _: Deadline) -> Result<Vec<LogLine>> {
        let since = since.map_or(0, epoch_ms);
        Ok(self
            .browser
            .wire
            .state(|state| state.log.iter().filter(|line| line.time_ms >= since).cloned().collect()))
    }

    fn crash(&self, _: Deadline) -> Result<Option<Crash>> {
        self.alive()?;
        Ok(self.browser.wire.state(|state| {
            state.front()?.crashed.then(|| {
                let last = state.log.iter().skip(state.log.len().saturating_sub(50));
                let log = last.map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n");
                Crash { summary: read::crashed().to_string(), log }
            })
        }))
    }

    fn alive(&self) -> Result<()> {
        if self.browser.wire.is_closed() { Err(Failure::Closed.into()) } else { Ok(()) }
    }
}

/// Keeps frames coming to one sink.
struct Mirroring {
    wire: Arc<Wire>,
    sink: FrameSink,
}

impl Drop for Mirroring {
    fn drop(&mut self) {
        self.wire.state(|state| {
            state.mirrors.retain(|sink| !Arc::ptr_eq(sink, &self.sink));
            state.direct_mirror(&self.wire.outbox);
        });
    }
}
