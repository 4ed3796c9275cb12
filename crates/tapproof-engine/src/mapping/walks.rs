//! Execution records, as the walks that the map learns from.

use std::collections::HashMap;

use tapproof_map::{Typed, Walk};
use tapproof_record::{Entry, Record};
use tapproof_suite::{Case, Suite};

#[derive(Default)]
pub(super) struct Walks {
    /// What each case typed, which the cases that depend on it go on to see.
    typed: HashMap<String, Typed>,
    /// How each list of presets was first reached in this run.
    approaches: HashMap<Vec<String>, Vec<Entry>>,
}

impl Walks {
    pub fn of(&mut self, suite: &Suite, case: &Case, record: &Record) -> Walk {
        let mut walk = Walk::default();
        case.depends_on.iter().filter_map(|id| self.typed.get(id)).for_each(|typed| walk.typed.extend(typed));
        // The suite's own constants are public already; other values differ by run or are private.
        for (name, value) in
            record.variables.iter().filter(|(name, value)| suite.vars.get(*name) != Some(value))
        {
            walk.typed.add(name, value);
        }
        let approach: Vec<Entry> =
            record.entries.iter().filter(|entry| entry.preset.is_some()).cloned().collect();
        // A case that found its presets already met still rests on the screens that meet them.
        let borrowed = if approach.is_empty() {
            self.approaches.get(&case.presets).map_or(&[][..], Vec::as_slice)
        } else {
            &[]
        };
        let entries = || borrowed.iter().chain(&record.entries);
        if let Some(first) = entries().find_map(|entry| entry.trace.before.as_ref()).or(record.first.as_ref())
        {
            if case.depends_on.is_empty() || !approach.is_empty() || !borrowed.is_empty() {
                walk.launch(first);
            } else {
                walk.see(first);
            }
        }
        for (at, entry) in entries().enumerate() {
            if at > 0 && at == borrowed.len() {
                walk.resume();
            }
            follow(&mut walk, entry);
        }
        if let Some(end) = &record.conclusion {
            end.passing.iter().for_each(|screen| walk.glimpse(screen));
            walk.see(&end.screen);
            record.picture.iter().for_each(|path| walk.picture(path));
            for expected in &record.expected {
                match &expected.exact {
                    Some(wait) => walk.check(&wait.conditions),
                    None => walk.check_everything(),
                }
            }
        }

        if !approach.is_empty() && record.first.is_some() {
            self.approaches.entry(case.presets.clone()).or_insert(approach);
        }
        self.typed.insert(case.id.clone(), walk.typed.clone());
        walk
    }
}

pub(super) fn follow(walk: &mut Walk, entry: &Entry) {
    if let (Some(screen), Some(path)) = (&entry.trace.before, &entry.picture) {
        walk.see(screen);
        walk.picture(path);
    }
    walk.step(&entry.step, &entry.trace);
}
