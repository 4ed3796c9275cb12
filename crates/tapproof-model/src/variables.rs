//! Variables go to a model by name, so that two runs which differ only in their values read alike.

use std::collections::BTreeMap;

/// Shorter values turn up in unrelated text, as `2` does, so they are sent as they are.
const SHORTEST_NAMED: usize = 4;
/// From this length on a value is named even inside a word, as in `user${UNIQUE}@example.com`.
const SHORTEST_INSIDE_A_WORD: usize = 6;

#[derive(Debug, Clone, Default)]
pub struct Variables(pub BTreeMap<String, String>);

impl Variables {
    /// Puts `${NAME}` in place of each value. An app's own `${` becomes `${$}{`, as in exact steps,
    /// so that it cannot pose as a variable.
    pub fn by_name(&self, text: &str) -> String {
        let mut named = String::with_capacity(text.len());
        let mut at = 0;
        while let Some(next) = text[at..].chars().next() {
            let here = self.0.iter().filter(|(_, value)| stands_at(text, at, value));
            if let Some((name, value)) = here.max_by_key(|(_, value)| value.len()) {
                named.extend(["${", name, "}"]);
                at += value.len();
            } else {
                if text[at..].starts_with("${") {
                    named.push_str("${$}");
                } else {
                    named.push(next);
                }
                at += next.len_utf8();
            }
        }
        named
    }

    pub fn value(&self, name: &str) -> Option<String> {
        self.0.get(name).cloned()
    }
}

fn stands_at(text: &str, at: usize, value: &str) -> bool {
    if value.len() < SHORTEST_NAMED || !text[at..].starts_with(value) {
        return false;
    }
    let in_word = |c: char| c.is_ascii_alphanumeric();
    value.len() >= SHORTEST_INSIDE_A_WORD
        || !(text[..at].ends_with(in_word) || text[at + value.len()..].starts_with(in_word))
}
