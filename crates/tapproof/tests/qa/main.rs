//! `tapproof qa` and `tapproof demo`, through the binary.

mod demo;
mod files;
mod project;
mod rules;
mod schedule;
mod secrets;
mod shards;
mod site;
mod state;
mod targets;
mod web;

#[cfg(unix)]
mod commands;
#[cfg(target_os = "linux")]
mod faults;
#[cfg(unix)]
mod processes;
