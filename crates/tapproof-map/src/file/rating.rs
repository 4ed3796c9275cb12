//! The `[HIGH, 2027-01-05]` that opens an entry and closes a transition.

use std::fmt;

use jiff::civil::Date;

use super::syntax::{read_date, remark, restamp};
use crate::Confidence;

const FRESH_DAYS: i32 = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rating {
    pub confidence: Confidence,
    /// The day on which the element was last operated.
    pub verified: Option<Date>,
}

impl Rating {
    pub(crate) const SEEN: Self = Self { confidence: Confidence::Med, verified: None };

    /// The rating as it counts on that day: an old date no longer verifies anything.
    pub fn on(self, today: Date) -> Self {
        let verified = self.verified.filter(|&date| (today - date).get_days() < FRESH_DAYS);
        Self { verified, ..self }
    }

    /// The rating as it replaces `old`. A lesson that is applied late, or in another time zone, turns no
    /// date back and undoes no later failure.
    pub(super) fn after(self, old: Self) -> Self {
        if self.verified < old.verified {
            Self { confidence: self.confidence.min(old.confidence), ..old }
        } else {
            self
        }
    }

    /// Written in place of the rating that `old` starts with, keeping a remark in its brackets.
    pub(super) fn over(self, old: &str) -> String {
        restamp(&self.to_string(), parts(old).map_or("", |[_, date, _]| date))
    }

    /// Whether the rating that `text` starts with has a remark in its brackets.
    pub(super) fn has_remark(text: &str) -> bool {
        parts(text).is_some_and(|[_, date, _]| !remark(date).is_empty())
    }

    /// Reads the rating that `text` starts with, and returns it with what follows.
    pub(super) fn read(text: &str) -> Option<(Self, &str)> {
        let [level, date, rest] = parts(text)?;
        let confidence = match level.trim().to_ascii_uppercase().as_str() {
            "HIGH" => Confidence::High,
            "MED" | "MEDIUM" => Confidence::Med,
            "LOW" => Confidence::Low,
            _ => return None,
        };
        Some((Self { confidence, verified: read_date(date) }, rest))
    }
}

/// The level, the rest of what is in the brackets, and what follows them.
fn parts(text: &str) -> Option<[&str; 3]> {
    let (inner, rest) = text.strip_prefix(['[', '［'])?.split_once([']', '］'])?;
    let (level, date) = inner.split_once([',', '、', '，']).unwrap_or((inner, ""));
    Some([level, date, rest])
}

impl fmt::Display for Rating {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.verified {
            Some(date) => write!(f, "[{}, {date}]", self.confidence),
            None => write!(f, "[{}, unverified]", self.confidence),
        }
    }
}
