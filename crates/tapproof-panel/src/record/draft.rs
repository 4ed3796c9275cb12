//! A recording as text, and as a draft case file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;
use tapproof_protocol::{Action, Code, Result, Step};
use tapproof_suite::{Case, Item, SUITE_FILE, nearest_suite, save_draft};

use super::Recorder;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Draft {
    pub steps: Vec<String>,
    pub expected: Vec<String>,
    /// The names that the suite must declare.
    pub secrets: BTreeSet<String>,
}

impl Recorder {
    pub fn draft(&self) -> Draft {
        let lines = |steps| literal(steps).map(|step| step.to_string()).collect();
        let secrets = self.steps.iter().filter_map(|step| match step {
            Step::Action(Action::Fill(fill)) => fill.secret.clone(),
            _ => None,
        });
        Draft { steps: lines(&self.steps), expected: lines(&self.expected), secrets: secrets.collect() }
    }

    /// Saves it among the cases of the suite that `folder` belongs to, else under `tests/cases`.
    pub fn save(&self, folder: &Path, title: &str) -> Result<PathBuf> {
        if self.steps.is_empty() {
            return Err(Code::BadUsage
                .error("nothing has been recorded")
                .next("Tap or type in the mirror first."));
        }
        let tests = folder.join("tests");
        let suite = nearest_suite(&tests).unwrap_or_else(|| tests.join(SUITE_FILE));
        let items = |steps| literal(steps).map(Item::exact).collect();
        let title = Some(title.trim()).filter(|title| !title.is_empty()).unwrap_or("Recorded case");
        let case = Case {
            title: title.into(),
            steps: items(&self.steps),
            expected: items(&self.expected),
            ..Case::default()
        };
        Ok(save_draft(&suite.with_file_name("cases"), case)?.path)
    }
}

/// What was typed or shown must not be read as a variable when the case runs.
fn literal(steps: &[Step]) -> impl Iterator<Item = Step> {
    steps.iter().filter_map(|step| step.map_text(|text| text.replace("${", "${$}{")).ok())
}
