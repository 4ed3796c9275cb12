//! Telling a field's text from its hint where the platform cannot: text that was seen to go in is no hint.

use std::{collections::HashSet, sync::Arc};

use tapproof_screen::{Role, Screen, States};

use crate::{Input, follow::same_element};

const ENTRIES_KEPT: usize = 1000;

/// A field's id, label and value, and its place among the fields if it has no name.
type Entry = (Option<String>, String, Option<String>, usize);

#[derive(Default)]
pub(crate) struct Hints {
    /// The text of the latest input, and the screen that it was sent to.
    entering: Option<(String, Arc<Screen>)>,
    entered: HashSet<Entry>,
}

impl Hints {
    /// Something other than text has acted on the app.
    pub fn touched(&mut self) {
        self.entering = None;
    }

    pub fn sent(&mut self, input: &Input<'_>, to: Option<Arc<Screen>>) {
        if let Input::SetText { text, .. } | Input::Type(text) = *input
            && !text.is_empty()
        {
            self.entering = to.map(|screen| (bare(text), screen));
        }
    }

    /// Clears the doubt of each field that shows what was entered into it.
    pub fn confirm(&mut self, screen: &mut Screen) {
        let fields = screen.nodes().iter().enumerate().filter(|(_, node)| node.role == Role::Textbox);
        let mut confirmed = HashSet::new();
        for (place, (index, node)) in fields.enumerate().filter(|(_, (_, node))| node.is(States::MAYBE_HINT))
        {
            let place = if node.id.is_none() && node.label.is_empty() { place } else { 0 };
            let entry = (node.id.clone(), node.label.clone(), node.value.clone(), place);
            if self.entered.contains(&entry) || self.went_in(screen, index) {
                if self.entered.len() >= ENTRIES_KEPT {
                    self.entered.clear();
                }
                self.entered.insert(entry);
                confirmed.insert(index);
            }
        }
        if !confirmed.is_empty() {
            screen.edit(|index, node| {
                if confirmed.contains(&index) {
                    node.states -= States::MAYBE_HINT;
                }
            });
        }
    }

    /// Whether the field has changed to the text, to a part of it, or to its old text and this one.
    fn went_in(&self, screen: &Screen, index: usize) -> bool {
        let (Some((text, before)), Some(value)) = (&self.entering, &screen.nodes()[index].value) else {
            return false;
        };
        let shown = bare(value);
        (shown.contains(text) || text.contains(&shown))
            && same_element(screen, index, before)
                .is_some_and(|old| before.nodes()[old].value.as_ref() != Some(value))
    }
}

/// What is left of a text however a field formats it.
fn bare(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
