//! The `qa` commands of the App Map.

use std::{path::Path, process::ExitCode};

use tapproof_engine::Options;
use tapproof_protocol::{Code, Result};

use super::Terminal;

#[derive(Debug, clap::Subcommand)]
pub enum Command {}

pub fn run(command: Command, _terminal: &Terminal) -> Result<ExitCode> {
    match command {}
}

pub fn readiness(_suite: &Path, _options: Options, _terminal: &Terminal) -> Result<ExitCode> {
    Err(Code::Unsupported.error("readiness is not available"))
}
