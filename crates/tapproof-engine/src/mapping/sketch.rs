//! The map as a report draws it: screens, arrows, coverage and changes.

use tapproof_map::{AppMap, Change, Lesson};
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
    let mut screens: Vec<MapScreen> = Vec::new();
    let listed = map.into_iter().flat_map(AppMap::screens).map(tapproof_map::MapScreen::name);
    let removed =
        changes.iter().filter(|change| matches!(change, Change::RemovedScreen(_))).filter_map(Change::screen);
    for name in listed.chain(names.iter().map(String::as_str)).chain(removed) {
        if screens.iter().all(|screen| screen.name != name) {
            let change = changes.iter().find(|change| change.screen() == Some(name)).map_or(
                MapChange::None,
                |change| match change {
                    Change::NewScreen(_) => MapChange::New,
                    Change::RemovedScreen(_) => MapChange::Removed,
                    _ => MapChange::Changed,
                },
            );
            screens.push(MapScreen {
                id: format!("s{}", screens.len() + 1),
                name: name.to_owned(),
                change,
                ..MapScreen::default()
            });
        }
    }
    let trails: Vec<_> = stored.trails().collect();
    for screen in &mut screens {
        let learnt = || {
            seen.screens
                .iter()
                .zip(&names)
                .filter(|(_, name)| **name == screen.name)
                .map(|(learnt, _)| learnt)
        };
        let listed =
            map.and_then(|map| map.screens().find(|listed| listed.name() == screen.name)?.identity());
        let identity = listed.or_else(|| learnt().next().map(|learnt| &learnt.identity));
        let crossing = trails
            .iter()
            .filter(|(_, trail)| trail.screens().any(|other| identity.is_some_and(|own| own.matches(other))));
        let mut cases: Vec<String> = crossing
            .map(|(route, _)| &route.case)
            .chain(learnt().flat_map(|learnt| &learnt.cases))
            .cloned()
            .collect();
        cases.sort();
        cases.dedup();
        (screen.screenshot, screen.cases) = (learnt().find_map(|learnt| learnt.picture.clone()), cases);
    }
    let id = |name: &str| screens.iter().find(|screen| screen.name == name).map(|screen| screen.id.clone());
    let mut transitions: Vec<MapTransition> = Vec::new();
    let mut arrow = |from: &str, to: &str, action: String, change: MapChange| {
        let (Some(from), Some(to)) = (id(from), id(to)) else { return };
        match transitions.iter_mut().find(|known| (&known.from, &known.to) == (&from, &to)) {
            Some(known) if change != MapChange::None => known.change = change,
            Some(_) => {}
            None => transitions.push(MapTransition { from, to, action, change }),
        }
    };
    // Links that were only read, such as each page's way home, would bury the ways that were taken.
    for row in map.map_or_default(AppMap::transitions).iter().filter(|row| row.rating.verified.is_some()) {
        arrow(&row.from, &row.to, row.plain_action(), MapChange::None);
    }
    for (learnt, from) in seen.screens.iter().zip(&names) {
        for control in learnt.controls.iter().filter(|control| control.operated.is_some()) {
            for to in control.leads_to.iter().filter_map(|&to| names.get(to)) {
                arrow(from, to, format!("{} {:#}", control.way.verb(), control.element), MapChange::None);
            }
        }
    }
    for change in &changes {
        if let Change::Transition { from, action, old, new } = change {
            arrow(from, old, action.clone(), MapChange::Removed);
            arrow(from, new, action.clone(), MapChange::New);
        }
    }
    MapReport {
        screens,
        transitions,
        changes: changes.iter().map(ToString::to_string).collect(),
        ..MapReport::default()
    }
}
