//! The map's front matter: read as YAML, edited by line so that comments and other keys stay.

use serde_json::{Map, Value};

use super::FORMAT;
use super::error::{Cause, MapError};

/// The keys that an update rewrites.
const OURS: [&str; 6] = [
    "last_updated",
    "version",
    "format_version",
    "screens_count",
    "qa_readiness_score",
    "qa_readiness_level",
];

#[derive(Clone, Debug)]
pub(super) struct Header {
    /// Everything down to the closing `---`.
    pub(super) lines: Vec<String>,
    values: Map<String, Value>,
}

fn broken(line: usize, why: impl Into<String>) -> MapError {
    MapError { line, cause: Cause::Header(why.into()) }
}

impl Header {
    pub(super) fn new() -> Self {
        Self { lines: vec!["---".to_owned(); 2], values: Map::new() }
    }

    pub(super) fn read(lines: &[&str]) -> Result<Self, MapError> {
        let open = lines.iter().position(|line| !line.trim().is_empty()).unwrap_or(0);
        if lines.get(open).is_none_or(|line| line.trim_end() != "---") {
            return Err(broken(open + 1, "the file does not start with `---`"));
        }
        let length = lines[open + 1..].iter().position(|line| line.trim_end() == "---");
        let close = open + 1 + length.ok_or_else(|| broken(open + 1, "no `---` closes it"))?;
        let mut header =
            Self { lines: lines[..=close].iter().map(|&line| line.to_owned()).collect(), values: Map::new() };
        let values =
            serde_saphyr::from_str::<Option<Map<String, Value>>>(&header.yaml()).map_err(|error| {
                broken(
                    error.location().map_or(1, |at| at.line() as usize),
                    "this line is not a YAML `key: value`",
                )
            })?;
        header.values =
            values.into_iter().flatten().map(|(key, value)| (key.to_lowercase(), value)).collect();
        header.check()?;
        Ok(header)
    }

    fn yaml(&self) -> String {
        self.lines[..self.lines.len() - 1].join("\n").replace(['\u{3000}', '\u{a0}'], " ")
    }

    fn check(&self) -> Result<(), MapError> {
        let line = |key| self.line_of(key).map_or(1, |index| index + 1);
        // YAML has other ways to write a mapping, which editing by line would break.
        let mut edited = self.clone();
        for key in OURS {
            edited.set(key, "probe");
            let read = serde_saphyr::from_str::<Value>(&edited.yaml());
            if !read.is_ok_and(|read| {
                read.as_object().is_some_and(|read| {
                    read.iter().any(|(name, value)| name.eq_ignore_ascii_case(key) && value == "probe")
                })
            }) {
                return Err(broken(line(key), "each key must start a line, with its value on that line"));
            }
        }
        for key in ["format_version", "version"] {
            if self.values.contains_key(key) && self.number(key).is_none() {
                return Err(broken(line(key), format!("`{key}` must be a whole number")));
            }
        }
        match self.number("format_version") {
            Some(0) => Err(broken(line("format_version"), "`format_version` starts at 1")),
            Some(format) if format > FORMAT => {
                Err(MapError { line: line("format_version"), cause: Cause::NewerFormat(format) })
            }
            _ => Ok(()),
        }
    }

    fn line_of(&self, key: &str) -> Option<usize> {
        self.lines.iter().position(|line| {
            line.split_once(':')
                .is_some_and(|(name, _)| name.trim_end().trim_matches(['"', '\'']).eq_ignore_ascii_case(key))
        })
    }

    pub(super) fn number(&self, key: &str) -> Option<u64> {
        match self.values.get(key)? {
            Value::String(text) => text.trim().trim_end_matches('%').parse().ok(),
            // Older maps number their versions `1.0`.
            other => other.as_f64().filter(|n| *n >= 0.0 && n.fract() == 0.0).map(|n| n as u64),
        }
    }

    pub(super) fn set(&mut self, key: &str, value: impl Into<Value>) {
        let value = value.into();
        if self.values.get(key) == Some(&value) {
            return;
        }
        let plain = value.as_str().filter(|text| {
            text.chars().all(|c| c.is_alphanumeric() || " -:+._".contains(c))
                && serde_saphyr::from_str::<Value>(text).is_ok_and(|read| read == value)
        });
        let line = format!("{key}: {}", plain.map_or_else(|| value.to_string(), str::to_owned));
        if let Some(index) = self.line_of(key) {
            let old = &self.lines[index];
            let comment = old.find(" #").map_or("", |at| &old[old[..at].trim_end().len()..]);
            self.lines[index] = line + comment;
        } else {
            self.lines.insert(self.lines.len() - 1, line);
        }
        self.values.insert(key.to_owned(), value);
    }
}
