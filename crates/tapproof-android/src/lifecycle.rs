//! Installing, launching and resetting an app, through `pm` and `am`.

use std::{fs::File, io::Read, path::Path, sync::Arc};

use tapproof_protocol::{App, Code, Control, Deadline, Error, Launch, Result};
use tapproof_surface::Lifecycle;

use crate::{
    adb::{Device, shell},
    crashes::Crashes,
    permissions,
};

const MAIN: &str = "android.intent.action.MAIN";
const LAUNCHER: &str = "android.intent.category.LAUNCHER";
/// The intent flags that the launcher uses: a new task, or the app's own brought to the front.
const RESUME: &str = "0x10200000";
/// The same, with the task cleared.
const AFRESH: &str = "0x10208000";

pub struct Apps {
    pub device: Device,
    pub level: u32,
    pub crashes: Arc<Crashes>,
}

impl Lifecycle for Apps {
    fn control(&self, App(package): &App, control: &Control, deadline: Deadline) -> Result<()> {
        // Quoting keeps a name from the shell, but not from being taken for an option.
        let part = |part: &str| {
            !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        if !package.split('.').all(part) {
            return Err(Code::BadFile
                .error(format!("{package:?} is not an Android package name"))
                .next("Correct app_package."));
        }
        match control {
            Control::Install(apk) => self.install(package, apk, deadline),
            Control::Launch(launch) => self.launch(package, launch, deadline),
            Control::OpenUrl(url) => {
                self.start(&["-a", "android.intent.action.VIEW", "-d", url, "-p", package], deadline)
            }
            Control::Background => {
                let activity = self.launcher_activity(package, deadline)?;
                self.start(&["-a", MAIN, "-c", "android.intent.category.HOME"], deadline)?;
                self.start(&["-a", MAIN, "-c", LAUNCHER, "-f", RESUME, "-n", &activity], deadline)
            }
            Control::Permission { change, name } => {
                permissions::change(&self.device, self.level, package, *change, name, deadline)
            }
        }
    }
}

impl Apps {
    fn install(&self, package: &str, apk: &Path, deadline: Deadline) -> Result<()> {
        let unreadable = |error| Error::io(apk, &error);
        let mut file = File::open(apk).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        let mut magic = [0; 2];
        if file.read_exact(&mut magic).is_err()
            || &magic != b"PK"
            || apk.extension().is_some_and(|kind| kind == "aab")
        {
            return Err(Code::BadFile
                .error(format!("{} is not an APK", apk.display()))
                .next("Name the .apk file that the build makes."));
        }
        // Each install gets a folder with a random name.
        let folder = || Ok(self.device.run(&["pm", "path", package], deadline)?.text);
        let before: String = folder()?;
        let command = format!("cmd package install -r -t -S {size}");
        let output =
            String::from_utf8_lossy_owned(self.device.exec(&command, magic.chain(file), deadline)?);
        if !output.lines().any(|line| line.trim() == "Success") {
            self.device.present()?;
            let error =
                Code::LaunchFailed.error(format!("{} was not installed: {}", apk.display(), output.trim()));
            return Err(if output.contains("UPDATE_INCOMPATIBLE") || output.contains("VERSION_DOWNGRADE") {
                error.next("The device has a newer or differently signed build. Uninstalling that deletes its data, so ask its owner.")
            } else {
                error
            });
        }
        if folder()? == before {
            // Going on would test whichever build of the package the device happened to have.
            return Err(Code::LaunchFailed
                .error(format!("{} was installed, but it is not the package {package}", apk.display()))
                .next("Set app_package to this build's application id, with any suffix such as .debug."));
        }
        Ok(())
    }

    fn launch(&self, package: &str, launch: &Launch, deadline: Deadline) -> Result<()> {
        let activity = self.launcher_activity(package, deadline)?;
        self.require(&["am", "force-stop", package], deadline)?;
        if launch.clear_data {
            self.require(&["pm", "clear", package], deadline)?;
        }
        self.crashes.launching(package, deadline)?;
        let mut intent = vec!["-a", MAIN, "-c", LAUNCHER, "-f", AFRESH, "-n", &activity];
        // An app has no command line, so arguments are extras as well.
        intent.extend(launch.args.iter().map(|argument| argument.trim_start_matches('-')).flat_map(
            |argument| {
                argument
                    .split_once('=')
                    .map_or(["--ez", argument, "true"], |(name, value)| ["--es", name, value])
            },
        ));
        intent.extend(launch.env.iter().flat_map(|(name, value)| ["--es", name, value]));
        self.start(&intent, deadline)
    }

    /// Not `resolve-activity`, which answers with the system's chooser when a debug build has two.
    fn launcher_activity(&self, package: &str, deadline: Deadline) -> Result<String> {
        let query =
            ["cmd", "package", "query-activities", "--brief", "-a", MAIN, "-c", LAUNCHER, "-p", package];
        let output = self.device.run(&query, deadline)?.text;
        let ours = |line: &&str| line.split_once('/').is_some_and(|(owner, _)| owner == package);
        let activity =
            output.lines().map(str::trim).filter(ours).min_by_key(|line| line.contains("leakcanary"));
        activity.map(str::to_owned).ok_or_else(|| {
            Code::LaunchFailed.error(format!(
                "{package} is not installed on {}, or has no launcher activity",
                self.device.serial
            ))
        })
    }

    /// Returns once the activity has drawn its first frame.
    fn start(&self, intent: &[&str], deadline: Deadline) -> Result<()> {
        self.require(&[&["am", "start", "-W"], intent].concat(), deadline)
    }

    fn require(&self, words: &[&str], deadline: Deadline) -> Result<()> {
        let complaint = self.device.script(&shell::quote(words)?, deadline)?.complaint();
        complaint.map_or(Ok(()), |why| {
            Err(Code::LaunchFailed.error(format!("`{} {}` failed: {why}", words[0], words[1])))
        })
    }
}
