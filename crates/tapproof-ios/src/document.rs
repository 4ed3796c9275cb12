//! The runtime's `COMPLETE` accessibility document, in which nearly everything may be null.

use serde::{Deserialize, Deserializer, de::IgnoredAny};
use serde_json::Value;
use tapproof_protocol::{Code, Result};
use tapproof_screen::Rect;

use crate::companion::{NAME, UPGRADE};

#[derive(Debug, Deserialize)]
pub struct Document {
    pub elements: Vec<Element>,
    #[serde(default, deserialize_with = "or_default")]
    pub backend: String,
    pub screen: Option<Geometry>,
    #[serde(default, deserialize_with = "or_default")]
    pub truncated: bool,
    /// Present when the app left some of the read's requests unanswered.
    degraded: Option<IgnoredAny>,
}

/// The screen as the app is drawn, in points.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Geometry {
    pub width: f64,
    pub height: f64,
    /// Absent from runtimes that still take touches in portrait points.
    pub display: Option<Display>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Display {
    /// How far to turn a screenshot clockwise, in degrees.
    #[serde(default, deserialize_with = "or_default")]
    pub rotation: f64,
    pub scale: Option<f64>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Element {
    #[serde(rename = "type", deserialize_with = "or_default")]
    pub kind: String,
    #[serde(deserialize_with = "or_default")]
    pub label: String,
    #[serde(deserialize_with = "or_default")]
    pub identifier: String,
    #[serde(deserialize_with = "or_default")]
    pub subrole: String,
    #[serde(deserialize_with = "or_default")]
    pub placeholder: String,
    pub value: Value,
    #[serde(deserialize_with = "frame")]
    pub frame: Rect,
    pub enabled: Option<bool>,
    #[serde(deserialize_with = "or_default")]
    pub traits: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub pid: u64,
    #[serde(deserialize_with = "or_default")]
    pub children: Vec<Element>,
}

fn or_default<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(reader: D) -> Result<T, D::Error> {
    Option::deserialize(reader).map(Option::unwrap_or_default)
}

/// A frame that lacks an edge has no place on the screen.
fn frame<'de, D: Deserializer<'de>>(reader: D) -> Result<Rect, D::Error> {
    #[derive(Default, Deserialize)]
    struct Edges {
        x: Option<f64>,
        y: Option<f64>,
        width: Option<f64>,
        height: Option<f64>,
    }
    let Edges { x, y, width, height } = or_default(reader)?;
    Ok((|| Some(Rect::new(x?, y?, width?, height?)))().unwrap_or_default())
}

impl Document {
    pub fn parse(json: &str) -> Result<Self> {
        if json.trim_start().starts_with('[') {
            return Err(Code::RuntimeFailed.error(format!("{NAME} is too old for tapproof")).next(UPGRADE));
        }
        // The parser's own message could quote a field's value.
        let document: Self = serde_json::from_str(json).map_err(|error| {
            Code::TreeUnreadable
                .error(format!("{NAME} sent a tree that is malformed at column {}", error.column()))
        })?;
        // What went unanswered reads as null, like an empty field or a text that has gone.
        if document.degraded.is_some() {
            return Err(Code::TreeUnreadable.error("the app did not answer for every element of its screen"));
        }
        Ok(document)
    }

    /// The process in front, or 0.
    pub fn pid(&self) -> u64 {
        self.elements.first().map_or(0, |root| root.pid)
    }

    /// Whether the home screen or a system alert is in front. Their root's label is one space.
    pub fn is_springboard(&self) -> bool {
        self.elements.first().is_some_and(|root| root.label == " ")
    }

    /// Whether it came from the `ax` backend, which lists a bar as one childless group.
    pub fn is_flat(&self) -> bool {
        !self.backend.starts_with("axbridge")
    }
}

impl Element {
    pub fn has(&self, name: &str) -> bool {
        self.traits.iter().any(|found| found == name)
    }

    pub fn is_key(&self) -> bool {
        self.kind == "Key" || self.has("KeyboardKey")
    }

    /// Whether it or anything below it passes the test.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children.iter().any(|child| child.any(test))
    }

    pub fn value_text(&self) -> String {
        match &self.value {
            Value::String(text) => text.clone(),
            Value::Number(number) => number.to_string(),
            Value::Bool(on) => u8::from(*on).to_string(),
            _ => String::new(),
        }
    }
}
