//! The `tapproof` binary: it parses, asks and prints, and has no logic of its own.

mod cli;
mod mcp;
mod output;
mod qa;
mod remote;

use std::{env, io, process::ExitCode, sync::Arc};

use clap::{CommandFactory, Parser};
use serde_json::json;
use tapproof_host::{Home, os};
use tapproof_protocol::{Caller, Request, Result, words};
use tapproof_surface::Platform;

use crate::cli::{App, Cli, Command, SkillPart};

/// What every command knows of its invocation.
pub struct Context {
    pub json: bool,
    pub caller: Caller,
}

fn main() -> ExitCode {
    if env::args_os().skip(1).eq(["daemon"]) {
        return daemon();
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() && env::args_os().any(|word| word == "--json") => {
            return output::fail(&words::usage_error(&error), true);
        }
        Err(error) => error.exit(),
    };
    let json = cli.json;
    run(cli).unwrap_or_else(|error| output::fail(&error, json))
}

fn run(cli: Cli) -> Result<ExitCode> {
    let context = Context { json: cli.json, caller: Caller::new(cli.task)? };
    let request = match cli.command {
        Command::App(App::Command(command)) => Request::App(command.checked()?),
        Command::App(App::Batch) => return Ok(remote::batch(&context)),
        Command::Qa(group) => return Ok(qa::run(*group.command, &context)),
        Command::Demo(demo) => return Ok(qa::demo(demo, &context)),
        Command::Start(start) => Request::Start(start),
        Command::Stop { id } => Request::Stop { id },
        Command::Task(command) => Request::Task(command),
        Command::Approvals(command) => Request::Approvals(command),
        Command::Mcp => return mcp::serve(context.caller).map(|()| ExitCode::SUCCESS),
        Command::Skill { part: SkillPart::App } => {
            return Ok(show(include_str!("../skill/app.md"), &context));
        }
        Command::Skill { part: SkillPart::Qa } => return Ok(show(include_str!("../skill/qa.md"), &context)),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tapproof", &mut script);
            return Ok(show(&String::from_utf8_lossy(&script), &context));
        }
    };
    Ok(remote::ask(&request, &context))
}

fn show(text: &str, context: &Context) -> ExitCode {
    let text = text.trim_end();
    output::print(if context.json { json!({ "ok": true, "text": text }).to_string() } else { text.into() });
    ExitCode::SUCCESS
}

/// The background process. Clients start it; it is no command for people.
fn daemon() -> ExitCode {
    os::close_inherited_descriptors();
    let platforms: Vec<Arc<dyn Platform>> = vec![
        Arc::new(tapproof_sample::SamplePlatform::default()),
        Arc::new(tapproof_web::WebPlatform::default()),
        Arc::new(tapproof_android::AndroidPlatform::default()),
        Arc::new(tapproof_ios::IosPlatform::default()),
    ];
    let served = Home::locate().and_then(|home| tapproof_daemon::serve(home, platforms));
    served.map_or_else(
        |error: io::Error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
