//! How the running app differs from the stored map and routes.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::impact::{Evidence, Sighting, name_in};
use crate::layout::without_numbers;
use crate::lesson::{Lesson, extend};
use crate::{AppMap, Change, Element, MAX_ELEMENTS, MAX_SCREENS, MapScreen, Trail, Way};

impl Evidence {
    /// Every difference seen so far. The routes speak for what they crossed, past the map's caps;
    /// the map speaks for the rest.
    pub fn changes(&self, map: Option<&AppMap>, trails: &[&Trail], lesson: &Lesson) -> Vec<Change> {
        let mut changes: BTreeSet<Change> =
            trails.iter().flat_map(|trail| self.assess(trail, map).changes).collect();
        let crossed: HashSet<_> = trails.iter().flat_map(|trail| trail.screens()).collect();
        let is_crossed = |identity: &crate::Identity| crossed.iter().any(|other| other.matches(identity));
        let listed: Vec<Option<&MapScreen>> = lesson
            .screens
            .iter()
            .map(|learnt| map.and_then(|map| map.recognise(&learnt.identity, &learnt.labels())))
            .collect();
        let name = |index: usize| {
            listed[index].map_or_else(|| lesson.name(index), |screen| screen.name().to_owned())
        };
        let transitions = map.map(AppMap::transitions).unwrap_or_default();
        let mut seen: HashMap<usize, Vec<&Sighting>> = HashMap::new();
        for sighting in self.sightings.iter().filter(|sighting| !sighting.passing) {
            lesson
                .find(&sighting.identity)
                .into_iter()
                .for_each(|index| seen.entry(index).or_default().push(sighting));
        }
        for (index, learnt) in lesson.screens.iter().enumerate() {
            let Some(screen) = listed[index] else { continue };
            let seen = seen.get(&index).map_or(&[][..], Vec::as_slice);
            let entries: Vec<Element> =
                screen.entries().into_iter().filter_map(|entry| entry.element).collect();
            if !is_crossed(&learnt.identity) {
                let missing = entries.iter().filter(|element| {
                    element.at.is_none() && !element.is_placeholder() && !shows(seen, element)
                });
                changes.extend(missing.map(|element| Change::element(screen.name(), element, "removed")));
                let complete = entries.len() < MAX_ELEMENTS && screen.identity().is_some();
                let fixed = learnt
                    .controls
                    .iter()
                    .filter(|control| complete && !control.data && !control.element.is_placeholder());
                let added = fixed.filter(|control| {
                    control.element.near.is_empty()
                        && !entries.iter().any(|known| alike(known, &control.element))
                });
                changes
                    .extend(added.map(|control| Change::element(screen.name(), &control.element, "added")));
            }
            for row in transitions.iter().filter(|row| row.from == screen.name()) {
                let Some((Way::Tap, element)) = row.operation() else { continue };
                let Some(control) = learnt
                    .control(&element)
                    .filter(|control| control.effect.is_some() && !crate::dismisses(&element.label))
                else {
                    continue;
                };
                let known = |to: &String| {
                    transitions.iter().any(|other| other.start() == row.start() && other.to == *to)
                };
                let now: Vec<String> = control.leads_to.iter().map(|&to| name(to)).collect();
                let told = |change: &Change| matches!(change, Change::Transition { from, old, .. } if (from, old) == (&row.from, &row.to));
                if !now.iter().any(known) && !changes.iter().any(told) {
                    let new = now.into_iter().next().unwrap_or_default();
                    changes.insert(Change::Transition {
                        from: row.from.clone(),
                        action: row.action.clone(),
                        old: row.to.clone(),
                        new,
                    });
                }
            }
        }
        // A full map cannot tell a new screen from one that it had no room for, unless the way to it is new too.
        let full = map.is_some_and(|map| map.screens().count() >= MAX_SCREENS);
        for index in (0..listed.len())
            .filter(|&index| listed[index].is_none() && !is_crossed(&lesson.screens[index].identity))
        {
            let doors = || {
                lesson
                    .screens
                    .iter()
                    .flat_map(|learnt| &learnt.controls)
                    .filter(|control| control.leads_to.contains(&index))
            };
            let is_new_way = |change: &Change| match change {
                Change::Element { element, what, .. } => {
                    what == "added" && doors().any(|door| alike(element, &door.element))
                }
                Change::Transition { new, .. } => {
                    *new == name(index) || *new == name_in(None, &lesson.screens[index].identity)
                }
                _ => false,
            };
            if !full || changes.iter().any(is_new_way) {
                changes.insert(Change::NewScreen(name(index)));
            }
        }
        for screen in map.iter().flat_map(|map| map.screens()) {
            let is_cut = |row: &crate::Transition| {
                changes.iter().any(|change| match change {
                    Change::Transition { from, old, .. } => (from, old) == (&row.from, &row.to),
                    Change::Element { screen, element, what } => {
                        *screen == row.from
                            && what == "removed"
                            && row.operation().is_some_and(|(_, door)| alike(element, &door))
                    }
                    _ => false,
                })
            };
            let mut ways_in = transitions.iter().filter(|row| row.to == screen.name()).peekable();
            let unseen = !listed.iter().flatten().any(|seen| seen.name() == screen.name());
            if unseen && ways_in.peek().is_some() && ways_in.all(is_cut) {
                changes.insert(Change::RemovedScreen(screen.name().to_owned()));
            }
        }
        changes.into_iter().collect()
    }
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
