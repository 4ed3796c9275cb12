//! Explores an app without harming its data, says what keeps it from being tested, and drafts cases.

mod adviser;
pub mod draft;
mod explorer;
mod findings;
mod frontier;
mod pictures;
mod travel;

pub use adviser::Adviser;
pub use explorer::{Exploration, Guide, Plan, Reach, Start, explore};
pub use findings::{Finding, findings};
