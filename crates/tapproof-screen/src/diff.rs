//! What changed between two screens.

use std::collections::HashSet;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::{Node, Role, Screen, States};

/// The states whose change is a change of the app. Focus is not among them.
const TELLING: States = States::DISABLED
    .union(States::CHECKED)
    .union(States::SELECTED)
    .union(States::EXPANDED)
    .union(States::READONLY)
    .union(States::FILLED);

/// Differences among the elements that matter, as indices of nodes. Ambient elements are left out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// In the new screen.
    pub added: Vec<usize>,
    /// In the old screen.
    pub removed: Vec<usize>,
    /// The same element, old and new, with another label, value or state.
    pub updated: Vec<(usize, usize)>,
    /// The same element, old and new, unchanged but for its place; ambient ones too.
    pub kept: Vec<(usize, usize)>,
    /// Some element is in another place.
    pub moved: bool,
    /// Another app or location is in front.
    pub navigated: bool,
    /// The keyboard came or went.
    pub keyboard: bool,
}

impl Changes {
    pub fn between(old: &Screen, new: &Screen) -> Self {
        let mut changes = Self {
            navigated: (&old.app, &old.location) != (&new.app, &new.location),
            keyboard: old.keyboard != new.keyboard,
            ..Self::default()
        };
        let (before, after) = (old.listed(), new.listed());
        let (mut old_keys, mut new_keys) =
            (keys(old, &before, &HashSet::new()), keys(new, &after, &HashSet::new()));
        // Handles tell which of several like rows went. A screen that was only drawn anew has not changed.
        if old.stable_handles && new.stable_handles && old_keys != new_keys {
            let shared = &handles(old, &before) & &handles(new, &after);
            (old_keys, new_keys) = (keys(old, &before, &shared), keys(new, &after, &shared));
        }
        for operation in capture_diff_slices(Algorithm::Patience, &old_keys, &new_keys) {
            let (tag, from, to) = operation.as_tag_tuple();
            let (from, to) = (&before[from], &after[to]);
            // Elements replaced one for one by others of the same kind are the same elements, relabelled.
            let alike = |(&a, &b): (&usize, &usize)| {
                let (a, b) = (&old.nodes()[a], &new.nodes()[b]);
                (a.role, &a.id, a.depth) == (b.role, &b.id, b.depth)
            };
            if tag == DiffTag::Equal || (from.len() == to.len() && from.iter().zip(to).all(alike)) {
                from.iter()
                    .zip(to)
                    .for_each(|(&a, &b)| changes.compare((a, &old.nodes()[a]), (b, &new.nodes()[b])));
            } else {
                changes.removed.extend(from.iter().filter(|&&index| !old.nodes()[index].is(States::AMBIENT)));
                changes.added.extend(to.iter().filter(|&&index| !new.nodes()[index].is(States::AMBIENT)));
            }
        }
        changes
    }

    fn compare(&mut self, (a, old): (usize, &Node), (b, new): (usize, &Node)) {
        let ambient = old.is(States::AMBIENT) || new.is(States::AMBIENT);
        if ambient || Self::same_content(old, new) {
            // A ticking clock pushes what stands beside it sideways by a digit's width at most.
            let sideways = (old.bounds.x - new.bounds.x).abs() > old.bounds.height.max(1.0);
            self.moved |= !ambient && (sideways || (old.bounds.y - new.bounds.y).abs() >= 1.0);
            self.kept.push((a, b));
        } else {
            self.updated.push((a, b));
        }
    }

    /// Whether two nodes say the same, wherever they are.
    pub fn same_content(a: &Node, b: &Node) -> bool {
        (a.role, &a.label, &a.value, a.states & TELLING) == (b.role, &b.label, &b.value, b.states & TELLING)
    }

    /// Whether any element came, went or says something else.
    pub fn in_content(&self) -> bool {
        !(self.added.is_empty() && self.removed.is_empty() && self.updated.is_empty())
    }

    /// Whether the app did something. Focus is no effect, nor is making room for the keyboard.
    pub fn is_effect(&self) -> bool {
        self.in_content() || self.navigated || (self.moved && !self.keyboard)
    }

    pub fn is_empty(&self) -> bool {
        !(self.is_effect() || self.moved || self.keyboard)
    }
}

fn handles(screen: &Screen, listed: &[usize]) -> HashSet<u64> {
    listed.iter().map(|&index| screen.nodes()[index].handle).collect()
}

fn keys<'a>(
    screen: &'a Screen,
    listed: &[usize],
    shared: &HashSet<u64>,
) -> Vec<(Role, &'a str, Option<u64>)> {
    let key = |node: &'a Node| (node.role, node.label.as_str(), shared.get(&node.handle).copied());
    listed.iter().map(|&index| key(&screen.nodes()[index])).collect()
}
