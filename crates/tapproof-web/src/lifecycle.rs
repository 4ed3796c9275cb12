//! The life of a web app: opening it, with its storage or without, links into it, and its permissions.

use std::{sync::Arc, thread, time::Duration};

use serde_json::json;
use tapproof_protocol::{App, Code, Control, Deadline, Launch, PermissionChange, Result};
use tapproof_surface::Lifecycle;
use url::Url;

use crate::browser::{Browser, wire::Failure};

/// A page that is drawn but still waits for an image is read anyway, as loading.
const LOAD_PATIENCE: Duration = Duration::from_secs(2);

pub struct WebLifecycle {
    browser: Arc<Browser>,
}

/// The address of a page. `localhost:3000` means `http://localhost:3000`.
pub fn address(text: &str) -> Result<Url> {
    let web = |url: &Url| {
        matches!(url.scheme(), "http" | "https" | "file" | "data") || url.as_str() == "about:blank"
    };
    let bare = || {
        Url::parse(&format!("http://{text}"))
            .ok()
            .filter(|_| !text.contains("://") && !text.starts_with(['/', '.']))
    };
    Url::parse(text).ok().filter(web).or_else(bare).ok_or_else(|| {
        Code::BadUsage
            .error(format!("{text:?} is not the address of a web page"))
            .next("Write it in full, such as http://localhost:3000.")
    })
}

/// Opens the address in the tab in front, and waits until its document is there.
pub fn navigate(browser: &Browser, url: &Url, deadline: Deadline) -> Result<()> {
    let session = browser.front(|tab| tab.session.clone())?;
    let failed = |why: &str| Code::LaunchFailed.error(format!("{url} did not open: {why}"));
    let reply = match browser.wire.call(&session, "Page.navigate", &json!({ "url": url.as_str() }), deadline)
    {
        // The page that is being left, or the new one, has a question for the user.
        Err(Failure::Interrupted) => return Ok(()),
        Err(Failure::Timeout) => return Err(failed("the server did not answer in time")),
        reply => reply?,
    };
    if let Some(error) = reply["errorText"].as_str() {
        return Err(failed(error));
    }
    let loaded = "new Promise(done => document.readyState === 'complete' ? done() : addEventListener('load', () => done()))";
    let params = json!({ "expression": loaded, "awaitPromise": true });
    // A page that redirects, asks or dawdles makes this fail, and the next read tells which.
    let _ = browser.wire.call(&session, "Runtime.evaluate", &params, deadline.within(LOAD_PATIENCE));
    Ok(())
}

impl WebLifecycle {
    pub fn new(browser: Arc<Browser>) -> Self {
        Self { browser }
    }

    fn launch(&self, app: &App, launch: &Launch, deadline: Deadline) -> Result<()> {
        let mut url = address(&app.0)?;
        let arguments = launch.args.iter().map(|argument| argument.split_once('=').unwrap_or((argument, "")));
        for (name, value) in arguments.chain(launch.env.iter().map(|(name, value)| (&**name, &**value))) {
            url.query_pairs_mut().append_pair(name, value);
        }
        let browser = &self.browser;
        if launch.clear_data {
            browser.clear_storage(deadline)?;
        } else {
            browser.close_tabs(deadline)?;
        }
        browser.wire.state(|state| state.log.clear());
        navigate(browser, &url, deadline)?;
        if launch.clear_data {
            let browser = Arc::clone(browser);
            // Without a spare, the next fresh start makes its own.
            thread::spawn(move || browser.prepare_spare(deadline).ok());
        }
        Ok(())
    }

    /// Hides the page and freezes it, as a phone does, then undoes both.
    fn background(&self, deadline: Deadline) -> Result<()> {
        for (method, params) in [
            ("Emulation.setFocusEmulationEnabled", json!({ "enabled": false })),
            ("Page.setWebLifecycleState", json!({ "state": "frozen" })),
            ("Page.setWebLifecycleState", json!({ "state": "active" })),
            ("Emulation.setFocusEmulationEnabled", json!({ "enabled": true })),
        ] {
            self.browser.tell(method, &params, deadline)?;
        }
        Ok(())
    }

    fn permission(&self, change: PermissionChange, name: &str, deadline: Deadline) -> Result<()> {
        let setting = match change {
            PermissionChange::Grant => "granted",
            PermissionChange::Deny => "denied",
            PermissionChange::Reset => "prompt",
        };
        let name = if name == "location" { "geolocation" } else { name };
        let storage = self.browser.front(|tab| tab.storage.clone())?;
        let params =
            json!({ "permission": { "name": name }, "setting": setting, "browserContextId": storage });
        match self.browser.call("Browser.setPermission", &params, deadline) {
            Err(Failure::Refused(_)) => Err(Code::Unsupported
                .error(format!("the web has no permission called {name:?}"))
                .next("Use location, camera, microphone, notifications, or a name of the Permissions API.")),
            reply => Ok(reply.map(drop)?),
        }
    }
}

impl Lifecycle for WebLifecycle {
    fn control(&self, app: &App, control: &Control, deadline: Deadline) -> Result<()> {
        match control {
            Control::Install(_) => Err(Code::Unsupported
                .error("a web app is not installed")
                .next("Serve it, and name it with app_url.")),
            Control::Launch(launch) => self.launch(app, launch, deadline),
            Control::OpenUrl(link) => {
                // `/cart` and `#/done` are places in the app.
                let inside =
                    link.starts_with(['/', '#', '?', '.']).then(|| address(&app.0).ok()?.join(link).ok());
                navigate(&self.browser, &inside.flatten().map_or_else(|| address(link), Ok)?, deadline)
            }
            Control::Background => self.background(deadline),
            Control::Permission { change, name } => self.permission(*change, name, deadline),
        }
    }
}
