//! The models of a run: which were named, whether they suffice, and what the judge was asked.

use std::path::Path;
use std::time::Duration;

use serde_json::json;
use tapproof_judge::{Exam, Judge, Judgement};
use tapproof_model::{Choice, Model, Transcript, Usage};
use tapproof_protocol::{Code, Deadline, Error, Result};
use tapproof_record::Record;
use tapproof_suite::{Case, Item, Route};

use crate::run::{Run, cache_folder};
use crate::{Job, ModelOptions};

/// The version of the files that hold what a model was sent and what came back.
const TRANSCRIPT_VERSION: u32 = 1;

pub(crate) struct Models {
    pub runner: Option<Model>,
    judge: Option<(Model, Judge)>,
    job: Job,
}

pub(crate) struct Judged {
    pub judgement: Judgement,
    pub usage: Usage,
    pub reused: bool,
}

impl Models {
    pub fn open(options: &ModelOptions, secrets: &[String], cache: &Path, job: &Job) -> Result<Self> {
        let named = |name: &Option<String>| name.clone().filter(|name| !name.trim().is_empty());
        let runner = named(&options.model);
        let judge = named(&options.judge_model).or(runner.clone());
        // With a local runner and a hosted judge, or the reverse, the address is the local one's.
        let is_compatible = |name: &String| {
            ["openai:", "ollama:"].iter().any(|provider| name.to_lowercase().starts_with(provider))
        };
        let for_all = !runner.iter().chain(&judge).any(is_compatible);
        let open = |name: String| {
            let url = options.model_url.clone().filter(|_| for_all || is_compatible(&name));
            let model = Model::open(&Choice { name, url, secrets: secrets.to_vec() });
            let model = model.map_err(|error| {
                Code::BadUsage
                    .error(error.to_string())
                    .next("Correct it and run again; docs/models.md lists the forms.")
            })?;
            Ok::<_, Error>(model.cancelled_by(job.cancel.clone()))
        };
        let seat = |model: Model| (model.clone(), Judge::new(model, cache.join("verdicts"), options.rejudge));
        Ok(Self {
            runner: runner.map(open).transpose()?,
            judge: judge.map(open).transpose()?.map(seat),
            job: job.clone(),
        })
    }

    /// Of the runner and the judge, as a report may show them.
    pub fn names(&self) -> (Option<String>, Option<String>) {
        (
            self.runner.as_ref().map(|model| model.name().into()),
            self.judge.as_ref().map(|(model, _)| model.name().into()),
        )
    }

    /// What the judge was sent, and what came back, is kept under `out` with the other evidence of the attempt `name`.
    pub fn judge(&self, record: &Record, out: &Path, name: &str, limit: Duration) -> Judged {
        let Some((model, judge)) = &self.judge else {
            return Judged {
                judgement: tapproof_judge::decide(record),
                usage: Usage::default(),
                reused: false,
            };
        };
        let hearing = judge.hear(record, out, Deadline::after(limit));
        let keep = |name: &str, transcript: &Transcript| {
            let file = out.join(format!("evidence/{name}-{}.json", &model.identity()[..8]));
            if let Some(Err(error)) =
                stored(transcript).map(|json| tapproof_host::write_atomically(&file, json))
            {
                self.job.warn(format!("The judge's prompts could not be kept: {}", Error::io(&file, &error)));
            }
        };
        keep(&format!("{name}-judge"), &hearing.transcript);
        if let Some(exam) = hearing.exam.filter(|exam| !exam.transcript.calls.is_empty()) {
            keep("exam", &exam.transcript);
            let result = exam.distrust().unwrap_or_else(|| "It passed.".into());
            self.job.notice(format!(
                "{} sat the judge's exam, in {} calls. {result}",
                model.name(),
                exam.transcript.calls.len()
            ));
        }
        Judged { judgement: hearing.judgement, usage: hearing.transcript.usage(), reused: hearing.reused }
    }
}

/// The file for a transcript, unless no call was made.
pub(super) fn stored(transcript: &Transcript) -> Option<String> {
    (!transcript.calls.is_empty())
        .then(|| format!("{:#}\n", json!({"formatVersion": TRANSCRIPT_VERSION, "calls": transcript.calls})))
}

pub(super) fn needs_a_model(what: impl Into<String>) -> Error {
    Code::BadUsage
        .error(what)
        .next("Name one with --model or TAPPROOF_MODEL; docs/models.md lists the forms.")
}

/// Refuses, before anything runs, prose that no model was named for.
pub(crate) fn check(run: &Run, cases: &[Case], route: impl Fn(&Case) -> Option<Route>) -> Result<()> {
    let lacks_runner = |case: &Case| {
        run.models.runner.is_none()
            && run.suite.steps_for(case).any(Item::needs_runner)
            && route(case).is_none_or(|route| route.legs.is_empty())
    };
    let lacks_judge =
        |case: &Case| run.models.judge.is_none() && case.expected.iter().any(|item| item.exact.is_none());
    let lacking: Vec<_> = cases
        .iter()
        .filter(|case| lacks_judge(case) || lacks_runner(case))
        .map(|case| case.id.as_str())
        .collect();
    if lacking.is_empty() {
        return Ok(());
    }
    Err(needs_a_model(format!("the prose in {} needs a model, and none is named", lacking.join(", ")))
        .with("cases", lacking))
}

/// Gives the judge's exam, whatever is remembered of an earlier one. Returns the model's name too.
pub fn check_model(job: &Job, options: &ModelOptions) -> Result<(String, Exam)> {
    let models = Models::open(options, &[], &cache_folder(job, options.cache.as_deref())?, job)?;
    let (model, judge) = models.judge.ok_or_else(|| needs_a_model("there is no model to examine"))?;
    Ok((model.name().into(), judge.examine()))
}
