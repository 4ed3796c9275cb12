//! What a case has typed, so that none of it reaches the map or a route.

use std::collections::HashSet;

use tapproof_screen::Screen;
use tapproof_screen::text::fold;

/// Opens the stand-in for typed text: what went into the field "Name" becomes `⟨Name⟩`.
pub(crate) const STAND_IN: char = '⟨';

pub(crate) fn stand_in(field: &str) -> String {
    format!("{STAND_IN}{}⟩", fold(field).trim_end_matches(':'))
}

#[derive(Clone, Debug, Default)]
pub struct Typed {
    /// Each text with its stand-in, the longest first.
    texts: Vec<(String, String)>,
    /// Labels and parts of addresses that the app showed of itself, and which so stay as they are.
    own: HashSet<String>,
}

impl Typed {
    /// Notes that `text` went into the field, or came from the variable, of that name.
    pub fn add(&mut self, name: &str, text: &str) {
        let stand_in = stand_in(name);
        // An app may show the lines of a text apart.
        for piece in text.lines().chain([text]).map(|piece| fold(piece).into_owned()) {
            if !piece.is_empty() && self.texts.iter().all(|(known, _)| *known != piece) {
                let at = self.texts.partition_point(|(known, _)| known.len() >= piece.len());
                self.texts.insert(at, (piece, stand_in.clone()));
            }
        }
    }

    pub fn extend(&mut self, other: &Self) {
        for (text, stand_in) in &other.texts {
            self.add(stand_in.trim_matches([STAND_IN, '⟩']), text);
        }
        self.own.extend(other.own.iter().cloned());
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    /// Notes the app's own words on a screen that was shown before more is typed.
    pub(crate) fn precede(&mut self, screen: &Screen) {
        let labels = screen.nodes().iter().filter(|node| node.is_control()).map(|node| node.label.as_str());
        let parts = screen.location.iter().flat_map(|location| location.split('/'));
        let own: Vec<String> =
            labels.chain(parts).filter(|text| self.mask(text) == *text).map(str::to_owned).collect();
        self.own.extend(own);
    }

    /// The text with a stand-in wherever it repeats what was typed, in any letter case.
    pub fn mask(&self, text: &str) -> String {
        if self.texts.is_empty() || self.own.contains(text) {
            return text.to_owned();
        }
        let folded = fold(text);
        let mut out = String::with_capacity(text.len());
        let mut rest = &*folded;
        let mut masked = false;
        while let Some(first) = rest.chars().next() {
            let found =
                self.texts.iter().find_map(|(typed, stand_in)| Some((repeat(&out, rest, typed)?, stand_in)));
            if let Some((length, stand_in)) = found {
                out.push_str(stand_in);
                rest = &rest[length..];
                masked = true;
            } else {
                out.push(first);
                rest = &rest[first.len_utf8()..];
            }
        }
        if masked { out } else { text.to_owned() }
    }

    /// The screen with stand-ins in its labels, values, ids and address.
    pub fn mask_screen(&self, screen: &Screen) -> Screen {
        let mut masked = screen.clone();
        if !self.texts.is_empty() {
            masked.edit(|_, node| {
                for text in [Some(&mut node.label), node.value.as_mut()].into_iter().flatten() {
                    *text = self.mask(text);
                }
                node.id
                    .take_if(|id| self.texts.iter().any(|(typed, _)| typed.len() >= 8 && id.contains(typed)));
            });
            masked.location = screen.location.as_ref().map(|location| {
                let typed = |part: &str| {
                    !self.own.contains(part)
                        && [part, &part.replace(['-', '_', '+'], " ")]
                            .iter()
                            .any(|text| self.mask(text) != *text)
                };
                let parts = location.split('/').enumerate();
                parts
                    .map(
                        |(at, part)| {
                            if at > 2 && typed(part.split('?').next().unwrap_or(part)) { "0" } else { part }
                        },
                    )
                    .collect::<Vec<_>>()
                    .join("/")
            });
        }
        masked
    }
}

/// How many bytes at the start of `rest` repeat `typed`, whole or cut short with an ellipsis.
/// Short text counts only as whole words: typing "an" does not make "Cancel" data.
fn repeat(before: &str, rest: &str, typed: &str) -> Option<usize> {
    let same = |(a, b): &(char, char)| a == b || a.to_lowercase().eq(b.to_lowercase());
    let pairs = rest.chars().zip(typed.chars()).take_while(same);
    let (length, of_typed) =
        pairs.fold((0, 0), |sums, (a, b)| (sums.0 + a.len_utf8(), sums.1 + b.len_utf8()));
    let (repeated, after) = rest.split_at(length);
    if of_typed < typed.len() {
        return (length >= 8 && (after.starts_with('…') || after.starts_with("..."))).then_some(length);
    }
    let word = |c: char| c.is_ascii_alphanumeric();
    let joined = (before.ends_with(word) && repeated.starts_with(word))
        || (repeated.ends_with(word) && after.starts_with(word));
    (!joined || length >= 12).then_some(length)
}
