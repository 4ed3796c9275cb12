//! A test case.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::{Item, Language, State};

/// Sorts with the most important first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Critical,
    High,
    #[default]
    Medium,
    Low,
}

impl Priority {
    pub const ALL: [Self; 4] = [Self::Critical, Self::High, Self::Medium, Self::Low];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Critical => "critical",
            Self::High => "high",
            Self::Medium => "medium",
            Self::Low => "low",
        }
    }
}

/// How far a case's review has come. Only `skip` keeps a case from running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    Draft,
    Review,
    #[default]
    Active,
}

impl Status {
    pub const ALL: [Self; 3] = [Self::Draft, Self::Review, Self::Active];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Draft => "draft",
            Self::Review => "review",
            Self::Active => "active",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Case {
    pub id: String,
    pub title: String,
    pub priority: Priority,
    pub tags: Vec<String>,
    /// The presets that the `preconditions` key names.
    pub presets: Vec<String>,
    pub depends_on: Vec<String>,
    pub timeout_seconds: Option<u64>,
    pub retry: u32,
    pub skip: bool,
    /// Runs while no other case does.
    pub serial: bool,
    pub status: Status,
    pub state: State,
    /// The prose of the Preconditions section.
    pub preconditions: String,
    pub steps: Vec<Item>,
    /// Never empty in a case that was read from a file.
    pub expected: Vec<Item>,
    pub notes: String,
    pub language: Language,
    /// Empty for a case that has no file.
    pub path: PathBuf,
    /// Where the keys that refer to other things stand, for errors at planning.
    pub lines: BTreeMap<&'static str, usize>,
}

impl Case {
    pub(crate) fn line(&self, key: &str) -> usize {
        self.lines.get(key).copied().unwrap_or(1)
    }

    /// Whether a step or an expected result is prose.
    pub fn has_prose(&self) -> bool {
        self.steps.iter().any(Item::needs_runner) || self.expected.iter().any(|item| item.exact.is_none())
    }
}

/// An id names files and folders, so it may hold nothing that a path would read as structure.
pub(crate) fn is_valid_id(id: &str) -> bool {
    let allowed = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.');
    id.len() <= 120 && id.starts_with(char::is_alphanumeric) && id.chars().all(allowed) && !id.ends_with('.')
}
