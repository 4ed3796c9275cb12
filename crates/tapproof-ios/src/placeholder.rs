//! Tells a placeholder from a value. An empty single-line field reports its placeholder as its value, and
//! nothing in the tree marks it as such.

use std::collections::HashMap;

use tapproof_protocol::Result;
use tapproof_screen::{Point, Rect, Role, States};

use crate::tree::Tree;

const FIELDS_REMEMBERED: usize = 2000;

/// Names a field across reads, wherever it has moved to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FieldKey {
    id: Option<String>,
    label: String,
    secure: bool,
    /// Counts the earlier fields that are alike in all the above.
    ordinal: usize,
}

#[derive(Clone, Debug, Default)]
struct Known {
    /// What the field reported when the Simulator was last asked about it.
    asked_at: Option<String>,
    told: Option<String>,
    /// Found out by clearing the field, where the Simulator tells nothing.
    learnt: Option<String>,
    /// It has reported no text at all, so it has no placeholder.
    seen_empty: bool,
}

#[derive(Debug, Default)]
pub struct Placeholders {
    known: HashMap<FieldKey, Known>,
    pid: u64,
    /// The Simulator has named a placeholder, so a field for which it names none has none.
    simulator_tells: bool,
}

impl Tree {
    /// Each text field's index and key.
    pub fn fields(&self) -> Vec<(usize, FieldKey)> {
        let mut counts = HashMap::new();
        let fields =
            self.nodes.iter().enumerate().filter(|(_, node)| node.role == Role::Textbox && node.is_app());
        fields
            .map(|(index, node)| {
                let (id, label, secure) = (node.id.clone(), node.label.clone(), node.is(States::SECURE));
                let count = counts.entry((&node.id, &node.label, secure)).or_insert(0);
                *count += 1;
                (index, FieldKey { id, label, secure, ordinal: *count })
            })
            .collect()
    }
}

impl Placeholders {
    /// Empties the fields that show their placeholder, names unlabelled ones after it, and marks those that
    /// may be showing one. `ask` gives the placeholder of the field with this frame, and is called only when
    /// what a field reports has changed.
    pub fn apply(
        &mut self,
        tree: &mut Tree,
        mut ask: impl FnMut(Point, Rect) -> Result<Option<String>>,
    ) -> Result<()> {
        if (tree.pid != self.pid && !tree.fields().is_empty()) || self.known.len() > FIELDS_REMEMBERED {
            (self.known, self.pid) = (HashMap::new(), tree.pid);
        }
        let mut without = Vec::new();
        for (index, key) in tree.fields() {
            let (node, facts) = (&mut tree.nodes[index], &tree.facts[index]);
            if node.is(States::MULTILINE) {
                continue;
            }
            let known = self.known.entry(key).or_default();
            let reported = node.value.clone().unwrap_or_default();
            let matters = node.label.is_empty() || !(reported.is_empty() || node.is(States::SECURE));
            if let Some(reach) = facts.reach.filter(|_| matters && known.asked_at.as_ref() != Some(&reported))
                && let Some(answer) = ask(reach.center(), facts.frame)?
            {
                (known.asked_at, known.told) =
                    (Some(reported.clone()), Some(answer).filter(|text| !text.is_empty()));
                self.simulator_tells |= known.told.is_some();
            }
            known.seen_empty |= reported.is_empty();
            let answered = known.asked_at.as_ref() == Some(&reported);
            // A field with no label of its own, like that of a search bar, is given its placeholder as one.
            let named_so = known.told.is_none() && reported == node.label;
            if named_so || [&known.told, &known.learnt].contains(&&Some(reported)) {
                node.value = Some(String::new());
            } else if !(known.seen_empty || known.learnt.is_some() || node.is(States::SECURE)) {
                node.states |= States::MAYBE_HINT;
                without.extend(answered.then_some(index));
            }
            if node.label.is_empty() {
                node.label = known.told.clone().unwrap_or_default();
            }
        }
        for index in without.into_iter().filter(|_| self.simulator_tells) {
            tree.nodes[index].states -= States::MAYBE_HINT;
        }
        Ok(())
    }

    pub fn of(&self, key: &FieldKey) -> Option<&str> {
        self.known.get(key).and_then(|known| known.told.as_deref().or(known.learnt.as_deref()))
    }

    pub fn learn(&mut self, key: FieldKey, placeholder: String) {
        self.known.entry(key).or_default().learnt = Some(placeholder);
    }
}
