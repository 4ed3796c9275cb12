//! What a client can ask of the daemon.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use serde::{Deserialize, Serialize};

use crate::{Action, Environment, LeaseCall, Query, Result, Start};

/// Who is working: a name, or the folder that stands in for one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TaskId {
    pub name: String,
    /// Set for a task named after its folder, which ends when the folder is gone.
    pub folder: Option<PathBuf>,
}

impl TaskId {
    /// The named task, else that of the git work tree around `folder`, else that of `folder`.
    pub fn resolve(name: Option<String>, folder: &Path) -> Self {
        if let Some(name) = name.filter(|name| !name.is_empty()) {
            return Self { name, folder: None };
        }
        let root = folder.ancestors().find(|above| above.join(".git").exists()).unwrap_or(folder);
        Self { name: root.display().to_string(), folder: Some(root.into()) }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Subcommand)]
pub enum AppCommand {
    /// Check the tools, the targets and the connection
    Doctor,
    /// List devices, Simulators and browsers
    Targets,
    /// Attach this task to a target and print its screen
    #[command(after_help = "Example: tapproof app attach emulator-5554")]
    Attach {
        /// The target; not needed when exactly one is online
        id: Option<String>,
    },
    /// Report the connection's health
    Status,
    /// Open the live panel
    Show,
    /// Hide the live panel, keeping the connection
    Hide,
    #[command(flatten)]
    Query(Query),
    #[command(flatten)]
    Action(Action),
    /// An action of two parts. A busy daemon of another build ignores flags that it does not know, and so would
    /// do half of it; a verb that it does not know, it refuses.
    #[command(skip)]
    Compound(Action),
    /// Re-establish an offline or stale connection
    Reconnect,
    /// Free the target and leave the app running
    Detach,
    /// Check each capability of the attached target without changing any data
    Selftest,
}

impl AppCommand {
    /// Finishes parsing; see [`Action::checked`].
    pub fn checked(self) -> Result<Self> {
        match self {
            Self::Action(action) | Self::Compound(action) => {
                let verb = if action.parts().is_some() { Self::Compound } else { Self::Action };
                action.checked().map(verb)
            }
            Self::Query(query) => query.checked().map(Self::Query),
            other => Ok(other),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Subcommand)]
pub enum TaskCommand {
    /// List the tasks and their targets
    List,
    /// End a task and free its target; ending another live task needs a person
    #[command(after_help = "Example: tapproof task end")]
    End {
        /// The task [default: this one]
        name: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Subcommand)]
pub enum ApprovalsCommand {
    /// List the approved phones
    List,
    /// Withdraw a phone's approval and detach it
    #[command(after_help = "Example: tapproof approvals revoke 3A091FDJH00123")]
    Revoke {
        /// The phone's identity, as `list` prints it
        identity: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    App(AppCommand),
    Task(TaskCommand),
    Approvals(ApprovalsCommand),
    Start(Start),
    Stop {
        id: String,
    },
    Lease(LeaseCall),
    /// Sets the requests that the daemon makes on this client's behalf when its connection closes.
    OnClose(Vec<Request>),
}

/// How the daemon writes its answer, so that a client only has to print it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Envelope {
    /// Tells one build of tapproof from another. Every version keeps this key.
    pub build: String,
    pub task: TaskId,
    pub environment: Environment,
    pub format: Format,
    /// A person at a terminal has just said yes to the question with this key.
    pub consent: Option<String>,
    pub request: Request,
}
