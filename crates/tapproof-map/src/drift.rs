//! How the running app differs from the stored map and routes.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::impact::{Evidence, Sighting, name_in};
use crate::layout::without_numbers;
use crate::lesson::{Learnt, Lesson, extend};
use crate::{
    AppMap, Change, Element, Identity, MAX_ELEMENTS, MAX_SCREENS, MapScreen, Trail, Transition, Way,
};

/// Every difference seen so far. Each body of evidence comes with the trails that it speaks to.
/// The routes tell of what they crossed, past the map's caps; the map tells of the rest.
pub fn drift(seen: &[(&Evidence, Vec<&Trail>)], map: Option<&AppMap>, lesson: &Lesson) -> Vec<Change> {
    let assessed = seen
        .iter()
        .flat_map(|(evidence, trails)| trails.iter().flat_map(|trail| evidence.assess(trail, map).changes));
    let mut drift = Drift {
        changes: assessed.collect(),
        crossed: seen.iter().flat_map(|(_, trails)| trails).flat_map(|trail| trail.screens()).collect(),
        names: lesson.names(map),
        transitions: map.map_or_default(AppMap::transitions),
        lesson,
    };
    let mut sightings: HashMap<Option<usize>, Vec<&Sighting>> = HashMap::new();
    for sighting in
        seen.iter().flat_map(|(evidence, _)| &evidence.sightings).filter(|sighting| !sighting.passing)
    {
        sightings.entry(lesson.find(&sighting.identity)).or_default().push(sighting);
    }
    let mut unlisted = Vec::new();
    for (index, learnt) in lesson.screens.iter().enumerate() {
        let crossed = drift.crossed.iter().any(|other| other.matches(&learnt.identity));
        match map.and_then(|map| map.recognise(&learnt.identity, &learnt.labels())) {
            Some(screen) if crossed => drift.ways_out(screen, learnt),
            Some(screen) => {
                drift.elements(screen, learnt, sightings.get(&Some(index)).map_or(&[], Vec::as_slice));
                drift.ways_out(screen, learnt);
            }
            None if crossed => {}
            None => unlisted.push(index),
        }
    }
    // A full map cannot tell a new screen from one that it had no room for, unless the way to it is new too.
    let full = map.is_some_and(|map| map.screens().count() >= MAX_SCREENS);
    unlisted.retain(|&index| !full || drift.has_new_way_to(index));
    let new: Vec<Change> =
        unlisted.into_iter().map(|index| Change::NewScreen(drift.names[index].clone())).collect();
    let removed = map.into_iter().flat_map(AppMap::screens).filter(|screen| drift.is_cut_off(screen.name()));
    let removed: Vec<Change> =
        removed.map(|screen| Change::RemovedScreen(screen.name().to_owned())).collect();
    drift.changes.extend(new.into_iter().chain(removed));
    drift.changes.into_iter().collect()
}

struct Drift<'a> {
    changes: BTreeSet<Change>,
    crossed: HashSet<&'a Identity>,
    lesson: &'a Lesson,
    names: Vec<String>,
    transitions: Vec<Transition>,
}

impl Drift<'_> {
    fn elements(&mut self, screen: &MapScreen, learnt: &Learnt, seen: &[&Sighting]) {
        let entries: Vec<Element> = screen.entries().into_iter().filter_map(|entry| entry.element).collect();
        let named = |element: &Element| element.at.is_none() && !element.is_placeholder();
        let missing = entries
            .iter()
            .filter(|element| named(element) && learnt.control(element).is_none() && !shows(seen, element));
        self.changes.extend(missing.map(|element| Change::element(screen.name(), element, "removed")));
        if entries.len() < MAX_ELEMENTS && screen.identity().is_some() {
            // Rows are listed only once they are operated, so an unlisted one need not be new.
            let fixed = |element: &&Element| {
                seen.iter().any(|seen| seen.outline.0.iter().any(|(fixed, _)| alike(fixed, element)))
            };
            let shown = learnt.controls.iter().map(|control| &control.element).filter(fixed);
            let added =
                shown.filter(|element| named(element) && !entries.iter().any(|known| alike(known, element)));
            self.changes.extend(added.map(|element| Change::element(screen.name(), element, "added")));
        }
    }

    fn ways_out(&mut self, screen: &MapScreen, learnt: &Learnt) {
        let rows: Vec<&Transition> =
            self.transitions.iter().filter(|row| row.from == screen.name()).collect();
        for row in &rows {
            let Some((Way::Tap, element)) = row.operation().filter(|(_, element)| !element.is_placeholder())
            else {
                continue;
            };
            let Some(control) = learnt
                .control(&element)
                .filter(|control| control.effect.is_some() && !crate::dismisses(&element.label))
            else {
                continue;
            };
            let known =
                |to: &&String| rows.iter().any(|other| other.start() == row.start() && other.to == **to);
            let now: Vec<&String> = control.leads_to.iter().filter_map(|&to| self.names.get(to)).collect();
            // A prompt that shows once is not gone because the tap now does its work at once.
            let in_place = now.is_empty() && control.effect != Some(crate::Effect::None);
            if !in_place && !now.iter().any(known) && !self.changes.iter().any(|change| reroutes(change, row))
            {
                let new = now.first().map_or_default(|name| (*name).clone());
                self.changes.insert(Change::Transition {
                    from: row.from.clone(),
                    action: row.plain_action(),
                    old: row.to.clone(),
                    new,
                });
            }
        }
    }

    fn has_new_way_to(&self, index: usize) -> bool {
        let controls = || self.lesson.screens.iter().flat_map(|learnt| &learnt.controls);
        self.changes.iter().any(|change| match change {
            Change::Element { element, what, .. } => {
                what == "added"
                    && controls().any(|door| door.leads_to.contains(&index) && alike(element, &door.element))
            }
            Change::Transition { new, .. } => {
                *new == self.names[index] || *new == name_in(None, &self.lesson.screens[index].identity)
            }
            _ => false,
        })
    }

    /// Whether the screen was not seen, and every way that led to it is known to be gone.
    fn is_cut_off(&self, name: &str) -> bool {
        let is_cut = |row: &Transition| {
            self.changes.iter().any(|change| match change {
                Change::Element { screen, element, what } => {
                    *screen == row.from
                        && what == "removed"
                        && row.operation().is_some_and(|(_, door)| alike(element, &door))
                }
                other => reroutes(other, row),
            })
        };
        // A renamed button cuts the known way without taking the screen away.
        let replaced = |row: &Transition| {
            self.changes.iter().any(|change| matches!(change, Change::Element { screen, what, .. } if *screen == row.from && what == "added"))
        };
        let mut ways_in = self.transitions.iter().filter(|row| row.to == name).peekable();
        self.names.iter().all(|seen| seen != name)
            && ways_in.peek().is_some()
            && ways_in.all(|row| is_cut(row) && !replaced(row))
    }
}

fn reroutes(change: &Change, row: &Transition) -> bool {
    matches!(change, Change::Transition { from, old, .. } if (from, old) == (&row.from, &row.to))
}

fn alike(a: &Element, b: &Element) -> bool {
    a.is(b) || (!a.label.is_empty() && without_numbers(&a.label) == without_numbers(&b.label))
}

fn shows(seen: &[&Sighting], element: &Element) -> bool {
    let label = without_numbers(&element.label);
    seen.iter().any(|seen| {
        seen.outline.0.iter().any(|(fixed, _)| fixed.label == label)
            || !element.selector().find(&seen.screen).is_empty()
    })
}

impl Lesson {
    /// Notes what `changes` show to be gone, so that the update takes it out of the map.
    pub fn forget(&mut self, map: &AppMap, changes: &[Change]) {
        for learnt in &mut self.screens {
            let Some(listed) = map.recognise(&learnt.identity, &learnt.labels()) else { continue };
            let removed = |known: &Element| {
                changes.iter().any(|change| {
                    matches!(change, Change::Element { screen, element, what } if screen == listed.name() && what == "removed" && alike(element, known))
                })
            };
            let entries = listed.entries().into_iter().filter_map(|entry| entry.element);
            let gone: Vec<Element> =
                entries.filter(|known| removed(known) && learnt.control(known).is_none()).collect();
            extend(&mut learnt.gone, gone);
        }
        let screens = changes.iter().filter(|change| matches!(change, Change::RemovedScreen(_)));
        extend(&mut self.gone, screens.filter_map(Change::screen).map(str::to_owned));
    }
}
