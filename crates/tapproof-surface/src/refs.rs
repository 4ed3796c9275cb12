//! Refs: short names for elements, which can never come to mean another element.

use std::sync::Arc;

use tapproof_protocol::{Code, Result};
use tapproof_screen::Screen;

use crate::follow;

#[derive(Default)]
pub(crate) struct Refs {
    /// The highest number given out. Numbers are never used twice.
    issued: u64,
    /// The screen that the valid refs were issued on, and each node's number or 0.
    valid: Option<(Arc<Screen>, Vec<u64>)>,
}

impl Refs {
    /// Numbers these nodes. One that still has a valid ref keeps it.
    pub fn issue(&mut self, screen: &Arc<Screen>, nodes: &[usize]) -> Vec<u64> {
        let mut numbers = vec![0; screen.nodes().len()];
        if let Some((old, old_numbers)) = &self.valid {
            for (from, to) in follow::unchanged(old, screen) {
                numbers[to] = old_numbers[from];
            }
        }
        for &index in nodes {
            if numbers[index] == 0 {
                self.issued += 1;
                numbers[index] = self.issued;
            }
        }
        let issued = nodes.iter().map(|&index| numbers[index]).collect();
        self.valid = Some((screen.clone(), numbers));
        issued
    }

    pub fn invalidate(&mut self) {
        self.valid = None;
    }

    /// The element that the ref names, on a screen just read.
    pub fn resolve(&self, number: u64, screen: &Screen) -> Result<usize> {
        let stale = |why: &str| Code::StaleRef.error(format!("@e{number} {why}"));
        if !(1..=self.issued).contains(&number) {
            return Err(stale("was never given out on this connection"));
        }
        let (old, index) = (self.valid.as_ref())
            .and_then(|(old, numbers)| Some((old, numbers.iter().position(|&known| known == number)?)))
            .ok_or_else(|| stale("is from an earlier screen"))?;
        let pair = follow::unchanged(old, screen).into_iter().find(|pair| pair.0 == index);
        pair.map(|pair| pair.1).ok_or_else(|| stale("names an element that has changed or gone"))
    }
}
