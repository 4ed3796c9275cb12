//! An app's lines in the Simulator's unified log.

use std::time::SystemTime;

use jiff::Timestamp;
use serde::Deserialize;
use tapproof_protocol::{Code, Deadline, LogLine, Result, epoch_ms};

use crate::simctl::Simctl;

const MOST_LINES: usize = 1000;
const USUAL_MINUTES: u64 = 5;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    timestamp: String,
    message_type: String,
    event_message: String,
    subsystem: Option<String>,
}

pub fn read(
    simctl: &Simctl,
    pid: u64,
    since: Option<SystemTime>,
    deadline: Deadline,
) -> Result<Vec<LogLine>> {
    let minutes =
        since.and_then(|since| since.elapsed().ok()).map_or(USUAL_MINUTES, |age| age.as_secs() / 60 + 1);
    let (span, process) = (format!("{}m", minutes.min(60)), format!("processID == {pid}"));
    let show = ["log", "show", "--style", "ndjson", "--info", "--last", &span, "--predicate", &process];
    Ok(parse(&simctl.run("spawn", &show, Code::RuntimeFailed, deadline)?, since.map_or(0, epoch_ms)))
}

/// Apple's frameworks log hundreds of lines a second in every app, so only their errors are kept.
pub fn parse(output: &str, since_ms: u64) -> Vec<LogLine> {
    let line = |entry: Entry| {
        let failure = matches!(entry.message_type.as_str(), "Error" | "Fault");
        let apples = entry.subsystem.is_some_and(|name| name.starts_with("com.apple."));
        let time = Timestamp::strptime("%F %T%.f%z", &entry.timestamp).ok()?;
        let time_ms = u64::try_from(time.as_millisecond()).ok().filter(|&time| time >= since_ms)?;
        let level = if failure { "error" } else { "info" }.into();
        (failure || !apples).then_some(LogLine { time_ms, level, text: entry.event_message })
    };
    let newest_first =
        output.lines().rev().filter_map(|entry| serde_json::from_str(entry).ok()).filter_map(line);
    let mut lines: Vec<_> = newest_first.take(MOST_LINES).collect();
    lines.reverse();
    lines
}
