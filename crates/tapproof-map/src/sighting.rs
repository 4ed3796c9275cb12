//! One state of a screen, reached in one way, with the data that it showed each time.

use std::collections::HashMap;
use std::sync::Arc;

use tapproof_screen::Screen;

use crate::need::Need;
use crate::outline::Outline;
use crate::trail::{Stay, Stop};
use crate::{Identity, Walk};

/// All that tells one sighting from another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Arrival {
    pub identity: Identity,
    pub outline: Outline,
    /// Empty if nothing is known to have brought it about.
    pub action: String,
    /// The screen that the action was done on.
    pub from: Option<Identity>,
    /// The tap that had led to that screen, which tells one record from another.
    pub approach: Option<String>,
    pub passing: bool,
    pub stay: Stay,
}

impl Arrival {
    pub fn of(walk: &Walk, index: usize) -> Self {
        let view = &walk.views[index];
        let on = view.cause.as_ref().and_then(|cause| cause.on);
        let earlier = on.map_or(&[][..], |on| &walk.views[..=on]);
        let approach = earlier.iter().rev().filter_map(|view| view.cause.as_ref()).find(|cause| !cause.stays);
        let gave_way = walk.views.get(index + 1).is_some_and(|next| next.cause == view.cause);
        Self {
            identity: view.identity.clone(),
            outline: view.outline.clone(),
            action: view.cause.as_ref().map_or_default(|cause| cause.action.clone()),
            from: on.map(|on| walk.views[on].identity.clone()),
            approach: approach.map(|cause| cause.action.clone()).filter(|action| opens_record(action)),
            passing: view.passing,
            stay: if gave_way { Stay::Moment } else { view.stay },
        }
    }

    pub fn has_state_of(&self, stop: &Stop) -> bool {
        self.identity.title() == stop.identity.title() && self.outline == stop.outline
    }

    /// What follows a form depends on what was put into it; what follows these does not.
    pub fn is_navigation(&self) -> bool {
        ["tap ", "open-url ", "launch"].iter().any(|verb| self.action.starts_with(verb))
    }
}

/// Rows and links open one record among many; tabs and buttons lead to the same screen each time.
pub(crate) fn opens_record(action: &str) -> bool {
    action
        .strip_prefix("tap ")
        .is_some_and(|target| !target.starts_with("Tab") && !target.starts_with("Button"))
}

#[derive(Debug)]
pub(crate) struct Sighting {
    pub arrival: Arrival,
    /// No route knows a screen in this state.
    pub novel: bool,
    /// No route knows the action to lead to this screen.
    pub astray: bool,
    pub screens: Vec<Arc<Screen>>,
    /// The screens that hold each digest that a need may ask for.
    holding: HashMap<u32, Vec<usize>>,
}

impl Sighting {
    pub fn new(arrival: Arrival, novel: bool, astray: bool) -> Self {
        Self { arrival, novel, astray, screens: Vec::new(), holding: HashMap::new() }
    }

    pub fn add(&mut self, screen: &Arc<Screen>) {
        if self.screens.last() != Some(screen) {
            for digest in Need::digests(screen) {
                self.holding.entry(digest).or_default().push(self.screens.len());
            }
            self.screens.push(Arc::clone(screen));
        }
    }

    /// Whether all were met at one time.
    pub fn meets(&self, needs: &[Need]) -> bool {
        let meets = |screen: &Arc<Screen>| needs.iter().all(|need| need.is_met(screen));
        let holding = |digest| self.holding.get(&digest).map_or(&[][..], Vec::as_slice);
        match needs.iter().filter_map(Need::digest).map(holding).min_by_key(|screens| screens.len()) {
            Some(screens) => screens.iter().any(|&index| meets(&self.screens[index])),
            None => self.screens.iter().any(meets),
        }
    }
}
