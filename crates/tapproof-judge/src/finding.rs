//! The decision on one expected result.

use tapproof_record::{Evidence, ItemReport, ItemVerdict};
use tapproof_screen::{Screen, Visibility, text::shorten};

/// The most evidence that one finding quotes, and the most characters of each piece.
const QUOTES: usize = 8;
const QUOTE_LENGTH: usize = 300;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Finding {
    pub(crate) item: ItemReport,
    pub(crate) grounds: Grounds,
}

/// What a prose item's evidence was, for telling whether the case proves anything.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Grounds {
    /// The same evidence could have been given before the first step.
    pub(crate) held_at_first: bool,
    /// The texts cited on the final screen.
    pub(crate) texts: Vec<String>,
}

impl From<ItemReport> for Finding {
    fn from(item: ItemReport) -> Self {
        Self { item, grounds: Grounds::default() }
    }
}

impl Finding {
    pub(crate) fn unclear(expected: impl Into<String>, why: impl Into<String>) -> Self {
        let (expected, observed) = (expected.into(), why.into());
        ItemReport { expected, observed, verdict: ItemVerdict::Unclear, ..ItemReport::default() }.into()
    }

    /// Makes it Unclear, if it had this verdict.
    pub(crate) fn doubt(&mut self, verdict: ItemVerdict, why: &str) {
        if self.item.verdict == verdict {
            self.item.verdict = ItemVerdict::Unclear;
            self.item.observed = why.into();
        }
    }
}

/// Quotes these nodes. With `pictured`, the screen is the one on the last picture, so they can be outlined.
pub(crate) fn quote(screen: &Screen, nodes: &[usize], pictured: bool) -> Vec<Evidence> {
    let evidence = |&index: &usize| {
        let node = &screen.nodes()[index];
        let bounds = (pictured && node.visibility == Visibility::Visible).then_some(node.bounds);
        Evidence { quote: shorten(&node.to_string(), QUOTE_LENGTH).into_owned(), bounds }
    };
    nodes.iter().take(QUOTES).map(evidence).collect()
}
