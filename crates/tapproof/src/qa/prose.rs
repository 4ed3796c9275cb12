//! The `qa` commands that are about models.

use std::{path::PathBuf, process::ExitCode};

use serde_json::json;
use tapproof_engine::{ModelOptions, prose};
use tapproof_protocol::Result;

use super::Terminal;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Judge a stored run again, with no target, and rewrite its reports
    #[command(after_help = "Example: tapproof qa judge results --judge-model anthropic:NAME")]
    Judge {
        /// The folder that `qa run` wrote
        run: PathBuf,
        #[command(flatten)]
        models: ModelOptions,
    },
    /// Give a model the judge's exam
    #[command(
        after_help = "Example: tapproof qa check-model --model ollama:qwen3\n\nExit status: 0 trusted; 1 not."
    )]
    CheckModel {
        #[command(flatten)]
        models: ModelOptions,
    },
}

pub fn run(command: Command, terminal: &Terminal) -> Result<ExitCode> {
    match command {
        Command::Judge { run, models } => {
            Ok(terminal.report(&prose::judge_again(&terminal.job, &run, &models)?))
        }
        Command::CheckModel { models } => check_model(&models, terminal),
    }
}

fn check_model(models: &ModelOptions, terminal: &Terminal) -> Result<ExitCode> {
    let (model, exam) = prose::check_model(&terminal.job, models)?;
    let distrust = exam.distrust();
    let lines = exam.marks.iter().map(|mark| {
        let grade = match (&mark.error, mark.passed, mark.broken) {
            (Some(_), ..) => "no answer",
            (None, true, true) => "FALSE PASS",
            (None, false, false) => "too strict",
            _ => "right",
        };
        format!("{grade:<12}{}", mark.name)
    });
    let result = distrust.clone().unwrap_or_else(|| format!("{model} passed the judge's exam."));
    let text = lines.chain([result]).collect::<Vec<_>>().join("\n");
    let usage = exam.transcript.usage();
    let keys = json!({ "model": model, "trusted": distrust.is_none(), "reason": distrust, "marks": exam.marks, "usage": usage });
    let trusted = terminal.answer(&text, keys);
    Ok(if distrust.is_none() { trusted } else { ExitCode::FAILURE })
}
