//! Checks of Xcode and of the control runtime.

use jiff::civil::{Date, date};
use serde_json::Value;
use tapproof_protocol::{Check, Code, Deadline, Environment};

use crate::{
    companion::{self, NAME, UPGRADE},
    simctl,
};

/// The day that 1.7.7 was built. The runtime prints no version number.
const OLDEST_BUILD: Date = date(2026, 10, 22);

pub fn xcode(environment: &Environment, deadline: Deadline) -> Check {
    let version = simctl::xcode_tool(environment, &["xcodebuild", "-version"], deadline);
    match version.and_then(|version| Ok((version, simctl::targets(environment, deadline)?.len()))) {
        Ok((_, 0)) => {
            Check::problem("Xcode", "there is no iOS Simulator", "Run `xcodebuild -downloadPlatform iOS`.")
        }
        Ok((version, count)) => Check::fine(
            "Xcode",
            format!("{}; Simulators: {count}", version.lines().next().unwrap_or_default()),
        ),
        Err(error) => Check::failed("Xcode", &error),
    }
}

pub fn runtime(environment: &Environment, deadline: Deadline) -> Check {
    let version = companion::command(environment).and_then(|mut command| {
        command.arg("--version");
        simctl::output(command, NAME, Code::RuntimeFailed, deadline).map_err(|error| error.next(UPGRADE))
    });
    match version.map(|version| build_date(&version)) {
        Ok(Some(built)) if built >= OLDEST_BUILD => Check::fine(NAME, format!("built {built}")),
        Ok(Some(built)) => {
            Check::problem(NAME, format!("built {built}, before 1.7.7; its taps may not land"), UPGRADE)
        }
        Ok(None) => Check::problem(NAME, "it does not say when it was built", UPGRADE),
        Err(error) => Check::failed(NAME, &error),
    }
}

fn build_date(version: &str) -> Option<Date> {
    let version: Value = version.lines().find_map(|line| serde_json::from_str(line).ok())?;
    Date::strptime("%b %e %Y", version["build_date"].as_str()?).ok()
}
