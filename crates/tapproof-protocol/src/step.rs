//! Exact steps: the verbs of `tapproof app`, plus those that only a suite may use, as one line of text.

use std::{cell::RefCell, fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tapproof_screen::text::Quoted;

use crate::{Action, Code, Error, PermissionChange, Query, Result, words};

thread_local! {
    /// Building the grammar costs far more than parsing a line with it.
    static GRAMMAR: RefCell<clap::Command> = {
        let mut grammar = words::grammar::<Step>();
        // Printing reads each verb's flags, the deferred ones too.
        grammar.build();
        RefCell::new(grammar)
    };
}

/// Parse one with `str::parse` and print one with `Display`; each reads what the other wrote.
/// Store steps as that text: the serialized form belongs to the wire.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, clap::Subcommand)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    #[command(flatten)]
    Action(Action),
    #[command(flatten)]
    Query(Query),
    /// Open a link in the app
    OpenUrl { url: String },
    /// End the app and start it again, keeping its data
    Relaunch {},
    /// Send the app to the background and bring it back
    Background {},
    /// Grant, deny or reset a permission
    Permission { change: PermissionChange, name: String },
    /// Set a variable to the output of one of the suite's hooks
    Capture {
        name: String,
        #[arg(long, value_name = "HOOK")]
        run: String,
    },
}

impl Step {
    fn checked(self) -> Result<Self> {
        match self {
            Self::Action(action) => action.checked().map(Self::Action),
            Self::Query(query) => query.checked().map(Self::Query),
            other => Ok(other),
        }
    }

    /// The names of the variables that it uses.
    pub fn variables(&self) -> Vec<String> {
        let mut names = Vec::new();
        each_text(&mut self.to_value(), &mut |text| names.extend(placeholders(text).map(String::from)));
        names
    }

    /// Puts values in place of `${NAME}`. The step is already parsed, so a value can never become a flag.
    pub fn expand(&self, value_of: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let mut failure = None;
        let expanded = self
            .map_text(|text| substitute(text, &value_of).map_err(|e| failure = Some(e)).unwrap_or_default());
        failure.map_or(expanded, Err)?.checked()
    }

    /// Rewrites each free text in it: labels, values, URLs and the like.
    pub fn map_text(&self, mut change: impl FnMut(&str) -> String) -> Result<Self> {
        const KEYWORDS: [&str; 8] =
            ["role", "label-match", "key", "direction", "command", "change", "connection", "keyboard"];
        let mut value = self.to_value();
        if let Some(fields) = verb_of(&mut value).and_then(|(_, fields)| fields.as_object_mut()) {
            for (_, field) in fields.iter_mut().filter(|(name, _)| !KEYWORDS.contains(&name.as_str())) {
                each_text(field, &mut |text| *text = change(text));
            }
        }
        serde_json::from_value(value).map_err(|error| Code::Internal.error(error.to_string()))
    }

    fn to_value(&self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }
}

/// The verb's name and fields, below any wrapping `action` or `query`.
fn verb_of(value: &mut Value) -> Option<(&String, &mut Value)> {
    let (name, inner) = value.as_object_mut()?.iter_mut().next()?;
    if name == "action" || name == "query" { verb_of(inner) } else { Some((name, inner)) }
}

pub(crate) fn each_text(value: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_text(item, visit)),
        Value::Object(fields) => fields.values_mut().for_each(|field| each_text(field, visit)),
        _ => {}
    }
}

/// Splits text into literal pieces, each followed by the name of a placeholder if one comes next.
fn pieces(mut text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    std::iter::from_fn(move || {
        let all = Some(text).filter(|text| !text.is_empty())?;
        let (before, after) = all.split_once("${").unwrap_or((all, ""));
        let end = after.find(['}', '{']).filter(|&end| after[end..].starts_with('}'));
        text = end.map_or(after, |end| &after[end + 1..]);
        Some(match end.map(|end| &after[..end]) {
            Some("$") => (&all[..=before.len()], None),
            Some(name) => (before, Some(name)),
            None => (&all[..all.len() - after.len()], None),
        })
    })
}

/// The names of the `${NAME}` placeholders in a text. `${$}` is a plain dollar sign, so `${$}{` spells `${`.
pub fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    pieces(text).filter_map(|(_, name)| name)
}

/// The text with each placeholder replaced, once: a value is never searched for more.
pub fn substitute(text: &str, value_of: impl Fn(&str) -> Option<String>) -> Result<String> {
    pieces(text).try_fold(String::new(), |done, (literal, name)| {
        let value = name.map(|name| {
            value_of(name).ok_or_else(|| {
                let unknown = Code::BadUsage.error(format!("the variable {} has no value", Quoted(name)));
                unknown.next("Set it under the suite's `vars`, with --var, or with `capture`.")
            })
        });
        Ok(done + literal + &value.transpose()?.unwrap_or_default())
    })
}

impl FromStr for Step {
    type Err = Error;

    fn from_str(line: &str) -> Result<Self> {
        let words = words::split(line)?;
        GRAMMAR.with_borrow_mut(|grammar| words::parse::<Self>(grammar, &words))?.checked()
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut value = self.to_value();
        let (verb, fields) = verb_of(&mut value).ok_or(fmt::Error)?;
        let mut line = vec![verb.clone()];
        // Free text goes last, where a `--` can guard a leading dash.
        let mut bare = Vec::new();
        GRAMMAR.with_borrow(|grammar| {
            let arguments = grammar.find_subcommand(verb).into_iter().flat_map(clap::Command::get_arguments);
            for argument in arguments {
                let field = &fields[argument.get_long().unwrap_or(argument.get_id().as_str())];
                for item in field.as_array().map_or(std::slice::from_ref(field), Vec::as_slice) {
                    match (argument.get_long(), item) {
                        (_, Value::Null | Value::Bool(false)) => {}
                        (Some(flag), Value::Bool(true)) => line.push(format!("--{flag}")),
                        (Some(flag), _) => line.push(format!("--{flag} {}", word(item))),
                        (None, Value::String(text)) if text.starts_with('-') => bare.push(word(item)),
                        (None, _) => line.push(word(item)),
                    }
                }
            }
        });
        f.write_str(&line.join(" "))?;
        bare.iter().try_for_each(|text| write!(f, " -- {text}"))
    }
}

fn word(value: &Value) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || "@_-./:".contains(c);
    match value {
        Value::String(text) if !text.is_empty() && text.chars().all(plain) => text.clone(),
        // A backtick would end the code span that holds the step.
        Value::String(text) => Quoted(text).to_string().replace('`', "\\u{60}"),
        Value::Object(point) => {
            point.values().filter_map(Value::as_f64).map(|n| n.to_string()).collect::<Vec<_>>().join(",")
        }
        other => other.to_string(),
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Step::Action(self.clone()).fmt(f)
    }
}
