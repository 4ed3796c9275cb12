//! How the running app differs from the stored map and routes.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::impact::name_in;
use crate::layout::without_numbers;
use crate::lesson::{Learnt, Lesson, extend};
use crate::sighting::Sighting;
use crate::{
    AppMap, Change, Crossings, Element, Evidence, MAX_ELEMENTS, MAX_SCREENS, MapScreen, Trail, Transition,
    Way,
};

/// Every difference seen so far. Each body of evidence comes with the trails that it speaks to.
/// The routes tell of what they crossed, past the map's caps; the map tells of the rest.
pub fn drift(seen: &[(&Evidence, Vec<&Trail>)], map: Option<&AppMap>, lesson: &Lesson) -> Vec<Change> {
    let assessed = seen
        .iter()
        .flat_map(|(evidence, trails)| trails.iter().flat_map(|trail| evidence.assess(trail, map).changes));
    let crossings = Crossings::of(seen.iter().flat_map(|(_, trails)| trails).copied());
    let transitions = map.map_or_default(AppMap::transitions);
    let (mut ways_out, mut ways_in) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for row in &transitions {
        ways_out.entry(row.from.as_str()).or_default().push(row);
        ways_in.entry(row.to.as_str()).or_default().push(row);
    }
    let mut drift = Drift { changes: HashMap::new(), names: lesson.names(map), lesson };
    drift.note(assessed);
    let mut sightings: HashMap<Option<usize>, Vec<&Sighting>> = HashMap::new();
    let all = seen.iter().flat_map(|(evidence, _)| &evidence.sightings);
    for sighting in all.filter(|sighting| !sighting.arrival.passing) {
        sightings.entry(lesson.find(&sighting.arrival.identity)).or_default().push(sighting);
    }
    let screens: Vec<&MapScreen> = map.into_iter().flat_map(AppMap::screens).collect();
    let places = map.map_or_default(|map| map.recognise_all(lesson));
    let mut unlisted = Vec::new();
    for (index, learnt) in lesson.screens.iter().enumerate() {
        let crossed = crossings.cover(&learnt.identity);
        let Some(screen) = places.get(index).copied().flatten().map(|at| screens[at]) else {
            unlisted.extend((!crossed).then_some(index));
            continue;
        };
        if !crossed {
            drift.elements(screen, learnt, sightings.get(&Some(index)).map_or(&[], Vec::as_slice));
        }
        drift.ways_out(ways_out.get(screen.name()).map_or(&[], Vec::as_slice), learnt);
    }
    // A full map cannot tell a new screen from one that it had no room for, unless the way to it is new too.
    if screens.len() >= MAX_SCREENS {
        drift.keep_newly_reached(&mut unlisted);
    }
    let new = unlisted.into_iter().map(|index| Change::NewScreen(drift.names[index].clone()));
    let met: HashSet<&str> = drift.names.iter().map(String::as_str).collect();
    let is_gone = |name: &&str| {
        !met.contains(name) && ways_in.get(name).is_some_and(|rows| rows.iter().all(|row| drift.is_cut(row)))
    };
    let removed = screens
        .iter()
        .map(|screen| screen.name())
        .filter(is_gone)
        .map(|name| Change::RemovedScreen(name.to_owned()));
    let all: BTreeSet<Change> = drift.changes.values().flatten().cloned().chain(new).chain(removed).collect();
    all.into_iter().collect()
}

struct Drift<'a> {
    /// By the name of the screen that changed.
    changes: HashMap<String, BTreeSet<Change>>,
    lesson: &'a Lesson,
    names: Vec<String>,
}

impl Drift<'_> {
    fn note(&mut self, changes: impl IntoIterator<Item = Change>) {
        for change in changes {
            self.changes.entry(change.screen().unwrap_or_default().to_owned()).or_default().insert(change);
        }
    }

    fn on(&self, screen: &str) -> impl Iterator<Item = &Change> {
        self.changes.get(screen).into_iter().flatten()
    }

    fn elements(&mut self, screen: &MapScreen, learnt: &Learnt, seen: &[&Sighting]) {
        let entries: Vec<Element> = screen.entries().into_iter().filter_map(|entry| entry.element).collect();
        let named = |element: &Element| element.at.is_none() && !element.is_placeholder();
        let missing = entries
            .iter()
            .filter(|element| named(element) && learnt.control(element).is_none() && !shows(seen, element));
        self.note(missing.map(|element| Change::element(screen.name(), element, "removed")));
        if entries.len() < MAX_ELEMENTS && screen.identity().is_some() {
            // Rows are listed only once they are operated, so an unlisted one need not be new.
            let fixed = |element: &&Element| {
                seen.iter().any(|seen| seen.arrival.outline.0.iter().any(|(fixed, _)| fixed.is_like(element)))
            };
            let shown = learnt.controls.iter().map(|control| &control.element).filter(fixed);
            let added =
                shown.filter(|element| named(element) && !entries.iter().any(|known| known.is_like(element)));
            self.note(added.map(|element| Change::element(screen.name(), element, "added")));
        }
    }

    fn ways_out(&mut self, rows: &[&Transition], learnt: &Learnt) {
        for row in rows {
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
            if !in_place && !now.iter().any(known) && !self.on(&row.from).any(|change| reroutes(change, row))
            {
                let new = now.first().map_or_default(|name| (*name).clone());
                self.note([Change::Transition {
                    from: row.from.clone(),
                    action: row.plain_action(),
                    old: row.to.clone(),
                    new,
                }]);
            }
        }
    }

    /// Keeps the screens that an added element or a changed transition leads to.
    fn keep_newly_reached(&self, screens: &mut Vec<usize>) {
        let (mut added, mut goals) = (HashSet::new(), HashSet::new());
        for change in self.changes.values().flatten() {
            match change {
                Change::Element { element, what, .. } if what == "added" => {
                    added.insert(without_numbers(&element.label))
                }
                Change::Transition { new, .. } => goals.insert(new),
                _ => false,
            };
        }
        let doors = self.lesson.screens.iter().flat_map(|learnt| &learnt.controls);
        let new_doors = doors.filter(|door| added.contains(&without_numbers(&door.element.label)));
        let reached: HashSet<_> = new_doors.flat_map(|door| &door.leads_to).collect();
        screens.retain(|index| {
            reached.contains(index)
                || goals.contains(&self.names[*index])
                || goals.contains(&name_in(None, &self.lesson.screens[*index].identity))
        });
    }

    /// Whether this way is known to be gone.
    fn is_cut(&self, row: &Transition) -> bool {
        let cuts = |change: &Change| match change {
            Change::Element { element, what, .. } => {
                what == "removed" && row.operation().is_some_and(|(_, door)| element.is_like(&door))
            }
            other => reroutes(other, row),
        };
        // A renamed button cuts the known way without taking the screen away.
        let replaces = |change: &Change| matches!(change, Change::Element { what, .. } if what == "added");
        self.on(&row.from).any(cuts) && !self.on(&row.from).any(replaces)
    }
}

fn reroutes(change: &Change, row: &Transition) -> bool {
    matches!(change, Change::Transition { old, .. } if *old == row.to)
}

fn shows(seen: &[&Sighting], element: &Element) -> bool {
    let label = without_numbers(&element.label);
    seen.iter().any(|seen| {
        seen.arrival.outline.0.iter().any(|(fixed, _)| fixed.label == label)
            || seen.screens.iter().any(|screen| !element.selector().find(screen).is_empty())
    })
}

impl Lesson {
    /// Notes what `changes` show to be gone, so that the update takes it out of the map.
    pub fn forget(&mut self, map: &AppMap, changes: &[Change]) {
        let mut removals: HashMap<&str, Vec<&Element>> = HashMap::new();
        for change in changes {
            if let Change::Element { screen, element, what } = change
                && what == "removed"
            {
                removals.entry(screen).or_default().push(element);
            }
        }
        let (screens, places): (Vec<_>, _) = (map.screens().collect(), map.recognise_all(self));
        for (learnt, place) in self.screens.iter_mut().zip(places) {
            let Some(listed) = place.map(|at| screens[at]) else { continue };
            let Some(removals) = removals.get(listed.name()) else { continue };
            let removed = |known: &Element| removals.iter().any(|element| element.is_like(known));
            let entries = listed.entries().into_iter().filter_map(|entry| entry.element);
            let gone: Vec<Element> =
                entries.filter(|known| removed(known) && learnt.control(known).is_none()).collect();
            extend(&mut learnt.gone, gone);
        }
        let screens = changes.iter().filter(|change| matches!(change, Change::RemovedScreen(_)));
        extend(&mut self.gone, screens.filter_map(Change::screen).map(str::to_owned));
    }
}
