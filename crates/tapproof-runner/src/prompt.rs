//! The runner's prompt and reply. Each prompt stands alone and holds one screen, so it stays
//! bounded however many steps there are.

use std::fmt::Write as _;

use serde::Deserialize;
use serde_json::json;
use tapproof_model::{Prompt, object_schema};
use tapproof_protocol::substitute;
use tapproof_screen::text::{Quoted, shorten};

use crate::hands::Hands;
use crate::replay::Misfit;
use crate::view::View;
use crate::{Brief, Earlier};

const INSTRUCTIONS: &str = include_str!("../prompts/runner.md");
const MOST_EARLIER_STEPS: usize = 8;
const MOST_HISTORY_LINES: usize = 40;
const MOST_LINE_CHARS: usize = 400;

#[derive(Debug, Deserialize)]
pub(crate) struct Reply {
    #[serde(default)]
    pub(crate) note: String,
    pub(crate) commands: Vec<String>,
    pub(crate) status: Status,
    #[serde(default)]
    pub(crate) pitfall: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Continue,
    Done,
    PreconditionFailed,
    Blocked,
}

pub(crate) struct Turn<'a> {
    pub(crate) brief: &'a Brief,
    pub(crate) misfit: Option<&'a Misfit<'a>>,
    pub(crate) history: &'a [String],
    pub(crate) view: &'a View,
    pub(crate) actions_left: usize,
    pub(crate) picture: Option<Vec<u8>>,
}

impl Turn<'_> {
    pub(crate) fn prompt(self, hands: &Hands<'_>) -> Prompt {
        let variables = hands.stage.variables();
        let named = |text: &str| {
            substitute(text, |name| variables.value(name))
                .map_or_else(|_| text.into(), |text| variables.by_name(&text))
        };
        let mut user = String::new();
        let mut section = |title: &str, body: &str| {
            if !body.trim().is_empty() {
                let _ = write!(user, "## {title}\n{}\n\n", body.trim_end());
            }
        };
        section("Preconditions", &named(&self.brief.preconditions));
        let earlier = last(&self.brief.earlier, MOST_EARLIER_STEPS).iter().map(|step| match step {
            Earlier::Prose(text) => named(text),
            Earlier::Exact(action) => action.clone().without_expectations().to_string(),
        });
        section("Steps already done", &bullets(earlier));
        let steps = (1..).zip(&self.brief.steps).map(|(number, step)| format!("{number}. {}", named(step)));
        section("Steps to do now", &steps.collect::<Vec<_>>().join("\n"));
        section("Secrets", &self.brief.secrets.join(", "));
        if let Some(misfit) = self.misfit {
            section("The app has changed", &healing(misfit));
        }
        section(
            "What has been done for these steps",
            &bullets(last(self.history, MOST_HISTORY_LINES).iter().cloned()),
        );
        let name = hands.stage.name_of(&hands.screen).map_or_default(|name| format!(" {}", Quoted(&name)));
        section(&format!("Current screen{name}"), &format!("```\n{}```", self.view.text(&variables)));
        if self.picture.is_some() {
            let viewport = hands.screen.viewport;
            section(
                "Screenshot",
                &format!("Attached. For `--at`, it is {} wide and {} high.", viewport.width, viewport.height),
            );
        }
        let _ = write!(user, "Commands left: {}", self.actions_left);
        let map = hands.stage.map_text().map_or_default(|map| format!("\n## App Map\n{map}"));
        let schema = object_schema(&json!({
            "note": {"type": "string"},
            "commands": {"type": "array", "items": {"type": "string"}},
            "status": {"type": "string", "enum": ["continue", "done", "precondition_failed", "blocked"]},
            "pitfall": {"type": "string"},
        }));
        Prompt {
            system: format!("{INSTRUCTIONS}{map}"),
            user,
            images: self.picture.into_iter().collect(),
            schema,
        }
    }
}

fn healing(misfit: &Misfit<'_>) -> String {
    let left = bullets(misfit.left.iter().take(MOST_HISTORY_LINES).map(|action| action.step.clone()));
    format!(
        "Commands recorded in an earlier run were being replayed, and stopped fitting: {}. Go on from here, and \
         repeat nothing that is already done. The recording had these left:\n{}",
        shorten(&misfit.reason, MOST_LINE_CHARS),
        if left.is_empty() { "(none)" } else { &left }
    )
}

fn last<T>(items: &[T], most: usize) -> &[T] {
    &items[items.len().saturating_sub(most)..]
}

fn bullets(lines: impl Iterator<Item = String>) -> String {
    lines
        .map(|line| format!("- {}", shorten(&line, MOST_LINE_CHARS).replace('\n', " ")))
        .collect::<Vec<_>>()
        .join("\n")
}
