//! Makes a case of a request in plain words, and offers to keep it.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tapproof_model::{Prompt, Transcript, object_schema};
use tapproof_protocol::{Code, Error, Result};
use tapproof_screen::text::fold;
use tapproof_suite::{Case, Item, Language, Loaded, Scope, Suite, save_case};

use super::models::{Models, needs_a_model, stored};
use crate::run::cache_folder;
use crate::{Job, Options, find_suite};

const INSTRUCTIONS: &str = include_str!("../../prompts/request.md");
const TIMEOUT: Duration = Duration::from_mins(3);
const MAX_REQUEST: usize = 16 << 10;

#[derive(Deserialize)]
struct Split {
    title: String,
    steps: Vec<String>,
    expected: Vec<String>,
}

/// A model that is neither the runner's context nor the judge's splits the request in two.
pub(super) fn one_off(job: &Job, request: &str, options: &mut Options) -> Result<Loaded> {
    if request.len() > MAX_REQUEST {
        return Err(Code::TooLarge
            .error("the request is longer than 16 KiB")
            .next("Write it as a case file."));
    }
    let here = &job.caller.environment.folder;
    let suite = match find_suite(job, None) {
        Ok(path) => Suite::read(&path)?,
        Err(_) => Suite { name: "Request".into(), dir: here.join("tests"), ..Suite::default() },
    };
    let models = Models::open(
        &options.models,
        &suite.secrets,
        &cache_folder(job, options.models.cache.as_deref())?,
        job,
    )?;
    let model = models
        .runner
        .ok_or_else(|| needs_a_model("no such file exists, and a request in words needs a model"))?;
    let texts = json!({"type": "array", "items": {"type": "string"}});
    let schema = object_schema(&json!({"title": {"type": "string"}, "steps": texts, "expected": texts}));
    let prompt = Prompt { system: INSTRUCTIONS.into(), user: request.into(), images: Vec::new(), schema };
    let mut transcript = Transcript::default();
    let split: Split = model
        .ask(&prompt, TIMEOUT, &mut transcript)
        .map_err(|error| Code::ModelFailed.error(error.to_string()))?;
    // What a model writes is prose, also when the file is read back: it never gets an exact step's powers.
    let plain = |text: &str| fold(text).replace(|c: char| c == '`' || c.is_control(), "");
    let items = |texts: &[String]| {
        texts
            .iter()
            .map(|text| plain(text))
            .filter(|text| !text.is_empty())
            .map(Item::prose)
            .collect::<Vec<_>>()
    };
    let mut case = Case {
        id: format!("TC-{}", jiff::ZonedDateTime::now().strftime("%Y%m%d-%H%M%S")),
        title: plain(&split.title),
        steps: items(&split.steps),
        expected: items(&split.expected),
        language: Language::of(request),
        ..Case::default()
    };
    tapproof_suite::make_relaunches_exact(&mut case.steps);
    if case.expected.is_empty() {
        return Err(Code::BadUsage
            .error("the request names nothing to check")
            .next("Say what to do and what should happen."));
    }
    job.notice(case.render());
    save(job, &suite, &case, &transcript)?;
    options.in_place = true;
    // The app is used as it stands, so nothing that the suite does before a case applies.
    let suite = Suite { state: tapproof_suite::State::default(), ..suite };
    Ok(Loaded { suite, selected: vec![case.id.clone()], cases: vec![case], scope: Scope::Cases })
}

/// Among the suite's cases if a person says so, else beside the runs, from where it can be copied.
fn save(job: &Job, suite: &Suite, case: &Case, transcript: &Transcript) -> Result<()> {
    let aside = job.caller.environment.folder.join(".tapproof/requests");
    for (name, text) in [
        (".gitignore".into(), "*\n".into()),
        (format!("{}.json", case.id), stored(transcript).unwrap_or_default()),
    ] {
        tapproof_host::write_atomically(&aside.join::<String>(name), text)
            .map_err(|error| Error::io(&aside, &error))?;
    }
    if job.ask("Save this case with the suite's others?", &["no", "yes"]) == Some(1) {
        job.notice(format!("Saved as {}.", save_case(&suite.cases_dir(), case)?.display()));
    } else {
        job.notice(format!(
            "To keep this case, copy {} to {}.",
            save_case(&aside, case)?.display(),
            suite.cases_dir().display()
        ));
    }
    Ok(())
}
