//! Every error has a stable code, a message that names the cause, and a next action.

use std::{fmt, io, ops::Deref, path::Path};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub type Result<T, E = Error> = std::result::Result<T, E>;

macro_rules! codes {
    ($($code:ident => $next:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Code { $($code,)* }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$code,)*];

            /// What to do next, unless the error knows better. None suggests a way round a boundary.
            pub const fn next_action(self) -> &'static str {
                match self { $(Self::$code => $next,)* }
            }
        }
    };
}

codes! {
    BadUsage => "Add --help to the command to see its arguments.",
    BadFile => "Correct the file and run again.",
    TooLarge => "Use a smaller input; docs/limits.md lists the limits.",
    Io => "Check that the path exists, can be written and has free space.",
    NotAttached => "Run `tapproof app attach`.",
    AlreadyAttached => "Run `tapproof app detach` first.",
    NoTarget => "Start an emulator or Simulator, connect a phone, or run `tapproof start web URL`.",
    TargetNotFound => "Run `tapproof app targets` and use one of its ids.",
    AmbiguousTarget => "Name one of the targets by its id.",
    TargetInUse => "Use another target, or wait until its owner has finished.",
    TargetOffline => "Bring the target back, then run `tapproof app reconnect`.",
    TargetStale => "Run `tapproof app reconnect`.",
    TargetUnauthorized => "Ask the phone's owner to unlock it and allow USB debugging.",
    TargetLocked => "Ask the phone's owner to unlock it.",
    ApprovalRequired => "Ask a person to approve; they can do so in the panel or in their own terminal.",
    ApprovalDenied => "Use another target.",
    ToolMissing => "Run `tapproof app doctor` for the command that installs it.",
    RuntimeFailed => "Run `tapproof app doctor`, then `tapproof app reconnect`.",
    RuntimeBusy => "Ask a person to close the other automation tool, then try again.",
    TreeUnreadable => "Wait for the app to finish drawing, then try again.",
    ScreenProtected => "Read the screen with `tapproof app snapshot`; the app forbids pictures of it.",
    Unsupported => "Run `tapproof app status` to see what this target can do.",
    ElementNotFound => "Run `tapproof app snapshot` and use a label that it shows, or `scroll-to` the element.",
    AmbiguousElement => "Add --role or --near TEXT, or use one of the refs.",
    StaleRef => "Use a ref from the latest output, or address the element by its label.",
    ElementOffscreen => "Bring it on screen with `tapproof app scroll-to`.",
    ElementDisabled => "Do what the app needs to enable it, or `wait --enabled`.",
    ElementCovered => "Close what covers it, hide the keyboard, or scroll it clear.",
    ElementMoving => "Wait until it has come to rest, then try again.",
    NotEditable => "Address a text field, or use `tap` or `set` for other controls.",
    SecureField => "Ask a person to type it.",
    SecretNotDeclared => "Secrets work only in a suite that lists the name under `secrets`.",
    ValueMismatch => "If the field formats its input, state the result with --expect-value; else the app lost text.",
    InvalidValue => "Use a value that the control offers.",
    ExpectationNotMet => "Read the screen as it is now; the input was sent, so do not repeat it blindly.",
    NoEffect => "Check that this is the right element; if so, the app ignores it.",
    ConditionNotMet => "Run `tapproof app snapshot` to see what is shown instead.",
    AppCrashed => "Run `tapproof app logs` to see why.",
    OutcomeUnknown => "Reconnect and read the screen before you decide whether to repeat the action.",
    PersonTouching => "Try again when the person in the panel has let go.",
    BuildFailed => "Correct the errors and run again.",
    LaunchFailed => "Check that the suite names the right app, and that it is installed or being served.",
    ModelFailed => "Check the model's name, address and key, then run `tapproof qa check-model`.",
    Timeout => "Try again; if it repeats, run `tapproof app doctor`.",
    Cancelled => "Run the command again.",
    DaemonUnavailable => "Run the command again; a new daemon starts by itself.",
    DaemonBusy => "Try again when the work of the other tapproof version has ended.",
    Internal => "Please report this, with the output of `tapproof app doctor`.",
}

impl Code {
    pub fn error(self, message: impl Into<String>) -> Error {
        Error::new(self, message)
    }

    /// 2 for bad usage or a bad file, else 1.
    pub const fn exit_status(self) -> u8 {
        if matches!(self, Self::BadUsage | Self::BadFile) { 2 } else { 1 }
    }
}

crate::target::displayed_as_serialized!(Code);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Facts {
    pub code: Code,
    pub message: String,
    pub next_action: String,
    /// Further keys of the JSON error, in camelCase.
    #[serde(flatten)]
    pub details: Map<String, Value>,
}

/// Reads as its `code`, `message`, `next_action` and `details`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Error(Box<Facts>);

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        let next_action = code.next_action().into();
        Self(Box::new(Facts { code, message: message.into(), next_action, details: Map::new() }))
    }

    pub fn io(path: &Path, error: &io::Error) -> Self {
        Self::new(Code::Io, format!("{}: {error}", path.display()))
    }

    /// Replaces the code's usual next action with a more exact one.
    pub fn next(mut self, action: impl Into<String>) -> Self {
        self.0.next_action = action.into();
        self
    }

    /// Adds a key to the JSON error.
    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.0.details.insert(key.into(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    /// Rewrites every text in it.
    pub fn map_text(mut self, change: impl Fn(&str) -> String) -> Self {
        self.0.message = change(&self.message);
        self.0.next_action = change(&self.next_action);
        for value in self.0.details.values_mut() {
            crate::step::each_text(value, &mut |text| *text = change(text));
        }
        self
    }

    /// The error as people and agents read it: code, cause, next action, and the screen if it changed.
    pub fn explained(&self) -> String {
        let detail = |key: &str, lead: &str| Some(format!("\n{lead}{}", self.details.get(key)?.as_str()?));
        let details: String =
            [detail("folder", "saved: "), detail("screen", "")].into_iter().flatten().collect();
        format!("error {}: {self}\nnext: {}{details}", self.code, self.next_action)
    }

    /// Whether the connection to the target is lost.
    pub fn is_disconnection(&self) -> bool {
        matches!(
            self.code,
            Code::TargetOffline | Code::TargetStale | Code::OutcomeUnknown | Code::DaemonUnavailable
        )
    }
}

impl Deref for Error {
    type Target = Facts;

    fn deref(&self) -> &Facts {
        &self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
