//! Takes typed values out of a YAML mapping, and objects to a leftover key that looks misspelt.

use std::collections::{BTreeMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use crate::problem::Faults;
use crate::spelling::{fold, nearest, plain, suggest};
use crate::yaml::{Node, Value};

pub(crate) struct Entry {
    pub key: String,
    pub line: usize,
    pub node: Node,
}

/// A mapping's entries in order, with `<<` merged in. `same` says which keys count as one.
pub(crate) fn entries(node: Node, what: &str, same: fn(&str) -> String, faults: &mut Faults) -> Vec<Entry> {
    let nodes = match node.value {
        Value::Empty => Vec::new(),
        Value::Map(nodes) => nodes,
        _ => {
            faults.add(node.line, format!("{what} must be `key: value` lines"), "Write one pair a line.");
            Vec::new()
        }
    };
    let (mut own, mut merged, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    let mut nodes = nodes.into_iter();
    while let (Some(key), Some(node)) = (nodes.next(), nodes.next()) {
        match key.value {
            Value::Text(name) if name == "<<" => {
                merged.extend(list(node).into_iter().flat_map(|base| entries(base, what, same, faults)));
            }
            Value::Text(name) if seen.insert(same(&name)) => {
                own.push(Entry { key: name, line: key.line, node });
            }
            Value::Text(name) => {
                faults.add(key.line, format!("`{name}` is given twice"), "Keep one of them.");
            }
            _ => faults.add(key.line, "a key must be a word", "Write `key: value`."),
        }
    }
    own.extend(merged.into_iter().filter(|entry| seen.insert(same(&entry.key))));
    own
}

/// One value stands for a list of one.
pub(crate) fn list(node: Node) -> Vec<Node> {
    match node.value {
        Value::Empty => Vec::new(),
        Value::List(nodes) => nodes,
        _ => vec![node],
    }
}

pub(crate) fn text(node: Node, key: &str, faults: &mut Faults) -> Option<String> {
    match node.value {
        Value::Empty => None,
        Value::Text(text) => Some(text),
        Value::List(_) | Value::Map(_) => {
            let fix = "Put quotes round text that holds `: ` or starts with `[` or `{`.";
            faults.add(node.line, format!("`{key}` must be text"), fix);
            None
        }
    }
}

pub(crate) struct Fields<'a, 'p> {
    entries: Vec<(String, Entry)>,
    asked: Vec<&'static str>,
    pub faults: &'a mut Faults<'p>,
}

impl<'a, 'p> Fields<'a, 'p> {
    pub fn new(node: Node, what: &str, faults: &'a mut Faults<'p>) -> Self {
        let entries = entries(node, what, fold, faults).into_iter().map(|e| (fold(&e.key), e)).collect();
        Self { entries, asked: Vec::new(), faults }
    }

    fn position(&self, key: &str) -> Option<usize> {
        let key = fold(key);
        self.entries.iter().position(|(folded, _)| *folded == key)
    }

    /// The line of a key that has not been taken yet.
    pub fn line(&self, key: &str) -> Option<usize> {
        self.position(key).map(|at| self.entries[at].1.line)
    }

    pub fn take(&mut self, key: &'static str) -> Option<Node> {
        self.asked.push(key);
        self.position(key).map(|at| self.entries.remove(at).1.node)
    }

    pub fn text(&mut self, key: &'static str) -> Option<String> {
        let text = text(self.take(key)?, key, self.faults)?;
        Some(text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    pub fn prose(&mut self, key: &'static str) -> Option<String> {
        self.text(key).as_deref().map(plain)
    }

    pub fn texts(&mut self, key: &'static str) -> Vec<String> {
        let nodes = self.take(key).map_or_default(list);
        nodes.into_iter().filter_map(|node| text(node, key, self.faults)).collect()
    }

    /// Names never hold a comma, so `tags: a, b` is a list too.
    pub fn names(&mut self, key: &'static str) -> Vec<String> {
        let (texts, mut seen) = (self.texts(key), HashSet::new());
        let names = texts.iter().flat_map(|text| text.split([',', '、', '，'])).map(str::trim);
        names.filter(|name| !name.is_empty() && seen.insert(*name)).map(plain).collect()
    }

    pub fn entries(&mut self, key: &'static str) -> Vec<Entry> {
        let Some(node) = self.take(key) else { return Vec::new() };
        entries(node, &format!("`{key}`"), str::to_owned, self.faults)
    }

    pub fn pairs(&mut self, key: &'static str) -> BTreeMap<String, String> {
        let entries = self.entries(key).into_iter();
        entries.map(|e| (e.key.clone(), text(e.node, &e.key, self.faults).unwrap_or_default())).collect()
    }

    pub fn choice<T: Copy>(&mut self, key: &'static str, choices: &[(&str, T)]) -> Option<T> {
        let line = self.line(key).unwrap_or(0);
        let word = self.text(key)?;
        let found = choices.iter().find(|(name, _)| *name == fold(&word)).map(|(_, value)| *value);
        if found.is_none() {
            let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
            let fix = suggest(&word, names.clone(), &format!("Use one of {}.", names.join(", ")));
            self.faults.add(line, format!("`{key}` cannot be `{word}`"), fix);
        }
        found
    }

    pub fn flag(&mut self, key: &'static str) -> Option<bool> {
        self.choice(key, &[("true", true), ("false", false), ("yes", true), ("no", false)])
    }

    pub fn number(&mut self, key: &'static str, least: u64, most: u64) -> Option<u64> {
        let line = self.line(key).unwrap_or(0);
        let word = self.text(key)?;
        let number = word.nfkc().collect::<String>().parse().ok().filter(|n| (least..=most).contains(n));
        if number.is_none() {
            let fix = format!("Write a whole number from {least} to {most}, with no unit.");
            self.faults.add(line, format!("`{key}` cannot be `{word}`"), fix);
        }
        number
    }

    /// Objects to a key that means something, but not here.
    pub fn refuse(&mut self, key: &'static str, fix: &str) {
        self.asked.push(key);
        if let Some(at) = self.position(key) {
            let entry = self.entries.remove(at).1;
            self.faults.add(entry.line, format!("`{}` has no effect here", entry.key), fix);
        }
    }

    /// The author's own keys are ignored; one that is close to a known key is an error.
    pub fn finish(self) {
        for (folded, entry) in self.entries {
            // `timeout`, `depends` and `retries` are no typing slips, yet their meaning is plain.
            let shortened = || {
                self.asked.iter().copied().find(|key| {
                    key.split('_').next().is_some_and(|first| first.len() > 6 && first == folded)
                        || key.strip_prefix("app_").is_some_and(|rest| fold(rest) == folded)
                        || SYNONYMS.contains(&(&folded, key))
                })
            };
            if let Some(meant) = nearest(&entry.key, self.asked.iter().copied()).or_else(shortened) {
                let fix = format!("Write `{meant}`. A key of your own needs a name less like it.");
                self.faults.add(entry.line, format!("unknown key `{}`", entry.key), fix);
            }
        }
    }
}

const SYNONYMS: &[(&str, &str)] = &[
    ("cases", "test_cases"),
    ("dependencies", "depends_on"),
    ("presets", "precondition_presets"),
    ("presets", "preconditions"),
    ("retries", "retry"),
    ("skipped", "skip"),
    ("timeoutms", "timeout_seconds"),
    ("timeoutsec", "timeout_seconds"),
    ("variables", "vars"),
];
