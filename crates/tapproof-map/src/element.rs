//! An element as the map and routes name it, and how far it can be relied on.

use std::fmt;

use serde::{Deserialize, Serialize};
use tapproof_screen::text::{Quoted, fold};

use crate::layout::without_numbers;
use crate::quote::{OPENING_QUOTES, quote, unquote};

/// Written as `Button "Save" (id="save")`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Element {
    /// In lower case.
    pub role: String,
    pub label: String,
    pub id: String,
    /// Text in the same row, for an element whose label is not unique.
    pub near: String,
    /// The centre, for an element that nothing else finds.
    pub at: Option<(i32, i32)>,
}

impl Element {
    pub(crate) fn heading(text: &str) -> Self {
        Self { role: "heading".to_owned(), label: text.to_owned(), ..Self::default() }
    }

    /// As [`Self::is`], or with the same label but for its numbers.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.is(other)
            || (!self.label.is_empty() && without_numbers(&self.label) == without_numbers(&other.label))
    }

    /// Whether both name one element, although a person may have written less about it.
    pub(crate) fn is(&self, other: &Self) -> bool {
        let agree = |a: &str, b: &str| a.is_empty() || b.is_empty() || a == b;
        if self.label.is_empty() || other.label.is_empty() {
            return self == other || (!self.id.is_empty() && self.id == other.id);
        }
        self.label == other.label
            && self.near == other.near
            && (self.role == "textbox") == (other.role == "textbox")
            && agree(&self.id, &other.id)
    }

    /// Reads the element that `text` starts with, and returns it with what follows.
    pub(crate) fn read(text: &str) -> Option<(Self, &str)> {
        let text = text.trim_start();
        let (role, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len()));
        let mut element = Self { role: role_named(role), ..Self::default() };
        let mut rest = rest;
        if rest.trim_start().starts_with(OPENING_QUOTES) {
            (element.label, rest) = unquote(rest.trim_start())?;
        }
        while let Some(after) = element.read_attribute(rest) {
            rest = after;
        }
        // Labels are compared as the app's are, whatever spaces or accents an editor saved.
        for text in [&mut element.label, &mut element.near] {
            *text = fold(text).into_owned();
        }
        let named = !element.label.is_empty() || !element.id.is_empty() || element.at.is_some();
        named.then_some((element, rest))
    }

    fn read_attribute<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let (key, value) = text.trim_start().strip_prefix(['(', '（'])?.split_once(['=', ':'])?;
        if key == "at" {
            let (point, rest) = value.split_once(')')?;
            let (x, y) = point.split_once(',')?;
            self.at = Some((x.trim().parse().ok()?, y.trim().parse().ok()?));
            return Some(rest);
        }
        let (value, rest) = unquote(value.trim_start())?;
        let rest = rest.strip_prefix([')', '）'])?;
        match key {
            "id" => self.id = value,
            "near" => self.near = value,
            _ => return None,
        }
        Some(rest)
    }
}

/// People write the platform's names for fields.
fn role_named(word: &str) -> String {
    let word = word.to_lowercase();
    let field = word.ends_with("field") || matches!(word.as_str(), "edittext" | "texteditor");
    if field { "textbox".to_owned() } else { word }
}

/// As Markdown; with `{:#}`, as plain text for a message.
impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quote = |text: &str| {
            if f.alternate() { Quoted(text).to_string() } else { quote(text) }
        };
        let mut role = self.role.chars();
        let capital = role.next().map(|first| first.to_ascii_uppercase());
        let parts = [
            capital.map(|first| format!("{first}{}", role.as_str())),
            (!self.label.is_empty()).then(|| quote(&self.label)),
            (!self.id.is_empty()).then(|| format!("(id={})", quote(&self.id))),
            (!self.near.is_empty()).then(|| format!("(near={})", quote(&self.near))),
            self.at.map(|(x, y)| format!("(at={x},{y})")),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Confidence {
    /// Coordinates only.
    Low,
    /// It has a label or id, but that is unreliable.
    Med,
    /// Its label or id works.
    High,
}

impl Confidence {
    pub(crate) fn demoted(self) -> Self {
        if self == Self::High { Self::Med } else { Self::Low }
    }
}

impl fmt::Display for Confidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Low => "LOW",
            Self::Med => "MED",
            Self::High => "HIGH",
        })
    }
}
