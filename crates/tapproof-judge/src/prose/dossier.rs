//! The execution record as a judge reads it.
//!
//! A verdict is reused only when this text is identical, so it leaves out what differs between two
//! equal runs: timings, ids, focus, who chose a step, and how much of a spinner was caught.

use std::collections::HashSet;
use std::fmt::Write as _;

use tapproof_protocol::{Code, Step};
use tapproof_record::{Entry, Record};
use tapproof_screen::text::{Quoted, shorten};
use tapproof_screen::{Node, Rect, Role, Screen, Visibility};

use super::line::{Detail, Line, MOST_TEXT, Place, Teller, beyond, is_same_control};
use super::text::holds;
use super::timeline::{keep_typed, spans};

const MOST_FINAL_LINES: usize = 400;
const MOST_START_LINES: usize = 60;
const MOST_NEW_LINES: usize = 25;
/// More than this is a change of screen, which the new lines tell well enough.
const MOST_GONE_LINES: usize = 6;
const MOST_ACTIONS: usize = 60;

pub(super) struct Dossier<'a> {
    pub(super) record: &'a Record,
    pub(super) teller: Teller<'a>,
    /// Texts that the expected results name. Lines that hold one survive any cut.
    sought: Vec<String>,
    pub(super) text: String,
    pub(super) lines: Vec<Line>,
    /// The final screen has more lines than are listed.
    pub(super) is_cut: bool,
}

impl<'a> Dossier<'a> {
    /// `sought` reads the texts to look for out of one expected result.
    pub(super) fn of(record: &'a Record, detail: Detail, sought: impl Fn(&str) -> Vec<String>) -> Self {
        let teller = Teller::new(record, detail);
        let sought = record.expected.iter().flat_map(|item| sought(&teller.written(&item.text))).collect();
        let mut dossier =
            Self { record, teller, sought, text: String::new(), lines: Vec::new(), is_cut: false };
        dossier.write();
        dossier
    }

    fn write(&mut self) {
        let record = self.record;
        let (Some(first), Some(end)) = (&record.first, &record.conclusion) else { return };
        let mut typed = HashSet::new();
        let mut base = self.teller.lines_of(first, Place::Start, &typed);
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
            let now = self.teller.lines_of(rest, Place::Earlier, &typed);
            if number > skipped {
                self.write_action(number, entry, screens, (&base, &now));
            }
            base = now;
        }
        if spans.is_empty() {
            self.text.push_str("\nNo action was performed.\n");
        }
        let address = end.screen.location.as_ref().filter(|_| self.teller.detail == Detail::Full);
        let address = address.map(|url| {
            self.teller.line(&Node::new(Role::Webview, url, Rect::default(), 0), Place::Final, &typed)
        });
        let lines: Vec<_> =
            address.into_iter().chain(self.teller.lines_of(&end.screen, Place::Final, &typed)).collect();
        self.is_cut = lines.len() > MOST_FINAL_LINES;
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
        let step =
            step.map_text(|text| shorten(&self.teller.named(text), MOST_TEXT).into_owned()).unwrap_or(step);
        let _ = writeln!(self.text, "\nAction {number}: {step}");
        // After a mismatch the field's own line shows what it holds.
        if let Some(error) = entry.trace.error.as_ref().filter(|error| error.code != Code::ValueMismatch) {
            let _ = writeln!(self.text, "(error: {})", Quoted(&self.teller.named(&error.message)));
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
        for line in
            screens.iter().flat_map(|screen| self.teller.lines_of(screen, Place::Earlier, &HashSet::new()))
        {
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
