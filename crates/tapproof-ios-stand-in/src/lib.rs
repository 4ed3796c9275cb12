//! A pretend Mac with one Simulator, for tests: `xcrun`, `xcodebuild`, `plutil` and `idb_companion` on a PATH,
//! with the sample phone behind them. Each tool is a real process that relays to the test's own.
#![cfg(unix)]

mod calls;
mod server;
mod simctl;
mod tools;
mod tree;
mod xcodebuild;

use std::{
    fs,
    net::{Shutdown, TcpListener, TcpStream},
    os::unix::{fs::PermissionsExt, net::UnixStream},
    path::{Path, PathBuf},
    sync::Arc,
    thread,
};

use parking_lot::{Mutex, MutexGuard};
use tapproof_protocol::Environment;
use tapproof_sample::Phone;
use tempfile::TempDir;

pub const UDID: &str = "D946616B-6E4F-4F5C-8C76-54FAD9B7D702";
/// A second Simulator, which is shut down.
pub const IDLE_UDID: &str = "0F1D2C3B-4A59-4687-B5A4-93827160FEDC";
const SCALE: f64 = 3.0;
const SPRINGBOARD_PID: u64 = 300;

/// Something wrong with the Mac.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The runtime answers no call.
    Hangs,
    /// Calls wait, and are answered once this fault is gone.
    Stalled,
    /// The connection is cut after the next input's first event, and the runtime lives on.
    CutOnInput,
    FailsToStart,
    NeverStarts,
    /// The runtime takes the next input and ends before it answers.
    DiesOnInput,
    /// The Simulator takes the next input and shuts down before it answers.
    ShutsDownOnInput,
    /// The next input fails after its first event, as it does when the Simulator turns.
    TurnsOnInput,
    /// The runtime was installed without the reader that runs in the Simulator.
    NoReader,
    OldRuntime,
    /// Point reads give no placeholder.
    HidesPlaceholders,
    /// Writes succeed and change nothing.
    IgnoresWrites,
    /// A keyboard that is on screen is listed below it.
    MisplacesKeyboard,
    WritesNoCrashReport,
    /// Revoking a permission ends the app, as simctl warns that some changes do.
    EndsAppOnRevoke,
}

/// One gRPC call, with each message as it came.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub method: String,
    pub messages: Vec<Vec<u8>>,
}

/// What a test may look at and change.
#[derive(Debug)]
pub struct State {
    pub phone: Phone,
    pub faults: Vec<Fault>,
    /// Given for every read of the whole screen, in place of the sample phone's tree.
    pub canned_tree: Option<String>,
    pub calls: Vec<Call>,
    /// Each tool that was run, with its arguments.
    pub commands: Vec<Vec<String>>,
    /// The sockets of the runtimes that are running.
    pub sockets: Vec<PathBuf>,
    pub booted: bool,
    folder: PathBuf,
    runtimes: Vec<TcpStream>,
    /// Each client's connection, with the socket that it came to.
    connections: Vec<(PathBuf, UnixStream)>,
    pid: Option<u64>,
    last_pid: u64,
    finger_down: bool,
}

type Shared = Arc<Mutex<State>>;

impl State {
    pub fn kill_runtime(&mut self) {
        for runtime in self.runtimes.drain(..) {
            let _ = runtime.shutdown(Shutdown::Both);
        }
    }

    /// Cuts every client off. The runtime goes on listening.
    pub fn cut_connections(&mut self) {
        self.cut(|_| true);
    }

    fn cut(&mut self, at: impl Fn(&Path) -> bool) {
        for (_, connection) in self.connections.extract_if(.., |(socket, _)| at(socket)) {
            let _ = connection.shutdown(Shutdown::Both);
        }
    }

    pub fn shut_down(&mut self) {
        self.booted = false;
        self.kill_runtime();
    }

    fn has(&self, fault: Fault) -> bool {
        self.faults.contains(&fault)
    }

    /// Whether the fault was planted; it then happens this once.
    fn spend(&mut self, fault: Fault) -> bool {
        self.faults.extract_if(.., |planted| *planted == fault).count() > 0
    }
}

pub struct Mac {
    folder: TempDir,
    state: Shared,
}

impl Default for Mac {
    /// Its folder has a space in its name, as every path that it gives out then does.
    fn default() -> Self {
        let folder = tempfile::Builder::new().prefix("a mac ").tempdir().expect("a temporary folder");
        let state = Arc::new(Mutex::new(State {
            phone: Phone::default(),
            faults: Vec::new(),
            canned_tree: None,
            calls: Vec::new(),
            commands: Vec::new(),
            sockets: Vec::new(),
            booted: true,
            folder: folder.path().into(),
            runtimes: Vec::new(),
            connections: Vec::new(),
            pid: None,
            last_pid: 7000,
            finger_down: false,
        }));
        xcodebuild::write_app(&state.lock().container(), "");
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
        let port = listener.local_addr().expect("a bound port").port();
        let bin = folder.path().join("bin");
        fs::create_dir(&bin).expect("a folder for the tools");
        for tool in ["xcrun", "xcodebuild", "plutil", "idb_companion"] {
            fs::write(bin.join(tool), include_str!("tool.sh").replace("PORT", &port.to_string()))
                .expect("a tool");
            fs::set_permissions(bin.join(tool), fs::Permissions::from_mode(0o755))
                .expect("an executable tool");
        }
        let shared = Arc::downgrade(&state);
        thread::spawn(move || {
            for (tool, state) in
                listener.incoming().flatten().map_while(|tool| Some((tool, shared.upgrade()?)))
            {
                thread::spawn(move || tools::serve(&state, &tool));
            }
        });
        Self { folder, state }
    }
}

impl Mac {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub fn with(self, fault: Fault) -> Self {
        self.state().faults.push(fault);
        self
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The variables under which a program finds this Mac's tools and crash reports.
    pub fn variables(&self) -> [(&'static str, String); 2] {
        let folder = self.folder().display();
        [("PATH", format!("{folder}/bin:/usr/bin:/bin")), ("HOME", folder.to_string())]
    }

    pub fn environment(&self) -> Environment {
        let variables = self.variables().map(|(name, value)| (name.into(), value)).into();
        Environment { home: self.folder().join("state"), folder: self.folder().into(), variables }
    }
}

impl Drop for Mac {
    fn drop(&mut self) {
        self.state().kill_runtime();
    }
}
