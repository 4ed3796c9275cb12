//! Splits a plan among machines. Only the committed suite and cases decide, so all agree.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::fmt;
use std::str::FromStr;

use petgraph::unionfind::UnionFind;

use crate::{Case, Item, Suite};

/// Part `index` of `count`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = |(index, count): (&str, &str)| {
            Some(Self { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
        };
        let shard =
            text.split_once('/').and_then(parse).filter(|shard| (1..=shard.count).contains(&shard.index));
        shard.ok_or_else(|| format!("`{text}` is no shard: write I/N with I from 1 to N, such as 1/3"))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl Shard {
    /// For each case, whether it is this shard's. The longest chain goes to the emptiest shard first.
    pub(crate) fn takes(self, suite: &Suite, cases: &[&Case]) -> Vec<bool> {
        let weigh =
            |chain: Vec<usize>| (chain.iter().map(|&at| weight(suite, cases[at])).sum::<usize>(), chain);
        let mut chains: Vec<_> = chains(cases).into_iter().map(weigh).collect();
        chains.sort_by_key(|(weight, _)| Reverse(*weight));
        let mut loads: BinaryHeap<_> =
            (1..=self.count.min(chains.len())).map(|index| Reverse((0, index))).collect();
        let mut mine = vec![false; cases.len()];
        for (weight, chain) in chains {
            let Some(mut emptiest) = loads.peek_mut() else { break };
            let Reverse((load, index)) = &mut *emptiest;
            *load += weight;
            for at in chain {
                mine[at] = *index == self.index;
            }
        }
        mine
    }
}

/// A case's cost in exact steps. Measured durations differ between machines, so they cannot be used.
fn weight(suite: &Suite, case: &Case) -> usize {
    const LAUNCH: usize = 3;
    const PROSE: usize = 5;
    let presets = suite.presets_for(case).into_iter().flat_map(|preset| &preset.steps);
    let cost = |item: &Item| if item.exact.is_some() { 1 } else { PROSE };
    LAUNCH + presets.chain(&case.steps).chain(&case.expected).map(cost).sum::<usize>()
}

/// Groups of indexes that dependencies join, each in order, sorted by their first case.
pub(crate) fn chains(cases: &[&Case]) -> Vec<Vec<usize>> {
    let index: HashMap<_, _> = cases.iter().enumerate().map(|(at, case)| (&case.id, at)).collect();
    let mut joined = UnionFind::new(cases.len());
    for (at, case) in cases.iter().enumerate() {
        for need in case.depends_on.iter().filter_map(|id| index.get(id)) {
            joined.union(at, *need);
        }
    }
    let mut slots = HashMap::new();
    let mut chains: Vec<Vec<usize>> = Vec::new();
    for (at, root) in joined.into_labeling().into_iter().enumerate() {
        let slot = *slots.entry(root).or_insert(chains.len());
        chains.resize_with(chains.len().max(slot + 1), Vec::new);
        chains[slot].push(at);
    }
    chains
}
