//! Runs suites: it builds and launches the app, performs the cases, and writes their evidence.
//!
//! It never prints. The command line and the MCP server call the same functions, and hear of progress
//! through a [`Job`].

mod attempt;
mod build;
mod case;
mod commands;
mod demo;
mod describe;
mod evidence;
mod film;
mod history;
mod job;
mod launch;
pub mod mapping;
mod merge;
mod options;
mod outline;
mod presets;
pub mod prose;
mod run;
mod schedule;
mod stage;
mod start;
mod suite_run;

pub use demo::demo;
pub use job::{Event, Job, Listener};
pub use launch::{Launched, launch};
pub use merge::merge;
pub use options::{FailOn, ModelOptions, Options, Regression, Selection, StageOptions, assignment};
pub use outline::{Outline, Outlined, outline};
pub use run::find_suite;
pub use suite_run::{Finished, run};
