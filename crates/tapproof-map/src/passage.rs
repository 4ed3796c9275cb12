//! The navigation of passing cases, which an exploration may repeat.

use std::collections::HashSet;

use crate::quote::unquote;
use crate::walk::{LAUNCH, SCROLL};
use crate::{Element, Identity, Trail, Way};

/// A way from screen to screen that a passing case took, and that changes no data.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(clippy::large_enum_variant, reason = "nearly all passages are taps")]
pub enum Passage {
    Tap {
        on: Identity,
        /// What was tapped to get there.
        after: Option<Element>,
        element: Element,
    },
    /// A URL; for the web, without its origin.
    Open(String),
}

impl Trail {
    /// The way that led to this stop, if it only navigates.
    fn passage(&self, at: usize) -> Option<Passage> {
        let stop = &self.stops[at];
        let (verb, target) = stop.action()?.split_once(' ')?;
        if verb == "open-url" {
            return unquote(target).map(|(url, _)| Passage::Open(url));
        }
        let from = self.before(at)?;
        let after = from.action().and_then(|action| Some(Element::read(action.strip_prefix("tap ")?)?.0));
        let (element, _) = Element::read(target).filter(|_| verb == Way::Tap.verb())?;
        // A button that leaves the screen as it was has done something else than navigate.
        let navigates =
            !from.identity.matches(&stop.identity) || matches!(element.role.as_str(), "link" | "tab");
        (navigates && !element.is_placeholder()).then(|| Passage::Tap {
            on: from.identity.clone(),
            after,
            element,
        })
    }
}

/// The navigation of these trails, each way once.
pub fn passages<'a>(trails: impl IntoIterator<Item = &'a Trail>) -> Vec<Passage> {
    each_once(trails.into_iter().flat_map(|trail| (0..trail.stops.len()).filter_map(|at| trail.passage(at))))
}

/// As [`passages`], up to where each trail first does something else.
pub fn opening_passages<'a>(trails: impl IntoIterator<Item = &'a Trail>) -> Vec<Passage> {
    each_once(trails.into_iter().flat_map(|trail| {
        let moves = |&at: &usize| !matches!(trail.stops[at].action(), Some(LAUNCH | SCROLL));
        (0..trail.stops.len()).filter(moves).map_while(|at| trail.passage(at))
    }))
}

fn each_once(passages: impl Iterator<Item = Passage>) -> Vec<Passage> {
    let mut seen = HashSet::new();
    passages.filter(|passage| seen.insert(passage.clone())).collect()
}
