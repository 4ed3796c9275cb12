//! Prose cases through the binary, on the sample phone, with a scripted model behind a loopback server.

mod bad_models;
mod blindness;
mod requests;
mod routes;
mod script;

use std::path::{Path, PathBuf};

use serde_json::Value;
use tapproof_testkit::{Ran, TestHome};

use crate::script::Script;

const ADD_NOTE: &str = "- Add a note that says \"Milk ${UNIQUE}\".";
const NOTE_IS_LISTED: &str = "- \"Milk ${UNIQUE}\" is in the list.";

/// The replies of a runner that adds the note: one by ref, and one for the screen that this opens.
fn adding_a_note(script: &Script) {
    script.runner("continue", &["tap --label \"Add note\""]);
    script.runner("done", &["fill @{textbox \"Note\"} \"Milk ${UNIQUE}\"", "tap @{button \"Save\"}"]);
}

/// A project with an empty App Map, so that no time goes into exploring.
struct Project {
    home: TestHome,
    script: Script,
}

impl Project {
    fn new(steps: &str, expected: &str) -> Self {
        let home =
            TestHome::new().env("OPENAI_API_KEY", script::KEY).env("PASSWORD", tapproof_sample::PASSWORD);
        home.write(
            "tests/qa-suite.md",
            "---\nsuite: Pocket\napp_sample: true\nreset: data\nsecrets: [PASSWORD]\n---\n",
        );
        home.write("tests/app-map.md", "---\napp: Pocket\nversion: 1\nformat_version: 5\n---\n## Screens\n");
        let project = Self { home, script: Script::start() };
        project.case("TC-001", steps, expected);
        project
    }

    fn case(&self, id: &str, steps: &str, expected: &str) {
        let text = format!(
            "---\nid: {id}\ntitle: A case\ntimeout_seconds: 600\n---\n## Steps\n{steps}\n\n## Expected\n{expected}\n"
        );
        self.home.write(&format!("tests/cases/{id}.md"), text);
    }

    fn model(&self) -> String {
        format!("--model openai:scripted --model-url {}", self.script.url)
    }

    /// Runs the suite on a new sample phone that has these bugs.
    fn run_with(&self, bugs: &[&str], flags: &str) -> Ran {
        let bugs: Vec<_> = bugs.iter().map(|bug| format!("--bug {bug}")).collect();
        let started = self.home.run(&format!("start demo --json {}", bugs.join(" "))).ok().json();
        let target = started["id"].as_str().unwrap();
        self.home.run(&format!("qa run tests/qa-suite.md --target {target} --out out --json {flags}"))
    }

    /// The report on the first case.
    fn run(&self, bugs: &[&str]) -> Value {
        first_case(&self.run_with(bugs, &self.model()))
    }

    fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.home.folder().join(path)).unwrap()
    }

    fn route(&self) -> String {
        let [route] = &files_under(&self.home.folder().join("tests/routes"))[..] else { panic!("one route") };
        std::fs::read_to_string(route).unwrap()
    }
}

fn first_case(ran: &Ran) -> Value {
    let case = ran.json()["cases"][0].clone();
    assert!(case.is_object(), "{}{}", ran.stdout, ran.stderr);
    case
}

#[track_caller]
fn assert_ends(case: &Value, verdict: &str, reason: &str) {
    let said = format!("{} {}", case["verdict"], case["reason"]);
    assert!(case["verdict"] == verdict && said.contains(reason), "{said}");
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] })
        .filter(|path| path.is_file())
        .collect()
}
