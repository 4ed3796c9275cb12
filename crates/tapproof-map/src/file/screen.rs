//! One `### Screen` of the map: its heading and its bullets.

use std::ops::Range;

use jiff::civil::Date;

use super::entry::Entry;
use super::syntax::{
    GENERATED, bullet, end_of_text, field, heading, indent, read_date, remark, restamp, structural,
};
use super::words::{
    DIALOG, FIELDS, FULL_SCREEN, IDENTIFY, Language, OBSERVE, OPERABLE, PATTERN, PRESENTATION, Word,
};
use crate::quote::{escape, quoted_texts, unescape};
use crate::score::Tally;
use crate::{Element, Identity};

const VERIFIED: &str = "[verified";

#[derive(Clone, Debug, Default)]
pub struct MapScreen {
    /// From the heading on.
    pub(super) lines: Vec<String>,
    name: String,
    identity: Option<Identity>,
}

impl MapScreen {
    pub(super) fn new(name: &str) -> Self {
        let lines = vec![format!("### {}", escape(name)), String::new(), String::new()];
        Self { lines, name: name.to_owned(), identity: None }
    }

    pub(super) fn read_heading(&mut self) {
        let title = heading(&self.lines[0]).map_or("", |(_, title)| title);
        let end = stamp(title).map_or(title.len(), |stamp| stamp.start);
        self.name = unescape(title[..end].trim_end_matches("[unverified]").trim_end());
        self.identity = self
            .value(IDENTIFY)
            .and_then(|text| text.split('`').skip(1).step_by(2).find_map(|code| code.parse().ok()));
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Absent until tapproof has seen a screen that a person described.
    pub fn identity(&self) -> Option<&Identity> {
        self.identity.as_ref()
    }

    pub fn verified(&self) -> Option<Date> {
        read_date(&self.lines[0][stamp(&self.lines[0])?])
    }

    pub(super) fn verify(&mut self, today: Date) {
        if self.verified() < Some(today) {
            let line = &mut self.lines[0];
            let new = format!("{VERIFIED}: {today}]");
            match stamp(line) {
                Some(old) => line.replace_range(old.clone(), &restamp(&new, date_in(&line[old]))),
                None => {
                    *line = format!("{} {new}", line.trim_end().trim_end_matches("[unverified]").trim_end());
                }
            }
        }
    }

    /// How well a person's description fits a screen that shows these labels; 0 if it does not.
    pub(super) fn fit(&self, title: &str, labels: &[&str]) -> usize {
        let shows = |text: &str| text == title || labels.contains(&text);
        let quoted = self.value(IDENTIFY).map_or_default(quoted_texts);
        let listed: Vec<_> = self.entries().into_iter().filter_map(|entry| entry.element).collect();
        let present =
            listed.iter().filter(|element| !element.label.is_empty() && shows(&element.label)).count();
        let named = !title.is_empty() && self.name.replace('_', " ").eq_ignore_ascii_case(title);
        let described = !quoted.is_empty() && quoted.iter().all(|text| shows(text));
        let furnished = quoted.is_empty() && present >= 2 && present * 2 > listed.len();
        if named || described || furnished { 1 + present + quoted.len() + usize::from(named) * 10 } else { 0 }
    }

    pub(super) fn identify(&mut self, identity: &Identity, language: Language) {
        if self.identity.is_none() {
            let at = self.field_or_new(IDENTIFY, language).start;
            self.lines[at] = format!("{} `{identity}`", self.lines[at].trim_end());
            self.identity = Some(identity.clone());
        }
    }

    /// The lines of a field: its own, then those nested under it.
    fn field(&self, word: Word) -> Option<Range<usize>> {
        let named = |line| field(line).is_some_and(|(name, _)| word.is(name));
        let (start, line) = structural(&self.lines).find(|&(_, line)| named(line))?;
        let nested = self.lines[start + 1..]
            .iter()
            .take_while(|next| next.trim().is_empty() || indent(next) > indent(line))
            .count();
        Some(start..start + end_of_text(&self.lines[start..=start + nested]))
    }

    /// What a person wrote in a field, as one line.
    pub(super) fn remarks(&self, word: Word) -> String {
        let nested = self.field(word).map_or(&[][..], |lines| &self.lines[lines][1..]);
        let texts = self
            .value(word)
            .into_iter()
            .chain(nested.iter().map(|line| line.trim().trim_start_matches("- ")));
        texts.filter(|text| !text.is_empty() && !text.ends_with(GENERATED)).collect::<Vec<_>>().join("; ")
    }

    pub(super) fn value(&self, word: Word) -> Option<&str> {
        field(&self.lines[self.field(word)?.start]).map(|(_, value)| value)
    }

    fn field_or_new(&mut self, word: Word, language: Language) -> Range<usize> {
        self.field(word).unwrap_or_else(|| {
            let earlier = FIELDS.iter().take_while(|&&other| other != word);
            let after_earlier = earlier.filter_map(|&other| self.field(other)).map(|lines| lines.end).max();
            let under_heading = 1 + usize::from(self.lines.len() > 2 && self.lines[1].is_empty());
            let at = after_earlier.unwrap_or(under_heading);
            self.lines.insert(at, format!("- **{}**:", word.text(language)));
            at..at + 1
        })
    }

    /// Writes a field's value, unless the field is there already.
    pub(super) fn offer(&mut self, word: Word, value: &str, language: Language) {
        if !value.is_empty() && self.field(word).is_none() {
            let at = self.field_or_new(word, language).start;
            self.lines[at] = format!("{} {}{GENERATED}", self.lines[at], escape(value));
        }
    }

    /// Adds the items that a field lacks. With `only`, generated items that are not among them go.
    pub(super) fn list(&mut self, word: Word, items: &[String], only: bool, language: Language) {
        if items.is_empty() && self.field(word).is_none() {
            return;
        }
        let lines = self.field_or_new(word, language);
        let prefix = format!("{}  - ", " ".repeat(indent(&self.lines[lines.start])));
        let mut nested = self.lines[lines.start + 1..lines.end].to_vec();
        let emptied = !nested.is_empty();
        merge_items(&mut nested, &prefix, items, |_| only, 10);
        let bare = self.value(word).is_some_and(str::is_empty);
        let start = lines.start + usize::from(!(emptied && nested.is_empty() && bare));
        self.lines.splice(start..lines.end, nested);
    }

    pub fn entries(&self) -> Vec<Entry> {
        self.entry_lines().map_or_default(|lines| read_entries(&self.lines[lines]))
    }

    /// The list under "Operable elements"; in the oldest maps, rated bullets under no name.
    fn entry_lines(&self) -> Option<Range<usize>> {
        if let Some(lines) = self.field(OPERABLE) {
            let first = lines.clone().skip(1).find(|&at| bullet(&self.lines[at]).is_some());
            let first = first.filter(|&at| structural(&self.lines).any(|(plain, _)| plain == at));
            if let Some(first) = first {
                return Some(first..lines.end);
            }
        }
        let rated = |line: &str| Entry::read(line).is_some_and(|entry| entry.is_rated());
        let (start, line) = structural(&self.lines).find(|&(_, line)| rated(line))?;
        let belongs = |next: &&String| rated(next) || indent(next) > indent(line);
        Some(start..start + self.lines[start..].iter().take_while(belongs).count())
    }

    pub(super) fn set_entries(&mut self, entries: &[Entry], language: Language) {
        let lines = match self.entry_lines() {
            Some(lines) => lines,
            None if entries.is_empty() => return,
            None => {
                let end = self.field_or_new(OPERABLE, language).end;
                end..end
            }
        };
        self.lines.splice(lines, entries.iter().flat_map(Entry::lines));
    }

    pub(super) fn tally(&self) -> Option<Tally> {
        self.lines.iter().find_map(|line| Tally::read(line))
    }

    pub(super) fn set_tally(&mut self, tally: &Tally) {
        set_tally(&mut self.lines, tally);
    }

    pub(super) fn was_named_by_a_model(&self) -> bool {
        self.value(PATTERN).is_some_and(|description| description.ends_with(GENERATED))
    }

    /// The elements that are listed to be observed.
    pub(crate) fn observed(&self) -> Vec<Element> {
        let lines = self.field(OBSERVE).map_or(&[][..], |lines| &self.lines[lines][1..]);
        lines.iter().filter_map(|line| Entry::read(line)?.element).collect()
    }

    /// Whether it holds nothing that a person wrote, and so may be dropped.
    pub(super) fn is_generated(&self, is_screen: &impl Fn(&str) -> bool) -> bool {
        let Some(identity) = &self.identity else { return false };
        let code = format!("`{identity}`");
        let entries = self.entry_lines().unwrap_or_default();
        let generated = |(at, line): (usize, &String)| {
            line.trim().is_empty()
                || line.ends_with(GENERATED)
                || entries.contains(&at)
                || Tally::read(line).is_some()
                || field(line).is_some_and(|(name, value)| {
                    FIELDS.iter().any(|word| word.is(name)) && (value.is_empty() || value == code)
                })
        };
        let heading = &self.lines[0];
        // People correct this line, and the mark at its end does not show.
        let presentation = self.value(PRESENTATION).map(|value| value.trim_end_matches(GENERATED));
        stamp(heading)
            .is_some_and(|stamp| stamp.end == heading.len() && remark(date_in(&heading[stamp])).is_empty())
            && presentation.is_none_or(|value| DIALOG.is(value) || FULL_SCREEN.is(value))
            && self.lines.iter().enumerate().skip(1).all(generated)
            && self.entries().iter().all(|entry| entry.is_generated(is_screen))
    }
}

/// Where `[verified: …]` stands in a heading.
fn stamp(line: &str) -> Option<Range<usize>> {
    let lower = line.to_ascii_lowercase();
    let start = lower.rmatch_indices(VERIFIED).map(|(at, _)| at).find(|&at| !line[..at].ends_with('\\'))?;
    Some(start..start + line[start..].find(']')? + 1)
}

/// What stands where the date belongs in a heading's stamp.
fn date_in(stamp: &str) -> &str {
    stamp[VERIFIED.len()..stamp.len() - 1].trim_start_matches([':', '：'])
}

fn read_entries(lines: &[String]) -> Vec<Entry> {
    let depth = lines.first().map_or(0, |line| indent(line));
    let mut plain = structural(lines).map(|(at, _)| at).peekable();
    let mut entries: Vec<Entry> = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        let starts = plain.next_if_eq(&at).is_some() && indent(line) <= depth;
        match (Entry::read(line).filter(|_| starts), entries.last_mut()) {
            (Some(entry), _) => entries.push(entry),
            (None, Some(last)) => last.notes.push(line.clone()),
            (None, None) => {}
        }
    }
    entries
}

/// Adds the items that `lines` lack, up to `most` lines, after dropping the generated lines that
/// `stale` picks and that are no longer among the items.
pub(super) fn merge_items(
    lines: &mut Vec<String>,
    prefix: &str,
    items: &[String],
    stale: impl Fn(&str) -> bool,
    most: usize,
) {
    let says = |line: &str, item: &str| bullet(line).is_some_and(|(_, text)| text.starts_with(item));
    lines.retain(|line| {
        !(line.ends_with(GENERATED) && stale(line)) || items.iter().any(|item| says(line, item))
    });
    for item in items {
        let generated = lines.iter().filter(|line| line.ends_with(GENERATED)).count();
        if generated < most && !lines.iter().any(|line| says(line, item)) {
            lines.insert(end_of_text(lines), format!("{prefix}{item}{GENERATED}"));
        }
    }
}

pub(super) fn set_tally(lines: &mut Vec<String>, tally: &Tally) {
    match lines.iter().position(|line| Tally::read(line).is_some()) {
        Some(at) => lines[at] = tally.to_string(),
        None => lines.insert(end_of_text(lines), tally.to_string()),
    }
}
