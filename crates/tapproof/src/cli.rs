//! The command line's grammar. The verbs themselves are defined in `tapproof-protocol`.

use clap::{Parser, Subcommand};
use tapproof_protocol::{AppCommand, ApprovalsCommand, Start, TaskCommand};

use crate::qa::{Demo, Qa};

const EXAMPLES: &str = "\
Examples:
  tapproof demo                              Run a sample suite on the built-in phone
  tapproof start web http://localhost:3000   Open a page with a phone's viewport
  tapproof app attach                        Attach to the only online target
  tapproof app tap --label Save --expect-text Saved
  tapproof qa init                           Write a starter suite
  tapproof qa run tests/qa-suite.md          Run it";

/// Operate a running mobile app and prove that it works
#[derive(Parser)]
#[command(name = "tapproof", version, after_help = EXAMPLES, disable_help_subcommand = true)]
pub struct Cli {
    /// Print one JSON object
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,
    /// The task that holds the target [default: this git work tree, or this folder]
    #[arg(long, global = true, env = "TAPPROOF_TASK", value_name = "NAME", help_heading = "Global options")]
    pub task: Option<String>,
    #[command(subcommand)]
    pub command: Command,
}

// Deferred, so that no command pays for building the grammar of the others.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Read and operate a running app
    #[command(subcommand)]
    App(App),
    /// Plan, run and report on test suites
    Qa(QaGroup),
    /// Run a sample suite on the built-in sample phone
    Demo(Demo),
    /// Start a browser or the sample phone, and print its id
    #[command(subcommand)]
    Start(Start),
    /// End a target that `start` began
    #[command(after_help = "Example: tapproof stop web-1")]
    Stop {
        /// The id that `start` printed
        id: String,
    },
    /// List and end tasks
    #[command(subcommand)]
    Task(TaskCommand),
    /// List and revoke the approvals of phones
    #[command(subcommand)]
    Approvals(ApprovalsCommand),
    /// Serve these commands to a coding agent over MCP, on standard input and output
    #[command(after_help = "Example: claude mcp add tapproof -- tapproof mcp")]
    Mcp,
    /// Print a short skill that teaches an agent to use tapproof
    #[command(after_help = "Example: tapproof skill >> AGENTS.md")]
    Skill {
        /// Which part; the first tells the agent when to read the second
        #[arg(default_value = "app")]
        part: SkillPart,
    },
    /// Print a completion script
    #[command(after_help = "Example: source <(tapproof completions bash)")]
    Completions {
        /// The shell to print it for
        shell: clap_complete::Shell,
    },
}

// A variant that nests commands is never deferred, but one that holds arguments is.
#[derive(clap::Args)]
pub struct QaGroup {
    #[command(subcommand)]
    pub command: Box<Qa>,
}

#[derive(Subcommand)]
pub enum App {
    #[command(flatten)]
    Command(Box<AppCommand>),
    /// Run commands from standard input, one a line, and stop at the first failure
    #[command(
        after_help = "Example: printf '%s\\n' 'fill --label Note Milk' 'tap --label Save' | tapproof app batch"
    )]
    Batch,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum SkillPart {
    App,
    Qa,
}
