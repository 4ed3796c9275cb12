//! One window's nodes with the relations between them, as the passes that refine them need.

use std::{iter::successors, ops::Range};

use tapproof_screen::{Node, Rect};

use super::{
    raw::{Raw, Window},
    roles,
};

pub struct Outline<'a> {
    pub raws: &'a [Raw],
    pub nodes: Vec<Node>,
    pub parents: Vec<Option<usize>>,
    /// Whether a node has been found hidden for good.
    pub dropped: Vec<bool>,
    pub bounds: Rect,
    ends: Vec<usize>,
}

impl<'a> Outline<'a> {
    pub fn new(window: &'a Window) -> Self {
        let raws = &window.nodes[..];
        let mut nodes: Vec<Node> = raws.iter().map(roles::node).collect();
        let mut ends = vec![raws.len(); raws.len()];
        let mut parents = Vec::with_capacity(raws.len());
        let mut open: Vec<usize> = Vec::new();
        for (index, raw) in raws.iter().enumerate() {
            while let Some(closed) = open.pop_if(|above| raws[*above].depth >= raw.depth) {
                ends[closed] = index;
            }
            parents.push(open.last().copied());
            nodes[index].depth = open.len() as u16;
            open.push(index);
        }
        Self { raws, nodes, parents, dropped: vec![false; raws.len()], bounds: window.bounds, ends }
    }

    pub fn all(&self) -> Range<usize> {
        0..self.raws.len()
    }

    pub fn descendants(&self, index: usize) -> Range<usize> {
        index + 1..self.ends[index]
    }

    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        let inside = move |&child: &usize| child < self.ends[index];
        successors(Some(index + 1).filter(inside), move |&child| Some(self.ends[child]).filter(inside))
    }

    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        successors(self.parents[index], |&above| self.parents[above])
    }
}
