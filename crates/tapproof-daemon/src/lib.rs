//! The background process that holds tasks, claims and connections.

mod answer;
mod approvals;
mod attach;
mod claims;
mod daemon;
mod failures;
mod heartbeat;
mod lease;
mod panel;
mod reception;
mod selftest;
mod server;
mod status;
mod targets;
mod tasks;
mod tenancy;
mod verbs;

pub use server::serve;
