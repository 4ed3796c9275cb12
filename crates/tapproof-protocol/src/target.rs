//! Targets: the devices, Simulators and browsers that tapproof can attach to.

use serde::{Deserialize, Serialize};

macro_rules! displayed_as_serialized {
    ($($name:ty),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}
pub(crate) use displayed_as_serialized;

displayed_as_serialized!(PlatformKind, TargetKind, Transport, TargetState, Capability);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PlatformKind {
    Android,
    Ios,
    Web,
    Sample,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TargetKind {
    Emulator,
    Simulator,
    Physical,
    Browser,
    Simulated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Transport {
    Usb,
    Wifi,
    Local,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TargetState {
    Online,
    Offline,
    Unauthorized,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Capability {
    Tree,
    Screenshot,
    Mirror,
    Tap,
    DoubleTap,
    Swipe,
    Keys,
    Text,
    UnicodeText,
    SetValue,
    KeyboardState,
    RawTouch,
    Logs,
}

impl Capability {
    pub const ALL: &[Self] = &[
        Self::Tree,
        Self::Screenshot,
        Self::Mirror,
        Self::Tap,
        Self::DoubleTap,
        Self::Swipe,
        Self::Keys,
        Self::Text,
        Self::UnicodeText,
        Self::SetValue,
        Self::KeyboardState,
        Self::RawTouch,
        Self::Logs,
    ];
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    pub id: String,
    /// Names the hardware whatever the transport or address. Claims and approvals go by it.
    pub identity: String,
    pub name: String,
    pub platform: PlatformKind,
    pub kind: TargetKind,
    pub transport: Transport,
    pub state: TargetState,
    pub capabilities: Vec<Capability>,
    /// The task that holds it. The daemon fills this in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
}

/// A target that tapproof itself starts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, clap::Subcommand)]
pub enum Start {
    /// Open a page in Chromium with a phone's viewport and touch
    #[command(after_help = "Example: tapproof start web http://localhost:3000 && tapproof app attach")]
    Web {
        /// The page's address
        url: String,
    },
    /// Start the simulated sample phone
    #[command(after_help = "Example: tapproof start demo --bug lost-save && tapproof app attach")]
    Demo {
        /// Plant this bug (repeatable); `tapproof demo --list-bugs` names them
        #[arg(long = "bug", value_name = "NAME")]
        bugs: Vec<String>,
    },
}

impl Start {
    pub const fn platform(&self) -> PlatformKind {
        match self {
            Self::Web { .. } => PlatformKind::Web,
            Self::Demo { .. } => PlatformKind::Sample,
        }
    }
}

/// One finding of `doctor`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Check {
    pub name: String,
    pub ok: bool,
    pub detail: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_action: Option<String>,
}

impl Check {
    pub fn fine(name: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { name: name.into(), ok: true, detail: detail.into(), next_action: None }
    }

    pub fn problem(
        name: impl Into<String>,
        detail: impl Into<String>,
        next_action: impl Into<String>,
    ) -> Self {
        Self { ok: false, next_action: Some(next_action.into()), ..Self::fine(name, detail) }
    }

    pub fn failed(name: impl Into<String>, error: &crate::Error) -> Self {
        Self::problem(name, &error.message, &error.next_action)
    }
}
