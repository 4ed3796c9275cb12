//! A person's consent to operate a physical phone.

use std::{fs, io, path::PathBuf, time::Duration};

use parking_lot::{Condvar, Mutex};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tapproof_host::{Home, write_atomically};
use tapproof_protocol::{ApprovalsCommand, Code, Deadline, Error, Result, Target, TargetKind};
use tapproof_screen::text::Quoted;

use crate::{
    answer::{encode, lines},
    daemon::{Call, Daemon},
};

const FORMAT_VERSION: u32 = 1;
/// How long an attach waits for the person at the panel.
const PANEL_PATIENCE: Duration = Duration::from_mins(2);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    format_version: u32,
    approvals: Vec<Approval>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Approval {
    identity: String,
    name: String,
    approved_at: jiff::Timestamp,
}

/// An attach that waits for the person at the panel. A target has one claim, so its identity is the key.
#[derive(Clone)]
pub(crate) struct Pending {
    pub target: Target,
    pub task: String,
    decision: Option<bool>,
}

pub(crate) struct Approvals {
    /// Held while the file is read and rewritten.
    path: Mutex<PathBuf>,
    pending: Mutex<Vec<Pending>>,
    decided: Condvar,
}

impl Approvals {
    pub fn new(home: &Home) -> Self {
        Self {
            path: Mutex::new(home.path().join("approvals.json")),
            pending: Mutex::default(),
            decided: Condvar::new(),
        }
    }

    pub fn pending(&self) -> Vec<Pending> {
        self.pending.lock().iter().filter(|pending| pending.decision.is_none()).cloned().collect()
    }

    /// The panel's answer about the phone with this identity.
    pub fn decide(&self, identity: &str, approve: bool) {
        for pending in self.pending.lock().iter_mut().filter(|pending| pending.target.identity == identity) {
            pending.decision.get_or_insert(approve);
        }
        self.decided.notify_all();
    }

    /// Reads the approvals, lets `change` edit them, and writes them if their number changed.
    fn edit<T>(&self, change: impl FnOnce(&mut Vec<Approval>) -> T) -> Result<T> {
        let path = self.path.lock();
        let unreadable = |why: String| {
            let error = Code::BadFile.error(format!("{}: {why}", path.display()));
            error.next(
                "Upgrade tapproof if a newer one wrote this file; else delete it, and approve phones again.",
            )
        };
        let mut file = match fs::read(&*path) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|error| unreadable(error.to_string()))?,
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                File { format_version: FORMAT_VERSION, approvals: Vec::new() }
            }
            Err(error) => return Err(Error::io(&path, &error)),
        };
        if file.format_version > FORMAT_VERSION {
            return Err(unreadable(format!("format {} is newer than this tapproof", file.format_version)));
        }
        let count = file.approvals.len();
        let result = change(&mut file.approvals);
        if file.approvals.len() != count {
            write_atomically(&path, encode(&file)?).map_err(|error| Error::io(&path, &error))?;
        }
        Ok(result)
    }

    /// `None` if nobody decides while `waiting` holds.
    fn ask_panel(&self, target: &Target, task: &str, waiting: impl Fn() -> bool) -> Option<bool> {
        let ours = |pending: &Pending| pending.target.identity == target.identity;
        self.pending.lock().push(Pending { target: target.clone(), task: task.into(), decision: None });
        while waiting() {
            let mut all = self.pending.lock();
            if all.iter().any(|pending| ours(pending) && pending.decision.is_some()) {
                break;
            }
            self.decided.wait_for(&mut all, Duration::from_millis(250));
        }
        self.pending.lock().extract_if(.., |pending| ours(pending)).last()?.decision
    }
}

impl Call {
    /// Succeeds if a person at a terminal said yes to exactly this. The client asks when it sees `question`.
    pub fn require_consent(&self, question: &str, refusal: Error) -> Result<()> {
        if self.consent.as_deref() == Some(question) {
            Ok(())
        } else {
            Err(refusal.with("question", question))
        }
    }
}

impl Daemon {
    pub fn require_approval(&self, call: &Call, target: &Target) -> Result<()> {
        let approved =
            |approvals: &mut Vec<Approval>| approvals.iter().any(|known| known.identity == target.identity);
        if target.kind != TargetKind::Physical || self.approvals.edit(approved)? {
            return Ok(());
        }
        let phone = format!("the phone {} ({})", Quoted(&target.name), Quoted(&target.identity));
        let deadline = Deadline::after(PANEL_PATIENCE);
        let waiting = || {
            call.consent.is_none()
                && self.panel.is_watched()
                && !deadline.passed()
                && !call.cancel.is_raised()
        };
        match self.approvals.ask_panel(target, &call.task.name, waiting) {
            Some(true) => {}
            Some(false) => {
                return Err(Code::ApprovalDenied.error(format!("a person denied the use of {phone}")));
            }
            None => call.require_consent(
                &format!("Let the task {} see and operate {phone}?", Quoted(&call.task.name)),
                Code::ApprovalRequired.error(format!("{phone} has not been approved")),
            )?,
        }
        let approval = Approval {
            identity: target.identity.clone(),
            name: target.name.clone(),
            approved_at: jiff::Timestamp::now(),
        };
        self.approvals.edit(|approvals| approvals.push(approval))
    }

    pub fn manage_approvals(&self, call: &Call, command: ApprovalsCommand) -> Result<Vec<u8>> {
        match command {
            ApprovalsCommand::List => self.approvals.edit(|approvals| {
                let line = |a: &Approval| {
                    format!("{} {} approved {:.0}", a.identity.escape_debug(), Quoted(&a.name), a.approved_at)
                };
                call.reply(
                    lines(approvals.iter().map(line), "no phone is approved"),
                    json!({ "approvals": approvals }),
                )
            })?,
            ApprovalsCommand::Revoke { identity } => {
                if self
                    .approvals
                    .edit(|approvals| approvals.extract_if(.., |known| known.identity == identity).count())?
                    == 0
                {
                    let error =
                        Code::TargetNotFound.error(format!("no phone {} is approved", Quoted(&identity)));
                    return Err(error.next("Run `tapproof approvals list`."));
                }
                self.claims.release(|claim| claim.identity == identity);
                call.reply(format_args!("revoked {identity}"), json!({ "revoked": identity }))
            }
        }
    }
}
