//! A running browser: its storages and tabs, and calls into the page in front.

pub mod console;
pub mod frames;
pub mod picture;
pub mod state;
pub mod tab;
pub mod wire;

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde_json::{Value, json};
use state::State;
use tab::{Tab, VIEWPORT, World, text};
use tapproof_protocol::{Code, Deadline, Environment, Error, ImageFormat, Result};
use wire::{BROWSER, Failure, Pending, Reply, Wire};

use crate::launch::{self, Process};

/// How long a tab that has closed itself may take to be followed by another.
const TAB_GAP: Duration = Duration::from_millis(200);
const FIRST_PICTURE: Duration = Duration::from_secs(3);

pub struct Browser {
    pub wire: Arc<Wire>,
    /// Such as `HeadlessChrome/156.0.8078.73`.
    pub product: String,
    /// A blank tab in an empty storage, made ahead so that a fresh start does not wait for a new process.
    spare: Mutex<Option<String>>,
    process: Mutex<Option<Process>>,
}

impl Browser {
    /// Starts a browser with one blank tab.
    pub fn start(environment: &Environment, deadline: Deadline) -> Result<Self> {
        let program = launch::find(environment)?;
        let failed = |why: String| {
            Code::RuntimeFailed
                .error(format!("{} did not start: {why}", program.display()))
                .next("Check that it runs by itself, or set TAPPROOF_BROWSER to another Chromium.")
        };
        let (process, commands, replies) =
            Process::start(&program, environment).map_err(|error| failed(error.to_string()))?;
        let wire = Wire::open(commands, replies);
        let version = wire.call(BROWSER, "Browser.getVersion", &json!({}), deadline).map_err(|failure| {
            failed(process.complaint().unwrap_or_else(|| Error::from(failure).to_string()))
        })?;
        let product = text(&version["product"]);
        let number = product.rsplit('/').next().unwrap_or_default();
        let user_agent = format!(
            "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{number} Mobile Safari/537.36"
        );
        wire.state(|state| state.user_agent = user_agent);
        let pages = json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [{ "type": "page" }] });
        wire.outbox.post(BROWSER, "Target.setAutoAttach", &pages);
        frames::supply(Arc::clone(&wire));
        let browser = Self { wire, product, spare: Mutex::new(None), process: Mutex::new(Some(process)) };
        browser.clear_storage(deadline)?;
        Ok(browser)
    }

    /// Ends the browser now, whoever still holds a connection to it.
    pub fn end(&self) {
        self.process.lock().take();
    }

    pub fn call(&self, method: &str, params: &Value, deadline: Deadline) -> Reply {
        self.wire.call(BROWSER, method, params, deadline)
    }

    /// Makes an empty storage with a blank tab in it.
    pub fn new_storage(&self, deadline: Deadline) -> Result<String> {
        let storage = self.empty_storage(deadline)?;
        self.new_tab(&storage, deadline)?;
        Ok(storage)
    }

    pub fn empty_storage(&self, deadline: Deadline) -> Result<String> {
        let storage =
            text(&self.call("Target.createBrowserContext", &json!({}), deadline)?["browserContextId"]);
        let downloads = json!({ "behavior": "deny", "browserContextId": storage });
        self.wire.outbox.post(BROWSER, "Browser.setDownloadBehavior", &downloads);
        Ok(storage)
    }

    /// A tab is drawn on demand only once it has been seen to give a picture that way.
    fn new_tab(&self, storage: &str, deadline: Deadline) -> Result<()> {
        // Only the headless shell names itself so, and it has no control of frames on macOS.
        if cfg!(target_os = "linux") && self.product.starts_with("HeadlessChrome/") {
            let (width, height) = (VIEWPORT.width as u32, VIEWPORT.height as u32);
            let on_demand = json!({ "enableBeginFrameControl": true, "width": width, "height": height });
            let (target, session) = self.open_tab(storage, on_demand, deadline)?;
            if picture::take(&self.wire, &session, ImageFormat::Jpeg, deadline.within(FIRST_PICTURE)).is_ok()
            {
                return Ok(());
            }
            self.close(&[target], deadline)?;
        }
        self.open_tab(storage, json!({}), deadline).map(drop)
    }

    /// Gives the tab's target and session.
    pub fn open_tab(&self, storage: &str, mut params: Value, deadline: Deadline) -> Result<(String, String)> {
        (params["url"], params["browserContextId"]) = ("about:blank".into(), storage.into());
        let target = text(&self.call("Target.createTarget", &params, deadline)?["targetId"]);
        let session = self.wire.wait(deadline, |state| {
            state.tabs.iter().find(|tab| tab.target == target).map(|tab| tab.session.clone())
        })?;
        // Set-up that the tab has not yet served when it navigates would reach the page after its own scripts.
        self.wire.call(&session, "Runtime.getIsolateId", &json!({}), deadline)?;
        Ok((target, session))
    }

    /// Closes tabs, and waits until they have gone.
    fn close(&self, targets: &[String], deadline: Deadline) -> Result<()> {
        let drawing = self.wire.frames.reserve(deadline);
        for target in targets {
            self.wire.outbox.post(BROWSER, "Target.closeTarget", &json!({ "targetId": target }));
        }
        drop(drawing);
        let gone =
            |state: &mut State| state.tabs.iter().all(|tab| !targets.contains(&tab.target)).then_some(());
        Ok(self.wire.wait(deadline, gone)?)
    }

    pub fn drop_storage(&self, storage: &str, deadline: Deadline) {
        // Chromium mixes up the frames of different tabs, so the last of these ends before another begins.
        let _drawing = self.wire.frames.reserve(deadline);
        self.wire.outbox.post(
            BROWSER,
            "Target.disposeBrowserContext",
            &json!({ "browserContextId": storage }),
        );
    }

    /// Leaves the app one blank tab, and none of its cookies, storage, caches or permissions.
    pub fn clear_storage(&self, deadline: Deadline) -> Result<()> {
        let spare = self.spare.lock().take();
        let fresh = spare.map_or_else(|| self.new_storage(deadline), Ok)?;
        let used = self.wire.state(|state| {
            let used = std::mem::replace(&mut state.storage, fresh);
            state.direct_mirror(&self.wire.outbox);
            used
        });
        if !used.is_empty() {
            self.drop_storage(&used, deadline);
        }
        Ok(())
    }

    pub fn prepare_spare(&self, deadline: Deadline) -> Result<()> {
        let mut spare = self.spare.lock();
        if spare.is_none() {
            *spare = Some(self.new_storage(deadline)?);
        }
        Ok(())
    }

    /// Leaves the app one blank tab, in the storage that it had.
    pub fn close_tabs(&self, deadline: Deadline) -> Result<()> {
        let (storage, tabs) = self.wire.state(|state| {
            (state.storage.clone(), state.own_tabs().map(|tab| tab.target.clone()).collect::<Vec<_>>())
        });
        self.new_tab(&storage, deadline)?;
        // What a page saves as it closes must be there before the next one starts.
        self.close(&tabs, deadline)
    }

    /// Looks at the tab in front.
    pub fn front<T>(&self, mut look: impl FnMut(&mut Tab) -> T) -> Result<T> {
        match self.wire.wait(Deadline::after(TAB_GAP), |state| state.front().map(&mut look)) {
            Err(Failure::Timeout) => Err(Code::AppCrashed.error("the page has closed its tab").next(RELOAD)),
            found => Ok(found?),
        }
    }

    /// Sends a command to the tab in front.
    pub fn tell(&self, method: &str, params: &Value, deadline: Deadline) -> Result<Value> {
        let session = self.front(|tab| tab.session.clone())?;
        Ok(self.wire.call(&session, method, params, deadline)?)
    }

    /// Calls one of the functions in `page/isolated/calls.js`, and gives its result.
    pub fn run(&self, world: &World, function: &str, arguments: &Value, deadline: Deadline) -> Reply {
        Ok(self.begin(world, function, arguments).finish(deadline)?.0)
    }

    pub fn begin(&self, world: &World, function: &str, arguments: &Value) -> Running {
        self.wire.frames.hold();
        let expression = format!("tapproof.{function}(...{arguments})");
        let params = json!({ "expression": expression, "uniqueContextId": world.id, "awaitPromise": true, "returnByValue": true });
        Running(self.wire.begin(&world.session, "Runtime.evaluate", &params))
    }

    /// The frame that the element with this handle shows.
    pub fn frame_in(&self, world: &World, handle: u32, deadline: Deadline) -> Result<String, Failure> {
        let params =
            json!({ "expression": format!("tapproof.element({handle})"), "uniqueContextId": world.id });
        let element = self.wire.call(&world.session, "Runtime.evaluate", &params, deadline)?;
        let object = json!({ "objectId": element["result"]["objectId"] });
        let described = self.wire.call(&world.session, "DOM.describeNode", &object, deadline)?;
        self.wire.outbox.post(&world.session, "Runtime.releaseObject", &object);
        Ok(text(&described["node"]["frameId"]))
    }
}

/// A call into the page that has not been waited for yet.
pub struct Running(Pending);

impl Running {
    pub fn is_finished(&self) -> bool {
        self.0.is_answered()
    }

    /// Its result, and the count of changes that it has seen.
    pub fn finish(self, deadline: Deadline) -> Result<(Value, u64), Failure> {
        let (mut reply, changes) = self.0.reply(deadline)?;
        match reply["exceptionDetails"]["exception"]["description"].as_str() {
            Some(exception) => Err(Failure::Refused(exception.into())),
            None => Ok((reply["result"]["value"].take(), changes)),
        }
    }
}

pub const RELOAD: &str =
    "Run `tapproof app logs` to see why, and `tapproof app reconnect` to load the page again.";
