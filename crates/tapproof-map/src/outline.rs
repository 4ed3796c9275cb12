//! The state of a screen that its data plays no part in.

use std::collections::BTreeSet;
use std::fmt;

use tapproof_screen::States;

use crate::Element;
use crate::layout::{Layout, without_numbers};

/// The controls that a screen has whatever its data, each with whether it is disabled.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Outline(pub BTreeSet<(Element, bool)>);

pub(crate) const UNLABELLED: &str = "⟨unlabelled⟩";

impl Outline {
    pub fn of(layout: &Layout) -> Self {
        let part = |index: usize| {
            let speaker = layout.speaker(index);
            let label = Some(without_numbers(&layout.label(speaker))).filter(|label| !label.is_empty());
            let role = layout.node(speaker).role.to_string();
            let element =
                Element { role, label: label.unwrap_or_else(|| UNLABELLED.to_owned()), ..Element::default() };
            (element, layout.node(index).is(States::DISABLED))
        };
        let fixed = |&index: &usize| layout.is_fixed(index) && layout.is_fixed(layout.speaker(index));
        Self(layout.controls().filter(fixed).map(part).collect())
    }

    pub fn read(mut text: &str) -> Option<Self> {
        let mut outline = Self::default();
        while !text.is_empty() {
            let (element, rest) = Element::read(text)?;
            let after = rest.strip_prefix(" disabled");
            outline.0.insert((element, after.is_some()));
            text = after.unwrap_or(rest).trim_start_matches(", ");
        }
        Some(outline)
    }
}

impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self
            .0
            .iter()
            .map(|(element, disabled)| format!("{element}{}", if *disabled { " disabled" } else { "" }));
        f.write_str(&parts.collect::<Vec<_>>().join(", "))
    }
}
