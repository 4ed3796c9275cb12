//! The decision on one expected result. Code outside this crate cannot make one that passes.

use tapproof_record::{Evidence, ItemReport, ItemVerdict};
use tapproof_screen::{Screen, Visibility, text::shorten};

/// The most evidence that one finding quotes, and the most characters of each piece.
const QUOTES: usize = 8;
const QUOTE_LENGTH: usize = 300;

#[derive(Clone, Debug, PartialEq)]
pub struct Finding(pub(crate) ItemReport);

impl Finding {
    pub fn unclear(expected: impl Into<String>, why: impl Into<String>) -> Self {
        let (expected, observed) = (expected.into(), why.into());
        Self(ItemReport { expected, observed, verdict: ItemVerdict::Unclear, ..ItemReport::default() })
    }

    pub fn item(&self) -> &ItemReport {
        &self.0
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
