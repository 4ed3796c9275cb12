//! The languages in which suites and maps are written.

use serde::{Deserialize, Serialize};

/// The language of a file's headings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    English,
    Japanese,
}

impl Language {
    /// The language in which to write a file about `text`.
    pub fn of(text: &str) -> Self {
        let japanese = |c| matches!(c, '\u{3040}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}');
        if text.chars().any(japanese) { Self::Japanese } else { Self::English }
    }
}
