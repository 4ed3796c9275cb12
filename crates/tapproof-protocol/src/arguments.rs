//! What each verb takes. A field's serialized name is its flag's name, which is how a step is printed.

use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};
use tapproof_screen::{Conditions, Point, Selector};

use crate::target::displayed_as_serialized;

displayed_as_serialized!(Key, Direction);

/// The element that a verb addresses: by selector, by ref or by coordinates.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Element {
    /// A ref from the latest output, such as @e3
    #[arg(id = "ref", value_name = "REF", allow_negative_numbers = true)]
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub selector: Selector,
    /// Coordinates, as a last resort
    #[arg(long, value_name = "X,Y")]
    pub at: Option<Point>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
#[serde(default, rename_all = "kebab-case")]
pub struct Expectation {
    /// Fail unless the app then shows this text (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub expect_text: Vec<String>,
    /// Fail if the app then shows this text (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub expect_not_text: Vec<String>,
    /// Fail if anything changes
    #[arg(long)]
    pub expect_no_change: bool,
    /// How long the expectation may take to hold [default: 5000]
    #[arg(long, value_name = "MS")]
    pub timeout: Option<u64>,
}

/// Tap an element once it is enabled, still and uncovered, and report what changed
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
#[serde(rename_all = "kebab-case")]
pub struct Tap {
    #[command(flatten)]
    #[serde(flatten)]
    pub element: Element,
    /// Press and hold
    #[arg(long, conflicts_with = "double")]
    pub long: bool,
    /// Tap twice
    #[arg(long)]
    pub double: bool,
    /// Skip the tap if the element is absent
    #[arg(long)]
    pub if_present: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub expectation: Expectation,
}

/// Replace a field's text, read it back and compare it exactly
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
#[serde(rename_all = "kebab-case")]
pub struct Fill {
    #[command(flatten)]
    #[serde(flatten)]
    pub element: Element,
    /// The new text; an empty one clears the field
    #[arg(allow_negative_numbers = true)]
    pub text: Option<String>,
    /// What a field that formats its input should then hold
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "secret")]
    pub expect_value: Option<String>,
    /// In a suite: type the declared secret of this name
    #[arg(long, value_name = "NAME")]
    pub secret: Option<String>,
    /// Then press enter; the expectations are those of that key
    #[arg(long)]
    #[serde(default)]
    pub submit: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub expectation: Expectation,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Type {
    /// The characters to send
    #[arg(allow_negative_numbers = true)]
    pub text: String,
    #[command(flatten)]
    #[serde(flatten)]
    pub expectation: Expectation,
}

/// Set a switch, checkbox, slider, select or date, and read it back
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Set {
    #[command(flatten)]
    #[serde(flatten)]
    pub element: Element,
    /// on or off, a number, an option's label, or a date as YYYY-MM-DD
    #[arg(allow_negative_numbers = true)]
    pub value: Option<String>,
}

/// Swipe the screen or an element, in the direction that the finger moves
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Swipe {
    /// The direction that the finger moves
    #[arg(required_unless_present = "from", conflicts_with = "from")]
    pub direction: Option<Direction>,
    #[command(flatten)]
    #[serde(flatten)]
    pub element: Element,
    /// Where the finger starts
    #[arg(long, value_name = "X,Y", requires = "to", conflicts_with_all = ["label", "role", "id", "at"])]
    pub from: Option<Point>,
    /// Where the finger ends
    #[arg(long, value_name = "X,Y", requires = "from")]
    pub to: Option<Point>,
    #[command(flatten)]
    #[serde(flatten)]
    pub expectation: Expectation,
}

/// Swipe until an element can be touched, or the content ends
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct ScrollTo {
    #[command(flatten)]
    #[serde(flatten)]
    pub element: Element,
    /// Swipe only this way [default: up, then down]
    #[arg(long)]
    pub direction: Option<Direction>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Press {
    /// The key
    #[arg(ignore_case = true)]
    pub key: Key,
    #[command(flatten)]
    #[serde(flatten)]
    pub expectation: Expectation,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Wait {
    #[command(flatten)]
    #[serde(flatten)]
    pub conditions: Conditions,
    /// How long to wait [default: 10000]
    #[arg(long, value_name = "MS")]
    pub timeout: Option<u64>,
    /// Fail when the time runs out
    #[arg(long)]
    pub require: bool,
    /// In a suite: it is enough that a screen since the first step newly showed it
    #[arg(long)]
    pub seen: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum KeyboardCommand {
    Hide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Key {
    Back,
    Home,
    #[value(alias = "return")]
    Enter,
    Tab,
    #[value(alias = "backspace")]
    Delete,
    #[value(alias = "esc")]
    Escape,
    Space,
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    AppSwitch,
    VolumeUp,
    VolumeDown,
}

impl Element {
    pub fn is_empty(&self) -> bool {
        self.reference.is_none() && self.selector.is_empty() && self.at.is_none()
    }

    /// The number in its ref.
    pub fn ref_number(&self) -> Option<u64> {
        self.reference.as_deref()?.trim_start_matches('@').strip_prefix('e')?.parse().ok()
    }
}

impl From<Selector> for Element {
    fn from(selector: Selector) -> Self {
        Self { selector, ..Self::default() }
    }
}

impl Expectation {
    /// The texts that it asks for, if it asks for any.
    pub fn conditions(&self) -> Option<Conditions> {
        Some(Conditions::texts(&self.expect_text, &self.expect_not_text))
            .filter(|c| *c != Conditions::default())
    }
}
