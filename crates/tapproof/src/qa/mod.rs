//! `tapproof qa` and `tapproof demo`: their arguments, and the printing of what the engine returns.

mod map;
mod prose;
mod terminal;

use std::{path::PathBuf, process::ExitCode};

use clap::{Args, Subcommand};
use serde_json::json;
use tapproof_engine::{Job, ModelOptions, Options, Selection, StageOptions, prose::Request};
use tapproof_protocol::Result;

use self::terminal::Terminal;
use crate::Context;

const RUN_HELP: &str = "\
Examples:
  tapproof qa run tests/qa-suite.md
  tapproof qa run tests/cases/TC-001-add-note.md --target emulator-5554 --no-build
  tapproof qa run tests --workers 4 --tag smoke --out results
  tapproof qa run tests --regression affected
  tapproof qa run \"Add a note and check that it is listed\" --model ollama:qwen3

Exit status: 0 all passed; 1 a case failed; 2 bad usage or files; 3 something is unproven or did not run.";

#[derive(Debug, Subcommand)]
pub enum Qa {
    /// Run a suite, a folder of cases, single cases, or a request in plain words
    #[command(after_help = RUN_HELP)]
    Run {
        #[arg(required = true, value_name = "PATH|REQUEST")]
        what: Vec<String>,
        #[command(flatten)]
        options: Box<Options>,
    },
    /// Check the files and print the order, presets and skips, with no target
    #[command(after_help = "Example: tapproof qa plan tests --shard 1/4")]
    Plan {
        /// A suite, a folder of cases, or single cases
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        selection: Selection,
        /// A variable that the run will set (repeatable)
        #[arg(long, value_name = "NAME=VALUE", value_parser = tapproof_engine::assignment)]
        var: Vec<(String, String)>,
    },
    /// Write a starter suite for the app in this folder
    #[command(after_help = "Example: tapproof qa init && tapproof qa run tests")]
    Init,
    /// Build and launch the suite's app, reach a preset, and leave this task attached
    #[command(after_help = "Example: tapproof qa launch --preset signed_in && tapproof app snapshot")]
    Launch {
        /// The suite [default: the nearest one]
        suite: Option<PathBuf>,
        /// The preset to reach (repeatable)
        #[arg(long, value_name = "NAME")]
        preset: Vec<String>,
        #[command(flatten)]
        stage: StageOptions,
        #[command(flatten)]
        models: ModelOptions,
    },
    /// Join the shards of a run into one report and one map update
    #[command(after_help = "Example: tapproof qa merge shards/* --out results")]
    Merge {
        /// The --out folder of each shard
        #[arg(required = true, value_name = "RUN")]
        runs: Vec<PathBuf>,
        /// The folder for the reports [default: a new one under .tapproof/runs]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    #[command(flatten)]
    Map(map::Command),
    #[command(flatten)]
    Prose(prose::Command),
}

#[derive(Debug, Args)]
#[command(after_help = "Examples:\n  tapproof demo\n  tapproof demo --bug lost-save --out results")]
pub struct Demo {
    /// Plant this bug in the sample app (repeatable)
    #[arg(long, value_name = "NAME")]
    bug: Vec<String>,
    /// Print the bugs that can be planted
    #[arg(long, conflicts_with_all = ["bug", "out"])]
    list_bugs: bool,
    /// The folder for the reports [default: a new one under .tapproof/runs]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(qa: Qa, context: &Context) -> ExitCode {
    Terminal::serve(context, |terminal| dispatch(qa, terminal))
}

/// What the command would print, and whether its exit status would be 0.
pub fn for_agent(qa: Qa, job: Job) -> Result<(String, bool)> {
    Terminal::collect(job, |terminal| dispatch(qa, terminal))
}

fn dispatch(qa: Qa, terminal: &Terminal) -> Result<ExitCode> {
    match qa {
        Qa::Run { what, mut options } => {
            match tapproof_engine::prose::interpret(&terminal.job, &what, &mut options)? {
                Request::Cases(loaded) => {
                    Ok(terminal.report(&tapproof_engine::run(&terminal.job, &loaded, *options)?))
                }
                Request::Readiness(suite) => map::readiness(&suite, *options, terminal),
            }
        }
        Qa::Plan { paths, selection, var } => {
            let stage = StageOptions { var, ..StageOptions::default() };
            plan(&paths, &Options { stage, selection, ..Options::default() }, terminal)
        }
        Qa::Init => init(terminal),
        Qa::Launch { suite, preset, stage, models } => {
            let options = Options { stage, models, ..Options::default() };
            let launched = tapproof_engine::launch(&terminal.job, suite.as_deref(), preset, options)?;
            let (app, target, screen) = (&launched.app, &launched.target, launched.screen.to_string());
            let text = format!("Launched {app} on {}, which is attached to this task.\n{screen}", target.id);
            Ok(terminal.answer(&text, json!({ "app": app, "target": target, "screen": screen })))
        }
        Qa::Merge { runs, out } => {
            Ok(terminal.report(&tapproof_engine::merge(&terminal.job, &runs, out.as_deref())?))
        }
        Qa::Map(command) => map::run(command, terminal),
        Qa::Prose(command) => prose::run(command, terminal),
    }
}

pub fn demo(demo: Demo, context: &Context) -> ExitCode {
    Terminal::serve(context, |terminal| {
        if !demo.list_bugs {
            return Ok(terminal.report(&tapproof_engine::demo(&terminal.job, demo.bug, demo.out)?));
        }
        let bugs = tapproof_sample::BUGS.iter();
        let lines: Vec<_> = bugs.clone().map(|bug| format!("{:<20}{}", bug.name, bug.description)).collect();
        let bugs =
            bugs.map(|bug| json!({ "name": bug.name, "description": bug.description, "case": bug.case }));
        Ok(terminal.answer(&lines.join("\n"), json!({ "bugs": bugs.collect::<Vec<_>>() })))
    })
}

fn plan(paths: &[PathBuf], options: &Options, terminal: &Terminal) -> Result<ExitCode> {
    let outline = tapproof_engine::outline(&tapproof_suite::load(paths)?, options)?;
    Ok(terminal.answer(&outline.to_string(), json!(outline)))
}

fn init(terminal: &Terminal) -> Result<ExitCode> {
    let folder = &terminal.job.caller.environment.folder;
    let starter = tapproof_suite::init(folder)?;
    let files =
        starter.files.iter().map(|file| file.strip_prefix(folder).unwrap_or(file).display().to_string());
    let files: Vec<_> = files.collect();
    let text = format!(
        "Found {}.\nWrote {}.\nCheck the suite, then run: tapproof qa run tests",
        starter.detected,
        files.join(" and ")
    );
    Ok(terminal.answer(&text, json!({ "detected": starter.detected, "files": files })))
}
