//! The verbs, requests, replies and errors of tapproof, and the client of its daemon.

mod arguments;
mod client;
mod control;
mod environment;
mod error;
mod language;
mod lease;
mod redact;
mod request;
mod step;
mod target;
mod trace;
mod validate;
mod verb;
pub mod wire;
pub mod words;

pub use arguments::{
    Direction, Element, Expectation, Fill, Key, KeyboardCommand, Press, ScrollTo, Set, Swipe, Tap, Type, Wait,
};
pub use client::{Caller, Client};
pub use control::{App, Control, Launch, PermissionChange};
pub use environment::Environment;
pub use error::{Code, Error, Result};
pub use language::Language;
pub use lease::{Lease, LeaseCall, LeaseRequest, Leased, Progress, Want};
pub use redact::{Redactor, Secrets};
pub use request::{AppCommand, ApprovalsCommand, Envelope, Format, Request, TaskCommand, TaskId};
pub use step::{Step, placeholders, substitute};
pub use tapproof_host::{Cancel, Deadline};
pub use target::{Capability, Check, PlatformKind, Start, Target, TargetKind, TargetState, Transport};
pub use trace::{Conclusion, Crash, Gesture, Image, ImageFormat, LogLine, Trace, epoch_ms};
pub use verb::{Action, Query};
