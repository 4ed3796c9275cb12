//! The daemon's side of the live panel.

use std::{
    path::Path,
    process::Stdio,
    sync::{Arc, Weak},
    thread,
};

use parking_lot::Mutex;
use serde_json::json;
use tapproof_host::{digest, os, write_atomically};
use tapproof_panel::{Approval, Attached, Host, Shown};
use tapproof_protocol::{Cancel, Code, Environment, Error, Format, Result, words};
use tapproof_surface::Surface;

use crate::{
    claims::Attachment,
    daemon::{Call, Daemon},
};

/// The server starts with the first `show`.
#[derive(Default)]
pub(crate) struct Panel(Mutex<Option<tapproof_panel::Panel>>);

impl Panel {
    /// Whether a tab is open and not hidden.
    pub fn is_watched(&self) -> bool {
        self.0.lock().as_ref().is_some_and(tapproof_panel::Panel::is_watched)
    }
}

pub(crate) fn show(daemon: &Arc<Daemon>, call: &Call) -> Result<Vec<u8>> {
    let failed = |error| Code::Io.error(format!("the panel could not be served: {error}"));
    let shown = {
        let mut slot = daemon.panel.0.lock();
        let panel = match &mut *slot {
            Some(panel) => panel,
            None => slot.insert(
                tapproof_panel::Panel::start(Arc::new(Hosting(Arc::downgrade(daemon)))).map_err(failed)?,
            ),
        };
        panel.show(&call.task, &call.environment.folder).map_err(failed)?
    };
    // Every user can read a command line, so the browser gets a private file that leads to the secret address.
    let file =
        daemon.home.folder("panel").map_err(failed)?.join(format!("{}.html", &digest(&call.task.name)[..16]));
    let (opened, text) = match shown {
        Shown::InOpenTab => (true, "the panel is showing in its open tab"),
        Shown::At(address) => {
            write_atomically(&file, leading_to(&address)).map_err(|error| Error::io(&file, &error))?;
            let opened = open_in_browser(&file, &call.environment);
            (
                opened,
                if opened { "the panel is opening in the browser" } else { "no browser could be started" },
            )
        }
    };
    call.reply(
        format_args!("{text}\na person can also open {}", file.display()),
        json!({ "shown": true, "opened": opened, "file": file }),
    )
}

pub(crate) fn hide(daemon: &Arc<Daemon>, call: &Call) -> Result<Vec<u8>> {
    if let Some(panel) = &*daemon.panel.0.lock() {
        panel.hide(&call.task.name);
    }
    call.reply("the panel is hidden; the connection goes on", json!({ "shown": false }))
}

/// A page that goes on to the address, except in tapproof's own browser, which poses as a phone. There an
/// agent would be shown the secret, and could press Approve.
fn leading_to(address: &str) -> String {
    format!(
        "<!doctype html><title>tapproof</title><p>The panel is for a person, in a desktop browser.</p>\n\
         <script>if (!navigator.userAgent.includes(\"Mobile\")) location.replace(\"{address}\")</script>\n"
    )
}

/// Runs the client's `BROWSER`, else the system's opener, with the client's desktop variables.
fn open_in_browser(file: &Path, environment: &Environment) -> bool {
    let launch = |line: Vec<std::ffi::OsString>| {
        let (program, arguments) = line.split_first()?;
        let mut command = environment.command(environment.find(program)?);
        command.args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        os::detached(command).spawn().ok()
    };
    let child = match environment.variable("BROWSER") {
        Some(browser) => {
            let words = if environment.find(browser).is_some() {
                vec![browser.into()]
            } else {
                words::split(browser).unwrap_or_default()
            };
            launch(words.into_iter().map(Into::into).chain([file.into()]).collect())
        }
        None => open::commands(file).iter().find_map(|command| {
            launch([command.get_program()].into_iter().chain(command.get_args()).map(Into::into).collect())
        }),
    };
    child.map(|mut child| thread::spawn(move || child.wait())).is_some()
}

impl AsRef<Surface> for Attachment {
    fn as_ref(&self) -> &Surface {
        &self.surface
    }
}

struct Hosting(Weak<Daemon>);

impl Host for Hosting {
    fn attached(&self, task: &str) -> Option<Attached> {
        let claim = self.0.upgrade()?.claims.of_task(task)?;
        let attachment = claim.attachment?;
        let connection = attachment.link.lock().serial;
        let progress = attachment.progress.lock().clone();
        Some(Attached {
            target: attachment.target(),
            surface: attachment,
            connection,
            leased: claim.leased,
            progress,
        })
    }

    fn reconnect(&self, task: &str) -> Result<()> {
        let daemon = self.0.upgrade().ok_or_else(|| Code::DaemonUnavailable.error("the daemon is ending"))?;
        let attachment = daemon.claims.operable(task)?;
        let environment = attachment.link.lock().environment.clone();
        let task = attachment.task.clone();
        let call = Call { task, environment, format: Format::Json, consent: None, cancel: Cancel::default() };
        daemon.reconnect(&attachment, &call)
    }

    fn approvals(&self) -> Vec<Approval> {
        let pending = self.0.upgrade().map_or_default(|daemon| daemon.approvals.pending());
        pending.into_iter().map(|pending| Approval { target: pending.target, task: pending.task }).collect()
    }

    fn decide(&self, identity: &str, approve: bool) {
        if let Some(daemon) = self.0.upgrade() {
            daemon.approvals.decide(identity, approve);
        }
    }
}
