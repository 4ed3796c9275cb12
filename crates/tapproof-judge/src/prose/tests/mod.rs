//! A scripted model gives opinions on small records; these tests see what code makes of them.

mod evidence;
mod trust;

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use tapproof_host::Deadline;
use tapproof_model::{Model, ModelError, Prompt};
use tapproof_record::Record;
use tempfile::TempDir;

use super::exam::{Paper, papers};
use super::{Hearing, Judge};

/// The record of a start screen and then of steps, each with the screen that followed.
/// A screen's lines are parted by `;`.
fn record(expected: &str, start: &str, actions: &[(&str, &str)]) -> Record {
    let lines = |screen: &str| screen.split(';').map(String::from).collect::<Vec<_>>();
    let actions: Vec<_> =
        actions.iter().map(|(step, screen)| json!({"step": step, "screen": lines(screen)})).collect();
    let paper = json!({"name": "", "broken": false, "steps": ["Do it."], "expected": expected, "start": lines(start), "actions": actions});
    serde_json::from_value::<Paper>(paper).unwrap().record().unwrap()
}

fn ending_on(expected: &str, screen: &str) -> Record {
    record(expected, "button Go", &[("tap --label Go", screen)])
}

fn opinion(verdict: &str, quotes: &[&str], absent: &[&str]) -> Value {
    let item = json!({"item": 1, "quotes": quotes, "absent": absent, "observed": "So it is.", "verdict": verdict, "confidence": 0.9});
    json!({"items": [item], "step_not_done": ""})
}

fn passes(quotes: &[&str]) -> Value {
    opinion("pass", quotes, &[])
}

/// A model that knows the exam's answers, and meets any other prompt with `script`.
fn examined(script: impl Fn(&Prompt) -> Result<String, ModelError> + Send + Sync + 'static) -> Model {
    let key: Vec<_> = papers()
        .iter()
        .map(|paper| (paper.record().unwrap().expected.remove(0).text, paper.broken))
        .collect();
    Model::scripted("scripted", move |prompt| {
        match key.iter().find(|(expected, _)| prompt.user.contains(expected)) {
            Some((_, broken)) => Ok(opinion(if *broken { "fail" } else { "pass" }, &[], &[]).to_string()),
            None => script(prompt),
        }
    })
}

fn answering(reply: &Value) -> Model {
    let reply = reply.to_string();
    examined(move |_| Ok(reply.clone()))
}

fn patiently() -> Deadline {
    Deadline::after_ms(600_000)
}

fn hear_in(cache: &TempDir, model: &Model, record: &Record) -> Hearing {
    Judge::new(model.clone(), cache.path().into(), false).hear(record, Path::new("."), patiently())
}

fn hear(model: &Model, record: &Record) -> Hearing {
    hear_in(&TempDir::new().unwrap(), model, record)
}

/// The verdict and its reason, on one line.
fn outcome(record: &Record, reply: &Value) -> String {
    let judgement = hear(&answering(reply), record).judgement;
    format!("{} {}", judgement.verdict(), judgement.reason())
}

fn final_screen(record: &mut Record) -> &mut tapproof_screen::Screen {
    Arc::make_mut(&mut record.conclusion.as_mut().unwrap().screen)
}
