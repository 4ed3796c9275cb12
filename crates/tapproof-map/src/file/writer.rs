//! Writes what was learnt of one screen under its heading.

use std::cmp::Reverse;
use std::collections::HashSet;

use jiff::civil::Date;

use super::words::{DIALOG, FULL_SCREEN, IN_PROGRESS, OBSERVE, PATTERN, PRESENTATION, QA_ISSUES};
use super::{Entry, Language, MAX_ELEMENTS, MapScreen, Rating};
use crate::{Confidence, Control, Element, Learnt};

/// Whether the screen is known to be without the element. An exploration fills nothing in and
/// samples rows, so it cannot vouch for what only a case reaches; it can for coordinates.
pub(super) fn has_lost(learnt: &[&Learnt], element: &Element) -> bool {
    let gone = |learnt: &&Learnt| {
        learnt.gone.iter().any(|gone| gone.is(element)) || (learnt.surveyed && element.at.is_some())
    };
    learnt.iter().any(gone) && learnt.iter().all(|learnt| learnt.control(element).is_none())
}

impl Control {
    pub(super) fn rating(&self, today: Date) -> Rating {
        match self.operated {
            Some(confidence) => Rating { confidence, verified: Some(today) },
            None if self.findable == Confidence::Low => {
                Rating { confidence: Confidence::Low, verified: None }
            }
            None => Rating::SEEN,
        }
    }
}

/// Writes one screen's part of a lesson.
pub(super) struct Writer<'a> {
    /// The map's name for each screen of the lesson.
    pub names: &'a [Option<String>],
    pub listed: &'a HashSet<String>,
    pub dropped: &'a HashSet<String>,
    pub today: Date,
    pub language: Language,
}

impl Writer<'_> {
    pub fn write(&self, screen: &mut MapScreen, learnt: &[&Learnt]) {
        if learnt.is_empty() && self.dropped.is_empty() {
            return;
        }
        if let Some(first) = learnt.first() {
            screen.identify(&first.identity, self.language);
            screen.verify(self.today);
        }
        let old = screen.entries();
        let mut entries = old.clone();
        for entry in &mut entries {
            self.dropped.iter().for_each(|name| entry.unlink(name));
        }
        let surveyed = learnt.iter().any(|learnt| learnt.surveyed);
        if !learnt.is_empty() {
            self.merge_entries(&mut entries, learnt);
        }
        screen.set_entries(&entries, self.language);
        let Some(first) = learnt.first() else { return };
        let presentation = if first.identity.is_dialog() { DIALOG } else { FULL_SCREEN }.text(self.language);
        screen.offer(PRESENTATION, presentation, self.language);
        screen.offer(PATTERN, &first.description, self.language);
        let headings: Vec<String> = first.headings.iter().map(ToString::to_string).collect();
        screen.list(OBSERVE, &headings, surveyed, self.language);
        let busy: Vec<String> = first.busy.iter().map(ToString::to_string).collect();
        screen.list(IN_PROGRESS, &busy, false, self.language);
        let controls = learnt.iter().flat_map(|learnt| &learnt.controls).filter(|control| !control.data);
        let faults = controls.filter_map(|control| {
            // Look-alikes have one fault between them.
            let element = Element { near: String::new(), ..control.element.clone() };
            Some(format!("{element}: {}", control.fault()?.text(self.language)))
        });
        screen.list(QA_ISSUES, &faults.collect::<Vec<_>>(), surveyed, self.language);
        // A case sees only part of a screen, so it revises the counts only when it learnt more
        // than a date.
        let substance = |entries: &[Entry]| -> HashSet<(String, String)> {
            entries.iter().map(|entry| (entry.text(), entry.rating().confidence.to_string())).collect()
        };
        if surveyed || screen.tally().is_none() || substance(&old) != substance(&entries) {
            screen.set_tally(&learnt.iter().map(|learnt| learnt.tally()).sum());
        }
    }

    fn merge_entries(&self, entries: &mut Vec<Entry>, learnt: &[&Learnt]) {
        let is_screen = |name: &str| self.listed.contains(name);
        let prefix = entries.first().map_or("  - ", Entry::bullet).to_owned();
        entries.retain(|entry| {
            !entry.is_generated(&is_screen)
                || !entry.element.as_ref().is_some_and(|element| has_lost(learnt, element))
        });
        let controls = learnt.iter().flat_map(|learnt| &learnt.controls);
        for control in controls.filter(|control| !control.data) {
            let rating = control.rating(self.today);
            let entry = match entries.iter().position(|entry| entry.is(&control.element)) {
                Some(index) => &mut entries[index],
                None => entries.push_mut(Entry::new(&prefix, rating, &control.element)),
            };
            if control.operated.is_some() || !entry.is_rated() {
                entry.rate(rating);
            }
            let mut destinations = control.leads_to.iter().filter_map(|&to| self.names.get(to)?.as_ref());
            let stands = entry
                .leads_to()
                .is_some_and(|old| !is_screen(&old) || destinations.clone().any(|name| *name == old));
            if !stands
                && control.operated.is_some()
                && let Some(name) = destinations.next()
            {
                entry.lead_to(name);
            }
        }
        let usefulness = |entry: &Entry| {
            let rating = entry.rating();
            // Links and tabs are mostly the same on every screen; fields and buttons are this one's own.
            let own =
                entry.element.as_ref().is_none_or(|element| !matches!(element.role.as_str(), "link" | "tab"));
            Reverse((rating.on(self.today).verified.is_some(), rating.verified.is_some(), own))
        };
        entries.sort_by_cached_key(usefulness);
        let theirs = entries.iter().filter(|entry| !entry.is_generated(&is_screen)).count();
        let mut room = 0..MAX_ELEMENTS.saturating_sub(theirs);
        entries.retain(|entry| !entry.is_generated(&is_screen) || room.next().is_some());
    }
}
