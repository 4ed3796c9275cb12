//! The `qa` commands of the App Map.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use serde_json::json;
use tapproof_engine::{
    ModelOptions, Options, StageOptions,
    mapping::{self, Bounds, Source},
};
use tapproof_protocol::Result;

use super::Terminal;

/// The status of a run that a low readiness score stops.
const NOT_READY: u8 = 3;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Explore the app, score how testable it is, and write the App Map
    #[command(after_help = "Example: tapproof qa readiness tests/qa-suite.md")]
    Readiness {
        /// The suite [default: the nearest]
        suite: Option<PathBuf>,
        /// Let a model fill in and submit forms; this changes the app's data
        #[arg(long)]
        deep: bool,
        #[command(flatten)]
        bounds: Bounds,
        /// Leave the suite's folder alone and propose the map under --out [default: true in CI]
        #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
        frozen: Option<bool>,
        /// The folder for the report [default: a new one under .tapproof/runs]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        #[command(flatten)]
        stage: StageOptions,
        #[command(flatten)]
        models: ModelOptions,
    },
    /// Compare the current build with its App Map, or two maps, and list the cases affected
    #[command(
        after_help = "Examples:\n  tapproof qa diff --base main\n  tapproof qa diff old/app-map.md tests/app-map.md"
    )]
    Diff {
        /// The older map
        #[arg(requires = "new")]
        old: Option<PathBuf>,
        /// The newer map
        new: Option<PathBuf>,
        /// Compare with the map and routes of this git revision
        #[arg(long, value_name = "REV", conflicts_with = "old")]
        base: Option<String>,
        /// The suite [default: the nearest]
        #[arg(long, value_name = "PATH")]
        suite: Option<PathBuf>,
        #[command(flatten)]
        stage: StageOptions,
    },
    /// Draft cases from a description, the current screen, or the screens that no case covers
    #[command(
        after_help = "Examples:\n  tapproof qa draft \"A deleted note can be restored\"\n  tapproof qa draft --screen"
    )]
    Draft {
        /// What the case should do, in English or Japanese
        #[arg(conflicts_with_all = ["screen", "gaps"])]
        description: Vec<String>,
        /// From the screen in front on the task's target
        #[arg(long, conflicts_with = "gaps")]
        screen: bool,
        /// From each screen of the map that no case crosses (the default)
        #[arg(long)]
        gaps: bool,
        /// The suite [default: the nearest]
        #[arg(long, value_name = "PATH")]
        suite: Option<PathBuf>,
        #[command(flatten)]
        models: ModelOptions,
    },
    /// Apply the map and routes that a frozen run proposed
    #[command(after_help = "Example: tapproof qa accept results")]
    Accept {
        /// The run's --out folder
        run: PathBuf,
        /// The suite [default: the run's]
        #[arg(long, value_name = "PATH")]
        suite: Option<PathBuf>,
    },
}

pub fn run(command: Command, terminal: &Terminal) -> Result<ExitCode> {
    let job = &terminal.job;
    let shown =
        |path: &Path| path.strip_prefix(&job.caller.environment.folder).unwrap_or(path).display().to_string();
    match command {
        Command::Readiness { suite, deep, bounds, frozen, out, stage, models } => survey(
            suite.as_deref(),
            Options { stage, out, frozen, models, ..Options::default() },
            deep,
            bounds,
            terminal,
        ),
        Command::Diff { old, new, base, suite, stage } => {
            let comparison = match old.zip(new) {
                Some((old, new)) => mapping::compare_files(job, &old, &new, suite.as_deref())?,
                None => mapping::compare_live(
                    job,
                    suite.as_deref(),
                    Options { stage, base, ..Options::default() },
                )?,
            };
            Ok(terminal.answer(&comparison.to_string(), json!(comparison)))
        }
        Command::Draft { description, screen, suite, models, gaps: _ } => {
            let source = match (description.is_empty(), screen) {
                (false, _) => Source::Description(description.join(" ")),
                (true, true) => Source::Screen,
                (true, false) => Source::Gaps,
            };
            let cases =
                mapping::draft(job, suite.as_deref(), &source, Options { models, ..Options::default() })?;
            let mut lines: Vec<_> = cases.iter().map(|case| format!("Wrote {}", shown(&case.path))).collect();
            let next = "Review each draft, then remove its `skip: true`; if the suite lists its cases, add it there.";
            lines.push(
                if cases.is_empty() { "Every screen of the map has a case or a draft." } else { next }.into(),
            );
            let drafts: Vec<_> = cases
                .iter()
                .map(|case| json!({ "id": case.id, "title": case.title, "file": shown(&case.path) }))
                .collect();
            Ok(terminal.answer(&lines.join("\n"), json!({ "drafts": drafts })))
        }
        Command::Accept { run, suite } => {
            let files: Vec<_> =
                mapping::accept(job, &run, suite.as_deref())?.files.iter().map(|file| shown(file)).collect();
            let text = if files.is_empty() {
                "The map and routes are up to date.".into()
            } else {
                format!("Wrote {}", files.join("\nWrote "))
            };
            Ok(terminal.answer(&text, json!({ "files": files })))
        }
    }
}

/// Readiness that a request in plain words asks for.
pub fn readiness(suite: &Path, options: Options, terminal: &Terminal) -> Result<ExitCode> {
    survey(Some(suite), options, false, Bounds::default(), terminal)
}

fn survey(
    suite: Option<&Path>,
    options: Options,
    deep: bool,
    bounds: Bounds,
    terminal: &Terminal,
) -> Result<ExitCode> {
    let survey = mapping::readiness(&terminal.job, suite, options, deep, bounds)?;
    let status = terminal.answer(&survey.to_string(), json!(survey));
    Ok(if survey.is_testable() { status } else { NOT_READY.into() })
}
