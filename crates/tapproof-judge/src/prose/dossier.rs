//! The execution record as a judge reads it.
//!
//! A verdict is reused only when this text is identical, so it leaves out what differs between two
//! equal runs: timings, ids, focus, who chose a step, and how much of a spinner was caught.

use std::collections::{HashMap, HashSet};
use std::fmt::Write as _;

use tapproof_model::Variables;
use tapproof_protocol::{Code, Step, substitute};
use tapproof_record::{Entry, Record};
use tapproof_screen::text::{Quoted, shorten};
use tapproof_screen::{Node, Rect, Role, Screen, States, Visibility};

use super::timeline::{keep_typed, spans};
use super::wording::{holds, plain};

const MOST_FINAL_LINES: usize = 400;
const MOST_START_LINES: usize = 60;
const MOST_NEW_LINES: usize = 25;
/// More than this is a change of screen, which the new lines tell well enough.
const MOST_GONE_LINES: usize = 6;
const MOST_ACTIONS: usize = 60;
const MOST_TEXT: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    /// Variables go by name; clocks, spinners and the address are withheld.
    Repeatable,
    Full,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Final,
    Earlier,
    Start,
}

#[derive(Debug, Clone)]
pub(super) struct Line {
    pub(super) place: Place,
    /// As the judge reads it.
    pub(super) shown: String,
    /// Its label and value, as [`plain`] text.
    pub(super) said: String,
    /// It is a field that has held this since the test typed it.
    pub(super) typed: bool,
    pub(super) node: Node,
}

pub(super) struct Dossier<'a> {
    pub(super) record: &'a Record,
    detail: Detail,
    variables: Variables,
    /// A clock is not known to be one until it has ticked, so one sighting counts for all screens.
    ambient: HashSet<Spot>,
    /// Texts that the expected results name. Lines that hold one survive any cut.
    sought: Vec<String>,
    pub(super) text: String,
    pub(super) lines: Vec<Line>,
}

type Spot = (Role, Option<String>, i64, i64);

fn spot(node: &Node) -> Spot {
    let Rect { y, height, .. } = node.bounds;
    (node.role, node.id.clone(), y as i64, height as i64)
}

impl<'a> Dossier<'a> {
    /// `sought` reads the texts to look for out of one expected result.
    pub(super) fn of(record: &'a Record, detail: Detail, sought: impl Fn(&str) -> Vec<String>) -> Self {
        let screens = record.first.iter().chain(record.screens_after_first_step());
        let ambient = screens
            .flat_map(|screen| screen.nodes())
            .filter(|node| node.is(States::AMBIENT))
            .map(spot)
            .collect();
        let variables =
            if detail == Detail::Full { Variables::default() } else { Variables(record.variables.clone()) };
        let mut dossier = Self {
            record,
            detail,
            variables,
            ambient,
            sought: Vec::new(),
            text: String::new(),
            lines: Vec::new(),
        };
        dossier.sought =
            record.expected.iter().flat_map(|item| sought(&dossier.written(&item.text))).collect();
        dossier.write();
        dossier
    }

    /// A case's own text, with its variables as the record's lines have them.
    pub(super) fn written(&self, text: &str) -> String {
        self.named(&self.with_values(text))
    }

    pub(super) fn named(&self, text: &str) -> String {
        self.variables.by_name(text)
    }

    pub(super) fn with_values(&self, text: &str) -> String {
        substitute(text, |name| self.record.variables.get(name).cloned()).unwrap_or_else(|_| text.to_owned())
    }

    fn write(&mut self) {
        let record = self.record;
        let (Some(first), Some(end)) = (&record.first, &record.conclusion) else { return };
        let mut typed = HashSet::new();
        let mut base = self.lines_of(first, Place::Start, &typed);
        // A toast here is left over from a preset.
        self.list(
            "Start screen:\n",
            "",
            base.iter().filter(|line| line.node.role != Role::Alert).cloned().collect(),
            MOST_START_LINES,
        );
        let spans = spans(record);
        let skipped = spans.len().saturating_sub(MOST_ACTIONS);
        if skipped > 0 {
            let _ = writeln!(self.text, "\n({skipped} earlier actions are not listed)");
        }
        for (number, (entry, screens)) in (1..).zip(&spans) {
            let Some(rest) = screens.last() else { continue };
            keep_typed(&mut typed, entry, rest);
            let now = self.lines_of(rest, Place::Earlier, &typed);
            if number > skipped {
                self.write_action(number, entry, screens, (&base, &now));
            }
            base = now;
        }
        if spans.is_empty() {
            self.text.push_str("\nNo action was performed.\n");
        }
        let address = end.screen.location.as_ref().filter(|_| self.detail == Detail::Full);
        let address = address
            .map(|url| self.line(&Node::new(Role::Webview, url, Rect::default(), 0), Place::Final, &typed));
        let lines = address.into_iter().chain(self.lines_of(&end.screen, Place::Final, &typed)).collect();
        self.list("\nFinal screen:\n", "", lines, MOST_FINAL_LINES);
    }

    fn write_action(
        &mut self,
        number: usize,
        entry: &Entry,
        screens: &[&Screen],
        (base, now): (&[Line], &[Line]),
    ) {
        let step = match &entry.step {
            Step::Action(action) => Step::Action(action.clone().without_expectations()),
            other => other.clone(),
        };
        let step = step.map_text(|text| shorten(&self.named(text), MOST_TEXT).into_owned()).unwrap_or(step);
        let _ = writeln!(self.text, "\nAction {number}: {step}");
        // After a mismatch the field's own line shows what it holds.
        if let Some(error) = entry.trace.error.as_ref().filter(|error| error.code != Code::ValueMismatch) {
            let _ = writeln!(self.text, "(error: {})", Quoted(&self.named(&error.message)));
        }
        // Notices come and go on a timer, so each is listed once, wherever it was caught.
        let (notices, mut new): (Vec<_>, Vec<_>) =
            beyond(now, base).into_iter().partition(|line| line.node.role == Role::Alert);
        let mut passing = self.passing(screens, base, now);
        passing.extend(notices);
        new.splice(0..0, passing);
        let mut gone = beyond(base, now);
        gone.retain(|line| {
            line.node.role != Role::Alert && !new.iter().any(|new| is_same_control(line, new))
        });
        if new.is_empty() && gone.is_empty() {
            let moved = entry.trace.changed || entry.trace.skipped;
            self.text.push_str(if moved { "(no text changed)\n" } else { "(nothing changed)\n" });
        }
        self.list("", "+ ", new, MOST_NEW_LINES);
        if gone.len() > MOST_GONE_LINES {
            self.text.push_str("- (much of the previous screen)\n");
        } else {
            for line in &gone {
                self.text.extend(["- ", &line.shown, "\n"]);
            }
        }
    }

    /// Text that showed between two screens and on neither, without the stages of text that streams in.
    fn passing(&self, screens: &[&Screen], base: &[Line], now: &[Line]) -> Vec<Line> {
        let mut known: HashSet<String> = base.iter().chain(now).map(|line| line.said.clone()).collect();
        let mut passing: Vec<Line> = Vec::new();
        for line in screens.iter().flat_map(|screen| self.lines_of(screen, Place::Earlier, &HashSet::new())) {
            if line.said.contains(char::is_alphanumeric)
                && !line.node.is_editable()
                && known.insert(line.said.clone())
            {
                passing.push(line);
            }
        }
        let is_stage = |line: &Line| {
            known.iter().any(|other| other.len() > line.said.len() && other.starts_with(&line.said))
        };
        passing.truncate(MOST_FINAL_LINES);
        passing.retain(|line| line.node.role == Role::Alert || !is_stage(line));
        passing
    }

    fn lines_of(&self, screen: &Screen, place: Place, typed: &HashSet<String>) -> Vec<Line> {
        let nodes = screen.listed().into_iter().map(|index| &screen.nodes()[index]);
        let is_told =
            |node: &&Node| !node.is_spinner() || place == Place::Final || self.detail == Detail::Full;
        nodes.filter(is_told).map(|node| self.line(node, place, typed)).collect()
    }

    fn line(&self, node: &Node, place: Place, typed: &HashSet<String>) -> Line {
        let withheld = self.detail == Detail::Repeatable && self.ambient.contains(&spot(node));
        let told = |text: &str| if withheld { String::new() } else { self.named(text) };
        let (label, value) = (told(&node.label), told(node.value.as_deref().unwrap_or_default()));
        let typed = node.is_editable() && node.value.as_ref().is_some_and(|value| typed.contains(value));
        let mut shown = node.role.to_string();
        for (lead, text) in
            [(" ", &label), (" value=", &value)].into_iter().filter(|(_, text)| !text.is_empty())
        {
            let _ = write!(shown, "{lead}{}", Quoted(&shorten(text, MOST_TEXT)));
        }
        let is_told = |word: &&str| match *word {
            "focused" | "ambient" | "tappable" => false,
            "offscreen" | "covered" => place == Place::Final,
            _ => true,
        };
        let remarks = [
            (node.is(States::FILLED), "filled"),
            (withheld, "(keeps changing; withheld)"),
            (typed, "(typed by the test)"),
        ];
        for word in node
            .state_words()
            .filter(is_told)
            .chain(remarks.into_iter().filter_map(|(holds, word)| holds.then_some(word)))
        {
            shown.extend([" ", word]);
        }
        Line { place, shown, said: plain(&format!("{label} {value}")), typed, node: node.clone() }
    }

    /// Writes at most `most` of the lines, in order, keeping those that the expected results name.
    fn list(&mut self, title: &str, bullet: &str, lines: Vec<Line>, most: usize) {
        self.text.push_str(title);
        let left_out = lines.len().saturating_sub(most);
        let mut lines: Vec<_> = lines.into_iter().enumerate().collect();
        lines.sort_by_cached_key(|(_, line)| {
            let is_sought = self.sought.iter().any(|text| holds(&line.said, text));
            (line.node.role != Role::Alert, !is_sought, line.node.visibility != Visibility::Visible)
        });
        lines.truncate(most);
        lines.sort_by_key(|(index, _)| *index);
        for (_, line) in lines {
            self.text.extend([bullet, &line.shown, "\n"]);
            self.lines.push(line);
        }
        if left_out > 0 {
            let _ = writeln!(self.text, "({left_out} more lines are not listed)");
        }
    }
}

/// The lines of `these` that `others` lacks. Of equal lines, only the surplus counts.
fn beyond(these: &[Line], others: &[Line]) -> Vec<Line> {
    let mut spare: HashMap<&str, usize> = HashMap::new();
    for line in others {
        *spare.entry(&line.shown).or_default() += 1;
    }
    let mut is_matched = |line: &Line| {
        spare
            .get_mut(line.shown.as_str())
            .is_some_and(|count| count.checked_sub(1).map(|left| *count = left).is_some())
    };
    these.iter().filter(|line| !is_matched(line)).cloned().collect()
}

fn is_same_control(a: &Line, b: &Line) -> bool {
    a.node.is_control() && (a.node.role, &a.node.label) == (b.node.role, &b.node.label)
}
