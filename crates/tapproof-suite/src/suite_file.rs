//! Reads a suite file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::case_file::take_status;
use crate::fields::{self, Entry, Fields};
use crate::markdown::{self, Kind};
use crate::problem::{Faults, Problem, Result};
use crate::spelling::{fold, nearest, plain};
use crate::yaml::{Node, Value};
use crate::{App, Item, Language, Preset, State, Status, Suite, item, names, sections, source, yaml};

const LIST_HEADINGS: [&str; 4] = ["Test cases", "テストケース", "テストケース一覧", "Cases"];

/// A case as a suite lists it.
#[derive(Debug, Default)]
pub(crate) struct Listed {
    pub path: Option<String>,
    pub id: Option<String>,
    pub skip: Option<bool>,
    pub status: Option<Status>,
    pub line: usize,
}

impl Suite {
    /// Reads the suite file alone; [`crate::load`] reads its cases too.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, &source::read(path)?)
    }

    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        parse(path, text).map(|(suite, _)| suite)
    }
}

/// Whether a file is a suite rather than a case, whatever its name.
pub(crate) fn is_suite(path: &Path, text: &str) -> bool {
    let marks = |line: &str| {
        let key = line.split_once([':', '：']).map(|(key, _)| fold(key));
        matches!(key.as_deref(), Some("preconditionpresets" | "testcases"))
            || (line.starts_with('#') && is_list_heading(line))
    };
    let has = |key: &str| {
        text.lines().any(|line| line.split_once(':').is_some_and(|(k, _)| k.eq_ignore_ascii_case(key)))
    };
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(crate::SUITE_FILE))
        || (!has("id") && (has("suite") || text.lines().any(marks)))
}

fn is_list_heading(title: &str) -> bool {
    title.len() < 64 && LIST_HEADINGS.iter().any(|heading| fold(heading) == fold(title))
}

pub(crate) fn absolute(path: &Path) -> Result<PathBuf, Problem> {
    let absolute = std::path::absolute(path).map_err(|error| {
        Problem::new(path, 0, format!("is not a usable path: {error}"), "Check the path.")
    })?;
    // The search for the nearest suite goes up from here, which a `..` would lead astray.
    let mut plain = PathBuf::new();
    for part in absolute.components() {
        if part == std::path::Component::ParentDir && !plain.is_symlink() && !plain.ends_with("..") {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    Ok(plain)
}

pub(crate) fn parse(path: &Path, text: &str) -> Result<(Suite, Vec<Listed>)> {
    let halves = source::split(path, text)?;
    let front = yaml::parse(path, &halves.front)?;
    let file = absolute(path)?;
    let dir = file.parent().unwrap_or(&file).to_owned();
    let mut faults = Faults::new(path);
    let (mut listed, language) = listed_in_body(&halves.body, &mut faults);

    let mut fields = Fields::new(front, "the front matter", &mut faults);
    let keys = ["app_url", "launch_args", "launch_env", "secrets", "vars"];
    let lines = keys.into_iter().filter_map(|key| Some((key, fields.line(key)?))).collect();
    let name =
        fields.prose("suite").unwrap_or_else(|| path.file_stem().unwrap_or_default().display().to_string());
    let suite = Suite {
        language: language.unwrap_or_else(|| Language::of(&name)),
        name,
        app: app(&mut fields, &dir),
        secrets: fields.names("secrets"),
        vars: fields.pairs("vars"),
        hooks: hooks(&mut fields),
        presets: (fields.entries("precondition_presets").into_iter())
            .map(|entry| (plain(&entry.key), preset(entry, fields.faults)))
            .collect(),
        state: State::take(&mut fields),
        path: Some(file),
        dir,
        lines,
    };
    let entries = fields.take("test_cases").map_or_default(fields::list);
    listed.splice(..0, entries.into_iter().map(|node| listed_in_front(node, fields.faults)));
    fields.finish();
    names::check_suite(&suite, &mut faults);
    faults.problems.or((suite, listed))
}

fn app(fields: &mut Fields, dir: &Path) -> App {
    let mut path = |key| {
        fields.text(key).map(|path| dir.join(path.replace('\\', "/"))).and_then(|path| absolute(&path).ok())
    };
    App {
        apk: path("app_apk"),
        project_path: path("app_project_path"),
        sample: fields.flag("app_sample").unwrap_or(false),
        url: fields.text("app_url"),
        package: fields.text("app_package"),
        build: fields.text("app_build"),
        scheme: fields.text("app_scheme"),
        bundle_id: fields.text("app_bundle_id"),
    }
}

fn hooks(fields: &mut Fields) -> BTreeMap<String, String> {
    let mut hooks = BTreeMap::new();
    for Entry { key, line, node } in fields.entries("hooks") {
        if let Value::Empty = node.value {
            fields.faults.add(line, format!("the hook `{key}` has no command"), "Write one after the colon.");
        }
        hooks.extend(fields::text(node, &key, fields.faults).map(|command| (key, command)));
    }
    hooks
}

fn preset(entry: Entry, faults: &mut Faults) -> Preset {
    let mut fields = Fields::new(entry.node, &format!("the preset `{}`", entry.key), faults);
    let mut preset = Preset {
        name: plain(&entry.key),
        line: entry.line,
        description: fields.prose("description").unwrap_or_default(),
        depends_on: fields.names("depends_on"),
        state: State::take(&mut fields),
        ..Preset::default()
    };
    for (text, line) in texts_with_lines(&mut fields, "steps") {
        preset.steps.extend(preset_steps(&text, line, fields.faults));
    }
    preset.steps.retain(|step| !step.only_launches());
    for (text, first) in texts_with_lines(&mut fields, "check") {
        for (text, line) in text.lines().zip(first..).filter(|(text, _)| !text.trim().is_empty()) {
            preset.check.extend(condition(text.trim(), line, fields.faults));
        }
    }
    for key in ["expected", "expect"] {
        fields.refuse(key, "Write `check` for the conditions by which a preset is recognised.");
    }
    fields.finish();
    preset
}

fn texts_with_lines(fields: &mut Fields, key: &'static str) -> Vec<(String, usize)> {
    let nodes = fields.take(key).map_or_default(fields::list);
    let with_line = |node: Node| {
        let line = node.line;
        fields::text(node, key, fields.faults).map(|text| (text, line))
    };
    nodes.into_iter().filter_map(with_line).collect()
}

/// In YAML the backticks round an exact step are optional, and one text may hold a whole list.
fn preset_steps(text: &str, line: usize, faults: &mut Faults) -> Vec<Item> {
    let mut steps = Vec::new();
    let mut pieces = markdown::pieces(text, |_| false, faults);
    for piece in &mut pieces {
        piece.line += line - 1;
    }
    for written in sections::items(&pieces, faults) {
        let code = |text: &str| {
            markdown::code_span(text).or_else(|| item::is_bare_command(text).then(|| text.into()))
        };
        if written.exact.is_some() || !written.text.lines().any(|text| code(text).is_some()) {
            steps.push(written);
            continue;
        }
        for (text, line) in written.text.lines().zip(written.line..) {
            match code(text) {
                Some(code) => steps.extend(
                    faults.problems.keep(Item::parse_exact(&code, faults.file, line)).unwrap_or_default(),
                ),
                None => steps.push(Item { line, ..Item::prose(text) }),
            }
        }
    }
    steps
}

fn condition(text: &str, line: usize, faults: &mut Faults) -> Option<Item> {
    let code = markdown::code_span(text).unwrap_or_else(|| text.to_owned());
    let code = if code.starts_with("--") { format!("expect {code}") } else { code };
    if !matches!(code.split_whitespace().next(), Some("expect" | "wait")) {
        let fix = "A check is exact, such as `expect --text \"Signed in\"`.";
        faults.add(line, format!("`{code}` is no condition"), fix);
        return None;
    }
    faults.problems.keep(Item::parse_exact(&code, faults.file, line))?.pop()
}

fn listed_in_front(node: Node, faults: &mut Faults) -> Listed {
    let line = node.line;
    if let Value::Text(path) = node.value {
        return Listed { path: Some(path), line, ..Listed::default() };
    }
    let mut fields = Fields::new(node, "an entry of `test_cases`", faults);
    let (path, id) = (fields.text("path"), fields.text("id"));
    let listed = Listed { path, id, skip: fields.flag("skip"), status: take_status(&mut fields), line };
    fields.finish();
    if listed.path.is_none() && listed.id.is_none() {
        faults.add(line, "this entry names no case", "Add `path: cases/TC-001.md`.");
    }
    listed
}

fn listed_in_body(body: &str, faults: &mut Faults) -> (Vec<Listed>, Option<Language>) {
    let (mut listed, mut language, mut opened) = (Vec::new(), None, None);
    for piece in markdown::pieces(body, is_list_heading, faults) {
        if let Kind::Heading(level) = piece.kind {
            if is_list_heading(&piece.text) {
                (opened, language) = (Some(level), Some(Language::of(&piece.text)));
            } else if let Some(meant) = nearest(&piece.text, LIST_HEADINGS[..3].iter().copied()) {
                faults.add(
                    piece.line,
                    format!("unknown heading `{}`", piece.text),
                    format!("Write `## {meant}`."),
                );
                opened = Some(level);
            } else if opened.is_some_and(|opened| level <= opened) {
                opened = None;
            }
            continue;
        }
        let paths =
            piece.text.lines().zip(piece.line..).filter_map(|(text, line)| Some((case_path(text)?, line)));
        let paths: Vec<_> = paths.collect();
        if opened.is_some() {
            for (_, line) in piece.text.lines().zip(piece.line..).filter(|(text, _)| names_several(text)) {
                faults.add(line, "this line names several case files", "List one case a line.");
            }
            if paths.is_empty() && piece.kind == Kind::Item(0) {
                let fix = "Write the case's file, such as `- cases/TC-001-add-note.md`.";
                faults.add(piece.line, format!("`{}` names no case file", piece.text), fix);
            }
            listed.extend(paths.into_iter().map(|(path, line)| Listed {
                path: Some(path),
                line,
                ..Listed::default()
            }));
        } else if let (Kind::Item(_), Some((path, line))) = (&piece.kind, paths.first())
            && crate::load::is_case_name(Path::new(path))
        {
            faults.add(*line, format!("`{path}` would never run here"), "List it under `## Test cases`.");
        }
    }
    (listed, language)
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || "`|*\"()（）:：,、".contains(c)
}

/// A link may repeat its file's name as its text.
fn names_several(line: &str) -> bool {
    let words = line.split(|c| is_separator(c) || "[]<>".contains(c)).map(Path::new);
    let mut ids = words
        .filter(|word| crate::load::is_markdown(word) && crate::load::is_case_name(word))
        .map(crate::case_file::id_from_name);
    ids.next().is_some_and(|first| ids.any(|id| id != first))
}

/// The file that a line names: as a link, as the whole line, or as one word among others.
fn case_path(line: &str) -> Option<String> {
    let is_markdown = |path: &&str| crate::load::is_markdown(Path::new(path));
    if let Some(target) = markdown::link(line).filter(|target| !target.contains("://")) {
        let file = target.split('#').next().unwrap_or_default();
        return Some(percent_encoding::percent_decode_str(file).decode_utf8_lossy().into_owned());
    }
    let words: Vec<_> = line.split(is_separator).collect();
    let at = words.iter().position(is_markdown)?;
    let whole = line.trim_matches('`');
    // A name may hold spaces, but then its folder comes first: `cases/TC-1 add note.md`.
    let spaced = is_markdown(&whole) && !words[at].contains(['/', '\\']) && words[0].contains(['/', '\\']);
    Some(if spaced { whole } else { words[at] }.to_owned())
}
