//! Writes a lesson into the map, within its caps.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use jiff::ZonedDateTime;
use jiff::civil::Date;

use super::screen::set_tally;
use super::words::{SCREENS, SUMMARY};
use super::writer::{Writer, has_lost};
use super::{AppMap, Language, MAX_SCREENS, MapScreen, Transition, notes};
use crate::lesson::{Learnt, Lesson};
use crate::quote::escape;
use crate::score::Tally;
use crate::titles::{Taken, is_given};

impl AppMap {
    /// Applies what a run learnt, and says whether anything changed. Applying it again changes nothing.
    pub fn update(&mut self, lesson: &Lesson, now: &ZonedDateTime) -> bool {
        let before = self.to_string();
        let (today, language) = (now.date(), self.language);
        let (places, dropped) = self.admit_screens(lesson, today);
        let all: Vec<String> = self.screens().map(|screen| screen.name().to_owned()).collect();
        let names: Vec<Option<String>> = places.iter().map(|&place| Some(all[place?].clone())).collect();
        let mut taught: Vec<Vec<&Learnt>> = vec![Vec::new(); all.len()];
        for (learnt, &place) in lesson.screens.iter().zip(&places) {
            place.inspect(|&place| taught[place].push(learnt));
        }
        let listed: HashSet<String> = all.into_iter().collect();
        let writer = Writer { names: &names, listed: &listed, dropped: &dropped, today, language };
        self.screens_mut().zip(&taught).for_each(|(screen, learnt)| writer.write(screen, learnt));
        self.record_moves(lesson, &writer);
        self.record_pitfalls(lesson, &names, &dropped);
        if lesson.screens.iter().any(|learnt| learnt.surveyed) {
            let unlisted = lesson.screens.iter().zip(&names).filter(|(_, name)| name.is_none());
            let tally: Tally = unlisted.map(|(learnt, _)| learnt.tally()).sum();
            if self.unlisted_tally().is_some() || tally != Tally::default() {
                set_tally(&mut self.section_mut(SUMMARY).lines, &tally);
            }
        }
        let changed = self.to_string() != before;
        if changed {
            self.refresh(now);
        }
        changed
    }

    /// Adds new screens while there is room, or a spare screen to make room with. Returns the place
    /// in the map of each screen of the lesson that has one, and the names of those that went.
    fn admit_screens(&mut self, lesson: &Lesson, today: Date) -> (Vec<Option<usize>>, HashSet<String>) {
        let mut places = self.recognise_all(lesson);
        let mut new: Vec<usize> = (0..places.len()).filter(|&index| places[index].is_none()).collect();
        new.sort_by_key(|&index| Reverse(lesson.screens[index].cases.len()));
        let mut taken = Taken::of(self.screens().map(MapScreen::name));
        let mut count = self.screens().count();
        let mut dropped = HashSet::new();
        if count + new.len() > MAX_SCREENS || !lesson.gone.is_empty() {
            let mut spare = self.spare_screens(lesson, &places, today);
            while let Some(name) =
                spare.pop_if(|name| count + new.len() > MAX_SCREENS || lesson.gone.contains(name))
            {
                count -= 1;
                dropped.insert(name);
            }
        }
        if !dropped.is_empty() {
            for section in &mut self.sections {
                section.screens.retain(|screen| !dropped.contains(screen.name()));
            }
            places = self.recognise_all(lesson);
        }
        new.truncate(MAX_SCREENS.saturating_sub(count));
        if !new.is_empty() {
            let names = lesson.own_names();
            // People may have split the screens between several sections, and the last keeps the others' places.
            self.section_mut(SCREENS);
            let section = self.sections.iter_mut().rfind(|section| section.kind == Some(SCREENS));
            let Some(section) = section else { return (places, dropped) };
            for (index, place) in new.into_iter().zip(count..) {
                section.end_with_blank_line();
                section.screens.push(MapScreen::new(&taken.claim(&names[index])));
                places[index] = Some(place);
            }
        }
        (places, dropped)
    }

    /// The names of the screens that may go, the first to go last: they hold nothing of a person's,
    /// and are gone from the app or were last seen before today.
    fn spare_screens(&self, lesson: &Lesson, places: &[Option<usize>], today: Date) -> Vec<String> {
        let (transitions, seen): (_, HashSet<_>) = (self.transitions(), places.iter().flatten().collect());
        let mut counts: HashMap<&str, usize> = HashMap::new();
        self.screens().for_each(|screen| *counts.entry(screen.name()).or_default() += 1);
        let is_gone = |screen: &MapScreen| lesson.gone.iter().any(|name| name == screen.name());
        let is_ours = |screen: &MapScreen| {
            counts[screen.name()] == 1
                && screen.is_generated(&|name| counts.contains_key(name))
                // A model's name cannot be told from a person's, so it makes way only with its screen.
                && ((screen.was_named_by_a_model() && is_gone(screen))
                    || screen
                        .identity()
                        .is_some_and(|identity| !is_given(screen.name(), identity, &transitions)))
        };
        let unseen =
            self.screens().enumerate().filter(|(at, _)| !seen.contains(at)).map(|(_, screen)| screen);
        let mut spare: Vec<&MapScreen> = unseen
            .filter(|screen| (screen.verified() < Some(today) || is_gone(screen)) && is_ours(screen))
            .collect();
        spare.sort_by_key(|screen| (is_gone(screen), Reverse(screen.verified())));
        spare.iter().map(|screen| screen.name().to_owned()).collect()
    }

    fn record_moves(&mut self, lesson: &Lesson, writer: &Writer) {
        let Writer { names, listed, dropped, today, .. } = writer;
        let mut taken = Vec::new();
        let mut taught: HashMap<&str, Vec<&Learnt>> = HashMap::new();
        for (learnt, from) in lesson.screens.iter().zip(*names) {
            let Some(from) = from else { continue };
            taught.entry(from).or_default().push(learnt);
            for control in learnt.controls.iter().filter(|control| !control.data) {
                taken.extend(control.leads_to.iter().filter_map(|&to| names.get(to)?.clone()).map(|to| {
                    Transition {
                        from: from.clone(),
                        action: format!("{} {}", control.way.verb(), control.element),
                        to,
                        rating: control.rating(*today),
                    }
                }));
            }
        }
        taken.sort_by_key(|row| row.rating.verified.is_none());
        let lost = |row: &Transition| {
            let learnt = taught.get(row.from.as_str()).map_or(&[][..], Vec::as_slice);
            row.operation().is_some_and(|(_, element)| has_lost(learnt, &element))
        };
        // When a person renames a screen, its rows are written again under the new name.
        let moves: HashSet<_> = taken.iter().map(|row| (&row.action, &row.to)).collect();
        let renamed =
            |row: &Transition| !listed.contains(&row.from) && moves.contains(&(&row.action, &row.to));
        self.record_transitions(&taken, |row| {
            dropped.contains(&row.from) || dropped.contains(&row.to) || lost(row) || renamed(row)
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
