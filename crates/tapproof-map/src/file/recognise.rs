//! Which screen of the map a screen of the app is.

use std::cmp::Reverse;

use super::{AppMap, MapScreen};
use crate::identity::Catalog;
use crate::{Identity, Lesson};

impl AppMap {
    /// The map's screen for one with this identity and these labels.
    pub(crate) fn recognise(&self, identity: &Identity, labels: &[&str]) -> Option<&MapScreen> {
        let known = identity.closest(self.screens().filter_map(|screen| Some((screen.identity()?, screen))));
        known.or_else(|| {
            let described: Vec<&MapScreen> =
                self.screens().filter(|screen| screen.identity().is_none()).collect();
            best_fit(described.iter().copied(), identity, labels).map(|at| described[at])
        })
    }

    /// For each screen of the lesson, the place among [`Self::screens`] of the one that it is. A
    /// screen that a person described is the first that fits the description.
    pub(crate) fn recognise_all(&self, lesson: &Lesson) -> Vec<Option<usize>> {
        let (mut catalog, mut places, mut described) = (Catalog::default(), Vec::new(), Vec::new());
        for (at, screen) in self.screens().enumerate() {
            match screen.identity() {
                Some(identity) if catalog.add(identity) == places.len() => places.push(at),
                Some(_) => {}
                None => described.push((at, screen)),
            }
        }
        let place = |learnt: &crate::Learnt| {
            catalog.closest(&learnt.identity).map(|number| places[number]).or_else(|| {
                let fit = best_fit(
                    described.iter().map(|(_, screen)| *screen),
                    &learnt.identity,
                    &learnt.labels(),
                )?;
                Some(described.remove(fit).0)
            })
        };
        lesson.screens.iter().map(place).collect()
    }
}

fn best_fit<'a>(
    described: impl Iterator<Item = &'a MapScreen>,
    identity: &Identity,
    labels: &[&str],
) -> Option<usize> {
    let fits = described.map(|screen| screen.fit(identity.title(), labels)).enumerate();
    fits.filter(|(_, fit)| *fit > 0).min_by_key(|(_, fit)| Reverse(*fit)).map(|(at, _)| at)
}
