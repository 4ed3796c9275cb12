//! A small suite for the sample app, in a throwaway folder.

use std::{fs, ops::Deref};

use serde_json::{Value, json};
use tapproof_testkit::{JsonServer, TestHome};

pub struct Pocket(TestHome);

impl Deref for Pocket {
    type Target = TestHome;

    fn deref(&self) -> &TestHome {
        &self.0
    }
}

impl Pocket {
    pub fn empty() -> Self {
        let home = TestHome::new().env("CI", "false").env("OPENAI_API_KEY", "unused");
        let home = home.env("POCKET_PASSWORD", "tulip-Harbor-42");
        home.write("tests/qa-suite.md", "---\nsuite: Pocket\napp_sample: true\nreset: data\n---\n");
        Self(home)
    }

    /// Two cases that only look, and two that send the same form.
    pub fn with_cases() -> Self {
        let pocket = Self::empty();
        pocket.case("TC-1", &["tap --label Shop --role tab"], "--label Cart");
        pocket.case(
            "TC-2",
            &["tap --label More --role tab", "tap --label Preferences"],
            "--label Reminders --role switch",
        );
        for (id, text) in [("TC-3", "Oat milk"), ("TC-4", "東京の天気")] {
            let fill = format!("fill --label Note \"{text} ${{UNIQUE}}\"");
            pocket.case(
                id,
                &["tap --label \"Add note\"", &fill, "tap --label Save"],
                &format!("--text \"{text} ${{UNIQUE}}\""),
            );
        }
        pocket
    }

    pub fn case(&self, id: &str, steps: &[&str], expected: &str) {
        let steps = steps.join("`\n- `");
        let text = format!(
            "---\nid: {id}\ntitle: Case {id}\n---\n## Steps\n- `{steps}`\n\n## Expected\n- `expect {expected}`\n"
        );
        self.write(&format!("tests/cases/{id}.md"), text);
    }

    /// Adds lines to a case's front matter.
    pub fn declare(&self, id: &str, lines: &str) {
        let path = format!("tests/cases/{id}.md");
        self.write(&path, self.read(&path).replacen("title:", &format!("{lines}\ntitle:"), 1));
    }

    /// The flag that names a new phone, with these variations of the app.
    pub fn phone(&self, variation: &str) -> String {
        let bug = if variation.is_empty() { String::new() } else { format!("--bug {variation}") };
        format!(
            "--target {}",
            self.run(&format!("start demo --json {bug}")).ok().json()["id"].as_str().unwrap()
        )
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.folder().join(path)).unwrap()
    }

    pub fn has(&self, path: &str) -> bool {
        self.folder().join(path).exists()
    }
}

/// The flags that name a model which answers as `answer` does, given the prompt's two parts.
pub fn model(answer: fn(&str, &str) -> Value) -> String {
    let server = JsonServer::start(move |_, request| {
        let text = |index: usize| {
            let content = &request["messages"][index]["content"];
            content.as_str().or(content[0]["text"].as_str()).unwrap()
        };
        let message = json!({"content": answer(text(0), text(1)).to_string()});
        (200, "", json!({"choices": [{"finish_reason": "stop", "message": message}]}))
    });
    format!("--model openai:scripted --model-url {}", server.url)
}

pub fn texts(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item.as_str().unwrap()).collect()
}

/// The ids of a report's cases that were not skipped.
pub fn ran(report: &Value) -> Vec<&str> {
    let cases = report["cases"].as_array().unwrap().iter();
    cases.filter(|case| case["verdict"] != "skipped").map(|case| case["id"].as_str().unwrap()).collect()
}
