//! How far a change touches a case, and why.

use std::fmt;

use tapproof_screen::text::Quoted;

use crate::need::Need;
use crate::outline::Outline;
use crate::sighting::Sighting;
use crate::trail::Stop;
use crate::{AppMap, Change, Element, Identity, MapScreen, Trail};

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
    pub(crate) fn worst(all: impl Iterator<Item = Self>, otherwise: &str) -> Self {
        all.fold(Self::new(Impact::Cleared, otherwise), |mut worst, next| {
            if next.impact > worst.impact {
                (worst.impact, worst.reason) = (next.impact, next.reason);
            }
            worst.changes.extend(next.changes);
            worst
        })
    }
}

/// How the sighting differs from the stop, if it does in a way that is not data.
pub(crate) fn compare(stop: &Stop, sighting: &Sighting, name: &str) -> Option<Assessment> {
    let (seen, screen) = (&sighting.arrival, sighting.screens.first()?);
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
        let title = Element::heading(stop.identity.title());
        changes.push(Change::element(name, &title, format!("now reads {}", Quoted(seen.identity.title()))));
    }
    // What stands in for typed text is absent wherever nothing was typed.
    let mut unmet = stop.needs.iter().filter(|need| !need.is_met(screen));
    let broken =
        unmet.find_map(|need| Some((need.element()?, relies(need, name, |used| !used.is_placeholder())?)));
    let Some((element, reason)) = broken else {
        return (!changes.is_empty()).then(|| Assessment { changes, ..crosses(name) });
    };
    if !changes.iter().any(|change| touches(change, element)) {
        changes.push(Change::element(name, element, "is missing or changed"));
    }
    Some(Assessment { impact: Impact::High, reason, changes })
}

fn crosses(screen: &str) -> Assessment {
    Assessment::new(Impact::Medium, format!("it crosses {}, which changed", Quoted(screen)))
}

/// Why the case is affected, if the need is of an element that `changed`.
pub(crate) fn relies(need: &Need, screen: &str, changed: impl Fn(&Element) -> bool) -> Option<String> {
    let element = need.element().filter(|element| changed(element))?;
    let verb = if need.is_check() { "checks" } else { "uses" };
    Some(format!("it {verb} {element:#} on {}, which changed", Quoted(screen)))
}

pub(crate) fn touches(change: &Change, used: &Element) -> bool {
    match change {
        Change::Element { element, .. } => element.is_like(used),
        Change::Transition { action, old, .. } => {
            let target = action.split_once(' ').and_then(|(_, target)| Element::read(target));
            !old.is_empty() && target.is_some_and(|(element, _)| element.is_like(used))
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
            let Some(name) = old.recognise(&stop.identity, &labels).map(MapScreen::name) else {
                return Assessment::new(
                    Impact::Unseen,
                    format!("the map does not hold {}", Quoted(&name_in(None, &stop.identity))),
                );
            };
            let here: Vec<&Change> = changes.iter().filter(|change| change.screen() == Some(name)).collect();
            let is_touched = |used: &Element| here.iter().any(|change| touches(change, used));
            let used = stop.needs.iter().find_map(|need| relies(need, name, is_touched));
            match (used, here.first()) {
                (_, Some(Change::RemovedScreen(_))) => {
                    Assessment::new(Impact::High, format!("it crosses {}, which is gone", Quoted(name)))
                }
                (Some(reason), _) => Assessment::new(Impact::High, reason),
                (None, Some(_)) => crosses(name),
                (None, None) => Assessment::new(Impact::Cleared, ""),
            }
        };
        Assessment::worst(self.stops.iter().map(assess), "the maps agree on every screen of its route")
    }
}
