//! Decides verdicts from execution records. In doubt the verdict is Inconclusive, never Pass.

mod exact;
mod finding;
mod vacuity;
mod verdict;

pub use exact::newly_seen;
pub use finding::Finding;
pub use verdict::{Judgement, decide};
