//! The crate's public face: text in, cases and plans or located errors out.

mod cases;
mod loading;
mod planning;
mod properties;
mod routes;
mod starters;
mod suites;
mod writing;

use std::path::{Path, PathBuf};

use tapproof_suite::{Case, Item, Loaded, Problems};

const EXPECTED: &str = "## Expected\n- `expect --text Done`\n";

fn case(text: &str) -> Case {
    Case::parse(Path::new("TC-001-x.md"), text).unwrap_or_else(|problems| panic!("{problems}\n{text}"))
}

fn written(items: &[Item]) -> Vec<String> {
    items.iter().map(Item::written).collect()
}

/// Asserts that the first problem is at `place` (`file:line`) and says `words`.
#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Problems>, place: &str, words: &str) {
    let problems = result.expect_err(words);
    let first = &problems.0[0];
    let found = format!("{}:{}", first.file.file_name().unwrap().display(), first.line);
    assert_eq!(found, place, "{problems}");
    assert!(first.to_string().contains(words), "no `{words}` in: {problems}");
}

/// A throwaway project.
struct Project(tempfile::TempDir);

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            project.write(name, text);
        }
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    /// Adds `tests/cases/ID.md` with further keys from its third line on.
    fn case(self, id: &str, keys: &str) -> Self {
        self.write(&format!("tests/cases/{id}.md"), &format!("---\nid: {id}\n{keys}\n---\n{EXPECTED}"));
        self
    }

    fn load(&self, names: &[&str]) -> Result<Loaded, Problems> {
        tapproof_suite::load(&names.iter().map(|name| self.path(name)).collect::<Vec<_>>())
    }
}
