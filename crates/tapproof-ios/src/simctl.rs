//! `xcrun simctl`: the list of Simulators, and commands for one of them.

use std::{collections::BTreeMap, ffi::OsStr, path::Path, process::Command};

use serde::Deserialize;
use tapproof_host::process::{self, Ending};
use tapproof_protocol::{
    Cancel, Capability, Code, Deadline, Environment, Error, PlatformKind, Result, Target, TargetKind,
    TargetState, Transport,
};
use tapproof_screen::text::shorten;

const GET_XCODE: &str = "Install Xcode from the App Store, then run \
    `sudo xcode-select --switch /Applications/Xcode.app && sudo xcodebuild -runFirstLaunch`.";

#[derive(Deserialize)]
struct Listing {
    devices: BTreeMap<String, Vec<Device>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Device {
    udid: String,
    name: String,
    state: String,
    is_available: Option<bool>,
}

/// The iPhones and iPads in `simctl list devices -j` whose iOS is installed.
pub fn parse_targets(json: &str) -> Result<Vec<Target>> {
    let listing: Listing = serde_json::from_str(json).map_err(|error| {
        Code::RuntimeFailed.error(format!("simctl's list of devices is unreadable: {error}"))
    })?;
    let mut targets = Vec::new();
    for (runtime, devices) in listing.devices {
        let Some((_, version)) = runtime.split_once(".iOS-") else { continue };
        targets.extend(devices.into_iter().filter(|device| device.is_available != Some(false)).map(
            |device| Target {
                identity: device.udid.clone(),
                id: device.udid,
                name: format!("{} (iOS {})", device.name, version.replace('-', ".")),
                platform: PlatformKind::Ios,
                kind: TargetKind::Simulator,
                transport: Transport::Local,
                state: if device.state == "Booted" { TargetState::Online } else { TargetState::Offline },
                capabilities: Capability::ALL.into(),
                owner: None,
            },
        ));
    }
    Ok(targets)
}

pub fn targets(environment: &Environment, deadline: Deadline) -> Result<Vec<Target>> {
    parse_targets(&xcode_tool(environment, &["simctl", "list", "devices", "-j"], deadline)?)
}

/// The output of a command that can fail only for want of a whole Xcode.
pub fn xcode_tool(environment: &Environment, arguments: &[&str], deadline: Deadline) -> Result<String> {
    let mut command = xcrun(environment)?;
    command.args(arguments);
    output(command, arguments[0], Code::ToolMissing, deadline)
        .map_err(|error| if error.code == Code::ToolMissing { error.next(GET_XCODE) } else { error })
}

fn xcrun(environment: &Environment) -> Result<Command> {
    let found = environment.find("xcrun");
    Ok(environment
        .command(found.ok_or_else(|| Code::ToolMissing.error("xcrun was not found").next(GET_XCODE))?))
}

/// What a command prints, or an error with `code` and what it complained of.
pub fn output(command: Command, name: &str, code: Code, deadline: Deadline) -> Result<String> {
    let finished = process::run(command, b"", deadline, &Cancel::default());
    let finished = finished.map_err(|error| Error::io(Path::new(name), &error))?;
    match finished.ending {
        _ if finished.succeeded() => Ok(finished.stdout_text()),
        Ending::Exited(status) => {
            Err(code
                .error(format!("{name} failed ({status}): {}", shorten(finished.stderr_text().trim(), 800))))
        }
        _ => Err(Code::Timeout.error(format!("{name} did not end in time"))),
    }
}

/// Commands for one Simulator, always named by its UDID: `booted` could mean another.
#[derive(Clone, Debug)]
pub struct Simctl {
    pub environment: Environment,
    pub udid: String,
}

impl Simctl {
    pub fn run(
        &self,
        verb: &str,
        arguments: &[impl AsRef<OsStr>],
        code: Code,
        deadline: Deadline,
    ) -> Result<String> {
        self.run_with(verb, code, deadline, |command| command.arg(&self.udid).args(arguments))
    }

    /// For commands that need options or variables; `complete` adds the UDID too.
    pub fn run_with(
        &self,
        verb: &str,
        code: Code,
        deadline: Deadline,
        complete: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Result<String> {
        let mut command = xcrun(&self.environment)?;
        complete(command.args(["simctl", verb]));
        output(command, &format!("simctl {verb}"), code, deadline).map_err(|error| {
            let off =
                error.message.contains("current state: Shut") || error.message.contains("is not booted");
            if off { self.offline() } else { error }
        })
    }

    /// Whether simctl says that it is no longer running. No answer is no proof of that.
    pub fn is_off(&self, deadline: Deadline) -> bool {
        let running = |target: &Target| target.id == self.udid && target.state == TargetState::Online;
        targets(&self.environment, deadline).is_ok_and(|targets| !targets.iter().any(running))
    }

    pub fn offline(&self) -> Error {
        let udid = &self.udid;
        let next = format!("Boot it with `xcrun simctl boot {udid}`, then run `tapproof app reconnect`.");
        Code::TargetOffline.error(format!("the Simulator {udid} is not booted")).next(next)
    }
}
