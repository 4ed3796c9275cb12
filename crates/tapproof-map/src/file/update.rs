//! Writes a lesson into the map, within its caps.

use std::cmp::Reverse;
use std::collections::HashSet;

use jiff::ZonedDateTime;
use jiff::civil::Date;

use super::screen::set_tally;
use super::words::{IN_PROGRESS, OBSERVE, PATTERN, PRESENTATION, QA_ISSUES, SCREENS, SUMMARY};
use super::{AppMap, Entry, Language, MAX_ELEMENTS, MAX_SCREENS, MapScreen, Rating, Transition, notes};
use crate::lesson::{Control, Learnt, Lesson, unused_name};
use crate::quote::escape;
use crate::score::Tally;
use crate::{Confidence, Element, Identity};

impl AppMap {
    /// Applies what a run learnt, and says whether anything changed. Applying it again changes nothing.
    pub fn update(&mut self, lesson: &Lesson, now: &ZonedDateTime) -> bool {
        let before = self.to_string();
        let today = now.date();
        let mut names = self.match_screens(lesson, today);
        let dropped = self.admit_screens(lesson, &mut names, today);
        let listed: HashSet<String> = self.screens().map(|screen| screen.name().to_owned()).collect();
        let language = self.language;
        let mut done = HashSet::new();
        for screen in self.screens_mut() {
            let first_of_its_name = done.insert(screen.name().to_owned());
            let learnt: Vec<&Learnt> = (lesson.screens.iter().zip(&names))
                .filter(|(_, name)| first_of_its_name && name.as_deref() == Some(screen.name()))
                .map(|(learnt, _)| learnt)
                .collect();
            Writer { names: &names, listed: &listed, dropped: &dropped, today, language }
                .write(screen, &learnt);
        }
        self.record_moves(lesson, &names, &dropped, today);
        self.record_pitfalls(lesson, &names, &dropped);
        if lesson.screens.iter().any(|learnt| learnt.surveyed) {
            let unlisted = lesson.screens.iter().zip(&names).filter(|(_, name)| name.is_none());
            let tally: Tally = unlisted.map(|(learnt, _)| learnt.tally()).sum();
            let stored = self
                .section(SUMMARY)
                .is_some_and(|summary| summary.lines.iter().any(|line| Tally::read(line).is_some()));
            if stored || tally != Tally::default() {
                set_tally(&mut self.section_mut(SUMMARY).lines, &tally);
            }
        }
        let changed = self.to_string() != before;
        if changed {
            self.refresh(now);
        }
        changed
    }

    /// The map's screen for one with this identity and these labels.
    pub(crate) fn recognise(&self, identity: &Identity, labels: &[&str]) -> Option<&MapScreen> {
        let known = identity.closest(self.screens().filter_map(|screen| Some((screen.identity()?, screen))));
        known.or_else(|| {
            let described = self.screens().filter(|screen| screen.identity().is_none());
            let fits = described.map(|screen| (screen.fit(identity.title(), labels), screen));
            fits.filter(|(fit, _)| *fit > 0).min_by_key(|(fit, _)| Reverse(*fit)).map(|(_, screen)| screen)
        })
    }

    /// The name in the map of each screen of the lesson that the map has already.
    fn match_screens(&mut self, lesson: &Lesson, today: Date) -> Vec<Option<String>> {
        let language = self.language;
        let names = lesson.screens.iter().map(|learnt| {
            let name = self.recognise(&learnt.identity, &learnt.labels())?.name().to_owned();
            let screen = self.screens_mut().find(|screen| screen.name() == name)?;
            screen.identify(&learnt.identity, language);
            screen.verify(today);
            Some(name)
        });
        names.collect()
    }

    /// Adds new screens while there is room, or a generated screen last seen before today to
    /// make room with. Returns the names of those that went.
    fn admit_screens(
        &mut self,
        lesson: &Lesson,
        names: &mut [Option<String>],
        today: Date,
    ) -> HashSet<String> {
        let mut taken: HashSet<String> = self.screens().map(|screen| screen.name().to_owned()).collect();
        let mut spare: Vec<(Option<Date>, String)> = self
            .screens()
            .filter(|screen| !names.iter().flatten().any(|name| name == screen.name()))
            .filter(|screen| {
                screen.verified() < Some(today) || lesson.gone.iter().any(|name| name == screen.name())
            })
            .filter(|screen| screen.is_generated(&|name| taken.contains(name)))
            .map(|screen| (screen.verified(), screen.name().to_owned()))
            .collect();
        spare.sort_by_key(|(verified, name)| (lesson.gone.contains(name), Reverse(*verified)));
        let mut new: Vec<usize> = (0..names.len()).filter(|&index| names[index].is_none()).collect();
        new.sort_by_key(|&index| Reverse(lesson.screens[index].cases.len()));
        let mut dropped = HashSet::new();
        let mut count = self.screens().count();
        while let Some((_, name)) =
            spare.pop_if(|(_, name)| count + new.len() > MAX_SCREENS || lesson.gone.contains(name))
        {
            self.sections
                .iter_mut()
                .for_each(|section| section.screens.retain(|screen| screen.name() != name));
            count = self.screens().count();
            dropped.insert(name);
        }
        for index in new.into_iter().take(MAX_SCREENS.saturating_sub(count)) {
            let name = unused_name(&lesson.name(index), &taken);
            let mut screen = MapScreen::new(&name);
            screen.identify(&lesson.screens[index].identity, self.language);
            screen.verify(today);
            let section = self.section_mut(SCREENS);
            section.end_with_blank_line();
            section.screens.push(screen);
            taken.insert(name.clone());
            names[index] = Some(name);
        }
        dropped
    }

    fn record_moves(
        &mut self,
        lesson: &Lesson,
        names: &[Option<String>],
        dropped: &HashSet<String>,
        today: Date,
    ) {
        let mut taken = Vec::new();
        for (learnt, from) in lesson.screens.iter().zip(names) {
            let Some(from) = from else { continue };
            for control in learnt.controls.iter().filter(|control| !control.data) {
                taken.extend(control.leads_to.iter().filter_map(|&to| names.get(to)?.clone()).map(|to| {
                    Transition {
                        from: from.clone(),
                        action: format!("{} {}", control.way.verb(), control.element),
                        to,
                        rating: control.rating(today),
                    }
                }));
            }
        }
        taken.sort_by_key(|row| row.rating.verified.is_none());
        let lost = |row: &Transition| {
            let same = lesson.screens.iter().zip(names).filter(|(_, name)| name.as_ref() == Some(&row.from));
            let learnt: Vec<&Learnt> = same.map(|(learnt, _)| learnt).collect();
            row.operation().is_some_and(|(_, element)| has_lost(&learnt, &element))
        };
        self.record_transitions(&taken, |row| {
            dropped.contains(&row.from) || dropped.contains(&row.to) || lost(row)
        });
    }

    fn record_pitfalls(&mut self, lesson: &Lesson, names: &[Option<String>], dropped: &HashSet<String>) {
        let needs_coordinates = match self.language {
            Language::English => " needs coordinates",
            Language::Japanese => " は座標での操作が必要",
        };
        let mut issues = Vec::new();
        let mut surveyed = Vec::new();
        for (learnt, name) in lesson.screens.iter().zip(names) {
            let Some(about) = name.as_deref().map(notes::about) else { continue };
            let blind =
                learnt.controls.iter().filter(|control| control.element.at.is_some() && !control.data);
            issues.extend(
                blind.take(3).map(|control| format!("{about}{}{needs_coordinates}", control.element)),
            );
            issues.extend(learnt.pitfalls.iter().map(|pitfall| format!("{about}{}", escape(pitfall))));
            surveyed.extend(learnt.surveyed.then_some(about));
        }
        let dropped: Vec<String> = dropped.iter().map(|name| notes::about(name)).collect();
        let is_about = |line: &str, screens: &[String]| screens.iter().any(|about| line.contains(about));
        self.record_issues(&issues, |line| {
            is_about(line, &dropped) || (is_about(line, &surveyed) && line.contains(needs_coordinates))
        });
    }
}

/// Whether the screen is known to be without the element. An exploration fills nothing in and
/// samples rows, so it cannot vouch for what only a case reaches; it can for coordinates.
fn has_lost(learnt: &[&Learnt], element: &Element) -> bool {
    let gone = |learnt: &&Learnt| {
        learnt.gone.iter().any(|gone| gone.is(element)) || (learnt.surveyed && element.at.is_some())
    };
    learnt.iter().any(gone) && learnt.iter().all(|learnt| learnt.control(element).is_none())
}

impl Control {
    fn rating(&self, today: Date) -> Rating {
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
struct Writer<'a> {
    /// The map's name for each screen of the lesson.
    names: &'a [Option<String>],
    listed: &'a HashSet<String>,
    dropped: &'a HashSet<String>,
    today: Date,
    language: Language,
}

impl Writer<'_> {
    fn write(&self, screen: &mut MapScreen, learnt: &[&Learnt]) {
        if learnt.is_empty() && self.dropped.is_empty() {
            return;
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
        let presentation = match (first.identity.is_dialog(), self.language) {
            (true, Language::English) => "Dialog",
            (true, Language::Japanese) => "ダイアログ",
            (false, Language::English) => "Full screen",
            (false, Language::Japanese) => "全画面",
        };
        screen.offer(PRESENTATION, presentation, self.language);
        screen.offer(PATTERN, &first.description, self.language);
        let headings: Vec<String> = first.headings.iter().map(ToString::to_string).collect();
        screen.list(OBSERVE, &headings, surveyed, self.language);
        let busy: Vec<String> = first.busy.iter().map(ToString::to_string).collect();
        screen.list(IN_PROGRESS, &busy, false, self.language);
        let faults =
            learnt.iter().flat_map(|learnt| &learnt.controls).filter(|control| !control.data).filter_map(
                |control| Some(format!("{}: {}", control.element, control.fault()?.text(self.language))),
            );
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
            let is_it =
                |entry: &Entry| entry.element.as_ref().is_some_and(|element| element.is(&control.element));
            let entry = match entries.iter().position(is_it) {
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
