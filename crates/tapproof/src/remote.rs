//! Commands that the daemon answers, singly or in a batch.

use std::{
    io::{self, BufRead, IsTerminal, Read},
    process::ExitCode,
};

use serde_json::{Value, json};
use tapproof_protocol::{AppCommand, Client, Code, Format, Query, Request, Result, words};

use crate::{Context, output};

/// The longest line of a batch, in bytes.
const MAX_LINE: u64 = 8 << 20;

pub fn ask(request: &Request, context: &Context) -> ExitCode {
    let mut client = Client::new(context.caller.clone());
    let person = |question: &str| {
        (io::stdin().is_terminal() && io::stderr().is_terminal()).then(|| {
            eprint!("{question} [y/N] ");
            let said = io::stdin().lines().next().and_then(io::Result::ok).unwrap_or_default();
            matches!(said.trim().to_lowercase().as_str(), "y" | "yes")
        })
    };
    let answer = client.with_consent(|client| client.ask(request.clone(), format(context)), person);
    answer.map(output::print).map_or_else(|error| output::fail(&error, context.json), |()| ExitCode::SUCCESS)
}

/// Text is printed as each command ends; JSON is one object with all the results.
pub fn batch(context: &Context) -> ExitCode {
    let mut client = Client::new(context.caller.clone());
    let mut grammar = words::grammar::<AppCommand>();
    let mut results: Vec<Value> = Vec::new();
    let mut input = io::stdin().lock();
    for number in 1_u64.. {
        let Some(line) = next_line(&mut input).transpose() else { break };
        let command = line.and_then(|line| parse(&mut grammar, &line)).transpose();
        match command.map(|command| client.ask(Request::App(command?), format(context))) {
            None => {}
            Some(Ok(answer)) if context.json => {
                results.push(serde_json::from_slice(&answer).unwrap_or_default());
            }
            Some(Ok(answer)) => output::print(answer),
            Some(Err(error)) if context.json => {
                let status = error.code.exit_status();
                output::print(
                    json!({ "ok": false, "error": error.with("line", number), "results": results })
                        .to_string(),
                );
                return status.into();
            }
            Some(Err(error)) => {
                eprint!("line {number}: ");
                return output::fail(&error, false);
            }
        }
    }
    if context.json {
        output::print(json!({ "ok": true, "results": results }).to_string());
    }
    ExitCode::SUCCESS
}

fn format(context: &Context) -> Format {
    if context.json { Format::Json } else { Format::Text }
}

fn next_line(input: &mut impl BufRead) -> Result<Option<String>> {
    let mut line = String::new();
    match input.take(MAX_LINE).read_line(&mut line) {
        Ok(0) => Ok(None),
        Ok(read) if read as u64 == MAX_LINE => Err(Code::TooLarge.error("the line is longer than 8 MiB")),
        Ok(_) => Ok(Some(line)),
        Err(error) => Err(Code::BadUsage.error(error.to_string()).next("Save the commands as UTF-8.")),
    }
}

/// `None` for a blank line or a comment. In a batch, every wait requires its conditions.
fn parse(grammar: &mut clap::Command, line: &str) -> Result<Option<AppCommand>> {
    let line = line.trim_start_matches('\u{feff}').trim();
    if line.is_empty() || line.starts_with('#') {
        return Ok(None);
    }
    Ok(Some(match words::parse::<AppCommand>(grammar, &words::split(line)?)?.checked()? {
        AppCommand::Query(Query::Wait(wait)) => AppCommand::Query(Query::Expect(wait)),
        other => other,
    }))
}
