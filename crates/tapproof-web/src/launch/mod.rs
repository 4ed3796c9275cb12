//! Starting Chromium with its protocol on a pair of pipes. It opens no port, so no other user or page can
//! drive it, and it exits by itself when the pipes close.

mod find;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::{
    fs::File,
    io::{self, PipeReader, PipeWriter},
    path::Path,
};

pub use find::find;
use tapproof_host::process::Child;
use tapproof_protocol::Environment;
use tempfile::TempDir;

const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--disable-gpu",
    "--mute-audio",
    "--hide-scrollbars",
    // The browser asks no host of its own accord, and keeps nothing in the user's keychain.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-extensions",
    "--disable-sync",
    "--disable-breakpad",
    "--password-store=basic",
    "--use-mock-keychain",
    // All frames of a page share one process, as on most phones, so that one session reads them all.
    "--disable-site-isolation-trials",
    // A restored page would come back without its scripts being announced.
    "--disable-back-forward-cache",
    "--allow-pre-commit-input",
    // Frames can be drawn on demand only with the first. Such a frame waits for all work on it, so none may be
    // left to the compositor's own clock: an animation there can hold a frame up for ever.
    "--run-all-compositor-stages-before-draw",
    "--disable-threaded-animation",
    "--disable-checker-imaging",
    // No page reaches a real camera or microphone.
    "--use-fake-device-for-media-stream",
    "--auto-accept-camera-and-microphone-capture",
    // The first two make a page wait for a frame before it reacts to input; the rest open windows or processes.
    "--disable-features=DeferRendererTasksAfterInput,PaintHolding,IsolateSandboxedIframes,Translate,MediaRouter,\
     OptimizationHints,AutofillServerCommunication,PasswordLeakDetection",
];

/// A running browser. Dropping it ends the browser and removes its profile.
pub struct Process {
    _child: Child,
    _profile: TempDir,
    /// Its standard error.
    log: File,
}

/// The browser's ends of the two pipes.
struct Pipes {
    commands: PipeReader,
    replies: PipeWriter,
}

impl Process {
    /// Gives the process, where to write commands, and where to read replies.
    pub fn start(program: &Path, environment: &Environment) -> io::Result<(Self, PipeWriter, PipeReader)> {
        let temporary = environment.variable("TMPDIR").map_or_else(std::env::temp_dir, Into::into);
        let profile = tempfile::Builder::new().prefix("tapproof-browser-").tempdir_in(temporary)?;
        let (commands, command_writer) = io::pipe()?;
        let (reply_reader, replies) = io::pipe()?;
        let pipes = Pipes { commands, replies };
        let mut command = system::command(program, profile.path(), environment, &pipes)?;
        command.args(FLAGS).arg(format!("--user-data-dir={}", profile.path().display()));
        let path = profile.path().join("errors.log");
        command.stderr(File::create(&path)?);
        let log = File::open(path)?;
        let child = Child::spawn(command)?;
        Ok((Self { _child: child, _profile: profile, log }, command_writer, reply_reader))
    }

    /// The last thing that the browser complained of.
    pub fn complaint(&self) -> Option<String> {
        let log = io::read_to_string(&self.log).ok()?;
        log.lines().rfind(|line| !line.trim().is_empty()).map(str::to_owned)
    }
}
