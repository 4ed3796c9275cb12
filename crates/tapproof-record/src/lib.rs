//! What a run leaves behind: an execution record for each attempt, and the report with its verdicts.

mod case;
mod map;
mod record;
mod report;
mod stored;

pub use case::{CaseReport, Evidence, Frame, Heal, ItemReport, ItemVerdict, SkipCause, Tried, Verdict};
pub use map::*;
pub use record::{Ending, Entry, Expected, Origin, Record};
pub use report::{Report, ShardReport, Totals};
