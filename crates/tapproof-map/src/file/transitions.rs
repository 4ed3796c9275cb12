//! The table of transitions.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::AppMap;
use super::rating::Rating;
use super::syntax::{end_of_text, structural};
use super::words::{COLUMNS, TRANSITIONS};
use crate::quote::{escape, unescape};
use crate::{Element, Way};

/// Rows past this many are not added. Twenty screens of ten elements fit.
const MAX_ROWS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transition {
    pub from: String,
    /// As written, such as `tap Button "Save"`.
    pub action: String,
    pub to: String,
    pub rating: Rating,
}

impl Transition {
    /// What is operated and how, where the action says nothing more than that.
    pub fn operation(&self) -> Option<(Way, Element)> {
        let (verb, target) = self.action.split_once(' ')?;
        let way = [Way::Tap, Way::Submit].into_iter().find(|way| way.verb().eq_ignore_ascii_case(verb))?;
        Element::read(target).filter(|(_, rest)| rest.trim().is_empty()).map(|(element, _)| (way, element))
    }

    /// The action as text for a message.
    pub fn plain_action(&self) -> String {
        self.operation()
            .map_or_else(|| self.action.clone(), |(way, element)| format!("{} {element:#}", way.verb()))
    }

    fn is_generated(&self) -> bool {
        self.operation().is_some_and(|(way, element)| {
            !element.role.is_empty() && self.action == format!("{} {element}", way.verb())
        })
    }

    /// The screen and the element, however the action is worded.
    pub(crate) fn start(&self) -> (String, String) {
        let target = self.operation().map_or_else(
            || self.action.clone(),
            |(_, element)| {
                let id = if element.label.is_empty() { element.id } else { String::new() };
                Element { role: String::new(), id, ..element }.to_string()
            },
        );
        (self.from.clone(), target)
    }
}

struct Table {
    lines: Range<usize>,
    /// Where From, Action, To and Confidence stand.
    columns: [usize; 4],
    width: usize,
}

impl Table {
    fn find(lines: &[String]) -> Option<Self> {
        let is_rule = |line: &String| {
            line.contains('-') && line.contains('|') && line.chars().all(|c| "|-: \t".contains(c))
        };
        let (start, head) = structural(lines)
            .find(|&(at, line)| line.contains('|') && lines.get(at + 1).is_some_and(is_rule))?;
        let names = cells(head);
        let place = |column: usize| names.iter().position(|name| COLUMNS[column].is(name.trim_matches('*')));
        let columns = match (place(0), place(1), place(2)) {
            (Some(from), Some(action), Some(to)) => [from, action, to, place(3).unwrap_or(names.len())],
            _ => [0, 1, 2, place(3).filter(|&at| at > 2).unwrap_or(names.len().max(3))],
        };
        let length = lines[start..].iter().take_while(|line| line.contains('|')).count();
        Some(Self { lines: start..start + length, columns, width: names.len() })
    }

    fn rows(&self) -> Range<usize> {
        self.lines.start + 2..self.lines.end
    }

    fn read(&self, line: &str) -> Transition {
        let cells = cells(line);
        let [from, action, to, rating] = self.columns.map(|at| cells.get(at).copied().unwrap_or_default());
        let rating = Rating::read(rating)
            .or_else(|| Rating::read(&format!("[{rating}]")).map(|(rating, _)| (rating, "")));
        Transition {
            from: unescape(from),
            action: tapproof_screen::text::fold(action).into_owned(),
            to: unescape(to),
            rating: rating.map_or(Rating::SEEN, |(rating, _)| rating),
        }
    }

    fn write(&self, row: &Transition) -> String {
        let values = [escape(&row.from), row.action.clone(), escape(&row.to), row.rating.to_string()];
        self.columns.iter().zip(values).fold(String::new(), |line, (&at, value)| with_cell(&line, at, &value))
    }

    /// Whether the row holds nothing that a person wrote, and so may be dropped.
    fn is_generated(&self, line: &str) -> bool {
        let row = self.read(line);
        row.is_generated() && self.write(&row) == line
    }

    fn rate(&self, line: &str, rating: Rating) -> String {
        let old = cells(line).get(self.columns[3]).copied().unwrap_or_default();
        let remark = match Rating::read(old) {
            Some((_, remark)) => remark.to_owned(),
            None if old.is_empty() || Rating::read(&format!("[{old}]")).is_some() => String::new(),
            None => format!(" {old}"),
        };
        with_cell(line, self.columns[3], &format!("{}{remark}", rating.over(old)))
    }
}

fn cells(line: &str) -> Vec<&str> {
    let mut escaped = false;
    let line = line.trim();
    let mut cells: Vec<&str> = line
        .strip_prefix('|')
        .unwrap_or(line)
        .split(|c| {
            let splits = c == '|' && !escaped;
            escaped = c == '\\' && !escaped;
            splits
        })
        .map(str::trim)
        .collect();
    cells.pop_if(|last| last.is_empty());
    cells
}

fn with_cell(line: &str, at: usize, value: &str) -> String {
    let mut cells = cells(line);
    cells.resize(cells.len().max(at + 1), "");
    cells[at] = value;
    format!("| {} |", cells.join(" | "))
}

impl AppMap {
    pub fn transitions(&self) -> Vec<Transition> {
        let lines = self.section(TRANSITIONS).map_or(&[][..], |section| &section.lines);
        Table::find(lines)
            .map_or_else(Vec::new, |table| lines[table.rows()].iter().map(|line| table.read(line)).collect())
    }

    /// Records `taken`, and drops the generated rows that they contradict or that `gone` picks.
    pub(super) fn record_transitions(&mut self, taken: &[Transition], gone: impl Fn(&Transition) -> bool) {
        if taken.is_empty() && self.transitions().is_empty() {
            return;
        }
        let names = COLUMNS.map(|column| column.text(self.language));
        let lines = &mut self.section_mut(TRANSITIONS).lines;
        if Table::find(lines).is_none() {
            let at = end_of_text(lines);
            lines.splice(
                at..at,
                [String::new(), format!("| {} |", names.join(" | ")), "|---|---|---|---|".to_owned()],
            );
        }
        let Some(table) = Table::find(lines) else { return };
        let starts: HashSet<_> =
            taken.iter().filter(|row| row.rating.verified.is_some()).map(Transition::start).collect();
        let ratings: HashMap<_, _> =
            taken.iter().map(|row| ((row.start(), row.to.clone()), row.rating)).collect();
        let mut listed = HashSet::new();
        let mut rows = Vec::new();
        for line in &lines[table.rows()] {
            let row = table.read(line);
            let key = (row.start(), row.to.clone());
            match ratings.get(&key) {
                Some(rating) if rating.after(row.rating) != row.rating && rating.verified.is_some() => {
                    rows.push(table.rate(line, rating.after(row.rating)));
                }
                None if (starts.contains(&key.0) || gone(&row)) && table.is_generated(line) => continue,
                _ => rows.push(line.clone()),
            }
            listed.insert(key);
        }
        for row in taken {
            if rows.len() < MAX_ROWS && listed.insert((row.start(), row.to.clone())) {
                // Beside its screen's other rows, so that two branches seldom add at one place.
                let cell = escape(&row.from);
                let last =
                    rows.iter().rposition(|line| cells(line).get(table.columns[0]) == Some(&cell.as_str()));
                rows.insert(last.map_or(rows.len(), |at| at + 1), table.write(row));
            }
        }
        if rows != lines[table.rows()] {
            lines.splice(table.rows(), rows);
            for column in table.width..=table.columns[3] {
                let head = table.lines.start;
                let name = if column == table.columns[3] { names[3] } else { names[column] };
                lines[head] = with_cell(&lines[head], column, name);
                lines[head + 1] = with_cell(&lines[head + 1], column, "---");
            }
        }
    }
}
