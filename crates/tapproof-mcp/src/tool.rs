//! A command as a tool: its schema from the command's arguments, and its arguments back into words.

use std::{any::TypeId, collections::HashSet};

use clap::{Arg, ArgAction, Command};
use serde_json::{Map, Value, json};
use tapproof_protocol::{Code, Result};

/// What a tool does, which decides what later calls wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    /// It changes nothing.
    Reads,
    /// It changes the target or the connection, so later calls wait until it has ended.
    Operates,
    /// It runs a suite, which guards its own targets and may take minutes.
    Runs,
}

#[derive(Clone, Debug)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub nature: Nature,
    /// The words before the arguments, such as `app tap`.
    path: Vec<String>,
    arguments: Vec<Arg>,
    required: Vec<String>,
}

impl Tool {
    /// The subcommand of `root` at `path`, of one word or two, with the arguments that are `offered`. Its name is the path without
    /// a leading `app`.
    pub fn new(
        root: &Command,
        path: &[&str],
        nature: Nature,
        offered: impl Fn(&str) -> bool,
    ) -> Option<Self> {
        let (name, groups) = path.split_last()?;
        let mut group = root.find_subcommand(groups.first().unwrap_or(name))?.clone();
        // Building fills in what was deferred, and may replace the one-line description with a longer one.
        let summary = |command: &Command| command.get_about().map(ToString::to_string);
        let described = group.find_subcommand(name).and_then(summary);
        group.build();
        let command = if groups.is_empty() { &group } else { group.find_subcommand(name)? };
        let own = command.get_arguments().filter(|argument| flag(argument) != "help");
        let arguments: Vec<Arg> = own.filter(|argument| offered(flag(argument))).cloned().collect();
        Some(Self {
            name: path.strip_prefix(&["app"]).unwrap_or(path).join("_").replace('-', "_"),
            description: described.or_else(|| summary(command))?,
            nature,
            path: path.iter().map(ToString::to_string).collect(),
            required: arguments.iter().filter(|argument| argument.is_required_set()).map(key).collect(),
            arguments,
        })
    }

    /// Makes an argument required that the command line may leave out.
    pub fn requiring(mut self, key: &str) -> Self {
        self.required.push(key.into());
        self
    }

    /// Names and types only: every token of a schema is read on every turn of an agent.
    pub(crate) fn schema(&self) -> Map<String, Value> {
        let mut schema = Map::from_iter([("type".to_owned(), json!("object"))]);
        schema.insert(
            "properties".into(),
            self.arguments.iter().map(|argument| (key(argument), property(argument))).collect(),
        );
        if !self.required.is_empty() {
            schema.insert("required".into(), json!(self.required));
        }
        if self.arguments.is_empty() {
            schema.insert("additionalProperties".into(), json!(false));
        }
        schema
    }

    /// The command's words. Every value is joined to its flag or put after `--`, so none is read as a flag.
    pub(crate) fn words(&self, given: &Map<String, Value>) -> Result<Vec<String>> {
        let plain = |name: &str| name.replace(['-', '_'], "").to_lowercase();
        let value_of = |wanted: &str| {
            given.iter().find(|(name, value)| plain(name) == plain(wanted) && !value.is_null())
        };
        if let Some(name) =
            given.keys().find(|name| !self.arguments.iter().any(|known| plain(flag(known)) == plain(name)))
        {
            return Err(self.refusal(&format!("{} has no argument {name:?}", self.name)));
        }
        // Taking one of two spellings could drop an expectation unnoticed.
        let mut seen = HashSet::new();
        if let Some((name, _)) =
            given.iter().find(|(name, value)| !value.is_null() && !seen.insert(plain(name)))
        {
            return Err(self.refusal(&format!("{name:?} is given twice, in different spellings")));
        }
        if let Some(name) = self.required.iter().find(|name| value_of(name).is_none()) {
            return Err(self.refusal(&format!("{} needs the argument {name:?}", self.name)));
        }
        let (mut words, mut bare) = (self.path.clone(), vec!["--".to_owned()]);
        for argument in &self.arguments {
            let Some((name, value)) = value_of(flag(argument)) else { continue };
            for item in value
                .as_array()
                .filter(|_| is_list(argument))
                .map_or(std::slice::from_ref(value), Vec::as_slice)
            {
                let text = match (item, is_switch(argument)) {
                    (Value::Bool(on), true) => {
                        words.extend(on.then(|| format!("--{}", flag(argument))));
                        continue;
                    }
                    (Value::String(text), false) => text.clone(),
                    // To JSON Schema, 500.0 is an integer.
                    (Value::Number(number), false) if number.is_f64() && is_integer(argument) => {
                        number.as_f64().unwrap_or_default().to_string()
                    }
                    (Value::Number(_) | Value::Bool(_), false) => item.to_string(),
                    _ => return Err(self.refusal(&format!("{name:?} must be {}", property(argument)))),
                };
                match argument.get_long() {
                    Some(long) => words.push(format!("--{long}={text}")),
                    None => bare.push(text),
                }
            }
        }
        words.extend(bare);
        Ok(words)
    }

    /// An error that says what to send.
    pub(crate) fn refusal(&self, message: &str) -> tapproof_protocol::Error {
        let line = |argument: &Arg| {
            format!("\n  {}: {}", key(argument), argument.get_help().map_or_default(ToString::to_string))
        };
        let arguments: String = self.arguments.iter().map(line).collect();
        Code::BadUsage.error(message).next(if arguments.is_empty() {
            "Send no arguments.".into()
        } else {
            format!("Send an object with:{arguments}")
        })
    }
}

fn flag(argument: &Arg) -> &str {
    argument.get_long().unwrap_or(argument.get_id().as_str())
}

/// `expect-text` becomes `expectText`, as keys are everywhere in tapproof's JSON.
fn key(argument: &Arg) -> String {
    let mut parts = flag(argument).split(['-', '_']);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |key, part| key + &part[..1].to_uppercase() + &part[1..])
}

fn is_switch(argument: &Arg) -> bool {
    matches!(argument.get_action(), ArgAction::SetTrue)
}

fn is_list(argument: &Arg) -> bool {
    matches!(argument.get_action(), ArgAction::Append)
}

fn is_integer(argument: &Arg) -> bool {
    let parsed = argument.get_value_parser().type_id();
    [TypeId::of::<u64>(), TypeId::of::<usize>(), TypeId::of::<u32>()]
        .into_iter()
        .any(|number| parsed == number)
}

fn property(argument: &Arg) -> Value {
    let choices = argument.get_possible_values();
    let item = if is_switch(argument) {
        json!({ "type": "boolean" })
    } else if is_integer(argument) {
        json!({ "type": "integer" })
    } else if choices.is_empty() || argument.is_hide_possible_values_set() {
        json!({ "type": "string" })
    } else {
        json!({ "type": "string", "enum": choices.iter().map(clap::builder::PossibleValue::get_name).collect::<Vec<_>>() })
    };
    if is_list(argument) { json!({ "type": "array", "items": item }) } else { item }
}
