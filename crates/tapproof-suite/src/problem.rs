//! What is wrong with a file, and where. A reader reports all that it finds, so one edit can fix them.

use std::fmt;
use std::path::{Path, PathBuf};

use tapproof_protocol::{Code, Error};

/// Past this many, more problems help nobody and a hostile file could fill a terminal.
const MOST_SHOWN: usize = 20;

/// One fault at one line of one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub file: PathBuf,
    /// Counted from 1; 0 when the fault is the file's as a whole.
    pub line: usize,
    pub message: String,
    /// What to do about it.
    pub fix: String,
}

impl Problem {
    pub fn new(file: &Path, line: usize, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { file: file.to_owned(), line, message: message.into(), fix: fix.into() }
    }

    fn located(&self) -> String {
        let here = std::env::current_dir().unwrap_or_default();
        let file = self.file.strip_prefix(here).ok().filter(|rest| rest.file_name().is_some());
        let file = file.unwrap_or(&self.file).display();
        match self.line {
            0 => format!("{file}: {}", self.message),
            line => format!("{file}:{line}: {}", self.message),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n  {}", self.located(), self.fix)
    }
}

/// The faults of one or more files.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Problems(pub Vec<Problem>);

pub type Result<T, E = Problems> = std::result::Result<T, E>;

impl Problems {
    pub(crate) fn push(&mut self, problem: Problem) {
        self.0.push(problem);
    }

    /// Keeps a failure for later, so that reading can go on.
    pub(crate) fn keep<T>(&mut self, result: Result<T, impl Into<Self>>) -> Option<T> {
        result.map_err(|problems| self.0.extend(problems.into().0)).ok()
    }

    /// How many names a suggestion may search. For problems that will not be shown, none: thousands
    /// of faults times thousands of names would take minutes.
    pub(crate) fn room_for_suggestions(&self) -> usize {
        if self.0.len() < MOST_SHOWN { usize::MAX } else { 0 }
    }

    pub(crate) fn or<T>(mut self, value: T) -> Result<T> {
        if self.0.is_empty() {
            return Ok(value);
        }
        self.0.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        self.0.dedup();
        Err(self)
    }
}

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown: Vec<_> = self.0.iter().take(MOST_SHOWN).map(Problem::to_string).collect();
        f.write_str(&shown.join("\n"))?;
        match self.0.len() - shown.len() {
            0 => Ok(()),
            more => write!(f, "\nand {more} more"),
        }
    }
}

impl std::error::Error for Problems {}

impl From<Problems> for Error {
    fn from(problems: Problems) -> Self {
        let error = match &problems.0[..] {
            [one] => Code::BadFile.error(one.located()).next(&one.fix),
            _ => Code::BadFile.error(problems.to_string()).next("Correct these and run again."),
        };
        match problems.0.first() {
            Some(first) => error.with("file", first.file.display().to_string()).with("line", first.line),
            None => error,
        }
    }
}

/// Collects the problems of the one file being read.
pub(crate) struct Faults<'a> {
    pub file: &'a Path,
    pub problems: Problems,
}

impl<'a> Faults<'a> {
    pub fn new(file: &'a Path) -> Self {
        Self { file, problems: Problems::default() }
    }

    pub fn add(&mut self, line: usize, message: impl Into<String>, fix: impl Into<String>) {
        self.problems.push(Problem::new(self.file, line, message, fix));
    }
}
