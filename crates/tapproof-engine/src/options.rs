//! The options of a run, defined once for the command line and for MCP.

use std::{env, path::PathBuf};

use clap::{Args, ValueEnum, value_parser};
use tapproof_suite::{PlanOptions, Shard};

const MAX_WORKERS: i64 = 64;
const MAX_REPEATS: i64 = 1000;

#[derive(Clone, Debug, Default, Args)]
pub struct Options {
    #[command(flatten)]
    pub stage: StageOptions,
    #[command(flatten)]
    pub selection: Selection,
    /// Run independent cases on this many browsers or sample phones at once
    #[arg(long, value_name = "N", conflicts_with = "target", value_parser = value_parser!(u16).range(1..=MAX_WORKERS))]
    pub workers: Option<u16>,
    /// The time budget, not counting the build and exploration [default: 900]
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u64).range(1..))]
    pub timeout: Option<u64>,
    /// Run the plan this many times; a case passes only if it passes each time
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=MAX_REPEATS))]
    pub repeat: Option<u16>,
    /// Exit with status 1 if a case was flaky or healed
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub fail_on: Vec<FailOn>,
    /// The folder for the reports [default: a new one under .tapproof/runs]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Compare the app with its map, and run the cases that its changes affect
    #[arg(long, value_name = "MODE")]
    pub regression: Option<Option<Regression>>,
    /// Compare with the map and routes of this git revision
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    /// Leave the suite's folder alone and propose the map and routes under --out [default: true in CI]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub frozen: Option<bool>,
    /// Run the cases even if the app's readiness score is under 50
    #[arg(long)]
    pub ignore_readiness: bool,
    #[command(flatten)]
    pub models: ModelOptions,
    /// Use the app as it stands on the task's target, with no build and no launch.
    #[arg(skip)]
    pub in_place: bool,
}

/// Where the app runs and how it gets there.
#[derive(Clone, Debug, Default, Args)]
pub struct StageOptions {
    /// Use this target (repeatable) [default: the task's, else the only suitable one]
    #[arg(long, value_name = "ID")]
    pub target: Vec<String>,
    /// Use the last build, or the app that is installed
    #[arg(long)]
    pub no_build: bool,
    /// Install this built .apk or .app instead of building
    #[arg(long, value_name = "PATH")]
    pub app: Option<PathBuf>,
    /// Set a variable (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub var: Vec<(String, String)>,
}

/// Which of the named cases run.
#[derive(Clone, Debug, Default, Args)]
pub struct Selection {
    /// Only cases with one of these tags (repeatable), and what they depend on
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    pub tag: Vec<String>,
    /// Only this part of the plan, such as 2/4
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
}

#[derive(Clone, Debug, Default, Args)]
pub struct ModelOptions {
    /// The model for prose: PROVIDER:NAME or cmd:COMMAND
    #[arg(long, env = "TAPPROOF_MODEL", hide_env_values = true)]
    pub model: Option<String>,
    /// The model that judges [default: --model]
    #[arg(long, value_name = "MODEL")]
    pub judge_model: Option<String>,
    /// The address of a server that is compatible with the model's provider
    #[arg(long, value_name = "URL")]
    pub model_url: Option<String>,
    /// Ask the judge again rather than reuse a verdict
    #[arg(long)]
    pub rejudge: bool,
    /// The folder that keeps durations and verdicts between runs [default: in the state folder]
    #[arg(long, value_name = "DIR")]
    pub cache: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Regression {
    /// Run only the affected cases
    Affected,
    /// Run the affected cases first, then the rest
    All,
    /// Print the changes and run nothing
    Diff,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum FailOn {
    Flaky,
    Healed,
}

impl Options {
    pub fn is_frozen(&self) -> bool {
        let in_ci = || env::var("CI").is_ok_and(|set| !matches!(&*set.to_lowercase(), "" | "0" | "false"));
        self.frozen.unwrap_or_else(|| {
            in_ci() || ["JENKINS_URL", "TF_BUILD"].iter().any(|name| env::var_os(name).is_some())
        })
    }

    pub(crate) fn plan_options(&self) -> PlanOptions {
        PlanOptions {
            tags: self.selection.tag.clone(),
            vars: self.stage.var.iter().map(|(name, _)| name.clone()).collect(),
            shard: self.selection.shard,
        }
    }
}

/// The word that stands for a choice on the command line.
pub(crate) fn word(choice: &impl ValueEnum) -> String {
    choice.to_possible_value().map_or_default(|value| value.get_name().into())
}

/// Reads the argument of `--var`.
pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.')) {
        return Err("a variable's name is made of letters, digits and underscores");
    }
    if name == "UNIQUE" {
        return Err("tapproof sets UNIQUE itself; choose another name");
    }
    Ok((name.into(), value.into()))
}
