//! What the words after `qa run` ask for: files, readiness, regression, or a one-off case.

use std::path::{Path, PathBuf};

use tapproof_protocol::{Code, Error, Result};
use tapproof_suite::{Loaded, nearest_suite};

use super::one_off::one_off;
use crate::{Job, Options, find_suite};

const REGRESSION: [&str; 5] = ["回帰テスト", "差分テスト", "差分確認", "リグレッション", "regression"];
/// Alone, 準備状況 and 適性 are an app's words too, as in an order's status or an aptitude test.
const READINESS: [&str; 8] = [
    "readiness",
    "レディネス",
    "準備度",
    "qa 準備",
    "qa 適性",
    "テストの準備状況",
    "テスト準備",
    "テスト適性",
];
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
        (true, false) => Ok(Request::Cases(Box::new(one_off(job, &request, options)?))),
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
