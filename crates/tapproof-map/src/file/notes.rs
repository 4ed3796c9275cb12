//! `### Known Issues`, under the operation patterns.

use super::AppMap;
use super::screen::merge_items;
use super::syntax::{heading, structural};
use super::words::{KNOWN_ISSUES, PATTERNS};
use crate::quote::escape;

/// Generated issues past this many are not added.
const MAX_ISSUES: usize = 40;

/// How an issue about that screen starts.
pub(super) fn about(screen: &str) -> String {
    format!("**{}**: ", escape(screen))
}

impl AppMap {
    /// Adds the issues that are new, and drops the other generated lines that `stale` picks.
    pub(super) fn record_issues(&mut self, issues: &[String], stale: impl Fn(&str) -> bool) {
        let find = |lines: &[String]| {
            structural(lines)
                .find(|(_, line)| heading(line).is_some_and(|(_, title)| KNOWN_ISSUES.is(title)))
                .map(|(at, _)| at)
        };
        if issues.is_empty() && self.section(PATTERNS).and_then(|section| find(&section.lines)).is_none() {
            return;
        }
        let title = format!("### {}", KNOWN_ISSUES.text(self.language));
        let section = self.section_mut(PATTERNS);
        let start = find(&section.lines).unwrap_or_else(|| {
            section.end_with_blank_line();
            section.lines.extend([title, String::new()]);
            section.lines.len() - 2
        });
        let next = structural(&section.lines).find(|&(at, line)| at > start && heading(line).is_some());
        let range = start..next.map_or(section.lines.len(), |(at, _)| at);
        let mut lines = section.lines[range.clone()].to_vec();
        merge_items(&mut lines, "- ", issues, stale, MAX_ISSUES);
        section.lines.splice(range, lines);
    }
}
