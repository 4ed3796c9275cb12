//! Which routes cross a screen, and what they found there.

use std::collections::{BTreeSet, HashSet};

use crate::identity::Catalog;
use crate::layout::without_numbers;
use crate::trail::Stay;
use crate::{Element, Identity, Trail, Walk};

#[derive(Debug, Default)]
pub struct Crossings<'a> {
    catalog: Catalog,
    screens: Vec<Crossed<'a>>,
}

#[derive(Debug, Default)]
struct Crossed<'a> {
    trails: BTreeSet<usize>,
    controls: HashSet<&'a str>,
    /// The actions after which a case expects something to stay away.
    watched_after: HashSet<&'a str>,
}

impl<'a> Crossings<'a> {
    pub fn of(trails: impl IntoIterator<Item = &'a Trail>) -> Self {
        let mut all = Self::default();
        for (number, trail) in trails.into_iter().enumerate() {
            for (at, stop) in trail.stops.iter().enumerate() {
                let screen = all.catalog.add(&stop.identity);
                all.screens.resize_with(all.screens.len().max(screen + 1), Crossed::default);
                let crossed = &mut all.screens[screen];
                crossed.trails.insert(number);
                crossed.controls.extend(stop.outline.0.iter().map(|(element, _)| element.label.as_str()));
                crossed.watched_after.extend(stop.action().filter(|_| trail.stay(at) == Stay::Watched));
            }
        }
        all
    }

    fn of_screen(&self, screen: &Identity) -> impl Iterator<Item = &Crossed<'a>> {
        self.catalog.matching(screen).map(|number| &self.screens[number])
    }

    /// The trails that cross the screen, by their places among those given. One may come twice.
    pub fn trails(&self, screen: &Identity) -> impl Iterator<Item = usize> {
        self.of_screen(screen).flat_map(|crossed| &crossed.trails).copied()
    }

    pub fn cover(&self, screen: &Identity) -> bool {
        self.of_screen(screen).next().is_some()
    }

    /// Tells the controls that the screen lacked whenever a case crossed it. If none did, none is new.
    pub fn new_on(&self, screen: &Identity) -> impl Fn(&Element) -> bool {
        let crossed: Vec<_> = self.of_screen(screen).collect();
        move |control| {
            let label = without_numbers(&control.label);
            !crossed.is_empty() && crossed.iter().all(|crossed| !crossed.controls.contains(label.as_str()))
        }
    }

    /// Whether a case that ends where the walk is now expects something to stay away.
    pub fn ask_to_watch(&self, walk: &Walk) -> bool {
        walk.views.last().is_some_and(|view| {
            let action = view.cause.as_ref().map_or("", |cause| &cause.action);
            self.of_screen(&view.identity).any(|crossed| crossed.watched_after.contains(action))
        })
    }
}
