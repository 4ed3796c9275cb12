//! Installs, launches and resets the suite's app with simctl.

use std::{
    fs,
    path::Path,
    thread,
    time::{Duration, SystemTime},
};

use tapproof_host::digest;
use tapproof_protocol::{App, Code, Control, Deadline, Error, Launch, PermissionChange, Result};
use tapproof_surface::Lifecycle;

use crate::{driver::Simulator, front::InFront, hid, simctl, wire};

const POLL: Duration = Duration::from_millis(50);

impl Lifecycle for Simulator {
    fn control(&self, App(bundle): &App, control: &Control, deadline: Deadline) -> Result<()> {
        match control {
            Control::Install(path) => self.install(path, deadline),
            Control::Launch(launch) => self.launch(bundle, launch, deadline),
            Control::OpenUrl(url) => {
                self.front.sent_input();
                let opened = self.simctl.run("openurl", &[url], Code::LaunchFailed, deadline);
                opened
                    .map(drop)
                    .map_err(advice(Code::LaunchFailed, "Check that the app declares this URL's scheme."))
            }
            Control::Background => self.background(bundle, deadline),
            Control::Permission { change, name } => self.permission(bundle, *change, name, deadline),
        }
    }
}

impl Simulator {
    fn install(&self, app: &Path, deadline: Deadline) -> Result<()> {
        // Installing ends the running app.
        self.front.forget();
        let installed = self.simctl.run("install", &[app], Code::LaunchFailed, deadline);
        installed
            .map(drop)
            .map_err(advice(Code::LaunchFailed, "Use an .app that was built for the iOS Simulator."))
    }

    fn launch(&self, bundle: &str, launch: &Launch, deadline: Deadline) -> Result<()> {
        self.front.forget();
        if launch.clear_data {
            self.clear_data(bundle, deadline)?;
        }
        let began = SystemTime::now();
        let printed = self.simctl.run_with("launch", Code::LaunchFailed, deadline, |command| {
            command.envs(launch.env.iter().map(|(name, value)| (format!("SIMCTL_CHILD_{name}"), value)));
            command.args(["--terminate-running-process", &self.simctl.udid, bundle]).args(&launch.args)
        })?;
        self.front.launched(bundle, pid_in(&printed)?, Launch { clear_data: false, ..launch.clone() }, began);
        self.await_front(bundle, deadline)
    }

    /// Until the app has drawn, reads give the home screen, which would pass for its first screen.
    fn await_front(&self, bundle: &str, deadline: Deadline) -> Result<()> {
        // The flat tree does not mark a system alert, which may keep the app from ever being in front.
        let patience = deadline.within(Duration::from_secs(10));
        while self.front.look(deadline)? == InFront::Other && patience.remaining() > POLL * 4 {
            if !self.front.running(deadline)?.contains_key(bundle) {
                let Some(crash) = self.front.crash(deadline)? else { continue };
                let next = "Correct the cause, which the report in `log` shows, and run again.";
                return Err(Code::AppCrashed.error(crash.summary).with("log", crash.log).next(next));
            }
            thread::sleep(POLL);
        }
        Ok(())
    }

    /// Reinstalls the app from a copy. Emptying its folder would leave its cached defaults and its app groups.
    fn clear_data(&self, bundle: &str, deadline: Deadline) -> Result<()> {
        let simctl =
            |verb, arguments: &[&str]| self.simctl.run(verb, arguments, Code::LaunchFailed, deadline);
        let installed = simctl("get_app_container", &[bundle, "app"])?;
        let installed = Path::new(installed.trim_end_matches('\n'));
        if installed.components().any(|part| part.as_os_str() == "RuntimeRoot") {
            let message = format!("{bundle} is part of iOS, so its data cannot be cleared");
            return Err(Code::Unsupported.error(message).next("Use `reset: restart`."));
        }
        let home = self.simctl.environment.home();
        let keep = home.folder("reinstall").map_err(|error| Error::io(home.path(), &error))?;
        let copy = keep.join(format!("{}.app", &digest(format!("{} {bundle}", self.simctl.udid))[..16]));
        let _ = fs::remove_dir_all(&copy);
        let mut cp = self.simctl.environment.command("/bin/cp");
        cp.arg("-R").arg(installed).arg(&copy);
        simctl::output(cp, "copying the app", Code::Io, deadline)?;
        simctl("privacy", &["reset", "all", bundle])?;
        simctl("uninstall", &[bundle])?;
        self.install(&copy, deadline).map_err(|error| {
            error.next(format!(
                "The app was uninstalled to clear its data. Install its copy at {}.",
                copy.display()
            ))
        })?;
        let _ = fs::remove_dir_all(&copy);
        Ok(())
    }

    fn background(&self, bundle: &str, deadline: Deadline) -> Result<()> {
        self.play(hid::button(wire::BUTTON_HOME), deadline)?;
        while self.front.look(deadline)? == InFront::App {
            if deadline.remaining() < POLL * 4 {
                return Err(Code::Timeout.error(format!("{bundle} stayed in front after the home button")));
            }
            thread::sleep(POLL);
        }
        let before = self.front.app().filter(|app| app.bundle == bundle).map(|app| app.pid);
        let after = pid_in(&self.simctl.run("launch", &[bundle], Code::LaunchFailed, deadline)?)?;
        if before.is_some_and(|before| before != after) {
            return Err(Code::AppCrashed.error(format!("{bundle} ended while it was in the background")));
        }
        self.await_front(bundle, deadline)
    }

    fn permission(
        &self,
        bundle: &str,
        change: PermissionChange,
        name: &str,
        deadline: Deadline,
    ) -> Result<()> {
        let action = match change {
            PermissionChange::Grant => "grant",
            PermissionChange::Deny => "revoke",
            PermissionChange::Reset => "reset",
        };
        let was_running = self.front.running(deadline)?.contains_key(bundle);
        self.simctl.run("privacy", &[action, name, bundle], Code::Unsupported, deadline).map_err(advice(
            Code::Unsupported,
            "Use a service that `xcrun simctl help privacy` lists, or tap the app's prompt.",
        ))?;
        // iOS ends an app for some changes, with no notice. That is no crash.
        let patience = deadline.within(Duration::from_millis(500));
        while was_running && !patience.passed() {
            if !self.front.running(deadline)?.contains_key(bundle) {
                return self.launch(
                    bundle,
                    &self.front.app().and_then(|app| app.launch).unwrap_or_default(),
                    deadline,
                );
            }
            thread::sleep(POLL);
        }
        Ok(())
    }
}

/// Gives errors with this code a more exact next action.
fn advice(code: Code, next: &str) -> impl Fn(Error) -> Error {
    move |error| if error.code == code { error.next(next) } else { error }
}

/// `simctl launch` prints `BUNDLE: PID`.
fn pid_in(printed: &str) -> Result<u64> {
    let pid = printed.lines().rev().find_map(|line| line.rsplit_once(": ")?.1.trim().parse().ok());
    pid.ok_or_else(|| Code::LaunchFailed.error(format!("simctl launch named no process: {}", printed.trim())))
}
