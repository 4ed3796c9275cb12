//! What a judge is asked, the form of its reply, and the store of earlier replies.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;
use tapproof_host::{digest, write_atomically};
use tapproof_model::{Model, Prompt, object_schema};

use super::dossier::Dossier;

const INSTRUCTIONS: &str = include_str!("../../prompts/judge.md");

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Reply {
    pub(super) items: Vec<Opinion>,
    pub(super) step_not_done: String,
}

/// What the model says of one item. Nothing in it has been checked.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Opinion {
    pub(super) item: usize,
    #[serde(default)]
    pub(super) quotes: Vec<String>,
    #[serde(default)]
    pub(super) absent: Vec<String>,
    #[serde(default)]
    pub(super) observed: String,
    pub(super) verdict: Leaning,
    #[serde(default)]
    pub(super) confidence: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Leaning {
    Pass,
    Fail,
    Unclear,
    NeedsValues,
    NeedsScreenshot,
}

impl Reply {
    /// The opinion on the item at this index, unless it is missing or contradicts itself.
    pub(super) fn on(&self, index: usize) -> Option<&Opinion> {
        let mut opinions = self.items.iter().filter(|opinion| opinion.item == index + 1);
        opinions.next().filter(|first| opinions.all(|other| other.verdict == first.verdict))
    }
}

/// The criteria come before the record, and `requires` before the verdict: a judge that commits to
/// them first approves less.
pub(super) fn prompt(dossier: &Dossier<'_>, items: &[&str], picture: Option<Vec<u8>>) -> Prompt {
    let mut user = String::new();
    let steps: Vec<&str> = dossier.record.steps.iter().map(String::as_str).collect();
    for (title, texts) in [("Steps", steps.as_slice()), ("Expected results", items)] {
        let _ = writeln!(user, "## {title}{}", if texts.is_empty() { "\n(none)" } else { "" });
        for (number, text) in (1..).zip(texts) {
            let _ = writeln!(user, "{number}. {}", dossier.teller.written(text));
        }
        user.push('\n');
    }
    if !dossier.record.notes.trim().is_empty() {
        let _ = writeln!(user, "## Notes\n{}\n", dossier.teller.written(dossier.record.notes.trim()));
    }
    let _ = write!(user, "## Record\n```\n{}```", dossier.text);
    if picture.is_some() {
        user.push_str("\nA screenshot of the final screen is attached.");
    }
    let texts = json!({"type": "array", "items": {"type": "string"}});
    let opinion = object_schema(&json!({
        "item": {"type": "integer"},
        "requires": {"type": "string"},
        "quotes": texts,
        "absent": texts,
        "observed": {"type": "string"},
        "verdict": {"type": "string", "enum": ["pass", "fail", "unclear", "needs_values", "needs_screenshot"]},
        "confidence": {"type": "number"},
    }));
    let schema = object_schema(
        &json!({"items": {"type": "array", "items": opinion}, "step_not_done": {"type": "string"}}),
    );
    Prompt { system: INSTRUCTIONS.into(), user, images: picture.into_iter().collect(), schema }
}

/// The file for one model's reply to exactly one prompt. It holds the reply and not the verdict, so
/// the evidence is checked anew on each reuse.
pub(super) struct Memory(PathBuf);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    format_version: u32,
    reply: Reply,
}

impl Memory {
    const VERSION: u32 = 1;

    pub(super) fn of(folder: &Path, model: &Model, prompt: &Prompt) -> Self {
        let images: Vec<_> = prompt.images.iter().map(digest).collect();
        let key =
            digest(json!([model.identity(), prompt.system, prompt.user, prompt.schema, images]).to_string());
        Self(folder.join(format!("{key}.json")))
    }

    /// A file that cannot be read costs one call, and is then replaced.
    pub(super) fn recall(&self) -> Option<Reply> {
        let stored: Stored = serde_json::from_slice(&std::fs::read(&self.0).ok()?).ok()?;
        (stored.format_version == Self::VERSION).then_some(stored.reply)
    }

    /// A cache that cannot be written must not cost the verdict.
    pub(super) fn keep(&self, reply: &Reply) {
        let _ = write_atomically(
            &self.0,
            json!(Stored { format_version: Self::VERSION, reply: reply.clone() }).to_string(),
        );
    }
}
