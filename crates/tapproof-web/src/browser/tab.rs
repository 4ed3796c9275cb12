//! One tab: how it is made to look like a phone, and what is known of it from its events.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tapproof_screen::{CoordinateSpace, Viewport};

use super::wire::Outbox;

pub const VIEWPORT: Viewport = Viewport {
    width: 390.0,
    height: 844.0,
    coordinate_space: CoordinateSpace::CssPixels,
    screenshot_scale: 1.0,
};

/// A tab whose page answers, and has not been drawn for this long, never will be.
pub const NEVER_DRAWN: Duration = Duration::from_secs(8);

const WORLD: &str = "tapproof";

/// A navigation that was asked for and has not begun by now never will, like one to `mailto:`.
const NAVIGATION_START: Duration = Duration::from_secs(1);
/// A script that has not come by now may never come, like a tracker behind a firewall.
const LONGEST_FETCH: Duration = Duration::from_secs(15);

/// Joins scripts into one function, so that they share a scope and leave no names behind.
macro_rules! script {
    ($($file:literal),*) => {
        concat!("(() => { 'use strict';\n", $(include_str!(concat!("../../page/", $file, ".js")),)* "})()")
    };
}

const APP_SCRIPT: &str = script!("app/activity", "app/requests", "app/camera", "app/bridge");
const ISOLATED_SCRIPT: &str = script!(
    "isolated/dom",
    "isolated/roles",
    "isolated/names",
    "isolated/layers",
    "isolated/flow",
    "isolated/describe",
    "isolated/walk",
    "isolated/still",
    "isolated/vouch",
    "isolated/finger",
    "isolated/input",
    "isolated/guard",
    "isolated/fields",
    "isolated/calls"
);

/// The isolated world of one document.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct World {
    pub session: String,
    pub id: String,
    /// Never given to another document of this browser, so it keeps the handles of two documents apart.
    pub serial: u32,
}

/// An `alert`, `confirm`, `prompt` or `beforeunload` that holds the page up.
#[derive(Clone, Debug)]
pub struct Dialog {
    pub kind: String,
    pub message: String,
    pub answer: String,
    pub serial: u32,
}

#[derive(Default)]
pub struct Tab {
    pub session: String,
    /// Also the id of its top frame.
    pub target: String,
    /// The storage that it lives in: a browser context.
    pub storage: String,
    pub url: String,
    /// By frame id.
    pub worlds: HashMap<String, World>,
    pub dialog: Option<Dialog>,
    pub crashed: bool,
    pub draws_by_itself: bool,
    /// Since when a frame has been out.
    pub undrawn_since: Option<Instant>,
    /// Frames whose next document has not arrived, and since when if it has only been asked for.
    navigations: HashMap<String, Option<Instant>>,
    /// Scripts and style sheets on their way, which is how a route that is loaded on demand shows.
    fetching: HashMap<String, Instant>,
}

impl Tab {
    /// Sets up a tab that waits to start, and lets it go on.
    pub fn adopt(attached: &Value, user_agent: &str, outbox: &Outbox) -> Self {
        let tab = Self {
            session: text(&attached["sessionId"]),
            target: text(&attached["targetInfo"]["targetId"]),
            storage: text(&attached["targetInfo"]["browserContextId"]),
            ..Self::default()
        };
        let (width, height) = (VIEWPORT.width as u32, VIEWPORT.height as u32);
        let screen = json!({ "width": width, "height": height, "deviceScaleFactor": VIEWPORT.screenshot_scale, "mobile": true });
        for (method, params) in [
            ("Emulation.setDeviceMetricsOverride", screen),
            ("Emulation.setTouchEmulationEnabled", json!({ "enabled": true, "maxTouchPoints": 5 })),
            ("Emulation.setUserAgentOverride", json!({ "userAgent": user_agent })),
            ("Emulation.setFocusEmulationEnabled", json!({ "enabled": true })),
            // A granted location has to give one, and never the machine's own. This is Greenwich.
            (
                "Emulation.setGeolocationOverride",
                json!({ "latitude": 51.4779, "longitude": 0.0, "accuracy": 10 }),
            ),
            ("Inspector.enable", json!({})),
            ("Page.enable", json!({})),
            ("Page.setInterceptFileChooserDialog", json!({ "enabled": true, "cancel": true })),
            ("Runtime.enable", json!({})),
            ("Log.enable", json!({})),
            ("Performance.enable", json!({})),
            (
                "Network.enable",
                json!({ "maxTotalBufferSize": 1, "maxResourceBufferSize": 1, "maxPostDataSize": 1 }),
            ),
            ("Runtime.addBinding", json!({ "name": "tapproofSignal", "executionContextName": WORLD })),
            (
                "Page.addScriptToEvaluateOnNewDocument",
                json!({ "source": APP_SCRIPT, "runImmediately": true }),
            ),
            (
                "Page.addScriptToEvaluateOnNewDocument",
                json!({ "source": ISOLATED_SCRIPT, "worldName": WORLD, "runImmediately": true }),
            ),
            ("Runtime.runIfWaitingForDebugger", json!({})),
        ] {
            outbox.post(&tab.session, method, &params);
        }
        tab
    }

    /// Takes note of an event about its documents. `serial` is a number that nothing has had before.
    pub fn apply(&mut self, method: &str, params: &Value, serial: u32) {
        let frame = text(&params["frameId"]);
        match method {
            "Runtime.executionContextCreated" if params["context"]["name"] == WORLD => {
                let context = &params["context"];
                let world = World { session: self.session.clone(), id: text(&context["uniqueId"]), serial };
                self.worlds.insert(text(&context["auxData"]["frameId"]), world);
            }
            "Runtime.executionContextDestroyed" => {
                self.worlds.retain(|_, world| params["executionContextUniqueId"] != *world.id);
            }
            "Runtime.executionContextsCleared" => self.worlds.clear(),
            "Page.frameRequestedNavigation" if params["disposition"] == "currentTab" => {
                self.navigations.entry(frame).or_insert(Some(Instant::now()));
            }
            "Page.frameStartedNavigating" => drop(self.navigations.insert(frame, None)),
            "Page.frameStoppedLoading" | "Page.frameDetached" | "Page.downloadWillBegin" => {
                self.navigations.remove(&frame);
            }
            "Page.navigatedWithinDocument" => {
                self.navigations.remove(&frame);
                if frame == self.target {
                    self.url = text(&params["url"]);
                }
            }
            "Page.frameNavigated" => {
                let frame = &params["frame"];
                self.navigations.remove(&text(&frame["id"]));
                if frame["id"] == *self.target {
                    self.url = text(&frame["url"]) + &text(&frame["urlFragment"]);
                    self.crashed = false;
                    self.navigations.clear();
                    self.fetching.clear();
                }
            }
            "Network.requestWillBeSent" if params["type"] == "Script" || params["type"] == "Stylesheet" => {
                // The end of a worker's script is reported to the worker. Its request has no loader.
                if params["loaderId"] != "" {
                    self.fetching.insert(text(&params["requestId"]), Instant::now());
                }
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                self.fetching.remove(&text(&params["requestId"]));
            }
            "Page.javascriptDialogOpening" => {
                let (kind, message, answer) = (&params["type"], &params["message"], &params["defaultPrompt"]);
                self.dialog =
                    Some(Dialog { kind: text(kind), message: text(message), answer: text(answer), serial });
            }
            "Page.javascriptDialogClosed" => (self.dialog, self.undrawn_since) = (None, None),
            "Inspector.targetCrashed" => self.crashed = true,
            _ => {}
        }
    }

    pub fn answers(&self) -> bool {
        self.dialog.is_none() && !self.crashed
    }

    /// Whether a frame has been out for this long. Chromium may never end one, and then draws no other in the tab.
    pub fn is_undrawn_for(&self, time: Duration) -> bool {
        self.undrawn_since.is_some_and(|since| since.elapsed() > time)
    }

    pub fn top_world(&self) -> Option<&World> {
        self.worlds.get(&self.target)
    }

    /// Whether the whole page is about to be replaced.
    pub fn is_leaving(&self) -> bool {
        self.navigations.get(&self.target).is_some_and(is_under_way)
    }

    pub fn is_loading(&self) -> bool {
        self.fetching.values().any(|since| since.elapsed() < LONGEST_FETCH)
            || self.navigations.values().any(is_under_way)
    }
}

#[expect(clippy::ref_option, reason = "it is given to iterators over references")]
fn is_under_way(asked: &Option<Instant>) -> bool {
    asked.is_none_or(|asked| asked.elapsed() < NAVIGATION_START)
}

/// The string in a part of a message, or an empty one.
pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
