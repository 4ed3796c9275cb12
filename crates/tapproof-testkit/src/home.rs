//! A throwaway state folder and work folder in which tests run the real binary.

use std::{
    ffi::OsStr,
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;
use tempfile::TempDir;

/// Dropping it deletes the daemon's socket, upon which the daemon stops its targets and exits.
pub struct TestHome {
    folder: PathBuf,
    state: PathBuf,
    variables: Vec<(String, String)>,
    _root: TempDir,
}

/// A finished command.
#[derive(Clone, Debug)]
pub struct Ran {
    /// The exit status, or -1 after a signal.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Default for TestHome {
    fn default() -> Self {
        Self::new()
    }
}

impl TestHome {
    pub fn new() -> Self {
        let root = tempfile::Builder::new().prefix("tp").tempdir().expect("a temporary folder");
        let (folder, state) = (root.path().join("work"), root.path().join("state"));
        fs::create_dir(&folder).expect("a work folder");
        Self { folder, state, variables: Vec::new(), _root: root }
    }

    /// Where commands run.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn state(&self) -> &Path {
        &self.state
    }

    /// Sets a variable for every command.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.variables.push((name.into(), value.as_ref().to_string_lossy().into()));
        self
    }

    /// The binary, in this home. It reaches no adb server and no model unless the test names one.
    pub fn command(&self) -> Command {
        let mut command = Command::new(binary());
        command.current_dir(&self.folder).stdin(Stdio::null());
        for name in [
            "CI",
            "TAPPROOF_TASK",
            "TAPPROOF_MODEL",
            "ADB_SERVER_SOCKET",
            "ANDROID_ADB_SERVER_ADDRESS",
            "ANDROID_ADB_SERVER_PORT",
        ] {
            command.env_remove(name);
        }
        command.env("TAPPROOF_HOME", &self.state).env("TAPPROOF_ADB", self.state.join("no-adb"));
        command.envs(self.variables.iter().map(|(name, value)| (name, value)));
        command
    }

    /// Runs a line such as `app tap --label 'Add note'`.
    #[track_caller]
    pub fn run(&self, line: &str) -> Ran {
        self.run_args(tapproof_protocol::words::split(line).expect("balanced quotes"))
    }

    pub fn run_args<S: AsRef<OsStr>>(&self, words: impl IntoIterator<Item = S>) -> Ran {
        self.command().args(words).output().expect("the binary runs").into()
    }

    /// Runs a line with `input` on its standard input.
    #[track_caller]
    pub fn run_with_input(&self, line: &str, input: impl AsRef<[u8]>) -> Ran {
        let mut command = self.command();
        command.args(tapproof_protocol::words::split(line).expect("balanced quotes"));
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .expect("the binary runs");
        let (mut stdin, input) = (child.stdin.take().expect("a pipe"), input.as_ref().to_vec());
        thread::spawn(move || stdin.write_all(&input));
        child.wait_with_output().expect("the binary ends").into()
    }

    /// Writes a file in the work folder, and returns its path.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.join(path);
        fs::create_dir_all(path.parent().expect("a folder"))
            .and_then(|()| fs::write(&path, content))
            .expect("the file is written");
        path
    }

    pub fn daemon_pid(&self) -> Option<u32> {
        fs::read_to_string(self.state.join("run/daemon.pid")).ok()?.parse().ok()
    }
}

/// Cargo puts a test's executable below the folder that holds the binaries it built for the test.
fn binary() -> PathBuf {
    std::env::var_os("CARGO_BIN_EXE_tapproof").map_or_else(
        || {
            let test = std::env::current_exe().expect("the test's own path");
            let name = format!("tapproof{}", std::env::consts::EXE_SUFFIX);
            test.ancestors()
                .map(|folder| folder.join(&name))
                .find(|path| path.is_file())
                .expect("tapproof is built")
        },
        PathBuf::from,
    )
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, 0, "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}\n{}", self.stdout, self.stderr))
    }
}

/// Waits until `holds`, and fails the test if that takes a minute.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_mins(1), "never happened: {what}");
        thread::sleep(Duration::from_millis(20));
    }
}
