//! Which cases a change touches. A case is cleared only by evidence: each screen of its route,
//! reached in the same way, was seen in this run with everything that the case needs of it.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use tapproof_screen::Screen;
use tapproof_screen::text::Quoted;

use crate::layout::without_numbers;
use crate::need::{Need, Outline};
use crate::trail::Stop;
use crate::{AppMap, Change, Element, Identity, Trail, Walk};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Impact {
    /// Everything on its route was seen unchanged.
    Cleared,
    /// No change is known, but part of its route has not been seen.
    Unseen,
    /// It crosses a changed screen.
    Medium,
    /// It uses or checks something that changed.
    High,
}

impl fmt::Display for Impact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cleared | Self::Unseen => "LOW",
            Self::Medium => "MEDIUM",
            Self::High => "HIGH",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assessment {
    pub impact: Impact,
    pub reason: String,
    pub changes: Vec<Change>,
}

impl Assessment {
    pub fn new(impact: Impact, reason: impl Into<String>) -> Self {
        Self { impact, reason: reason.into(), changes: Vec::new() }
    }

    /// The gravest of them, with the changes of all.
    fn worst(all: impl Iterator<Item = Self>, otherwise: &str) -> Self {
        all.fold(Self::new(Impact::Cleared, otherwise), |mut worst, next| {
            if next.impact > worst.impact {
                (worst.impact, worst.reason) = (next.impact, next.reason);
            }
            worst.changes.extend(next.changes);
            worst
        })
    }
}

#[derive(Debug)]
pub(crate) struct Sighting {
    pub identity: Identity,
    pub outline: Outline,
    pub screen: Arc<Screen>,
    /// The screen that the action before it was done on.
    pub from: Option<Identity>,
    /// The tap that had led to that screen, which tells one record from another.
    pub approach: Option<String>,
    pub passing: bool,
}

/// The screens seen in this run, beside the states of them that the stored routes know.
#[derive(Debug, Default)]
pub struct Evidence {
    pub(crate) sightings: Vec<Sighting>,
    pub(crate) by_action: HashMap<String, Vec<usize>>,
    known_states: HashSet<(String, Outline)>,
    known_moves: HashSet<(String, Identity)>,
}

impl Evidence {
    pub fn new<'a>(trails: impl IntoIterator<Item = &'a Trail>) -> Self {
        let mut evidence = Self::default();
        for stop in trails.into_iter().flat_map(|trail| &trail.stops) {
            evidence.known_states.insert((stop.identity.title().to_owned(), stop.outline.clone()));
            evidence
                .known_moves
                .extend(stop.after.iter().map(|(action, _)| (action.clone(), stop.identity.clone())));
        }
        evidence
    }

    pub fn add(&mut self, walk: &Walk) {
        for view in &walk.views {
            let from = view.cause.as_ref().and_then(|cause| Some(walk.views[cause.on?].identity.clone()));
            let action = view.cause.as_ref().map_or_default(|cause| cause.action.clone());
            let alike = self.by_action.entry(action).or_default();
            let repeats = |&index: &usize| {
                let old = &self.sightings[index];
                (&old.identity, &old.from, old.passing) == (&view.identity, &from, view.passing)
                    && old.screen.nodes() == view.screen.nodes()
            };
            if !alike.iter().any(repeats) {
                alike.push(self.sightings.len());
                let (identity, outline, screen) =
                    (view.identity.clone(), view.outline.clone(), Arc::clone(&view.screen));
                let earlier =
                    view.cause.as_ref().and_then(|cause| cause.on).map_or(&[][..], |on| &walk.views[..=on]);
                let arrival =
                    earlier.iter().rev().filter_map(|view| view.cause.as_ref()).find(|cause| !cause.stays);
                let approach =
                    arrival.map(|cause| cause.action.clone()).filter(|action| opens_record(action));
                self.sightings.push(Sighting {
                    identity,
                    outline,
                    screen,
                    from,
                    approach,
                    passing: view.passing,
                });
            }
        }
    }

    pub fn assess(&self, trail: &Trail, map: Option<&AppMap>) -> Assessment {
        let stops = trail.stops.iter().map(|stop| self.assess_stop(trail, stop, map));
        let mut worst = Assessment::worst(stops, "every screen of its route was seen unchanged");
        // A change seen on arrival may be to something that the case uses once it has filled in the form.
        for stop in trail.stops.iter().filter(|_| worst.impact == Impact::Medium).collect::<Vec<_>>() {
            let name = name_in(map, &stop.identity);
            let changed = |element: &&Element| {
                worst.changes.iter().any(|change| change.screen() == Some(&name) && touches(change, element))
            };
            if let Some((need, element)) =
                stop.needs.iter().find_map(|need| Some((need, need.element().filter(changed)?)))
            {
                (worst.impact, worst.reason) = (Impact::High, relies(need, element, &name));
            }
        }
        worst
    }

    fn assess_stop(&self, trail: &Trail, stop: &Stop, map: Option<&AppMap>) -> Assessment {
        let from = stop.after.as_ref().and_then(|(_, on)| Some(&trail.stops[(*on)?].identity));
        let arrivals: Vec<&Sighting> = match &stop.after {
            Some((action, _)) => {
                (self.by_action.get(action).into_iter().flatten().map(|&index| &self.sightings[index]))
                    .filter(|seen| {
                        from.is_none_or(|from| seen.from.as_ref().is_some_and(|seen| seen.matches(from)))
                    })
                    .collect()
            }
            None => self.sightings.iter().collect(),
        };
        let here: Vec<&Sighting> =
            arrivals.iter().copied().filter(|seen| seen.identity.matches(&stop.identity)).collect();
        let same_state =
            |seen: &Sighting| seen.outline == stop.outline && seen.identity.title() == stop.identity.title();
        if here.iter().any(|seen| same_state(seen) && stop.needs.iter().all(|need| need.is_met(&seen.screen)))
        {
            return Assessment::new(Impact::Cleared, "");
        }
        let name = name_in(map, &stop.identity);
        let unseen = Assessment::new(
            Impact::Unseen,
            format!("{} has not been seen as this case finds it", Quoted(&name)),
        );
        let Some((action, _)) = &stop.after else { return unseen };
        // What follows a form depends on what was put into it, so only a state that no route knows is a change.
        let navigated = ["tap ", "open-url ", "launch"].iter().any(|verb| action.starts_with(verb));
        let novel = |seen: &Sighting| {
            !self.known_states.contains(&(seen.identity.title().to_owned(), seen.outline.clone()))
        };
        let approach = stop
            .after
            .as_ref()
            .and_then(|(_, on)| trail.stops[(*on)?].after.as_ref())
            .map(|(action, _)| action);
        let approach = approach.filter(|action| opens_record(action));
        let same_record = |seen: &Sighting| {
            seen.approach.is_none() || approach.is_none() || seen.approach.as_ref() == approach
        };
        let comparable = here.iter().filter(|seen| {
            !seen.passing && same_record(seen) && (novel(seen) || (navigated && same_state(seen)))
        });
        if let Some(seen) =
            comparable.min_by_key(|seen| seen.outline.0.symmetric_difference(&stop.outline.0).count())
        {
            return Some(compare(stop, seen, &name))
                .filter(|found| found.impact > Impact::Unseen)
                .unwrap_or(unseen);
        }
        let astray = arrivals.iter().rfind(|seen| {
            !seen.passing
                && here.is_empty()
                && !self.known_moves.iter().any(|(known, to)| known == action && to.matches(&seen.identity))
        });
        astray.map_or(unseen, |seen| {
            let from = from.map_or_else(|| "the app".to_owned(), |from| name_in(map, from));
            let change = Change::Transition {
                from,
                action: action.clone(),
                old: name,
                new: name_in(map, &seen.identity),
            };
            Assessment { impact: Impact::High, reason: change.to_string(), changes: vec![change] }
        })
    }
}

/// Rows and links open one record among many; tabs and buttons lead to the same screen each time.
fn opens_record(action: &str) -> bool {
    action
        .strip_prefix("tap ")
        .is_some_and(|target| !target.starts_with("Tab") && !target.starts_with("Button"))
}

fn compare(stop: &Stop, seen: &Sighting, name: &str) -> Assessment {
    let mut changes = Vec::new();
    let has = |outline: &Outline, element: &Element| outline.0.iter().any(|(other, _)| other == element);
    for (element, disabled) in seen.outline.0.difference(&stop.outline.0) {
        let state = if *disabled { "is disabled" } else { "is enabled" };
        changes.push(Change::element(
            name,
            element,
            if has(&stop.outline, element) { state } else { "added" },
        ));
    }
    let removed = stop.outline.0.iter().filter(|(element, _)| !has(&seen.outline, element));
    changes.extend(removed.map(|(element, _)| Change::element(name, element, "removed")));
    if seen.identity.title() != stop.identity.title() {
        let title = Element {
            role: "heading".to_owned(),
            label: stop.identity.title().to_owned(),
            ..Element::default()
        };
        changes.push(Change::element(name, &title, format!("now reads {}", Quoted(seen.identity.title()))));
    }
    // What stands in for typed text is absent wherever nothing was typed.
    let mut unmet = stop.needs.iter().filter(|need| !need.is_met(&seen.screen));
    let broken =
        unmet.find_map(|need| Some((need, need.element().filter(|element| !element.is_placeholder())?)));
    let Some((need, element)) = broken else {
        let impact = if changes.is_empty() { Impact::Unseen } else { Impact::Medium };
        return Assessment { impact, reason: format!("it crosses {}, which changed", Quoted(name)), changes };
    };
    if !changes.iter().any(|change| touches(change, element)) {
        changes.push(Change::element(name, element, "is missing or changed"));
    }
    Assessment { impact: Impact::High, reason: relies(need, element, name), changes }
}

fn relies(need: &Need, element: &Element, screen: &str) -> String {
    let verb = if matches!(need, Need::Uses { .. }) { "uses" } else { "checks" };
    format!("it {verb} {element:#} on {}, which changed", Quoted(screen))
}

fn touches(change: &Change, used: &Element) -> bool {
    let same = |element: &Element| {
        element.is(used)
            || (!used.label.is_empty() && without_numbers(&element.label) == without_numbers(&used.label))
    };
    match change {
        Change::Element { element, .. } => same(element),
        Change::Transition { action, old, .. } => {
            !old.is_empty()
                && action
                    .split_once(' ')
                    .and_then(|(_, target)| Element::read(target))
                    .is_some_and(|(element, _)| same(&element))
        }
        _ => false,
    }
}

/// The screen's name in the map, else what it calls itself.
pub(crate) fn name_in(map: Option<&AppMap>, identity: &Identity) -> String {
    let own = [identity.title(), identity.tab().unwrap_or_default(), identity.place()]
        .into_iter()
        .find(|name| !name.is_empty());
    map.and_then(|map| map.recognise(identity, &[]))
        .map_or(own.unwrap_or("Untitled screen"), |screen| screen.name())
        .to_owned()
}

impl Trail {
    /// The impact of the differences between `old` and another map, with no app to look at.
    pub fn assess(&self, old: &AppMap, changes: &[Change]) -> Assessment {
        let assess = |stop: &Stop| {
            let labels: Vec<&str> =
                stop.outline.0.iter().map(|(element, _)| element.label.as_str()).collect();
            let Some(name) = old.recognise(&stop.identity, &labels).map(crate::MapScreen::name) else {
                return Assessment::new(
                    Impact::Unseen,
                    format!("the map does not hold {}", Quoted(&name_in(None, &stop.identity))),
                );
            };
            let here: Vec<&Change> = changes.iter().filter(|change| change.screen() == Some(name)).collect();
            let used = stop.needs.iter().find_map(|need| {
                Some((
                    need,
                    need.element().filter(|element| here.iter().any(|change| touches(change, element)))?,
                ))
            });
            match (used, here.first()) {
                (_, Some(Change::RemovedScreen(_))) => {
                    Assessment::new(Impact::High, format!("it crosses {}, which is gone", Quoted(name)))
                }
                (Some((need, element)), _) => Assessment::new(Impact::High, relies(need, element, name)),
                (None, Some(_)) => {
                    Assessment::new(Impact::Medium, format!("it crosses {}, which changed", Quoted(name)))
                }
                (None, None) => Assessment::new(Impact::Cleared, ""),
            }
        };
        Assessment::worst(self.stops.iter().map(assess), "the maps agree on every screen of its route")
    }
}
