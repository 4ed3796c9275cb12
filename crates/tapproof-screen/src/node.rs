//! One element of a screen.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Rect, Role, text::Quoted};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[serde(transparent)]
    pub struct States: u32 {
        const DISABLED = 1;
        const CHECKED = 1 << 1;
        /// Can be checked although its role is no toggle, like a pressed button.
        const CHECKABLE = 1 << 2;
        const SELECTED = 1 << 3;
        const FOCUSED = 1 << 4;
        const EXPANDED = 1 << 5;
        /// Takes taps although its role is no control, like a list row.
        const CLICKABLE = 1 << 6;
        const SCROLLABLE = 1 << 7;
        const MULTILINE = 1 << 8;
        const READONLY = 1 << 9;
        /// A password field. Its value is dropped when the screen is built.
        const SECURE = 1 << 10;
        /// A secure field that holds something.
        const FILLED = 1 << 11;
        /// Part of the on-screen keyboard.
        const KEYBOARD = 1 << 12;
        /// Drawn by the system around the app, like the status bar.
        const SYSTEM = 1 << 13;
        /// Seen changing again and again with no input. Set by the surface, never by a driver.
        const AMBIENT = 1 << 14;
        /// Showed a secret, which has been redacted. Set by the surface, never by a driver.
        const REDACTED = 1 << 15;
        /// Sends a form when pressed.
        const SUBMIT = 1 << 16;
        /// A field whose value may be its hint: the platform reports the two alike.
        const MAYBE_HINT = 1 << 17;
    }
}

/// Whether a person could see and touch an element. Drivers leave out what no scrolling can reveal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    #[default]
    Visible,
    /// Scrolled out of view.
    Offscreen,
    /// Under the keyboard, a bar or a small overlay.
    Covered,
    /// Behind a dialog, a sheet or an overlay that takes the whole screen.
    Behind,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    pub role: Role,
    /// The accessible name; for text, the text. Never what stands in an editable field.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub label: String,
    /// What a field, slider, select or progress bar holds. An empty field has `Some("")`; a hint is no value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The developer's identifier: a test id, resource id or accessibility identifier.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Where a web link goes, as an absolute URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub href: Option<String>,
    /// What a select offers, where the platform tells.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    pub bounds: Rect,
    /// Nodes are listed in pre-order; a node's children follow it with a greater depth.
    pub depth: u16,
    #[serde(skip_serializing_if = "States::is_empty")]
    pub states: States,
    #[serde(skip_serializing_if = "is_visible")]
    pub visibility: Visibility,
    /// The driver's own name for the element, or 0. See [`crate::Screen::stable_handles`].
    #[serde(skip)]
    pub handle: u64,
}

#[expect(clippy::trivially_copy_pass_by_ref, reason = "serde passes a reference")]
fn is_visible(visibility: &Visibility) -> bool {
    *visibility == Visibility::Visible
}

impl Node {
    pub fn new(role: Role, label: impl Into<String>, bounds: Rect, depth: u16) -> Self {
        Self { role, label: label.into(), bounds, depth, ..Self::default() }
    }

    /// Whether it has any of these states.
    pub fn is(&self, states: States) -> bool {
        self.states.intersects(states)
    }

    /// Whether a person operates it.
    pub fn is_control(&self) -> bool {
        self.role.is_control() || self.is(States::CLICKABLE)
    }

    pub fn is_editable(&self) -> bool {
        self.role == Role::Textbox && !self.is(States::READONLY)
    }

    /// `None` for an element that cannot be checked.
    pub fn checked(&self) -> Option<bool> {
        (self.role.is_toggle() || self.is(States::CHECKABLE | States::CHECKED))
            .then(|| self.is(States::CHECKED))
    }

    /// Whether it is the app's, rather than the keyboard's or the status bar's.
    pub fn is_app(&self) -> bool {
        !self.is(States::KEYBOARD | States::SYSTEM)
    }

    /// A progress indicator that names no amount.
    pub fn is_spinner(&self) -> bool {
        self.role == Role::Progress && self.value.as_deref().is_none_or(str::is_empty)
    }

    /// Marks the field secure and drops its value.
    pub fn conceal(&mut self) {
        self.states = (self.states | States::SECURE) - States::MAYBE_HINT;
        if self.value.take().is_some_and(|value| !value.is_empty()) {
            self.states |= States::FILLED;
        }
    }

    /// The words for its states, as a snapshot prints them.
    pub fn state_words(&self) -> impl Iterator<Item = &'static str> {
        let flags = [
            (States::MAYBE_HINT, "maybe-hint"),
            (States::SECURE, "secure"),
            (States::CHECKED, "checked"),
            (States::SELECTED, "selected"),
            (States::EXPANDED, "expanded"),
            (States::DISABLED, "disabled"),
            (States::READONLY, "readonly"),
            (States::FOCUSED, "focused"),
            (States::AMBIENT, "ambient"),
        ];
        let tappable = (self.is(States::CLICKABLE) && !self.role.is_control()).then_some("tappable");
        let place = match self.visibility {
            Visibility::Visible => None,
            Visibility::Offscreen => Some("offscreen"),
            Visibility::Covered | Visibility::Behind => Some("covered"),
        };
        flags
            .into_iter()
            .filter(|&(flag, _)| self.is(flag))
            .map(|(_, word)| word)
            .chain(tappable)
            .chain(place)
    }
}

/// One line, such as `textbox "Email" value="a@example.com" focused`. With `{:#}`, a labelled one has no id.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const OPTIONS_SHOWN: usize = 12;
        self.role.fmt(f)?;
        if !self.label.is_empty() {
            write!(f, " {}", Quoted(&self.label))?;
        }
        if self.is(States::FILLED) {
            f.write_str(" value=••••")?;
        } else if let Some(value) = self.value.as_deref().filter(|value| !value.is_empty()) {
            write!(f, " value={}", Quoted(value))?;
        }
        match &self.id {
            Some(id) if self.label.is_empty() || (self.is_control() && !f.alternate()) => {
                write!(f, " id={}", Quoted(id))?;
            }
            None if self.label.is_empty() && self.is_control() => write!(f, " at={}", self.bounds.center())?,
            _ => {}
        }
        for (index, option) in self.options.iter().take(OPTIONS_SHOWN).enumerate() {
            write!(f, "{}{}", if index == 0 { " options=" } else { "," }, Quoted(option))?;
        }
        if self.options.len() > OPTIONS_SHOWN {
            write!(f, ",+{}", self.options.len() - OPTIONS_SHOWN)?;
        }
        self.state_words().try_for_each(|word| write!(f, " {word}"))
    }
}
