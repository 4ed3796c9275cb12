//! Writes case files: drafts, recordings and saved requests. None ever replaces a file.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::case::is_valid_id;
use crate::problem::{Problem, Result};
use crate::sections::Section;
use crate::{Case, Item, Status, load, markdown};

const DRAFT_PREFIX: &str = "TC-AUTO-";

impl Case {
    /// The case as a file in its language. Keys that have their default are left out.
    pub fn render(&self) -> String {
        let state = &self.state;
        let list = |values: &[String]| {
            let values: Vec<_> = values.iter().map(|value| scalar(value)).collect();
            (!values.is_empty()).then(|| format!("[{}]", values.join(", ")))
        };
        let env: Vec<_> =
            state.launch_env.iter().map(|(k, v)| format!("{}: {}", scalar(k), scalar(v))).collect();
        let keys = [
            ("id", Some(scalar(&self.id))),
            ("title", Some(scalar(&self.title))),
            ("priority", Some(self.priority.as_str().to_owned())),
            ("tags", list(&self.tags)),
            ("preconditions", list(&self.presets)),
            ("depends_on", list(&self.depends_on)),
            ("timeout_seconds", self.timeout_seconds.map(|seconds| seconds.to_string())),
            ("retry", (self.retry > 0).then(|| self.retry.to_string())),
            ("serial", self.serial.then(|| "true".to_owned())),
            ("reset", state.reset.map(|reset| reset.as_str().to_owned())),
            ("launch_args", list(&state.launch_args)),
            ("launch_env", (!env.is_empty()).then(|| format!("{{{}}}", env.join(", ")))),
            ("setup", list(&state.setup)),
            ("teardown", list(&state.teardown)),
            ("skip", self.skip.then(|| "true".to_owned())),
            ("status", (self.status != Status::Active).then(|| self.status.as_str().to_owned())),
        ];
        let mut lines = vec!["---".to_owned()];
        lines.extend(keys.into_iter().filter_map(|(key, value)| Some(format!("{key}: {}", value?))));
        lines.push("---".to_owned());
        let paragraph =
            |text: &str| text.split_terminator(['\n', '\r']).map(markdown::escape).collect::<Vec<_>>();
        let sections = [
            (Section::Preconditions, paragraph(&self.preconditions)),
            (Section::Steps, self.steps.iter().map(bullet).collect()),
            (Section::Expected, self.expected.iter().map(bullet).collect()),
            (Section::Notes, paragraph(&self.notes)),
        ];
        for (section, body) in sections {
            if !body.is_empty() || section == Section::Expected {
                lines.push(format!("## {}", section.heading(self.language)));
                lines.extend(body);
                lines.push(String::new());
            }
        }
        lines.join("\n")
    }
}

/// Bare where YAML reads it back the same; else quoted, with escapes for what cannot be seen.
pub(crate) fn scalar(text: &str) -> String {
    let tame = |c: char| c.is_alphanumeric() || " -_./".contains(c);
    let bare = text.starts_with(|c: char| c.is_alphanumeric() || c == '.') && text.chars().all(tame);
    if bare && !text.ends_with(' ') && text != "null" {
        text.to_owned()
    } else {
        let escaped = |c: char| match c {
            '"' | '\\' => format!("\\{c}"),
            '\u{a0}' | '\u{3000}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
                format!("\\u{:04x}", u32::from(c))
            }
            _ if c.is_control() => format!("\\u{:04x}", u32::from(c)),
            _ => c.to_string(),
        };
        format!("\"{}\"", text.chars().map(escaped).collect::<String>())
    }
}

fn bullet(item: &Item) -> String {
    if item.exact.is_some() {
        return format!("- {}", item.written());
    }
    let lines: Vec<_> = item.text.trim().split(['\n', '\r']).map(markdown::escape).collect();
    format!("- {}", lines.join("\n  "))
}

/// Writes `case` into `dir` as a new file named after its id and title.
pub fn save_case(dir: &Path, case: &Case) -> Result<PathBuf> {
    if !is_valid_id(&case.id) {
        let message = format!("`{}` cannot be a case's id", case.id);
        return Err(Problem::new(dir, 0, message, "Use letters, digits, `-`, `_` and `.`.").into());
    }
    let title = case.title.to_lowercase();
    let words = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let slug: String = words.flat_map(|word| ["-", word]).collect::<String>().chars().take(32).collect();
    let path = dir.join(format!("{}{}.md", case.id, slug.trim_end_matches('-')));
    if let Some((_, other)) = taken_ids(dir).into_iter().find(|(id, _)| id.eq_ignore_ascii_case(&case.id)) {
        let message = format!("the id `{}` is taken", case.id);
        return Err(Problem::new(&other, 0, message, "Give the new case another id.").into());
    }
    // A file that does not read back would stop every run of its folder.
    let text = case.render();
    Case::parse(&path, &text)?;
    create(&path, &text).map_err(|error| unwritable(&path, &error))?;
    Ok(path)
}

/// The first `TC-AUTO-nnn` above all that `dir` holds.
fn next_draft_id(dir: &Path) -> String {
    let number = |(id, _): (String, _)| id.to_uppercase().strip_prefix(DRAFT_PREFIX)?.parse::<u32>().ok();
    let last = taken_ids(dir).into_iter().filter_map(number).max().unwrap_or(0);
    format!("{DRAFT_PREFIX}{:03}", u64::from(last) + 1)
}

/// Saves `case` as a skipped draft with the next free id, and returns it as saved. A draft with no
/// expected result gets one that says so, which no judge can pass.
pub fn save_draft(dir: &Path, mut case: Case) -> Result<Case> {
    if case.expected.is_empty() {
        case.expected.push(Item::prose(match case.language {
            crate::Language::English => "TODO: say what must be true at the end.",
            crate::Language::Japanese => "TODO: 最後に成り立つべきことを書く。",
        }));
    }
    let draft = Case { id: next_draft_id(dir), status: Status::Draft, skip: true, ..case };
    Ok(Case { path: save_case(dir, &draft)?, ..draft })
}

/// A file that cannot be read still holds the id in its name.
fn taken_ids(dir: &Path) -> Vec<(String, PathBuf)> {
    let id =
        |path: &Path| Case::read(path).map_or_else(|_| crate::case_file::id_from_name(path), |case| case.id);
    load::case_files(dir, 0).unwrap_or_default().into_iter().map(|path| (id(&path), path)).collect()
}

/// The file appears whole or not at all, and only where there is none.
pub(crate) fn create(path: &Path, text: &str) -> io::Result<()> {
    let dir = path.parent().unwrap_or(path);
    std::fs::create_dir_all(dir)?;
    let open = |path: &Path| std::fs::File::create_new(path);
    let mut file = tempfile::Builder::new().make_in(dir, open)?;
    file.write_all(text.as_bytes())?;
    file.persist_noclobber(path)?;
    Ok(())
}

pub(crate) fn unwritable(path: &Path, error: &impl Display) -> Problem {
    Problem::new(
        path,
        0,
        format!("cannot be written: {error}"),
        "Check the folder's permissions and free space.",
    )
}
