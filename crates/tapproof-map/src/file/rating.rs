//! The `[HIGH, 2027-01-05]` that opens an entry and closes a transition.

use std::fmt;

use jiff::civil::Date;

use super::syntax::read_date;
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

    /// Reads the rating that `text` starts with, and returns it with what follows.
    pub(super) fn read(text: &str) -> Option<(Self, &str)> {
        let (inner, rest) = text.strip_prefix(['[', '［'])?.split_once([']', '］'])?;
        let (level, date) = inner.split_once([',', '、', '，']).unwrap_or((inner, ""));
        let confidence = match level.trim().to_ascii_uppercase().as_str() {
            "HIGH" => Confidence::High,
            "MED" | "MEDIUM" => Confidence::Med,
            "LOW" => Confidence::Low,
            _ => return None,
        };
        Some((Self { confidence, verified: read_date(date) }, rest))
    }
}

impl fmt::Display for Rating {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.verified {
            Some(date) => write!(f, "[{}, {date}]", self.confidence),
            None => write!(f, "[{}, unverified]", self.confidence),
        }
    }
}
