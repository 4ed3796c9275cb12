//! Sorts the body of a case into its four sections.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::Language;
use crate::item::{self, Item};
use crate::markdown::{self, Kind, Piece};
use crate::problem::Faults;
use crate::spelling::{fold, nearest, plain};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    Preconditions,
    Steps,
    Expected,
    Notes,
}

impl Section {
    const ALL: [Self; 4] = [Self::Preconditions, Self::Steps, Self::Expected, Self::Notes];

    /// The English heading, the Japanese one, then the other accepted forms.
    fn headings(self) -> &'static [&'static str] {
        match self {
            Self::Preconditions => &["Preconditions", "前提状態", "前提条件"],
            Self::Steps => &["Steps", "操作意図", "Intent", "操作手順", "手順"],
            Self::Expected => &["Expected", "期待結果", "Expected results", "Expected result"],
            Self::Notes => &["Notes", "補足", "Note", "備考"],
        }
    }

    pub fn heading(self, language: Language) -> &'static str {
        self.headings()[usize::from(language == Language::Japanese)]
    }

    /// A number before the title and a remark in brackets after it are decoration.
    fn named(title: &str) -> Option<Self> {
        let title = title.split(['(', '（']).next().unwrap_or_default();
        Self::exactly(fold(title).trim_start_matches(|c: char| c.is_ascii_digit()))
    }

    fn exactly(folded: &str) -> Option<Self> {
        static FOLDED: LazyLock<HashMap<String, Section>> = LazyLock::new(|| {
            let named = |section: Section| section.headings().iter().map(move |name| (fold(name), section));
            Section::ALL.into_iter().flat_map(named).collect()
        });
        FOLDED.get(folded).copied()
    }
}

/// A heading that holds one of these was meant to state expected results.
const EXPECTING: &[&str] = &[
    "expect",
    "assert",
    "verif",
    "acceptance",
    "criteria",
    "outcome",
    "postcondition",
    "期待",
    "確認",
    "検証",
    "判定",
    "合格",
    "想定",
];

/// In a case with no steps, a heading that holds one of these was meant to state them.
const ACTING: &[&str] = &["step", "action", "procedure", "scenario", "reproduce", "手順", "操作", "シナリオ"];

pub(crate) fn is_title(line: &str) -> bool {
    line.len() < 64 && !line.contains(['`', '|', '"', '「']) && Section::exactly(&fold(line)).is_some()
}

fn misspelt(title: &str) -> Option<&'static str> {
    let headings = Section::ALL.into_iter().flat_map(Section::headings).copied();
    nearest(title, headings).or_else(|| {
        let folded = fold(title);
        let expecting = EXPECTING.iter().any(|word| folded.contains(word))
            || ["then", "result", "results", "check", "checks", "結果"].contains(&&*folded)
            || title.split_whitespace().any(|word| nearest(word, ["expected"]).is_some());
        expecting.then(|| Section::Expected.heading(Language::of(title)))
    })
}

#[derive(Default)]
pub(crate) struct Sections {
    pub title: Option<String>,
    pub language: Language,
    /// Of the Expected heading.
    pub expected_line: Option<usize>,
    pub preconditions: String,
    pub preconditions_line: Option<usize>,
    pub steps: Vec<Item>,
    pub expected: Vec<Item>,
    pub notes: String,
}

pub(crate) fn read(body: &str, faults: &mut Faults) -> Sections {
    let mut sections = Sections::default();
    let mut sorted: [Vec<Piece>; 4] = Default::default();
    let mut current: Option<(Section, usize)> = None;
    let mut unread_steps = None;
    for (index, piece) in markdown::pieces(body, is_title, faults).into_iter().enumerate() {
        if let Kind::Heading(level) = piece.kind {
            let inside = current.filter(|&(_, opened)| level > opened).map(|(section, _)| section);
            // Under Expected, a smaller heading such as "Notes" may well be the name of a screen.
            if inside != Some(Section::Expected) {
                if let Some(section) = Section::named(&piece.text) {
                    current = Some((section, level));
                    if section == Section::Expected {
                        sections.language = Language::of(&piece.text);
                        sections.expected_line.get_or_insert(piece.line);
                    }
                    continue;
                }
                if index == 0 && level == 1 && nearest(&piece.text, ["Expected", "期待結果"]).is_none() {
                    sections.title = Some(piece.text);
                    continue;
                }
                if let Some(meant) = misspelt(&piece.text) {
                    let fix = format!("Write `## {meant}`. A heading of your own needs a name less like it.");
                    faults.add(piece.line, format!("unknown heading `{}`", piece.text), fix);
                    // Read on as if it were right, so that one slip gives one error.
                    current = Section::named(meant).map(|section| (section, level));
                    continue;
                }
                if ACTING.iter().any(|word| fold(&piece.text).contains(word)) {
                    unread_steps.get_or_insert_with(|| (piece.line, piece.text.clone()));
                }
                // A title in bold or brackets has no level of its own, so `###` stands below it.
                let is_part = level > 2 && current.is_some_and(|(_, opened)| opened == markdown::UNMARKED);
                if inside.is_none() && !is_part {
                    current = None;
                }
            }
        }
        let section = current.map(|(section, _)| section);
        refuse_stray(&piece, section, faults);
        if let Some(section) = section {
            sorted[section as usize].push(piece);
        }
    }
    let [preconditions, steps, expected, notes] = sorted;
    sections.preconditions = prose(&preconditions);
    sections.preconditions_line = preconditions.first().map(|piece| piece.line);
    sections.steps = items(&steps, faults);
    if let Some((line, title)) = unread_steps.filter(|_| steps.is_empty()) {
        let fix = format!(
            "Write `## {}`. A heading of your own needs a name less like it.",
            Section::Steps.heading(Language::of(&title))
        );
        faults.add(line, format!("unknown heading `{title}`"), fix);
    }
    sections.expected = items(&expected, faults);
    sections.notes = prose(&notes);
    sections
}

/// Objects to a step or an expected result in a place where it would never be run or judged.
fn refuse_stray(piece: &Piece, section: Option<Section>, faults: &mut Faults) {
    if section == Some(Section::Expected) {
        return;
    }
    for (text, line) in piece.text.lines().zip(piece.line..) {
        let label = text.split_once([':', '：']).map(|(label, _)| label);
        let columns = text.split('|').filter(|_| text.contains('|'));
        if label
            .into_iter()
            .chain(columns)
            .map(fold)
            .any(|name| Section::exactly(&name) == Some(Section::Expected) || name == "expect")
        {
            let fix = "Move it to a list item under the `## Expected` heading.";
            faults.add(line, "this expected result would never be judged here", fix);
        } else if section != Some(Section::Steps)
            && markdown::code_span(text).is_some_and(|code| item::is_command(&code))
        {
            let fix = "Move it under `## Steps` or `## Expected`, or into a preset.";
            faults.add(line, format!("{text} would never be run here"), fix);
        }
    }
}

fn prose(pieces: &[Piece]) -> String {
    let lines: Vec<_> = pieces.iter().map(as_written).collect();
    plain(&lines.join("\n"))
}

fn as_written(piece: &Piece) -> String {
    match piece.kind {
        Kind::Item(depth) => format!("{}- {}", "  ".repeat(depth), piece.text),
        _ => piece.text.clone(),
    }
}

/// The items of a section. Prose keeps what gives it meaning: the heading above it, the line that
/// introduces its list, and the items nested in it.
pub(crate) fn items(pieces: &[Piece], faults: &mut Faults) -> Vec<Item> {
    let mut items: Vec<Item> = Vec::new();
    let mut heading = None;
    // Items at least this deep belong to the last item.
    let mut absorbs = None;
    for (index, piece) in pieces.iter().enumerate() {
        let depth = if let Kind::Item(depth) = piece.kind { Some(depth) } else { None };
        if let Kind::Heading(_) = piece.kind {
            absorbs = None;
            // With nothing under it, or as long as a paragraph, a heading is itself the statement.
            heading = pieces
                .get(index + 1)
                .filter(|next| !matches!(next.kind, Kind::Heading(_)) && piece.text.len() <= 200)
                .map(|_| piece);
            if heading.is_some() {
                continue;
            }
        }
        if let Some(code) = depth.and_then(|_| markdown::code_span(&piece.text)) {
            items.extend(
                faults.problems.keep(Item::parse_exact(&code, faults.file, piece.line)).unwrap_or_default(),
            );
            absorbs = None;
        } else if let (Some(least), Some(depth), Some(last)) = (absorbs, depth, items.last_mut())
            && depth >= least
        {
            last.text.extend(["\n", &"  ".repeat(depth - least), "- ", &plain(&piece.text)]);
        } else {
            let text =
                heading.map_or_else(|| piece.text.clone(), |h: &Piece| format!("{}: {}", h.text, piece.text));
            items.push(Item { line: piece.line, ..Item::prose(plain(&text)) });
            absorbs = depth.map(|depth| depth + 1).or(piece.text.ends_with([':', '：']).then_some(0));
        }
    }
    items
}
