//! The files under `tests/`: suites, cases and routes, and the plan of a run.
//!
//! One rule shapes the readers: nothing that a person wrote as an expectation is dropped silently.
//! Text is either read as it was meant, or refused with its file and line.

mod case;
mod case_file;
mod fields;
mod item;
mod launching;
pub mod limits;
mod load;
mod markdown;
mod names;
mod plan;
mod problem;
mod route;
mod save;
mod sections;
mod shard;
mod source;
mod spelling;
mod starter;
mod state;
mod suite;
mod suite_file;
mod yaml;

pub use case::{Case, Priority, Status};
pub use item::Item;
pub use launching::make_relaunches_exact;
pub use load::{Loaded, SUITE_FILE, Scope, load, nearest_suite};
pub use plan::{Plan, PlanOptions, Skip, SkipReason};
pub use problem::{Problem, Problems, Result};
pub use route::{Leg, Route, RouteAction, RouteScreen};
pub use save::{save_case, save_draft};
pub use shard::Shard;
pub use starter::{Starter, init};
pub use state::{Reset, State};
pub use suite::{App, Preset, Suite};
pub use tapproof_protocol::Language;
