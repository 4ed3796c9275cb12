//! `--near`: which elements share a row or card with a text.

use std::collections::HashMap;

use crate::{Role, Screen, States, Visibility, text::fold};

/// The candidates in the same row or card as `text`. A whole label is preferred to a part of one.
pub(crate) fn beside(screen: &Screen, candidates: &[usize], text: &str) -> Vec<usize> {
    let nodes = screen.nodes();
    let mut anchors: Vec<usize> = screen.holding(text).collect();
    let whole = |&anchor: &usize| fold(&nodes[anchor].label) == fold(text);
    if anchors.iter().any(whole) {
        anchors.retain(whole);
    }
    let parents = screen.parents();
    let mut climbed = HashMap::new();
    let mut found: Vec<usize> = anchors
        .iter()
        .flat_map(|&anchor| beside_anchor(screen, &parents, candidates, anchor, &mut climbed))
        .collect();
    found.sort_unstable();
    found.dedup();
    found
}

/// Climbs from the anchor to the first container that holds a candidate. `extents` remembers where each
/// container ends, so that many anchors in one long list cost no more than the list.
fn beside_anchor(
    screen: &Screen,
    parents: &[Option<usize>],
    candidates: &[usize],
    anchor: usize,
    extents: &mut HashMap<usize, usize>,
) -> Vec<usize> {
    let nodes = screen.nodes();
    let mut branch = anchor;
    let mut container = Some(anchor);
    loop {
        let (start, end) = container.map_or((0, nodes.len()), |at| {
            (at, *extents.entry(at).or_insert_with(|| screen.subtree(at).end))
        });
        let inside =
            &candidates[candidates.partition_point(|&c| c < start)..candidates.partition_point(|&c| c < end)];
        if inside.binary_search(&anchor).is_ok() {
            return vec![anchor];
        }
        if !inside.is_empty() {
            let row: Vec<usize> =
                inside.iter().copied().filter(|&c| share_a_line(screen, c, anchor)).collect();
            return match container {
                Some(card) if row.is_empty() && is_card(screen, card, branch) => inside
                    .iter()
                    .copied()
                    .filter(|&c| !in_another_row(screen, parents, card, branch, c))
                    .collect(),
                _ => row,
            };
        }
        let Some(at) = container else { return Vec::new() };
        // An item is a whole row: what it lacks is not borrowed from its neighbours.
        if at != anchor && matches!(nodes[at].role, Role::Item | Role::Row) {
            return Vec::new();
        }
        (branch, container) = (at, parents[at]);
    }
}

fn share_a_line(screen: &Screen, a: usize, b: usize) -> bool {
    let (a, b) = (&screen.nodes()[a], &screen.nodes()[b]);
    let overlap = a.bounds.bottom().min(b.bounds.bottom()) - a.bounds.y.max(b.bounds.y);
    overlap > a.bounds.height.min(b.bounds.height) / 2.0
        && (a.visibility == Visibility::Behind) == (b.visibility == Visibility::Behind)
}

fn is_card(screen: &Screen, container: usize, branch: usize) -> bool {
    let node = &screen.nodes()[container];
    let holds_rows = matches!(node.role, Role::List | Role::Table) || node.is(States::SCROLLABLE);
    container == branch
        || matches!(node.role, Role::Item | Role::Row | Role::Dialog)
        || (!holds_rows && node.bounds.height < screen.viewport.height * 0.8)
}

/// Whether the candidate sits in a sibling of the anchor's branch that is a row of its own: it is built alike
/// and has its own text.
fn in_another_row(
    screen: &Screen,
    parents: &[Option<usize>],
    card: usize,
    branch: usize,
    candidate: usize,
) -> bool {
    let nodes = screen.nodes();
    let mut ancestors = std::iter::successors(Some(candidate), |&at| parents[at]);
    let Some(sibling) = ancestors.find(|&at| parents[at] == Some(card)).filter(|&at| at != candidate) else {
        return false;
    };
    let own_text = |at: usize| {
        !nodes[at].is_control()
            && !nodes[at].label.is_empty()
            && parents[at].is_some_and(|p| !nodes[p].is_control())
    };
    matches!(nodes[sibling].role, Role::Item | Role::Row)
        || (nodes[sibling].role == nodes[branch].role && screen.subtree(sibling).any(own_text))
}

/// Texts that might tell this element from its look-alikes, closest first.
pub(crate) fn captions(screen: &Screen, index: usize) -> impl Iterator<Item = &str> {
    const REACH: usize = 8;
    let nodes = screen.nodes();
    let mut around: Vec<usize> = (index.saturating_sub(REACH)..(index + REACH).min(nodes.len()))
        .filter(|&at| !nodes[at].label.trim().is_empty() && nodes[at].label != nodes[index].label)
        .filter(|&at| !nodes[at].is(States::AMBIENT | States::REDACTED))
        .collect();
    around.sort_by_key(|&at| (nodes[at].is_control(), !share_a_line(screen, at, index), at.abs_diff(index)));
    around.into_iter().map(|at| nodes[at].label.as_str())
}
