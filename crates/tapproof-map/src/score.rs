//! The readiness score, and the counts that it is computed from.

use std::fmt;

use crate::Confidence;
use crate::lesson::{Control, Effect};

/// Counts of one screen or many. The map keeps each screen's in a comment, so that the score
/// still covers the elements that its caps leave out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally([u32; 10]);

const ELEMENTS: usize = 0;
const HIGH: usize = 1;
const MED_OR_BETTER: usize = 2;
const TRIED: usize = 3;
const EFFECTIVE: usize = 4;
const IN_TREE: usize = 5;
const MOVES: usize = 6;
const TRACEABLE: usize = 7;
const FIELDS: usize = 8;
const FILLABLE: usize = 9;

const OPEN: &str = "<!-- tapproof counts:";

impl Tally {
    pub(crate) fn of(control: &Control) -> Self {
        let confidence = control.confidence();
        let field = control.element.role == "textbox";
        let moves = control.operated.is_some() && !control.leads_to.is_empty();
        Self(
            [
                true,
                confidence == Confidence::High,
                confidence >= Confidence::Med,
                control.effect.is_some(),
                control.effect > Some(Effect::None),
                control.effect == Some(Effect::InTree),
                moves,
                moves && control.traceable,
                field,
                field && confidence == Confidence::High,
            ]
            .map(u32::from),
        )
    }

    pub fn elements(&self) -> u32 {
        self.0[ELEMENTS]
    }

    /// Nothing counts against a share of nothing, except that an app with no elements has nothing
    /// to test with.
    fn share(&self, part: usize, whole: usize) -> f64 {
        match (self.0[ELEMENTS], self.0[whole]) {
            (0, _) => 0.0,
            (_, 0) => 1.0,
            (_, whole) => (f64::from(self.0[part]) / f64::from(whole)).min(1.0),
        }
    }

    pub fn score(&self) -> u8 {
        percent(
            0.4 * self.share(HIGH, ELEMENTS)
                + 0.3 * self.share(MED_OR_BETTER, ELEMENTS)
                + 0.2 * self.share(EFFECTIVE, TRIED)
                + 0.1 * self.share(IN_TREE, EFFECTIVE),
        )
    }

    /// Identifiability, operability, observability, transition traceability and input
    /// compatibility, in per cent.
    pub fn measures(&self) -> [u8; 5] {
        [(HIGH, ELEMENTS), (EFFECTIVE, TRIED), (IN_TREE, EFFECTIVE), (TRACEABLE, MOVES), (FILLABLE, FIELDS)]
            .map(|(part, whole)| percent(self.share(part, whole)))
    }

    pub(crate) fn read(line: &str) -> Option<Self> {
        let counts = line.trim().strip_prefix(OPEN)?.strip_suffix("-->")?.split_whitespace();
        let counts: Vec<u32> = counts.map(|count| count.parse().ok()).collect::<Option<_>>()?;
        counts.try_into().ok().map(Self)
    }
}

fn percent(share: f64) -> u8 {
    (share * 100.0).round() as u8
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, next| {
            Self(std::array::from_fn(|at| sum.0[at].saturating_add(next.0[at])))
        })
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{OPEN} {} -->", self.0.map(|count| count.to_string()).join(" "))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Ready,
    Conditional,
    NotReady,
}

impl Level {
    pub fn of(score: u8) -> Self {
        match score {
            80.. => Self::Ready,
            50.. => Self::Conditional,
            _ => Self::NotReady,
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ready => "Ready",
            Self::Conditional => "Conditional",
            Self::NotReady => "Not Ready",
        })
    }
}
