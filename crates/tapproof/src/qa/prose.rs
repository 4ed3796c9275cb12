//! The `qa` commands that are about models.

use std::process::ExitCode;

use tapproof_protocol::Result;

use super::Terminal;

#[derive(Debug, clap::Subcommand)]
pub enum Command {}

pub fn run(command: Command, _terminal: &Terminal) -> Result<ExitCode> {
    match command {}
}
