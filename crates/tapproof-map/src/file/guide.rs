//! What the map tells a runner: its text, and the way to a screen.

use std::collections::{HashMap, VecDeque};
use std::fmt::Write;

use jiff::civil::Date;
use tapproof_protocol::{Action, Tap};
use tapproof_screen::Screen;

use super::syntax::{GENERATED, heading};
use super::words::{IN_PROGRESS, ON_ERROR, PATTERN, PATTERNS, QA_ISSUES};
use super::{AppMap, MAX_ELEMENTS, MAX_SCREENS, MapScreen, Transition};
use crate::{Confidence, Identity, Layout, Way, sounds_harmful};

/// The most that people's notes add to a prompt, in characters.
const MAX_NOTES: usize = 4000;
/// The same for each field of a screen.
const MAX_REMARKS: usize = 300;

#[derive(Clone, Debug, PartialEq)]
pub struct Hop {
    pub action: Action,
    /// The name of the screen that it should lead to.
    pub to: String,
}

impl AppMap {
    /// The map in few words, for a prompt.
    pub fn runner_text(&self, today: Date) -> String {
        let transitions = self.transitions();
        let mut text = String::new();
        for screen in self.screens().take(MAX_SCREENS) {
            let about = screen.value(PATTERN).map(|about| format!(": {}", about.trim_end_matches(GENERATED)));
            let _ = writeln!(
                text,
                "Screen {}{}",
                tapproof_screen::text::Quoted(screen.name()),
                about.unwrap_or_default()
            );
            for entry in screen.entries().iter().take(MAX_ELEMENTS) {
                let rating = entry.rating().on(today);
                let unverified = if rating.verified.is_none() { ", unverified" } else { "" };
                let _ = writeln!(text, "- [{}{unverified}] {}", rating.confidence, entry.text());
            }
            for (name, word) in [("In progress", IN_PROGRESS), ("On error", ON_ERROR), ("Issues", QA_ISSUES)]
            {
                let remarks = screen.remarks(word);
                if !remarks.is_empty() {
                    let _ =
                        writeln!(text, "- {name}: {}", tapproof_screen::text::shorten(&remarks, MAX_REMARKS));
                }
            }
            let described =
                transitions.iter().filter(|row| row.from == screen.name() && row.operation().is_none());
            for row in described.take(MAX_ELEMENTS) {
                let _ = writeln!(text, "- {} → {}", row.action, row.to);
            }
        }
        let lines = self.section(PATTERNS).into_iter().flat_map(|section| section.lines.iter().skip(1));
        let notes: Vec<&str> = lines
            .map(|line| line.trim_end_matches(GENERATED))
            .filter(|line| !line.trim().is_empty())
            .collect();
        if notes.iter().any(|line| heading(line).is_none()) {
            let _ = writeln!(text, "{}", tapproof_screen::text::shorten(&notes.join("\n"), MAX_NOTES));
        }
        text
    }

    pub fn name_of(&self, screen: &Screen) -> Option<&str> {
        let layout = Layout::of(screen);
        let labels: Vec<&str> =
            layout.listed.iter().map(|&index| layout.node(index).label.as_str()).collect();
        self.recognise(&Identity::of_layout(&layout), &labels).map(MapScreen::name)
    }

    /// The fewest taps from this screen to the one with that name, none of which changes data.
    pub fn path(&self, from: &Screen, to: &str) -> Option<Vec<Hop>> {
        self.path_between(self.name_of(from)?, to)
    }

    pub fn path_between(&self, from: &str, to: &str) -> Option<Vec<Hop>> {
        let names = || self.screens().map(MapScreen::name);
        let goal = names()
            .find(|name| *name == to)
            .or_else(|| names().find(|name| name.eq_ignore_ascii_case(to.trim())))?;
        let transitions = self.transitions();
        let mut leaving: HashMap<&str, Vec<&Transition>> = HashMap::new();
        for row in &transitions {
            leaving.entry(&row.from).or_default().push(row);
        }
        let mut paths: HashMap<&str, Vec<Hop>> = HashMap::from([(from, Vec::new())]);
        let mut queue = VecDeque::from([from]);
        while let Some(here) = queue.pop_front().filter(|_| !paths.contains_key(goal)) {
            let rows = leaving.get(here).map_or(&[][..], Vec::as_slice);
            for row in rows {
                // An action with two outcomes, such as Back, is no way to either.
                let certain = || rows.iter().all(|other| other.action != row.action || other.to == row.to);
                if !paths.contains_key(row.to.as_str())
                    && certain()
                    && let Some(action) = safe_tap(row)
                {
                    let hop = Hop { action, to: row.to.clone() };
                    paths.insert(&row.to, [&paths[here][..], &[hop]].concat());
                    queue.push_back(&row.to);
                }
            }
        }
        paths.remove(goal)
    }
}

fn safe_tap(row: &Transition) -> Option<Action> {
    let (way, element) = row.operation()?;
    let selector = element.selector();
    let safe = way == Way::Tap && row.rating.confidence > Confidence::Low && !sounds_harmful(&element.label);
    (safe && !selector.is_empty() && !element.is_placeholder())
        .then(|| Action::Tap(Tap { element: selector.into(), ..Tap::default() }))
}
