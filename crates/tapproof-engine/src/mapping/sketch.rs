//! The map as a report draws it: screens, arrows, coverage and changes.

use std::collections::{BTreeSet, HashMap, hash_map::Entry};

use tapproof_map::{AppMap, Change, Crossings, Identity, Learnt, Lesson};
use tapproof_record::{MapChange, MapReport, MapScreen, MapTransition};

use super::store::Stored;

/// `after` is the updated map, if the run changed it. `drift` is what regression observed, which
/// says more than the two maps can.
pub(super) fn draw(
    stored: &Stored,
    after: Option<&AppMap>,
    seen: &Lesson,
    drift: Option<&[Change]>,
) -> MapReport {
    let map = after.or(stored.map.as_ref());
    let between_maps = || match (&stored.map, after) {
        (Some(before), Some(after)) => before.diff(after),
        (None, Some(after)) => {
            after.screens().map(|screen| Change::NewScreen(screen.name().to_owned())).collect()
        }
        (_, None) => Vec::new(),
    };
    let changes = drift.map_or_else(between_maps, <[Change]>::to_vec);
    let names = seen.names(map);
    let mut sketch = Sketch::default();
    for screen in map.into_iter().flat_map(AppMap::screens) {
        let figure = sketch.figure(screen.name());
        figure.identity = figure.identity.or(screen.identity());
    }
    for (learnt, name) in seen.screens.iter().zip(&names) {
        sketch.figure(name).learnt.push(learnt);
    }
    // Links that were only read, such as each page's way home, would bury the ways that were taken.
    for row in map.map_or_default(AppMap::transitions).iter().filter(|row| row.rating.verified.is_some()) {
        sketch.arrow(&row.from, &row.to, row.plain_action(), MapChange::None);
    }
    for (learnt, from) in seen.screens.iter().zip(&names) {
        for control in learnt.controls.iter().filter(|control| control.operated.is_some()) {
            for to in control.leads_to.iter().filter_map(|&to| names.get(to)) {
                sketch.arrow(
                    from,
                    to,
                    format!("{} {:#}", control.way.verb(), control.element),
                    MapChange::None,
                );
            }
        }
    }
    for change in &changes {
        sketch.mark(change);
    }
    MapReport {
        screens: sketch.screens(stored),
        transitions: sketch.arrows,
        changes: changes.iter().map(ToString::to_string).collect(),
        ..MapReport::default()
    }
}

#[derive(Default)]
struct Sketch<'a> {
    figures: Vec<Figure<'a>>,
    by_name: HashMap<&'a str, usize>,
    arrows: Vec<MapTransition>,
    by_ends: HashMap<(usize, usize), usize>,
}

#[derive(Default)]
struct Figure<'a> {
    name: &'a str,
    identity: Option<&'a Identity>,
    learnt: Vec<&'a Learnt>,
    change: Option<MapChange>,
}

fn id(figure: usize) -> String {
    format!("s{}", figure + 1)
}

impl<'a> Sketch<'a> {
    fn figure(&mut self, name: &'a str) -> &mut Figure<'a> {
        let at = *self.by_name.entry(name).or_insert_with(|| {
            self.figures.push(Figure { name, ..Figure::default() });
            self.figures.len() - 1
        });
        &mut self.figures[at]
    }

    fn arrow(&mut self, from: &str, to: &str, action: String, change: MapChange) {
        let (Some(&from), Some(&to)) = (self.by_name.get(from), self.by_name.get(to)) else { return };
        match self.by_ends.entry((from, to)) {
            Entry::Occupied(known) if change != MapChange::None => self.arrows[*known.get()].change = change,
            Entry::Occupied(_) => {}
            Entry::Vacant(new) => {
                new.insert(self.arrows.len());
                self.arrows.push(MapTransition { from: id(from), to: id(to), action, change });
            }
        }
    }

    /// Removed screens sort before the transitions that led to them.
    fn mark(&mut self, change: &'a Change) {
        let Some(name) = change.screen() else { return };
        let mark = match change {
            Change::NewScreen(_) => MapChange::New,
            Change::RemovedScreen(_) => MapChange::Removed,
            _ => MapChange::Changed,
        };
        if mark == MapChange::Removed || self.by_name.contains_key(name) {
            self.figure(name).change.get_or_insert(mark);
        }
        if let Change::Transition { from, action, old, new } = change {
            self.arrow(from, old, action.clone(), MapChange::Removed);
            self.arrow(from, new, action.clone(), MapChange::New);
        }
    }

    fn screens(&self, stored: &Stored) -> Vec<MapScreen> {
        let (routes, trails): (Vec<_>, Vec<_>) = stored.trails().unzip();
        let crossings = Crossings::of(&trails);
        let screen = |(at, Figure { name, identity, learnt, change }): (usize, &Figure)| {
            let identity = identity.or(learnt.first().map(|learnt| &learnt.identity));
            let crossing = identity.into_iter().flat_map(|identity| crossings.trails(identity));
            let cases: BTreeSet<&String> = crossing
                .map(|at| &routes[at].case)
                .chain(learnt.iter().flat_map(|learnt| &learnt.cases))
                .collect();
            MapScreen {
                id: id(at),
                name: (*name).to_owned(),
                change: change.unwrap_or_default(),
                screenshot: learnt.iter().find_map(|learnt| learnt.picture.clone()),
                cases: cases.into_iter().cloned().collect(),
            }
        };
        self.figures.iter().enumerate().map(screen).collect()
    }
}
