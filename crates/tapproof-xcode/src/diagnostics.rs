//! The few lines of a failed build's log that say what is wrong.

use std::collections::HashSet;

use tapproof_protocol::{Code, Error};
use tapproof_screen::text::shorten;

const LINES_SHOWN: usize = 10;
const LONGEST_LINE: usize = 400;

pub fn failure(scheme: &str, log: &str) -> Error {
    let lines = || log.lines().map(str::trim).filter(|line| !line.is_empty());
    let placed = |line: &&str| {
        line.starts_with('/') && (line.contains(": error: ") || line.contains(": fatal error: "))
    };
    let general = |line: &&str| {
        line.starts_with("error: ")
            || line.contains(": error: ")
            || line.starts_with("Undefined symbol")
            || line.ends_with("referenced from:")
    };
    // Beside an error with a place, the others only say that a command failed.
    let mut errors: Vec<_> = lines().filter(placed).collect();
    if errors.is_empty() {
        errors = lines().filter(general).collect();
    }
    if errors.is_empty() {
        errors = lines().rev().take(LINES_SHOWN).collect();
        errors.reverse();
    }
    let mut seen = HashSet::new();
    errors.retain(|line| seen.insert(*line));
    let mut shown: Vec<_> = errors.iter().take(LINES_SHOWN).map(|line| shorten(line, LONGEST_LINE)).collect();
    if errors.len() > LINES_SHOWN {
        shown.push(format!("and {} more", errors.len() - LINES_SHOWN).into());
    }
    let error =
        Code::BuildFailed.error(format!("the scheme {scheme:?} did not build:\n{}", shown.join("\n")));
    if log.contains("Unable to find a device matching")
        || log.contains("Unable to find a destination matching")
    {
        error.next("Check that the Simulator has finished booting and runs an iOS that the scheme supports.")
    } else if log.contains("requires Xcode") {
        error.next("Run `sudo xcode-select --switch /Applications/Xcode.app`.")
    } else {
        error
    }
}
