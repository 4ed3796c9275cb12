//! What the surface saw while it worked: the raw material of execution records.

use std::{sync::Arc, time::SystemTime};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use tapproof_screen::{Node, Point, Screen};

use crate::{Error, Key};

/// One action or wait, whether or not it succeeded. Screens are redacted and have ambient nodes marked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[expect(clippy::struct_excessive_bools, reason = "these facts are independent")]
pub struct Trace {
    /// Empty for a wait.
    pub action_id: String,
    pub error: Option<Error>,
    /// Input reached the platform, or may have. When false, the app is untouched.
    pub dispatched: bool,
    /// The action had an effect, on the last screen or on a passing one.
    pub changed: bool,
    pub settled: bool,
    /// Nothing needed doing: the element of `--if-present` was absent, the keyboard was already hidden, the
    /// control already had the value, or the element was already on screen.
    pub skipped: bool,
    /// The screen on which the element was chosen, just before the input; for a wait, the first one read.
    pub before: Option<Arc<Screen>>,
    /// Screens between `before` and `after` that showed something else, such as a toast. The latest 16.
    pub passing: Vec<Arc<Screen>>,
    /// The latest screen read.
    pub after: Option<Arc<Screen>>,
    /// The element that was addressed, as it was on `before`.
    pub element: Option<Node>,
    pub gesture: Option<Gesture>,
    pub duration_ms: u64,
}

/// What a finger did, for drawing on a picture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Gesture {
    Tap {
        at: Point,
    },
    LongPress {
        at: Point,
    },
    DoubleTap {
        at: Point,
    },
    Swipe {
        from: Point,
        to: Point,
    },
    /// Text or a value went into the element here.
    Enter {
        at: Point,
    },
    Key {
        key: Key,
    },
}

/// The one fresh screen on which expected results are decided together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conclusion {
    /// If an absence was broken in the quiet window, this is the screen that broke it.
    pub screen: Arc<Screen>,
    /// The screen came to rest, loading ended and any quiet window was watched to its end.
    /// Without this, nothing on `screen` is proof.
    pub settled: bool,
    /// Loading that the steps began, or a spinner, outlasted the time allowed.
    pub loading: bool,
    /// For each of the conditions given, what was missed; empty where they held.
    pub misses: Vec<Vec<String>>,
    pub passing: Vec<Arc<Screen>>,
    pub crash: Option<Crash>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crash {
    /// One line, such as the exception.
    pub summary: String,
    pub log: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LogLine {
    /// Milliseconds since 1970, by this machine's clock.
    pub time_ms: u64,
    /// Such as `error`, `warning` or `info`.
    pub level: String,
    pub text: String,
}

/// Milliseconds since 1970.
pub fn epoch_ms(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ImageFormat {
    Png,
    Jpeg,
}

impl ImageFormat {
    pub const fn media_type(self) -> &'static str {
        match self {
            Self::Png => "image/png",
            Self::Jpeg => "image/jpeg",
        }
    }
}

/// An encoded, upright picture of the whole screen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    pub format: ImageFormat,
    #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
    pub bytes: Vec<u8>,
}

impl Image {
    pub const fn png(bytes: Vec<u8>) -> Self {
        Self { format: ImageFormat::Png, bytes }
    }

    pub const fn jpeg(bytes: Vec<u8>) -> Self {
        Self { format: ImageFormat::Jpeg, bytes }
    }

    pub fn base64(&self) -> String {
        BASE64_STANDARD.encode(&self.bytes)
    }
}

fn to_base64<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
}

fn from_base64<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(de::Error::custom)
}
