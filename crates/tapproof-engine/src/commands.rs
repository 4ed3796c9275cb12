//! The shell commands that a suite declares: its build, setup, teardown and hooks.
//! Variables reach them through the environment, so a value is never read as shell.

use std::collections::BTreeMap;

use tapproof_host::{
    os,
    process::{self, Ending},
};
use tapproof_protocol::{Cancel, Code, Deadline, Error, Result};
use tapproof_screen::text::shorten;

use crate::run::Run;

/// How much of a failed command's output an error repeats.
const LINES_SHOWN: usize = 40;

pub(crate) struct Shell<'a> {
    pub run: &'a Run,
    pub variables: &'a BTreeMap<String, String>,
    pub target: &'a str,
    pub deadline: Deadline,
    pub cancel: &'a Cancel,
}

impl Shell<'_> {
    /// Runs `script` in the suite's folder and gives its output. `what` names it in errors.
    pub fn run(&self, what: &str, script: &str) -> Result<String> {
        let mut command = os::shell(script);
        command.current_dir(&self.run.suite.dir).envs(self.variables).envs(&self.run.secrets.0);
        command.env("TAPPROOF_TARGET", self.target);
        let named = format!("{what} `{}`", self.run.redact(script.trim()));
        let finished = process::run(command, b"", self.deadline, self.cancel)
            .map_err(|error| Code::Io.error(format!("{named} could not start: {error}")))?;
        let failed = |code: Code, how: &str| -> Error {
            let output = self.run.redact(&format!("{}\n{}", finished.stdout_text(), finished.stderr_text()));
            let lines: Vec<_> = output.lines().filter(|line| !line.trim().is_empty()).collect();
            let tail = lines[lines.len().saturating_sub(LINES_SHOWN)..].iter();
            code.error(tail.fold(format!("{named} {how}"), |text, line| text + "\n" + &shorten(line, 400)))
        };
        match finished.ending {
            Ending::Exited(status) if status.success() => Ok(finished.stdout_text()),
            Ending::Exited(status) => Err(failed(Code::BuildFailed, &format!("failed ({status})"))),
            Ending::TimedOut => Err(failed(Code::Timeout, "did not end in time")),
            Ending::Cancelled => Err(failed(Code::Cancelled, "was stopped")),
        }
    }
}
