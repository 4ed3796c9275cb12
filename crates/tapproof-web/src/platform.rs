//! The browsers that tapproof has started, as targets.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use serde_json::json;
use tapproof_protocol::{
    Check, Code, Deadline, Environment, PlatformKind, Result, Start, Target, TargetKind, TargetState,
    Transport,
};
use tapproof_surface::{Connection, Platform};
use url::Url;

use crate::{
    browser::{Browser, tab::NEVER_DRAWN},
    driver::{WebDriver, capabilities},
    lifecycle::{WebLifecycle, address, navigate},
};

/// A page that does not answer within this time when reconnecting is loaded again.
const HUNG: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct WebPlatform {
    started: Mutex<BTreeMap<String, Started>>,
    last_number: AtomicU32,
}

#[derive(Clone)]
struct Started {
    browser: Arc<Browser>,
    url: Url,
}

impl Started {
    /// Where the page is now, or was when it was lost.
    fn location(&self) -> Url {
        let shown = self.browser.wire.state(|state| state.front().and_then(|tab| address(&tab.url).ok()));
        shown.unwrap_or_else(|| self.url.clone())
    }

    fn target(&self, id: &str) -> Target {
        let location = self.location();
        // A path or query may hold a token, and the name is shown to other tasks.
        let site = location.has_host().then(|| format!(" at {}", location.origin().ascii_serialization()));
        Target {
            id: id.into(),
            identity: id.into(),
            name: format!("Chromium{}", site.unwrap_or_default()),
            platform: PlatformKind::Web,
            kind: TargetKind::Browser,
            transport: Transport::Local,
            state: if self.browser.wire.is_closed() { TargetState::Offline } else { TargetState::Online },
            capabilities: capabilities(),
            owner: None,
        }
    }

    /// Brings back a browser that was killed, or a page that crashed, closed or hangs.
    fn revive(&mut self, environment: &Environment, deadline: Deadline) -> Result<()> {
        let location = self.location();
        if self.browser.wire.is_closed() {
            self.browser = Arc::new(Browser::start(environment, deadline)?);
        } else {
            let busy = self.browser.front(|tab| !tab.crashed && (tab.dialog.is_some() || tab.is_leaving()));
            let ping = || {
                self.browser.tell("Runtime.evaluate", &json!({ "expression": "0" }), deadline.within(HUNG))
            };
            let drawn = || self.browser.front(|tab| !tab.is_undrawn_for(NEVER_DRAWN)).unwrap_or(false);
            if busy.unwrap_or(false) || (drawn() && ping().is_ok()) {
                return Ok(());
            }
            self.browser.close_tabs(deadline)?;
        }
        navigate(&self.browser, &location, deadline)
    }
}

impl Platform for WebPlatform {
    fn kind(&self) -> PlatformKind {
        PlatformKind::Web
    }

    fn targets(&self, _: &Environment, _: Deadline) -> Result<Vec<Target>> {
        Ok(self.started.lock().iter().map(|(id, started)| started.target(id)).collect())
    }

    fn connect(&self, target: &Target, environment: &Environment, deadline: Deadline) -> Result<Connection> {
        let stopped = || {
            Code::TargetOffline
                .error(format!("{} has been stopped", target.id))
                .next("Run `tapproof start web URL`.")
        };
        let mut started = self.started.lock().get(&target.id).cloned().ok_or_else(stopped)?;
        started.revive(environment, deadline)?;
        let browser = Arc::clone(&started.browser);
        *self.started.lock().get_mut(&target.id).ok_or_else(stopped)? = started;
        Ok(Connection {
            driver: Arc::new(WebDriver::new(Arc::clone(&browser))),
            lifecycle: Arc::new(WebLifecycle::new(browser)),
        })
    }

    fn doctor(&self, environment: &Environment, deadline: Deadline) -> Vec<Check> {
        let found = crate::launch::find(environment).and_then(|program| {
            Ok(format!("{} at {}", Browser::start(environment, deadline)?.product, program.display()))
        });
        vec![
            found.map_or_else(
                |error| Check::failed("browser", &error),
                |detail| Check::fine("browser", detail),
            ),
        ]
    }

    fn start(&self, start: &Start, environment: &Environment, deadline: Deadline) -> Result<Target> {
        let Start::Web { url } = start else {
            return Err(Code::Unsupported.error("the web platform starts only browsers"));
        };
        let file = Some(environment.folder.join(url)).filter(|path| path.is_file());
        let url = file.and_then(|path| Url::from_file_path(path).ok()).map_or_else(|| address(url), Ok)?;
        let browser = Arc::new(Browser::start(environment, deadline)?);
        if url.as_str() != "about:blank" {
            navigate(&browser, &url, deadline)?;
        }
        let id = format!("web-{}", self.last_number.fetch_add(1, Ordering::Relaxed) + 1);
        let started = Started { browser, url };
        let target = started.target(&id);
        self.started.lock().insert(id, started);
        Ok(target)
    }

    fn stop(&self, id: &str) {
        let stopped = self.started.lock().remove(id);
        if let Some(started) = stopped {
            started.browser.end();
        }
    }
}
