//! Prose: steps for a model or a route, expected results for a judge, and requests in words.

use std::path::{Path, PathBuf};

use tapproof_judge::Judgement;
use tapproof_model::Usage;
use tapproof_protocol::{Code, Result};
use tapproof_record::{Ending, Heal, Record};
use tapproof_suite::{Case, Leg, Loaded, Route};

use crate::{Job, ModelOptions, Options, attempt::Attempt, run::Run};

/// What the words after `qa run` ask for.
pub enum Request {
    Cases(Box<Loaded>),
    Readiness(PathBuf),
}

pub fn interpret(job: &Job, words: &[String], _options: &mut Options) -> Result<Request> {
    let paths: Vec<_> = words.iter().map(|word| job.caller.environment.folder.join(word)).collect();
    Ok(Request::Cases(Box::new(tapproof_suite::load(&paths)?)))
}

pub(crate) fn check(_run: &Run, cases: &[Case], _route: impl Fn(&Case) -> Option<Route>) -> Result<()> {
    match cases.iter().find(|case| case.has_prose()) {
        Some(case) => Err(Code::BadUsage.error(format!("{} has prose, which needs a model", case.id))),
        None => Ok(()),
    }
}

pub(crate) struct Models;

pub(crate) struct Judged {
    pub judgement: Judgement,
    pub usage: Usage,
    pub reused: bool,
}

impl Models {
    pub fn open(_options: &ModelOptions, _secrets: &[String], _cache: &Path, _job: &Job) -> Result<Self> {
        Ok(Self)
    }

    /// Of the runner and the judge, as a report may show them.
    pub fn names(&self) -> (Option<String>, Option<String>) {
        (None, None)
    }
}

/// `name` is the stem of the attempt's files under `evidence/`.
pub(crate) fn judge(_run: &Run, record: &Record, _played: &Played, _name: &str) -> Judged {
    Judged { judgement: tapproof_judge::decide(record, Vec::new()), usage: Usage::default(), reused: false }
}

pub(crate) struct Player<'r>(&'r Run);

#[derive(Default)]
pub(crate) struct Played {
    pub legs: Vec<Leg>,
    pub heals: Vec<Heal>,
    pub pitfalls: Vec<String>,
    pub usage: Usage,
}

impl<'r> Player<'r> {
    pub fn new(run: &'r Run, _route: Option<Route>, _preconditions: &str, _map: &str) -> Self {
        Self(run)
    }

    pub fn leg(&mut self, _attempt: &mut Attempt<'_, '_>, _prose: &[&str]) -> Result<(), Ending> {
        Err(Ending::Stuck("a prose step needs a model".into()))
    }

    pub fn finish(self) -> Played {
        Played::default()
    }
}
