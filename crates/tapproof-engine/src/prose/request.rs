//! What the words after `qa run` ask for: files, readiness, regression, or a one-off case.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tapproof_model::{Prompt, Transcript, object_schema};
use tapproof_protocol::{Code, Error, Result};
use tapproof_screen::text::fold;
use tapproof_suite::{Case, Item, Language, Loaded, Scope, Suite, nearest_suite, save_case};

use super::models::{Models, needs_a_model, stored};
use crate::run::cache_folder;
use crate::{Job, Options, find_suite};

const INSTRUCTIONS: &str = include_str!("../../prompts/request.md");
const TIMEOUT: Duration = Duration::from_mins(3);
const MAX_REQUEST: usize = 16 << 10;
const REGRESSION: [&str; 5] = ["回帰テスト", "差分テスト", "差分確認", "リグレッション", "regression"];
const READINESS: [&str; 5] = ["readiness", "レディネス", "準備度", "準備状況", "適性"];
const QUOTE_MARKS: [char; 7] = ['"', '“', '”', '「', '」', '『', '』'];

pub enum Request {
    Cases(Box<Loaded>),
    Readiness(PathBuf),
}

/// Sets `options` to what the words ask for.
pub fn interpret(job: &Job, words: &[String], options: &mut Options) -> Result<Request> {
    let here = &job.caller.environment.folder;
    let cases = |paths: &[PathBuf]| Ok(Request::Cases(Box::new(tapproof_suite::load(paths)?)));
    let paths: Vec<_> = words.iter().map(|word| here.join(word)).collect();
    let request = words.join(" ");
    let lower = request.to_lowercase();
    let is_keyword = REGRESSION.iter().chain(&READINESS).any(|word| *word == lower);
    // Loading names the path that is missing, and suggests the one that was meant.
    if paths.iter().any(|path| path.exists())
        && words.iter().zip(&paths).all(|(word, path)| path.exists() || is_pathlike(word))
        || (!words.is_empty() && !is_keyword && is_one_path(words, here))
    {
        return cases(&paths);
    }

    let named = paths_in(&request, job)?;
    // A folder called `regression` asks for nothing, nor does a text to be typed.
    let own_words: String = lower
        .split(QUOTE_MARKS)
        .step_by(2)
        .flat_map(pieces)
        .filter(|piece| !is_pathlike(piece))
        .collect::<Vec<_>>()
        .join(" ");
    let says = |keywords: &[&str]| keywords.iter().any(|word| own_words.contains(word));
    if says(&REGRESSION) {
        options.regression.get_or_insert(None);
    } else if says(&READINESS) {
        return Ok(Request::Readiness(named.into_iter().next().map_or_else(|| find_suite(job, None), Ok)?));
    }
    match (named.is_empty(), request.trim().is_empty() || says(&REGRESSION)) {
        (false, _) => cases(&named),
        (true, true) => cases(&[find_suite(job, None)?]),
        (true, false) => one_off(job, &request, options),
    }
}

fn is_pathlike(word: &str) -> bool {
    let is_file = Path::new(word).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"));
    !word.contains("://") && (is_file || word.contains(['/', '\\']))
}

/// Whether the words can only be paths, although none exists. One Latin word is no request.
fn is_one_path(words: &[String], here: &Path) -> bool {
    match words {
        [word] if word.is_ascii() && !word.contains(' ') => true,
        // A path may have spaces or Japanese in its last part, but then it ends as a case's file does.
        [word] => {
            word.to_lowercase().ends_with(".md")
                && word.contains('/')
                && here.join(word).parent().is_some_and(Path::exists)
        }
        _ => words.iter().all(|word| is_pathlike(word)),
    }
}

/// Words, and the Latin runs within Japanese, which has no spaces to set a path apart.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace().flat_map(|word| {
        let mut rest = word;
        std::iter::from_fn(move || {
            let is_latin = rest.chars().next()?.is_ascii();
            let piece;
            (piece, rest) =
                rest.split_at(rest.find(|c: char| c.is_ascii() != is_latin).unwrap_or(rest.len()));
            Some(piece.trim_matches(['\'', '`', '(', ')', ',', ';', ':', '?', '!']).trim_end_matches('.'))
        })
    })
}

/// The suites, folders and cases that a request names. One that is meant as a path must exist.
fn paths_in(request: &str, job: &Job) -> Result<Vec<PathBuf>> {
    let here = &job.caller.environment.folder;
    let holds_tests = |path: &Path| {
        let is_markdown = path.extension().is_some_and(|extension| extension == "md");
        (is_markdown && path.is_file())
            || (path != here
                && path.is_dir()
                && nearest_suite(path).and_then(|suite| Some(suite.parent()? != here)).unwrap_or(false))
    };
    let mut named = Vec::new();
    for (index, part) in request.split(QUOTE_MARKS).enumerate() {
        if index % 2 == 1 {
            named.extend(Some(here.join(part)).filter(|path| is_pathlike(part) && holds_tests(path)));
            continue;
        }
        for word in part.split_whitespace() {
            // A file's name may itself be Japanese, so the longest run that exists is taken.
            let start = word.find(|c: char| c.is_ascii_alphanumeric() || "./".contains(c)).unwrap_or(0);
            let whole = word
                .find(".md")
                .and_then(|end| word.get(start..end + 3))
                .filter(|path| here.join(path).is_file());
            for piece in whole.map_or_else(|| pieces(word).collect(), |path| vec![path]) {
                let path = here.join(piece);
                let top = piece.split(['/', '\\']).next().filter(|top| !top.is_empty());
                let is_meant = is_pathlike(piece)
                    && (piece.contains(".md")
                        || top.is_some_and(|top| {
                            here.join(top).is_dir() || strsim::levenshtein(top, "tests") <= 2
                        }));
                if is_meant && !path.exists() {
                    return Err(tapproof_suite::load(&[path]).err().map_or_else(
                        || Code::BadFile.error(format!("{piece} does not exist")),
                        Error::from,
                    ));
                } else if is_meant || (!piece.is_empty() && holds_tests(&path)) {
                    named.push(path);
                } else {
                    named.extend(case_with_id(piece, job));
                }
            }
        }
    }
    named.dedup();
    Ok(named)
}

fn case_with_id(id: &str, job: &Job) -> Option<PathBuf> {
    let suite = id.starts_with("TC-").then(|| find_suite(job, None).ok())??;
    Some(tapproof_suite::load(&[suite]).ok()?.cases.into_iter().find(|case| case.id == id)?.path)
}

#[derive(Deserialize)]
struct Split {
    title: String,
    steps: Vec<String>,
    expected: Vec<String>,
}

/// A model that is neither the runner's context nor the judge's splits the request in two.
fn one_off(job: &Job, request: &str, options: &mut Options) -> Result<Request> {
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
    let case = Case {
        id: format!("TC-{}", jiff::ZonedDateTime::now().strftime("%Y%m%d-%H%M%S")),
        title: plain(&split.title),
        steps: items(&split.steps),
        expected: items(&split.expected),
        language: Language::of(request),
        ..Case::default()
    };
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
    Ok(Request::Cases(Box::new(Loaded {
        suite,
        selected: vec![case.id.clone()],
        cases: vec![case],
        scope: Scope::Cases,
    })))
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
