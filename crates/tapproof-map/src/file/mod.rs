//! `app-map.md`. The file is held as its own lines, grouped by heading; an update edits the lines
//! that it understands and leaves every other one alone.

mod entry;
mod error;
mod guide;
mod header;
mod notes;
mod rating;
mod recognise;
mod screen;
mod summary;
mod syntax;
mod transitions;
mod update;
mod words;
mod writer;

use std::fmt;

pub use entry::Entry;
pub use error::{Cause, MapError};
pub use guide::Hop;
use header::Header;
pub use rating::Rating;
pub use screen::MapScreen;
use syntax::{Verbatim, end_of_text, field, heading};
pub use transitions::Transition;
pub use words::Language;
use words::{SCREENS, SECTIONS, Word};

/// The format that this release writes.
pub const FORMAT: u64 = 5;
pub const MAX_BYTES: usize = 4 << 20;
pub const MAX_SCREENS: usize = 20;
pub const MAX_ELEMENTS: usize = 10;

#[derive(Clone, Debug)]
pub struct AppMap {
    byte_order_mark: bool,
    line_ending: &'static str,
    language: Language,
    header: Header,
    sections: Vec<Section>,
}

#[derive(Clone, Debug, Default)]
struct Section {
    kind: Option<Word>,
    /// From its heading down to its first screen.
    lines: Vec<String>,
    screens: Vec<MapScreen>,
}

impl AppMap {
    /// A map that knows nothing yet.
    pub fn new(app: &str, scheme: Option<&str>, language: Language) -> Self {
        let mut header = Header::new();
        header.set("app", app);
        if let Some(scheme) = scheme {
            header.set("scheme", scheme);
        }
        let title = Section { lines: ["", "# App Map", ""].map(String::from).into(), ..Section::default() };
        let mut map =
            Self { byte_order_mark: false, line_ending: "\n", language, header, sections: vec![title] };
        for kind in SECTIONS {
            map.section_mut(kind);
        }
        map
    }

    pub fn parse(text: &str) -> Result<Self, MapError> {
        if text.len() > MAX_BYTES {
            return Err(MapError { line: 1, cause: Cause::TooLarge });
        }
        let body = text.strip_prefix('\u{feff}').unwrap_or(text);
        let line_ending = match body.find(['\r', '\n']).map(|at| &body[at..]) {
            Some(rest) if rest.starts_with("\r\n") => "\r\n",
            Some(rest) if rest.starts_with('\r') => "\r",
            _ => "\n",
        };
        let unified = body.replace("\r\n", "\n").replace('\r', "\n");
        let lines: Vec<&str> = unified.split('\n').collect();
        if let Some(index) = lines.iter().position(|line| is_conflict_marker(line)) {
            return Err(MapError { line: index + 1, cause: Cause::Conflict });
        }
        let header = Header::read(&lines)?;
        let names = lines
            .iter()
            .filter_map(|line| field(line).map(|(name, _)| name).or(heading(line).map(|(_, text)| text)));
        let languages: Vec<Language> = names.filter_map(words::language_of).collect();
        let japanese = languages.iter().filter(|&&language| language == Language::Japanese).count();
        let japanese = japanese * 2 > languages.len() || (languages.is_empty() && body.contains("信頼度"));
        Ok(Self {
            byte_order_mark: body.len() != text.len(),
            line_ending,
            language: if japanese { Language::Japanese } else { Language::English },
            sections: read_sections(&lines, header.lines.len())?,
            header,
        })
    }

    pub fn language(&self) -> Language {
        self.language
    }

    pub fn format_version(&self) -> u64 {
        self.header.number("format_version").unwrap_or(1)
    }

    pub fn version(&self) -> u64 {
        self.header.number("version").unwrap_or(0)
    }

    pub fn screens(&self) -> impl Iterator<Item = &MapScreen> {
        self.sections.iter().flat_map(|section| &section.screens)
    }

    fn screens_mut(&mut self) -> impl Iterator<Item = &mut MapScreen> {
        self.sections.iter_mut().flat_map(|section| &mut section.screens)
    }

    fn section(&self, kind: Word) -> Option<&Section> {
        self.sections.iter().find(|section| section.kind == Some(kind))
    }

    /// The section of that kind, added in its usual place if the file lacks it.
    fn section_mut(&mut self, kind: Word) -> &mut Section {
        if let Some(index) = self.sections.iter().position(|section| section.kind == Some(kind)) {
            return &mut self.sections[index];
        }
        let rank = |kind| SECTIONS.iter().position(|&known| Some(known) == kind);
        let later = self.sections.iter().position(|section| rank(section.kind) > rank(Some(kind)));
        let index = later.unwrap_or(self.sections.len());
        self.sections[index - 1].end_with_blank_line();
        let lines = vec![format!("## {}", kind.text(self.language)), String::new()];
        self.sections.insert_mut(index, Section { kind: Some(kind), lines, screens: Vec::new() })
    }
}

impl Section {
    fn last_lines(&mut self) -> &mut Vec<String> {
        self.screens.last_mut().map_or(&mut self.lines, |screen| &mut screen.lines)
    }

    fn end_with_blank_line(&mut self) {
        let lines = self.last_lines();
        if end_of_text(lines) == lines.len() {
            lines.push(String::new());
        }
    }
}

fn is_conflict_marker(line: &str) -> bool {
    ["<<<<<<<", ">>>>>>>", "|||||||"]
        .iter()
        .any(|marker| line.strip_prefix(marker).is_some_and(|rest| rest.is_empty() || rest.starts_with(' ')))
}

fn read_sections(lines: &[&str], from: usize) -> Result<Vec<Section>, MapError> {
    let mut sections = Vec::new();
    let mut section = Section::default();
    let mut verbatim = Verbatim::default();
    let mut last_plain = from;
    for (index, &line) in lines.iter().enumerate().skip(from) {
        if !verbatim.is_open() {
            last_plain = index;
        }
        match heading(line).filter(|_| !verbatim.is_open()) {
            Some((1 | 2, title)) => {
                let kind = SECTIONS.into_iter().find(|word| word.is(title));
                sections.push(std::mem::replace(&mut section, Section { kind, ..Section::default() }));
            }
            Some((3, _)) if section.kind == Some(SCREENS) => section.screens.push(MapScreen::default()),
            _ => {}
        }
        verbatim.holds(line);
        section.last_lines().push(line.to_owned());
    }
    if verbatim.is_open() {
        return Err(MapError { line: last_plain + 1, cause: Cause::Unclosed });
    }
    sections.push(section);
    sections.iter_mut().flat_map(|section| &mut section.screens).for_each(MapScreen::read_heading);
    Ok(sections)
}

impl fmt::Display for AppMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let body = self.sections.iter().flat_map(|section| {
            section.lines.iter().chain(section.screens.iter().flat_map(|screen| &screen.lines))
        });
        let mut separator = if self.byte_order_mark { "\u{feff}" } else { "" };
        for line in self.header.lines.iter().chain(body) {
            write!(f, "{separator}{line}")?;
            separator = self.line_ending;
        }
        Ok(())
    }
}
