//! Lines of `logcat -v epoch`, and the device's clock, by which they are stamped.

use std::time::SystemTime;

use tapproof_protocol::{Code, Deadline, LogLine, Result, epoch_ms};

use crate::adb::Device;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry<'a> {
    /// Milliseconds since 1970, by the device's clock.
    pub time: u64,
    pub pid: u32,
    pub level: &'static str,
    pub tag: &'a str,
    pub message: &'a str,
}

/// Reads a line such as `1700000000.123  812  830 E Tag     : message`.
pub fn parse(line: &str) -> Option<Entry<'_>> {
    let mut rest = line;
    let mut word = || {
        let (word, after) = rest.trim_start().split_once(' ')?;
        rest = after;
        Some(word)
    };
    let (time, pid, _thread) = (milliseconds(word()?)?, word()?.parse().ok()?, word()?);
    let level = match word()? {
        "V" | "D" => "debug",
        "I" => "info",
        "W" => "warning",
        "E" | "F" => "error",
        _ => return None,
    };
    let (tag, message) = rest.split_once(": ").or_else(|| Some((rest.strip_suffix(':')?, "")))?;
    Some(Entry { time, pid, level, tag: tag.trim(), message: message.trim_end() })
}

fn milliseconds(seconds: &str) -> Option<u64> {
    let (whole, fraction) = seconds.split_once('.')?;
    whole.parse::<u64>().ok()?.checked_mul(1000)?.checked_add(fraction.get(..3)?.parse().ok()?)
}

/// A time in the form that `logcat -T` takes.
pub fn stamp(time: u64) -> String {
    format!("{}.{:03}", time / 1000, time % 1000)
}

/// The time on the device. Its shell tells it, since the `date` of Android 8 has no fractions.
pub fn now(device: &Device, deadline: Deadline) -> Result<u64> {
    milliseconds(device.script("echo $EPOCHREALTIME", deadline)?.text.trim())
        .ok_or_else(|| Code::RuntimeFailed.error("the device's shell does not tell the time"))
}

/// The last 1,000 lines of a process, stamped by this machine's clock.
pub fn of_process(
    device: &Device,
    pid: u32,
    since: Option<SystemTime>,
    deadline: Deadline,
) -> Result<Vec<LogLine>> {
    let there = now(device, deadline)?;
    // Taken after the answer, so that a line is dated late rather than early, and `since` loses none.
    let here = epoch_ms(SystemTime::now());
    let output =
        device.run(&["logcat", "-d", "-v", "epoch", "-t", "1000", "--pid", &pid.to_string()], deadline)?;
    let lines = output.text.lines().filter_map(parse).map(|entry| LogLine {
        time_ms: entry.time.saturating_add(here).saturating_sub(there),
        level: entry.level.into(),
        text: format!("{}: {}", entry.tag, entry.message),
    });
    let start = since.map_or(0, epoch_ms);
    Ok(lines.filter(|line| line.time_ms >= start).collect())
}
