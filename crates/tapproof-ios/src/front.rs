//! Which app is in front, and whether the app under test has died. A tree names a process, never an app.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant, SystemTime},
};

use parking_lot::Mutex;
use tapproof_protocol::{Crash, Deadline, Environment, Launch, Result};

use crate::{
    client::{Client, if_readable},
    crash::Report,
    document::{Document, Element},
    wire::{APP_RUNNING, AppsResponse, Empty, InfoRequest},
};

const SPRINGBOARD: &str = "com.apple.springboard";
/// How long a sighting of the app shows that it lives, if no input follows.
const SIGHTING: Duration = Duration::from_millis(100);
/// How long the first look for a crash report waits. Later looks find one that came late.
const REPORT_WAIT: Duration = Duration::from_millis(1500);

#[derive(Clone, Debug)]
pub struct Process {
    pub pid: u64,
    pub bundle: String,
    /// How a suite started it. Such an app stays the watched one while others come to the front.
    pub launch: Option<Launch>,
    since: SystemTime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InFront {
    /// The watched app.
    App,
    SystemAlert,
    Other,
}

#[derive(Default)]
struct State {
    bundles: HashMap<u64, Option<String>>,
    watched: Option<Process>,
    seen: Option<Instant>,
    found_dead: bool,
}

pub struct Front {
    client: Client,
    backend: i32,
    reports: PathBuf,
    state: Mutex<State>,
}

impl Front {
    pub fn new(client: Client, backend: i32, environment: &Environment) -> Self {
        let reports =
            Path::new(environment.variable("HOME").unwrap_or("/")).join("Library/Logs/DiagnosticReports");
        Self { client, backend, reports, state: Mutex::default() }
    }

    pub fn bundle(&self, pid: u64) -> Option<String> {
        self.state.lock().bundles.get(&pid).cloned().flatten()
    }

    /// The app that a suite launched, else the last one seen in front.
    pub fn app(&self) -> Option<Process> {
        self.state.lock().watched.clone()
    }

    pub fn launched(&self, bundle: &str, pid: u64, launch: Launch, since: SystemTime) {
        let bundles = HashMap::from([(pid, Some(bundle.into()))]);
        let watched = Some(Process { pid, bundle: bundle.into(), launch: Some(launch), since });
        *self.state.lock() = State { bundles, watched, ..State::default() };
    }

    /// The app is about to be ended on purpose.
    pub fn forget(&self) {
        *self.state.lock() = State::default();
    }

    pub fn sent_input(&self) {
        self.state.lock().seen = None;
    }

    pub fn saw(&self, document: &Document, deadline: Deadline) -> Result<()> {
        let pid = document.pid();
        if document.is_springboard() {
            self.state.lock().bundles.insert(pid, Some(SPRINGBOARD.into()));
        } else if !self.state.lock().bundles.contains_key(&pid) {
            let running = if_readable(self.running(deadline))?;
            let bundle = running.map(|apps| apps.into_iter().find(|app| app.1 == pid).map(|app| app.0));
            self.state.lock().bundles.extend(bundle.map(|bundle| (pid, bundle)));
        }
        let bundle = self.bundle(pid).filter(|bundle| bundle != SPRINGBOARD);
        let mut state = self.state.lock();
        let follows = |bundle: &String| {
            state
                .watched
                .as_ref()
                .is_none_or(|app| app.pid != pid && (app.launch.is_none() || app.bundle == *bundle))
        };
        if let Some(bundle) = bundle.filter(follows) {
            let launch = state.watched.take().and_then(|app| app.launch);
            (state.watched, state.found_dead) =
                (Some(Process { pid, bundle, launch, since: SystemTime::now() }), false);
        }
        state.seen = state.watched.as_ref().filter(|app| app.pid == pid).map(|_| Instant::now());
        Ok(())
    }

    /// The bundle id and process of each app that is running.
    pub fn running(&self, deadline: Deadline) -> Result<HashMap<String, u64>> {
        let AppsResponse { apps } = self.client.call("list_apps", Empty {}, deadline)?;
        Ok(apps
            .into_iter()
            .filter(|app| app.state == APP_RUNNING)
            .map(|app| (app.bundle_id, app.pid))
            .collect())
    }

    /// What a new read shows in front.
    pub fn look(&self, deadline: Deadline) -> Result<InFront> {
        let Some(document) = if_readable(self.client.document(InfoRequest::tree(self.backend), deadline))?
        else {
            return Ok(InFront::Other);
        };
        self.saw(&document, deadline)?;
        let alert = |root: &Element| root.any(&|element| element.has("Alert") || element.kind == "Alert");
        Ok(if self.state.lock().seen.is_some() {
            InFront::App
        } else if document.is_springboard() && document.elements.iter().any(alert) {
            InFront::SystemAlert
        } else {
            InFront::Other
        })
    }

    /// The process's end is the sign, since its report may come late or never.
    pub fn crash(&self, deadline: Deadline) -> Result<Option<Crash>> {
        let just_seen = self.state.lock().seen.is_some_and(|at| at.elapsed() < SIGHTING);
        if just_seen || self.app().is_none() || self.look(deadline)? == InFront::App {
            return Ok(None);
        }
        let Some(app) = self.app() else { return Ok(None) };
        if self.running(deadline)?.contains_key(&app.bundle) {
            return Ok(None);
        }
        let looked_before = std::mem::replace(&mut self.state.lock().found_dead, true);
        let patience = deadline.within(if looked_before { Duration::ZERO } else { REPORT_WAIT });
        // File times can be coarser than the clock.
        let since = app.since - Duration::from_secs(2);
        loop {
            if let Some(report) = Report::find(&self.reports, app.pid, since) {
                return Ok(Some(Crash { summary: report.summary(), log: report.trace() }));
            }
            if patience.passed() {
                let log = format!("No report of process {} is in {} yet.", app.pid, self.reports.display());
                return Ok(Some(Crash { summary: format!("{} ended unexpectedly", app.bundle), log }));
            }
            thread::sleep(patience.remaining().min(Duration::from_millis(100)));
        }
    }
}
