//! Decides verdicts from execution records. In doubt the verdict is Inconclusive, never Pass.

mod exact;
mod finding;
mod foreground;
mod prose;
mod vacuity;
mod verdict;

pub use exact::newly_seen;
pub use prose::{Exam, Hearing, Judge, Mark};
pub use verdict::{Judgement, decide};
