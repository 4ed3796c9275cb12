//! What is known of the browser, kept up to date from its events.

use std::collections::VecDeque;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json, value::RawValue};
use tapproof_protocol::{Image, LogLine};
use tapproof_surface::FrameSink;

use super::{
    console,
    frames::Frames,
    tab::{Tab, text},
    wire::Outbox,
};

const LOG_LINES: usize = 1000;

/// How a touch ended, as the page reports it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landing {
    Tapped,
    /// It came down on something other than what was aimed at, and was kept from the app.
    Strayed,
}

#[derive(Default)]
pub struct State {
    pub user_agent: String,
    /// The storage that the app runs in. Tabs of any other are being made ready or closed.
    pub storage: String,
    /// Oldest first.
    pub tabs: Vec<Tab>,
    /// Goes up whenever the app's screen, motion or loading may have changed.
    pub changes: u64,
    pub landing: Option<Landing>,
    pub log: VecDeque<LogLine>,
    pub mirrors: Vec<FrameSink>,
    serial: u32,
}

impl State {
    /// The tab in front. As on a phone, a new tab covers the one that opened it until it closes.
    pub fn front(&mut self) -> Option<&mut Tab> {
        self.tabs.iter_mut().rfind(|tab| tab.storage == self.storage)
    }

    /// The app's tabs, without the spare one.
    pub fn own_tabs(&self) -> impl Iterator<Item = &Tab> {
        self.tabs.iter().filter(|tab| tab.storage == self.storage)
    }

    /// Whether a frame is still out for a tab that has nothing to do with this one.
    pub fn is_drawing_elsewhere(&self, session: &str) -> bool {
        let storage = self.tabs.iter().find(|tab| tab.session == session).map(|tab| &tab.storage);
        self.tabs.iter().any(|tab| tab.undrawn_since.is_some() && Some(&tab.storage) != storage)
    }

    pub fn tab(&mut self, session: &str) -> Option<&mut Tab> {
        self.tabs.iter_mut().find(|tab| tab.session == session)
    }

    /// Whether this tab can answer a command now.
    pub fn answers(&mut self, session: &str) -> bool {
        self.tab(session).is_some_and(|tab| tab.answers())
    }

    /// The sessions of the app's tabs that wait to be told to draw, and can.
    pub fn drawn_on_demand(&self) -> Vec<String> {
        self.own_tabs()
            .filter(|tab| !tab.draws_by_itself && tab.answers())
            .map(|tab| tab.session.clone())
            .collect()
    }

    /// Makes the tab in front, and no other, send frames while anyone watches.
    pub fn direct_mirror(&mut self, outbox: &Outbox) {
        for tab in &self.tabs {
            outbox.post(&tab.session, "Page.stopScreencast", &json!({}));
        }
        if let (false, Some(tab)) = (self.mirrors.is_empty(), self.front()) {
            outbox.post(&tab.session, "Page.startScreencast", &json!({ "format": "jpeg", "quality": 80 }));
        }
    }

    pub fn apply(
        &mut self,
        session: &str,
        method: &str,
        params: &RawValue,
        outbox: &Outbox,
        frames: &Frames,
    ) {
        if method.starts_with("Network.")
            && !matches!(&method[8..], "requestWillBeSent" | "loadingFinished" | "loadingFailed")
        {
            return;
        }
        let params: Value = serde_json::from_str(params.get()).unwrap_or_default();
        if let Some(line) = console::line(method, &params) {
            self.log.push_back(line);
            if self.log.len() > LOG_LINES {
                self.log.pop_front();
            }
            return;
        }
        match method {
            "Page.screencastFrame" => {
                outbox.post(session, "Page.screencastFrameAck", &json!({ "sessionId": params["sessionId"] }));
                if let Ok(bytes) = BASE64_STANDARD.decode(text(&params["data"])) {
                    self.mirrors.iter().for_each(|sink| sink(Image::jpeg(bytes.clone())));
                }
                return;
            }
            "Runtime.bindingCalled" if params["payload"] == "frame" => return frames.ask(),
            "Runtime.bindingCalled" if params["payload"] == "tapped" => self.landing = Some(Landing::Tapped),
            "Runtime.bindingCalled" if params["payload"] == "strayed" => {
                self.landing = Some(Landing::Strayed);
            }
            "Target.attachedToTarget" => self.tabs.push(Tab::adopt(&params, &self.user_agent, outbox)),
            "Target.detachedFromTarget" => self.tabs.retain(|tab| params["sessionId"] != *tab.session),
            _ => {
                self.serial += 1;
                let serial = self.serial;
                self.tab(session).into_iter().for_each(|tab| tab.apply(method, &params, serial));
            }
        }
        if method.starts_with("Target.") && !self.mirrors.is_empty() {
            self.direct_mirror(outbox);
        }
        self.changes += 1;
        frames.stir();
    }
}
