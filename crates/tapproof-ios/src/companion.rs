//! Starts `idb_companion` on a private socket, notices its end, and stops it.

use std::{
    collections::VecDeque,
    fs,
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU32, Ordering},
        mpsc,
    },
    thread,
    time::Duration,
};

use parking_lot::Mutex;
use tapproof_host::{os::Tether, process::Child};
use tapproof_protocol::{Code, Deadline, Environment, Error, Result};

use crate::{os, simctl::Simctl};

pub const NAME: &str = "idb_companion";
pub const UPGRADE: &str = "Run `brew update && brew upgrade facebook/fb/idb-companion`.";
const INSTALL: &str = "Run `brew tap facebook/fb && brew trust facebook/fb && brew install idb-companion`.";
const LOG_BYTES_KEPT: usize = 600;

pub fn command(environment: &Environment) -> Result<Command> {
    let name = environment.variable("TAPPROOF_IDB_COMPANION").unwrap_or(NAME);
    let missing = || Code::ToolMissing.error(format!("{name} was not found")).next(INSTALL);
    Ok(environment.command(environment.find(name).ok_or_else(missing)?))
}

/// Why the runtime is gone, once it is.
pub type Loss = Arc<OnceLock<Error>>;

pub struct Companion {
    child: Child,
    _tether: Tether,
    pub socket: PathBuf,
    pub loss: Loss,
}

impl Companion {
    pub fn start(simctl: &Simctl, deadline: Deadline) -> Result<Self> {
        // A runtime unlinks its socket as it ends, so no later one may have the same.
        static STARTED: AtomicU32 = AtomicU32::new(0);
        let (home, number) = (simctl.environment.home(), STARTED.fetch_add(1, Ordering::Relaxed));
        let socket = home.socket(&format!("idb-{}-{number}.sock", std::process::id()));
        let socket = socket.map_err(|error| Error::io(home.path(), &error))?;
        let mut command = command(&simctl.environment)?;
        command
            .args(["--udid", &simctl.udid, "--only", "simulator", "--log-level", "info"])
            .args(["--terminate-offline", "1", "--grpc-domain-sock"])
            .arg(&socket)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = Child::spawn(command).map_err(|error| Error::io(Path::new(NAME), &error))?;
        let mut companion =
            Self { _tether: Tether::new(child.process().id()), child, socket, loss: Loss::default() };
        let log = drain(companion.child.process().stderr().take());
        let cause = match companion.watch(simctl.clone()).recv_timeout(deadline.remaining()) {
            Ok(()) => return Ok(companion),
            Err(_) if simctl.is_off(deadline) => return Err(simctl.offline()),
            Err(mpsc::RecvTimeoutError::Timeout) => "did not start in time",
            Err(mpsc::RecvTimeoutError::Disconnected) => "ended as it started",
        };
        let log = String::from_utf8_lossy(log.lock().make_contiguous()).trim().to_owned();
        Err(Code::RuntimeFailed.error(format!("{NAME} {cause}; its log ends: {log}")))
    }

    /// Signals when the socket is bound, and records the loss when standard output closes.
    fn watch(&mut self, simctl: Simctl) -> mpsc::Receiver<()> {
        let (ready, is_ready) = mpsc::channel();
        let (stdout, loss) = (self.child.process().stdout().take(), self.loss.clone());
        thread::spawn(move || {
            let lines =
                stdout.into_iter().flat_map(|pipe| BufReader::new(pipe).split(b'\n')).map_while(Result::ok);
            for _ in lines.filter(|line| String::from_utf8_lossy(line).contains("\"grpc_path\"")) {
                let _ = ready.send(());
            }
            drop(ready);
            if loss.get().is_none() {
                let _ = loss.set(lost(&simctl, "ended", Deadline::after_ms(10_000)));
            }
        });
        is_ready
    }
}

/// The runtime also ends with its Simulator, and only simctl can tell the two losses apart.
pub fn lost(simctl: &Simctl, how: &str, deadline: Deadline) -> Error {
    if simctl.is_off(deadline) { simctl.offline() } else { Code::TargetStale.error(format!("{NAME} {how}")) }
}

/// A full pipe would block the runtime. Its log may show typed text, so it never reaches a file.
fn drain(pipe: Option<impl Read + Send + 'static>) -> Arc<Mutex<VecDeque<u8>>> {
    let log = Arc::new(Mutex::new(VecDeque::new()));
    let tail = log.clone();
    thread::spawn(move || {
        let Some(mut pipe) = pipe else { return };
        let mut buffer = [0; 8192];
        while let Ok(read @ 1..) = pipe.read(&mut buffer) {
            let mut tail = tail.lock();
            tail.extend(&buffer[..read]);
            let excess = tail.len().saturating_sub(LOG_BYTES_KEPT);
            tail.drain(..excess);
        }
    });
    log
}

/// It is asked first, so that it can end its reader inside the Simulator. Dropping the child then kills it.
impl Drop for Companion {
    fn drop(&mut self) {
        let _ = self.loss.set(Code::TargetStale.error(format!("{NAME} was stopped")));
        let patience = Deadline::after_ms(2000);
        if os::ask_to_end(&mut self.child) {
            while matches!(self.child.process().try_wait(), Ok(None)) && !patience.passed() {
                thread::sleep(Duration::from_millis(5));
            }
        }
        let _ = fs::remove_file(&self.socket);
    }
}
