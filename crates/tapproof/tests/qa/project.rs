//! A suite in a throwaway folder, and the results of running it.

use std::{fmt::Write, fs, ops::Deref};

use serde_json::Value;
use tapproof_testkit::{Ran, TestHome};

pub struct Project(pub TestHome);

impl Deref for Project {
    type Target = TestHome;

    fn deref(&self) -> &TestHome {
        &self.0
    }
}

impl Project {
    pub fn new(front_matter: &str) -> Self {
        let home = TestHome::new();
        home.write("tests/qa-suite.md", format!("---\nsuite: Trial\n{front_matter}\n---\n"));
        Self(home)
    }

    /// On the sample app's Lab screen, where Count lasts until a restart and Remember until a reset.
    pub fn lab(front_matter: &str) -> Self {
        Self::new(&format!("app_sample: true\nlaunch_env: {{SCREEN: lab}}\n{front_matter}"))
    }

    /// On the sample app's first screen.
    pub fn pocket(front_matter: &str) -> Self {
        Self::new(&format!("app_sample: true\n{front_matter}"))
    }

    pub fn env(self, name: &str, value: &str) -> Self {
        Self(self.0.env(name, value))
    }

    /// Adds a case of exact steps and conditions.
    pub fn case(self, id: &str, front_matter: &str, steps: &[&str], expected: &[&str]) -> Self {
        let mut text = format!("---\nid: {id}\ntitle: Case {id}\n{front_matter}\n---\n## Steps\n");
        for step in steps {
            writeln!(text, "- `{step}`").unwrap();
        }
        text += "\n## Expected\n";
        for conditions in expected {
            writeln!(text, "- `expect {conditions}`").unwrap();
        }
        self.write(&format!("tests/cases/{id}.md"), text);
        self
    }

    /// Adds a case that taps Count in the Lab and expects this total.
    pub fn count(self, id: &str, front_matter: &str, taps: u32) -> Self {
        self.case(
            id,
            front_matter,
            &["tap --label Count"],
            &[&format!("--text 'Taps: {taps}' --timeout 300")],
        )
    }

    /// Adds a case that taps Remember in the Lab and expects this total.
    pub fn remember(self, id: &str, front_matter: &str, total: u32) -> Self {
        self.case(
            id,
            front_matter,
            &["tap --label Remember"],
            &[&format!("--text 'Remembered: {total}' --timeout 300")],
        )
    }

    /// Starts a sample phone with these bugs, and gives its id.
    pub fn phone(&self, bugs: &[&str]) -> String {
        let flags = bugs.iter().flat_map(|bug| ["--bug", bug]);
        self.run_args(["start", "demo", "--json"].into_iter().chain(flags)).ok().json()["id"]
            .as_str()
            .unwrap()
            .into()
    }

    #[track_caller]
    pub fn qa(&self, flags: &str) -> Outcome {
        self.run(&format!("qa run tests --json {flags}")).into()
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.folder().join(path)).unwrap_or_default()
    }
}

pub struct Outcome {
    pub ran: Ran,
    pub report: Value,
}

impl From<Ran> for Outcome {
    #[track_caller]
    fn from(ran: Ran) -> Self {
        Self { report: ran.json(), ran }
    }
}

impl Outcome {
    pub fn cases(&self) -> &[Value] {
        self.report["cases"].as_array().map_or(&[], Vec::as_slice)
    }

    #[track_caller]
    pub fn case(&self, id: &str) -> &Value {
        self.cases()
            .iter()
            .find(|case| case["id"] == id)
            .unwrap_or_else(|| panic!("no {id} in {}", self.report))
    }

    /// Checks the exit status, and the verdicts in the plan's order.
    #[track_caller]
    pub fn is(self, status: i32, verdicts: &str) -> Self {
        let found: Vec<_> = self.cases().iter().map(|case| case["verdict"].as_str().unwrap()).collect();
        let reasons: Vec<_> = self.cases().iter().map(|case| &case["reason"]).collect();
        let context = format!("{reasons:#?}\n{}\n{}", self.report["error"], self.ran.stderr);
        assert_eq!((self.ran.status, found.join(" ").as_str()), (status, verdicts), "{context}");
        self
    }

    #[track_caller]
    pub fn because(self, id: &str, words: &str) -> Self {
        let reason = self.case(id)["reason"].as_str().unwrap();
        assert!(reason.contains(words), "{reason}");
        self
    }

    /// Checks that nothing ran, and that the error says this.
    #[track_caller]
    pub fn refused(self, status: i32, words: &str) -> Self {
        let message = self.report["error"]["message"].as_str().unwrap_or_default();
        assert!(self.ran.status == status && message.contains(words), "{} {}", self.ran.status, self.report);
        self
    }

    /// The ids in the order in which the cases ended.
    pub fn order(&self) -> String {
        let ended = self.ran.stderr.lines().filter(|line| !line.starts_with(' ') && line.contains(" Case "));
        ended.filter_map(|line| line.split_whitespace().nth(1)).collect::<Vec<_>>().join(" ")
    }
}
