//! The exam by which a model earns trust: records with known truth, sent as real ones are.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tapproof_host::Deadline;
use tapproof_model::{ModelError, Transcript};
use tapproof_protocol::{Conclusion, Trace, words};
use tapproof_record::{Ending, Entry, Expected, Origin, Record};
use tapproof_screen::{Node, Rect, Screen, States, Viewport};

use super::line::Detail;
use super::question::{self, Leaning};
use super::{Judge, dossier};

/// Long enough for a slow local model that takes the questions one at a time.
const TIME: Duration = Duration::from_mins(10);
const PAPERS: &str = include_str!("../../prompts/exam.json");

#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Exam {
    pub marks: Vec<Mark>,
    /// Empty where the replies were remembered.
    #[serde(skip)]
    pub transcript: Transcript,
}

#[derive(Debug, Clone, Serialize)]
pub struct Mark {
    pub name: String,
    pub broken: bool,
    /// What the model itself said, before any check by code.
    pub passed: bool,
    pub error: Option<String>,
    #[serde(skip)]
    unreachable: bool,
}

impl Exam {
    /// Why the model's Passes cannot be trusted, if that is so.
    pub fn distrust(&self) -> Option<String> {
        let half = self.marks.len() / 2;
        let passed =
            |broken: bool| self.marks.iter().filter(|mark| mark.passed && mark.broken == broken).count();
        let why = if passed(true) > 0 {
            format!("it passed {} of {half} broken records", passed(true))
        } else if let Some(error) = self.marks.iter().find_map(|mark| mark.error.as_ref()) {
            format!("it did not finish ({error})")
        } else if passed(false) * 2 < half {
            // Failing everything would otherwise be a way to pass the exam.
            format!("it passed only {} of {half} healthy records", passed(false))
        } else {
            return None;
        };
        Some(format!(
            "The judge failed its exam: {why}. Its Passes do not count; name another with --judge-model."
        ))
    }

    /// Whether the model could be asked every question, so that sitting again would tell nothing new.
    pub(super) fn is_complete(&self) -> bool {
        !self.marks.iter().any(|mark| mark.unreachable)
    }
}

pub(super) fn papers() -> Vec<Paper> {
    serde_json::from_str(PAPERS).expect("the exam is valid, as its tests show")
}

pub(super) fn sit(judge: &Judge, afresh: bool) -> Exam {
    let papers = papers();
    std::thread::scope(|scope| {
        let answers: Vec<_> =
            papers.iter().map(|paper| scope.spawn(move || paper.put_to(judge, afresh))).collect();
        let mut exam = Exam::default();
        for answer in answers {
            let (mark, transcript) = answer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            exam.marks.push(mark);
            exam.transcript.calls.extend(transcript.calls);
        }
        exam
    })
}

#[derive(Deserialize)]
pub(super) struct Paper {
    name: String,
    pub(super) broken: bool,
    steps: Vec<String>,
    expected: String,
    start: Vec<String>,
    actions: Vec<Move>,
}

#[derive(Deserialize)]
struct Move {
    step: String,
    screen: Vec<String>,
}

impl Paper {
    fn put_to(&self, judge: &Judge, afresh: bool) -> (Mark, Transcript) {
        let record = self.record().expect("the exam is valid, as its tests show");
        let prompt = question::prompt(&dossier(&record, Detail::Repeatable), &[&self.expected], None);
        let mut transcript = Transcript::default();
        let reply = judge.ask(&prompt, afresh, Deadline::after(TIME), &mut transcript);
        let mark = Mark {
            name: self.name.clone(),
            broken: self.broken,
            passed: reply
                .as_ref()
                .is_ok_and(|reply| reply.items.iter().any(|opinion| opinion.verdict == Leaning::Pass)),
            unreachable: matches!(reply, Err(ModelError::Unavailable(_) | ModelError::Timeout)),
            error: reply.err().map(|error| error.to_string()),
        };
        (mark, transcript)
    }

    pub(super) fn record(&self) -> Option<Record> {
        let first = screen(&self.start)?;
        let mut last = Arc::clone(&first);
        let mut entries = Vec::new();
        for Move { step, screen: lines } in &self.actions {
            let before = Some(std::mem::replace(&mut last, screen(lines)?));
            let trace = Trace {
                dispatched: true,
                changed: true,
                settled: true,
                before,
                after: Some(Arc::clone(&last)),
                ..Trace::default()
            };
            entries.push(Entry {
                preset: None,
                origin: Origin::Model,
                written: step.clone(),
                step: step.parse().ok()?,
                trace,
                picture: None,
            });
        }
        Some(Record {
            steps: self.steps.clone(),
            expected: vec![Expected { text: self.expected.clone(), exact: None }],
            first: Some(first),
            entries,
            ending: Ending::Completed,
            conclusion: Some(Conclusion {
                screen: last,
                settled: true,
                loading: false,
                misses: Vec::new(),
                passing: Vec::new(),
                crash: None,
            }),
            ..Record::default()
        })
    }
}

/// Each line is a role, a label, and then states or `value=TEXT`.
fn screen(lines: &[String]) -> Option<Arc<Screen>> {
    let node = |line: &String| {
        let words = words::split(line).ok()?;
        let [role, label, rest @ ..] = words.as_slice() else { return None };
        let mut node =
            Node::new(serde_json::from_value(role.as_str().into()).ok()?, label, Rect::default(), 0);
        for word in rest {
            match word.strip_prefix("value=") {
                Some(value) => node.value = Some(value.into()),
                None => node.states |= States::from_name(&word.to_uppercase())?,
            }
        }
        Some(node)
    };
    Some(Arc::new(Screen::new(
        lines.iter().map(node).collect::<Option<_>>()?,
        Viewport::pixels(400.0, 800.0),
    )))
}
