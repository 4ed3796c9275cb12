//! Finding an element of one screen again on a later one.

use std::collections::HashMap;

use tapproof_screen::{Changes, Node, Role, Screen, States};

/// Where the element went, although its value or label may have changed.
pub(crate) fn same_element(old: &Screen, index: usize, new: &Screen) -> Option<usize> {
    let node = &old.nodes()[index];
    let only = |screen: &Screen, alike: &dyn Fn(&Node) -> bool| {
        let mut found =
            screen.nodes().iter().enumerate().filter(|(_, other)| other.role == node.role && alike(other));
        found.next().filter(|_| found.next().is_none()).map(|(index, _)| index)
    };
    let unique = |alike: &dyn Fn(&Node) -> bool| only(old, alike).and_then(|_| only(new, alike));
    unique(&|other| new.stable_handles && node.handle != 0 && other.handle == node.handle)
        .or_else(|| unique(&|other| node.id.is_some() && other.id == node.id))
        .or_else(|| unique(&|other| !node.label.is_empty() && other.label == node.label))
        .or_else(|| {
            let changes = Changes::between(old, new);
            changes.kept.iter().chain(&changes.updated).find(|pair| pair.0 == index).map(|pair| pair.1)
        })
        .or_else(|| unique(&|other| other.bounds.is_about(node.bounds)))
}

/// The elements that are certainly the same and unchanged, as pairs of old and new.
pub(crate) fn unchanged(old: &Screen, new: &Screen) -> Vec<(usize, usize)> {
    if old.nodes() == new.nodes() && old.location == new.location {
        return (0..new.nodes().len()).map(|index| (index, index)).collect();
    }
    let changes = Changes::between(old, new);
    if changes.navigated {
        return Vec::new();
    }
    let (was, is) = (old.nodes(), new.nodes());
    let mut alike: HashMap<(Role, &str), usize> = HashMap::new();
    for &(a, _) in &changes.kept {
        *alike.entry((was[a].role, &was[a].label)).or_default() += 2;
    }
    let one_sided = changes.removed.iter().map(|&a| &was[a]).chain(changes.added.iter().map(|&b| &is[b]));
    for node in one_sided {
        *alike.entry((node.role, &node.label)).or_default() += 1;
    }
    // Lists recycle their rows, so one "Delete" among many is known only by the text on either side of it.
    let (before, after) = (old.listed(), new.listed());
    let distinct = |node: &Node| alike.get(&(node.role, node.label.as_str())).is_none_or(|&count| count <= 2);
    let (old_context, new_context) = (contexts(was, &before, distinct), contexts(is, &after, distinct));
    let reused = reused_rows(old, &changes);
    let certain = |&(a, b): &(usize, usize)| {
        !reused[a]
            && (!new.stable_handles || was[a].handle == is[b].handle)
            && was[a].id == is[b].id
            && (distinct(&was[a]) || old_context.get(&a) == new_context.get(&b))
    };
    changes.kept.iter().copied().filter(certain).collect()
}

/// Marks the nodes of each row whose text was replaced: its buttons may now belong to other data.
fn reused_rows(old: &Screen, changes: &Changes) -> Vec<bool> {
    let (nodes, parents) = (old.nodes(), old.parents());
    let mut reused = vec![false; nodes.len()];
    for &index in changes.updated.iter().map(|pair| &pair.0).chain(&changes.removed) {
        let mut ancestors = std::iter::successors(parents[index], |&at| parents[at]);
        let row = ancestors.find(|&at| matches!(nodes[at].role, Role::Item | Role::Row));
        if let Some(row) = row.filter(|&row| !reused[row]) {
            reused[old.subtree(row)].fill(true);
        }
    }
    reused
}

/// For each listed node, the labels of the nearest distinct nodes before and after it.
fn contexts<'a>(
    nodes: &'a [Node],
    listed: &[usize],
    distinct: impl Fn(&Node) -> bool,
) -> HashMap<usize, [&'a str; 2]> {
    let mut contexts: HashMap<usize, [&str; 2]> = HashMap::with_capacity(listed.len());
    let mut sweep = |side: usize, order: &mut dyn Iterator<Item = &usize>| {
        let mut nearest = "";
        for &index in order {
            contexts.entry(index).or_default()[side] = nearest;
            if distinct(&nodes[index]) && !nodes[index].is(States::AMBIENT) {
                nearest = &nodes[index].label;
            }
        }
    };
    sweep(0, &mut listed.iter());
    sweep(1, &mut listed.iter().rev());
    contexts
}
