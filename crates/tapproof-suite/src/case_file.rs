//! Reads a case file.

use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use crate::case::is_valid_id;
use crate::fields::Fields;
use crate::limits::{MAX_RETRIES, MAX_TIMEOUT_SECONDS};
use crate::problem::{Faults, Result};
use crate::{Case, Item, Priority, State, Status, make_relaunches_exact, sections, source, yaml};

impl Case {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, &source::read(path)?)
    }

    /// `path` is for errors, and gives the id to a case that states none.
    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        let halves = source::split(path, text)?;
        let front = yaml::parse(path, &halves.front)?;
        let mut faults = Faults::new(path);
        let mut body = sections::read(&halves.body, &mut faults);
        make_relaunches_exact(&mut body.steps);
        if body.expected.is_empty() && faults.problems.0.is_empty() {
            let fix =
                "Add a list under `## Expected` (or `## 期待結果`) that says what must be true at the end.";
            faults.add(body.expected_line.unwrap_or(1), "the case has no expected result", fix);
        }
        for item in body.expected.iter().filter(|item| item.exact.is_some() && !item.is_condition()) {
            let fix = "Move it under `## Steps`; an exact expected result starts with `expect`.";
            faults.add(item.line, format!("`{}` is no expected result", item.text), fix);
        }
        // A runner checks nothing, and must not learn what is expected.
        let holds_a_check =
            |item: &&Item| item.text.contains("expect --") || item.text.contains(" --expect-");
        for item in body.steps.iter().filter(|item| item.exact.is_none()).filter(holds_a_check) {
            let fix =
                "Make the command a list item of its own, in backticks, with nothing before or after them.";
            faults.add(item.line, "this step is prose, so the expectation in it would never be checked", fix);
        }

        let mut fields = Fields::new(front, "the front matter", &mut faults);
        let keys = ["id", "preconditions", "depends_on", "launch_args", "launch_env"];
        let lines = keys.into_iter().filter_map(|key| Some((key, fields.line(key)?)));
        let lines = lines.chain(body.preconditions_line.map(|line| ("Preconditions", line))).collect();
        let id = fields.text("id").unwrap_or_else(|| id_from_name(path)).nfkc().collect::<String>();
        let case = Self {
            title: fields.prose("title").or(body.title).unwrap_or_else(|| id.clone()),
            id,
            priority: fields.choice("priority", &Priority::ALL.map(|p| (p.as_str(), p))).unwrap_or_default(),
            tags: fields.names("tags"),
            presets: fields.names("preconditions"),
            depends_on: fields.names("depends_on").iter().map(|id| id.nfkc().collect()).collect(),
            timeout_seconds: fields.number("timeout_seconds", 1, MAX_TIMEOUT_SECONDS),
            retry: fields.number("retry", 0, MAX_RETRIES).unwrap_or(0) as u32,
            skip: fields.flag("skip").unwrap_or(false),
            serial: fields.flag("serial").unwrap_or(false),
            status: take_status(&mut fields).unwrap_or_default(),
            state: State::take(&mut fields),
            preconditions: body.preconditions,
            steps: body.steps,
            expected: body.expected,
            notes: body.notes,
            language: body.language,
            path: path.to_owned(),
            lines,
        };
        for key in ["steps", "操作意図"] {
            fields.refuse(key, "Write them below the front matter, under `## Steps`.");
        }
        for key in [
            "expected",
            "expect",
            "expected_result",
            "expected_results",
            "expectations",
            "assertions",
            "check",
            "期待結果",
        ] {
            fields.refuse(key, "Write them below the front matter, under `## Expected`.");
        }
        for key in ["vars", "secrets", "hooks"] {
            fields.refuse(key, "Declare it in qa-suite.md.");
        }
        fields.finish();
        if !is_valid_id(&case.id) {
            let fix = "Give the case an id of letters, digits, `-`, `_` and `.`, such as `id: TC-001`.";
            faults.add(case.line("id"), format!("`{}` cannot be a case's id", case.id), fix);
        }
        faults.problems.or(case)
    }
}

pub(crate) fn take_status(fields: &mut Fields) -> Option<Status> {
    fields.choice("status", &Status::ALL.map(|status| (status.as_str(), status)))
}

/// `TC-001-add-note.md` is `TC-001`; a name with no number is the id as it stands.
pub(crate) fn id_from_name(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let words: Vec<_> = stem.split('-').collect();
    let number = words.iter().position(|word| word.starts_with(|c: char| c.is_ascii_digit()));
    number.map_or_else(|| stem.to_string(), |at| words[..=at].join("-"))
}
