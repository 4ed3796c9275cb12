//! The screens seen in this run, held against the stored routes. A case is cleared only by evidence:
//! each screen of its route, reached in the same way, was seen with everything that the case needs of it.

use std::collections::{HashMap, HashSet};

use tapproof_screen::text::Quoted;

use crate::identity::Catalog;
use crate::impact::{compare, name_in, relies, touches};
use crate::outline::Outline;
use crate::sighting::{Arrival, Sighting, opens_record};
use crate::{AppMap, Assessment, Change, Identity, Impact, Trail, Walk};

/// Things by an action and the number of the screen that it was done on, or `None` for any screen.
#[derive(Debug)]
struct ByMove<T>(HashMap<String, HashMap<Option<usize>, Vec<T>>>);

impl<T> Default for ByMove<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T> ByMove<T> {
    fn add(&mut self, action: &str, from: Option<usize>, thing: T) {
        self.0.entry(action.to_owned()).or_default().entry(from).or_default().push(thing);
    }

    fn get(&self, action: &str, from: Option<usize>) -> &[T] {
        self.0.get(action).and_then(|moves| moves.get(&from)).map_or(&[], Vec::as_slice)
    }
}

#[derive(Debug, Default)]
pub struct Evidence {
    pub(crate) sightings: Vec<Sighting>,
    numbers: HashMap<Arrival, usize>,
    /// The screens of both the routes and the sightings.
    screens: Catalog,
    by_move: ByMove<usize>,
    by_screen: HashMap<usize, Vec<usize>>,
    /// A number for each title and outline that a route knows.
    known_states: HashMap<(String, Outline), usize>,
    /// Each action of a route, with the screen that it led to.
    known_ends: HashSet<(String, usize)>,
    /// The trails that make each move, with the state that it led to.
    takers: ByMove<(usize, usize)>,
}

impl Evidence {
    pub fn new<'a>(trails: impl IntoIterator<Item = &'a Trail>) -> Self {
        let mut evidence = Self::default();
        for (number, trail) in trails.into_iter().enumerate() {
            let screens: Vec<usize> = trail.screens().map(|screen| evidence.screens.add(screen)).collect();
            for (stop, &screen) in trail.stops.iter().zip(&screens) {
                let (state, next) =
                    ((stop.identity.title().to_owned(), stop.outline.clone()), evidence.known_states.len());
                let state = *evidence.known_states.entry(state).or_insert(next);
                if let Some((action, on)) = &stop.after {
                    evidence.known_ends.insert((action.clone(), screen));
                    evidence.takers.add(action, on.map(|on| screens[on]), (number, state));
                }
            }
        }
        evidence
    }

    /// Returns the trails in which the walk may show a change, by their places among those given at
    /// the start. Any other it can only clear.
    pub fn add(&mut self, walk: &Walk) -> Vec<usize> {
        let mut touched = Vec::new();
        for (index, view) in walk.views.iter().enumerate() {
            let arrival = Arrival::of(walk, index);
            let known = self.numbers.get(&arrival).copied();
            let number = known.unwrap_or_else(|| self.admit(arrival, &mut touched));
            self.sightings[number].add(&view.screen);
        }
        touched
    }

    fn admit(&mut self, arrival: Arrival, touched: &mut Vec<usize>) -> usize {
        let (number, action) = (self.sightings.len(), &arrival.action);
        self.by_screen.entry(self.screens.add(&arrival.identity)).or_default().push(number);
        self.by_move.add(action, None, number);
        if let Some(from) = &arrival.from {
            self.by_move.add(action, Some(self.screens.add(from)), number);
        }
        let state = self.known_states.get(&(arrival.identity.title().to_owned(), arrival.outline.clone()));
        let astray = !self
            .screens
            .matching(&arrival.identity)
            .any(|to| self.known_ends.contains(&(action.clone(), to)));
        let surprising = state.is_none() || astray;
        if !arrival.passing && (surprising || arrival.is_navigation()) {
            let from = arrival.from.iter().flat_map(|from| self.screens.matching(from)).map(Some);
            let takers = from.chain([None]).flat_map(|from| self.takers.get(action, from));
            touched.extend(
                takers.filter(|(_, known)| surprising || Some(known) == state).map(|(trail, _)| trail),
            );
        }
        self.sightings.push(Sighting::new(arrival.clone(), state.is_none(), astray));
        self.numbers.insert(arrival, number);
        number
    }

    pub fn assess(&self, trail: &Trail, map: Option<&AppMap>) -> Assessment {
        let stops = (0..trail.stops.len()).filter(|&at| !self.clears(trail, at));
        let stops = stops.map(|at| self.assess_stop(trail, at, map));
        let mut worst = Assessment::worst(stops, "every screen of its route was seen unchanged");
        // A change seen on arrival may be to something that the case uses once it has filled in the form.
        for stop in if worst.impact == Impact::Medium { &trail.stops[..] } else { &[] } {
            let name = name_in(map, &stop.identity);
            let changes = || worst.changes.iter().filter(|change| change.screen() == Some(&name));
            if let Some(reason) = stop
                .needs
                .iter()
                .find_map(|need| relies(need, &name, |used| changes().any(|c| touches(c, used))))
            {
                (worst.impact, worst.reason) = (Impact::High, reason);
            }
        }
        worst
    }

    /// The sightings that followed the stop's action; if it has none, those of its screen.
    fn arrivals<'a>(&'a self, trail: &'a Trail, at: usize) -> Box<dyn Iterator<Item = &'a usize> + 'a> {
        let stop = &trail.stops[at];
        match (stop.action(), trail.before(at)) {
            (Some(action), Some(from)) => Box::new(
                self.screens.matching(&from.identity).flat_map(|from| self.by_move.get(action, Some(from))),
            ),
            (Some(action), None) => Box::new(self.by_move.get(action, None).iter()),
            (None, _) => Box::new(
                self.screens
                    .matching(&stop.identity)
                    .filter_map(|screen| self.by_screen.get(&screen))
                    .flatten(),
            ),
        }
    }

    fn clears(&self, trail: &Trail, at: usize) -> bool {
        let (stop, stay) = (&trail.stops[at], trail.stay(at));
        self.arrivals(trail, at).map(|&number| &self.sightings[number]).any(|seen| {
            seen.arrival.stay >= stay
                && seen.arrival.has_state_of(stop)
                && seen.arrival.identity.matches(&stop.identity)
                && seen.meets(&stop.needs)
        })
    }

    /// What the evidence says of a stop that it does not clear.
    fn assess_stop(&self, trail: &Trail, at: usize, map: Option<&AppMap>) -> Assessment {
        let stop = &trail.stops[at];
        let name = name_in(map, &stop.identity);
        let unseen = Assessment::new(
            Impact::Unseen,
            format!("{} has not been seen as this case finds it", Quoted(&name)),
        );
        let Some(action) = stop.action() else { return unseen };
        let mut numbers: Vec<usize> = self.arrivals(trail, at).copied().collect();
        numbers.sort_unstable();
        let (here, elsewhere): (Vec<&Sighting>, Vec<&Sighting>) = (numbers.into_iter())
            .map(|number| &self.sightings[number])
            .partition(|seen| seen.arrival.identity.matches(&stop.identity));
        let approach = trail.before(at).and_then(|from| from.action()).filter(|action| opens_record(action));
        let comparable = here.iter().filter(|Sighting { arrival, novel, .. }| {
            let same_record = arrival.approach.as_deref().zip(approach).is_none_or(|(seen, own)| seen == own);
            // After a form, only a state that no route knows is a change.
            !arrival.passing
                && same_record
                && (*novel || (arrival.is_navigation() && arrival.has_state_of(stop)))
        });
        if let Some(seen) =
            comparable.min_by_key(|seen| seen.arrival.outline.0.symmetric_difference(&stop.outline.0).count())
        {
            return compare(stop, seen, &name).unwrap_or(unseen);
        }
        let astray = elsewhere.iter().rfind(|seen| here.is_empty() && seen.astray && !seen.arrival.passing);
        astray.map_or(unseen, |seen| {
            let named = |identity: &Identity| name_in(map, identity);
            let change = Change::Transition {
                from: trail.before(at).map_or_else(|| "the app".to_owned(), |from| named(&from.identity)),
                action: action.to_owned(),
                old: name,
                new: named(&seen.arrival.identity),
            };
            Assessment { impact: Impact::High, reason: change.to_string(), changes: vec![change] }
        })
    }
}
