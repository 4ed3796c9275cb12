//! An element of a screen as one line for the judge.

use std::collections::{HashMap, HashSet};
use std::fmt::Write as _;

use tapproof_model::Variables;
use tapproof_protocol::substitute;
use tapproof_record::Record;
use tapproof_screen::text::{Quoted, shorten};
use tapproof_screen::{Node, Rect, Role, Screen, States};

use super::text::plain;

pub(super) const MOST_TEXT: usize = 1000;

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

/// Puts a record's texts and elements as the judge is told them.
pub(super) struct Teller<'a> {
    record: &'a Record,
    pub(super) detail: Detail,
    variables: Variables,
    /// A clock is not known to be one until it has ticked, so one sighting counts for all screens.
    ambient: HashSet<Spot>,
}

type Spot = (Role, Option<String>, i64, i64);

fn spot(node: &Node) -> Spot {
    let Rect { y, height, .. } = node.bounds;
    (node.role, node.id.clone(), y as i64, height as i64)
}

impl<'a> Teller<'a> {
    pub(super) fn new(record: &'a Record, detail: Detail) -> Self {
        let screens = record.first.iter().chain(record.screens_after_first_step());
        let ambient = screens.flat_map(|screen| screen.nodes()).filter(|node| node.is(States::AMBIENT));
        let variables =
            if detail == Detail::Full { Variables::default() } else { Variables(record.variables.clone()) };
        Self { record, detail, variables, ambient: ambient.map(spot).collect() }
    }

    /// A case's own text, with its variables as the record's lines have them.
    pub(super) fn written(&self, text: &str) -> String {
        self.named(&self.with_values(text))
    }

    /// The same, with marks around each variable. A number needs none: it is read as any amount or count is.
    pub(super) fn marked(&self, text: &str) -> String {
        let (open, close) = super::wording::VALUE_MARKS;
        let marked = |name: &str| {
            let value = self.record.variables.get(name)?;
            Some(if value.chars().all(|c| c.is_ascii_digit() || ",.".contains(c)) {
                value.clone()
            } else {
                format!("{open}{value}{close}")
            })
        };
        self.named(&substitute(text, marked).unwrap_or_else(|_| text.to_owned()))
    }

    pub(super) fn named(&self, text: &str) -> String {
        self.variables.by_name(text)
    }

    pub(super) fn with_values(&self, text: &str) -> String {
        substitute(text, |name| self.record.variables.get(name).cloned()).unwrap_or_else(|_| text.to_owned())
    }

    pub(super) fn lines_of(&self, screen: &Screen, place: Place, typed: &HashSet<String>) -> Vec<Line> {
        let nodes = screen.listed().into_iter().map(|index| &screen.nodes()[index]);
        let is_told =
            |node: &&Node| !node.is_spinner() || place == Place::Final || self.detail == Detail::Full;
        nodes.filter(is_told).map(|node| self.line(node, place, typed)).collect()
    }

    pub(super) fn line(&self, node: &Node, place: Place, typed: &HashSet<String>) -> Line {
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
}

/// The lines of `these` that `others` lacks. Of equal lines, only the surplus counts.
pub(super) fn beyond(these: &[Line], others: &[Line]) -> Vec<Line> {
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

pub(super) fn is_same_control(a: &Line, b: &Line) -> bool {
    a.node.is_control() && (a.node.role, &a.node.label) == (b.node.role, &b.node.label)
}
