//! `xcrun simctl`, and the app's process and crash reports.

use std::{
    fs,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use serde_json::json;
use tapproof_protocol::{App, Control, Deadline, Launch, PermissionChange};
use tapproof_sample::APP_ID;
use tapproof_surface::{Driver, Lifecycle};

use crate::{Fault, IDLE_UDID, State, UDID, tools::Outcome, xcodebuild};

fn deadline() -> Deadline {
    Deadline::after_ms(1000)
}

impl State {
    /// Where the app is, if it is installed.
    pub(crate) fn container(&self) -> PathBuf {
        self.folder.join("Containers/Bundle/Pocket App.app")
    }

    /// The app's process id, after noting a start or an end that has happened since the last look.
    pub(crate) fn process(&mut self) -> Option<u64> {
        if self.phone.is_running() && self.pid.is_none() {
            self.last_pid += 1;
            self.pid = Some(self.last_pid);
        } else if let Some(pid) = self.pid.take_if(|_| !self.phone.is_running())
            && let Ok(Some(crash)) = self.phone.crash(deadline())
            && !self.has(Fault::WritesNoCrashReport)
        {
            self.report(pid + 1000, "someone else's crash");
            self.report(pid, &crash.summary);
        }
        self.pid
    }

    fn report(&self, pid: u64, symbol: &str) {
        let header = json!({"app_name": "Pocket", "bug_type": "309"});
        let frame = json!({"imageIndex": 0, "imageOffset": 17040, "symbol": symbol, "sourceFile": "Cart.swift", "sourceLine": 31});
        let body = json!({
            "pid": pid, "procName": "Pocket", "exception": {"type": "EXC_BREAKPOINT", "signal": "SIGTRAP"},
            "faultingThread": 0, "threads": [{"triggered": true, "frames": [frame]}], "usedImages": [{"name": "Pocket"}],
        });
        let folder = self.folder.join("Library/Logs/DiagnosticReports");
        fs::create_dir_all(&folder).expect("a folder for reports");
        fs::write(folder.join(format!("Pocket-{pid}.ips")), format!("{header}\n{body:#}")).expect("a report");
    }

    fn end(&mut self) {
        self.phone.end_app();
        self.pid = None;
    }

    pub(crate) fn simctl(&mut self, arguments: &[&str], variables: &[(&str, &str)]) -> Outcome {
        self.process();
        let installed = self.container().exists();
        match *arguments {
            ["list", "devices", "-j"] => return Ok(self.devices()),
            _ if !self.booted => return Err((149, "Unable to lookup in current state: Shutdown".into())),
            ["install", UDID, app] => self.install(Path::new(app))?,
            ["uninstall", UDID, APP_ID] => {
                self.end();
                self.phone.clear_data();
                let _ = fs::remove_dir_all(self.container());
            }
            ["get_app_container", UDID, APP_ID, "app"] if installed => {
                return Ok(self.container().display().to_string());
            }
            ["launch", "--terminate-running-process", UDID, APP_ID, ref args @ ..] if installed => {
                let env = variables.iter().map(|&(name, value)| (name.into(), value.into())).collect();
                self.end();
                self.control(&Control::Launch(Launch {
                    clear_data: false,
                    args: args.iter().map(|&arg| arg.into()).collect(),
                    env,
                }))?;
            }
            ["launch", UDID, APP_ID] if installed => self.phone.resume_app(),
            ["launch" | "get_app_container", ..] => {
                return Err((
                    4,
                    "An error was encountered processing the command: the application is not installed."
                        .into(),
                ));
            }
            ["openurl", UDID, url] => self.control(&Control::OpenUrl(url.into()))?,
            ["privacy", UDID, action, service, APP_ID] => {
                let change = match action {
                    "grant" => PermissionChange::Grant,
                    "revoke" => PermissionChange::Deny,
                    _ => PermissionChange::Reset,
                };
                self.control(&Control::Permission { change, name: service.replace("all", "camera") })?;
                if action == "revoke" && self.has(Fault::EndsAppOnRevoke) {
                    self.end();
                }
            }
            ["spawn", UDID, "log", "show", .., "--predicate", predicate] => return Ok(self.log(predicate)),
            _ => return Err((64, format!("Unrecognized subcommand: {arguments:?}"))),
        }
        Ok(self
            .process()
            .filter(|_| arguments[0] == "launch")
            .map_or_default(|pid| format!("{APP_ID}: {pid}")))
    }

    fn control(&self, control: &Control) -> Result<(), (u8, String)> {
        self.phone.control(&App(APP_ID.into()), control, deadline()).map_err(|error| (1, error.to_string()))
    }

    fn install(&mut self, app: &Path) -> Result<(), (u8, String)> {
        let bugs =
            fs::read_to_string(app.join("Pocket")).map_err(|_| (2, "Missing bundle executable.".into()))?;
        self.end();
        self.phone
            .plant(&bugs.split_whitespace().collect::<Vec<_>>())
            .map_err(|error| (1, error.to_string()))?;
        xcodebuild::write_app(&self.container(), &bugs);
        Ok(())
    }

    fn devices(&self) -> String {
        let device = |udid, name, booted| json!({"udid": udid, "name": name, "state": if booted { "Booted" } else { "Shutdown" }, "isAvailable": true});
        let devices = json!({
            "com.apple.CoreSimulator.SimRuntime.iOS-26-5": [],
            "com.apple.CoreSimulator.SimRuntime.iOS-27-0":
                [device(UDID, "iPhone 17 Pro", self.booted), device(IDLE_UDID, "iPad (A16)", false)],
            "com.apple.CoreSimulator.SimRuntime.watchOS-27-0": [device("77E1", "Apple Watch", true)],
        });
        format!("{:#}", json!({ "devices": devices }))
    }

    fn log(&self, predicate: &str) -> String {
        let mine = predicate == format!("processID == {}", self.last_pid);
        let lines = self.phone.logs(None, deadline()).unwrap_or_default().into_iter().filter(|_| mine);
        let entries = lines.flat_map(|line| {
            let time = Timestamp::from_millisecond(line.time_ms.cast_signed()).expect("a time of this era");
            let entry = |kind, subsystem, text| {
                let time = time.strftime("%F %T%.6f%z").to_string();
                json!({"timestamp": time, "messageType": kind, "subsystem": subsystem, "eventMessage": text})
                    .to_string()
            };
            let kind = if line.level == "error" { "Error" } else { "Default" };
            [
                entry(kind, "", line.text.as_str()),
                entry("Default", "com.apple.UIKit", "Evaluating dispatch of UIEvent"),
            ]
        });
        entries.chain([r#"{"count":1,"finished":1}"#.into()]).collect::<Vec<_>>().join("\n")
    }
}
