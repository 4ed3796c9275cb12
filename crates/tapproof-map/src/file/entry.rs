//! One operable element of a screen: `[HIGH, 2027-01-05] Button "Save" — stores it → List`.

use super::rating::Rating;
use super::syntax::bullet;
use crate::Element;
use crate::quote::{escape, unescape};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Absent in the oldest formats.
    rating: Option<Rating>,
    /// Absent where a person described the element in words.
    pub element: Option<Element>,
    /// The indentation and the bullet.
    prefix: String,
    /// The rating as it is spelt, which stays until it changes.
    stamp: String,
    /// The element as it was written.
    written: String,
    /// What follows the element.
    tail: String,
    /// Lines that a person put under the entry.
    pub(super) notes: Vec<String>,
}

impl Entry {
    pub(super) fn new(prefix: &str, rating: Rating, element: &Element) -> Self {
        Self {
            rating: Some(rating),
            element: Some(element.clone()),
            prefix: prefix.to_owned(),
            stamp: rating.to_string(),
            written: format!(" {element}"),
            tail: String::new(),
            notes: Vec::new(),
        }
    }

    pub(super) fn read(line: &str) -> Option<Self> {
        let (_, text) = bullet(line)?;
        let (rating, rest) = Rating::read(text).map_or((None, text), |(rating, rest)| (Some(rating), rest));
        let (element, tail) =
            Element::read(rest).map_or((None, rest), |(element, tail)| (Some(element), tail));
        Some(Self {
            rating,
            element,
            prefix: line[..line.len() - text.len()].to_owned(),
            stamp: text[..text.len() - rest.len()].to_owned(),
            written: rest[..rest.len() - tail.len()].to_owned(),
            tail: tail.to_owned(),
            notes: Vec::new(),
        })
    }

    pub fn rating(&self) -> Rating {
        self.rating.unwrap_or(Rating::SEEN)
    }

    pub(crate) fn is(&self, element: &Element) -> bool {
        self.element.as_ref().is_some_and(|own| own.is(element))
    }

    pub(super) fn is_rated(&self) -> bool {
        self.rating.is_some()
    }

    pub(super) fn bullet(&self) -> &str {
        &self.prefix
    }

    pub(super) fn rate(&mut self, rating: Rating) {
        let rating = self.rating.map_or(rating, |old| rating.after(old));
        if self.rating != Some(rating) {
            let gap = if self.rating.is_none() { " " } else { "" };
            self.written.insert_str(0, gap);
            self.stamp = rating.over(&self.stamp);
            self.rating = Some(rating);
        }
    }

    /// The name of the screen that the element leads to.
    pub fn leads_to(&self) -> Option<String> {
        self.tail.rsplit_once('→').map(|(_, name)| unescape(name.trim()))
    }

    pub(super) fn lead_to(&mut self, name: &str) {
        let kept = self.tail.rsplit_once('→').map_or(self.tail.as_str(), |(before, _)| before);
        self.tail = format!("{} → {}", kept.trim_end(), escape(name));
    }

    /// Whether it holds nothing that a person wrote, and so may be dropped.
    pub(super) fn is_generated(&self, is_screen: &impl Fn(&str) -> bool) -> bool {
        self.rating.is_some()
            && !Rating::has_remark(&self.stamp)
            && self.notes.is_empty()
            && self.element.as_ref().is_some_and(|element| self.written == format!(" {element}"))
            && (self.tail.is_empty()
                || self.tail.strip_prefix(" → ").is_some_and(|name| is_screen(&unescape(name))))
    }

    /// Forgets a destination that is leaving the map.
    pub(super) fn unlink(&mut self, name: &str) {
        if let Some(kept) = self.tail.strip_suffix(&format!(" → {}", escape(name))) {
            self.tail = kept.to_owned();
        }
    }

    /// Everything after the rating.
    pub fn text(&self) -> String {
        tapproof_screen::text::fold(&format!("{}{}", self.written, self.tail)).into_owned()
    }

    pub(super) fn lines(&self) -> impl Iterator<Item = String> {
        let line = format!("{}{}{}{}", self.prefix, self.stamp, self.written, self.tail);
        std::iter::once(line).chain(self.notes.iter().cloned())
    }
}
