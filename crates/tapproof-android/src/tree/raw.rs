//! Windows and nodes as Android reports them, whichever runtime read them.

use serde::{Deserialize, Deserializer};
use tapproof_screen::Rect;

bitflags::bitflags! {
    /// In the order in which the helper's `Nodes.flags` lists them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u32 {
        const CHECKABLE = 1;
        const CHECKED = 1 << 1;
        const CLICKABLE = 1 << 2;
        const LONG_CLICKABLE = 1 << 3;
        const ENABLED = 1 << 4;
        const FOCUSED = 1 << 5;
        const SCROLLABLE = 1 << 6;
        const PASSWORD = 1 << 7;
        const SELECTED = 1 << 8;
        const VISIBLE = 1 << 9;
        const EDITABLE = 1 << 10;
        const SHOWING_HINT = 1 << 11;
        const HEADING = 1 << 12;
        const COLLECTION = 1 << 13;
        const DATE = 1 << 14;
        const MULTILINE = 1 << 15;
        /// Not the helper's: the node is from a dump that names no hints.
        const HINT_UNKNOWN = 1 << 31;
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Raw {
    pub depth: u16,
    pub handle: i64,
    #[serde(deserialize_with = "edges")]
    pub bounds: Rect,
    #[serde(deserialize_with = "flags")]
    pub flags: Flags,
    /// Among siblings the greater is painted later. It is 0 where Android does not say.
    pub order: i32,
    pub class: String,
    pub id: String,
    pub text: String,
    pub description: String,
    pub hint: String,
    pub error: String,
    pub tooltip: String,
    pub state: String,
    pub role_description: String,
    pub chrome_role: String,
    pub labelled_by: String,
    /// Least, most and current.
    pub range: Option<[f32; 3]>,
}

impl Raw {
    /// Whether it has any of these flags.
    pub fn is(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    /// The class without its package.
    pub fn widget(&self) -> &str {
        self.class.rsplit(['.', '$']).next().unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Window {
    /// An `AccessibilityWindowInfo` type.
    pub kind: i32,
    pub active: bool,
    pub package: String,
    #[serde(deserialize_with = "edges")]
    pub bounds: Rect,
    /// In pre-order.
    pub nodes: Vec<Raw>,
}

impl Window {
    pub const APPLICATION: i32 = 1;
    pub const KEYBOARD: i32 = 2;
    pub const SYSTEM: i32 = 3;
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[expect(clippy::struct_excessive_bools, reason = "these are the keys of the helper's reply")]
pub struct Display {
    pub width: u32,
    pub height: u32,
    pub awake: bool,
    pub keyguard: bool,
    /// Topmost first.
    pub windows: Vec<Window>,
    /// A window or a child did not answer.
    pub partial: bool,
    /// It was an app's whole window that did not.
    pub lost_window: bool,
    pub toast: Option<String>,
    pub toast_package: Option<String>,
}

/// Android clips each edge by itself, so a node out of view can have a negative size.
pub fn rect([left, top, right, bottom]: [i32; 4]) -> Rect {
    let (x, y) = (f64::from(left), f64::from(top));
    Rect::new(x, y, f64::from(right) - x, f64::from(bottom) - y)
}

/// The first four numbers of a text such as `[0,63][1080,2400]`.
pub fn parse_rect(text: &str) -> Option<Rect> {
    let mut numbers =
        text.split(|c: char| !c.is_ascii_digit() && c != '-').filter_map(|number| number.parse().ok());
    Some(rect([numbers.next()?, numbers.next()?, numbers.next()?, numbers.next()?]))
}

fn edges<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Rect, D::Error> {
    Deserialize::deserialize(deserializer).map(rect)
}

fn flags<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Flags, D::Error> {
    u32::deserialize(deserializer).map(Flags::from_bits_truncate)
}
