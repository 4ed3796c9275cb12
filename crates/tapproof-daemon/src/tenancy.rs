//! One daemon to a home: its lock, its socket, and noticing that they have been deleted.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::PathBuf,
    thread,
    time::Duration,
};

use tapproof_host::{
    Deadline, Home,
    os::{Listener, Socket},
};
use tapproof_protocol::Client;

const LOCK: &str = "daemon.lock";
const PID: &str = "daemon.pid";
/// How long a daemon that is leaving may take to stop its targets.
const HANDOVER: Duration = Duration::from_secs(10);

/// Dropping it lets the next daemon in.
pub(crate) struct Tenancy {
    lock: File,
    run: PathBuf,
    socket: PathBuf,
}

impl Tenancy {
    /// Waits for a daemon that is leaving; gives way, with `None`, to one that answers.
    pub fn begin(home: &Home) -> io::Result<Option<(Self, Listener)>> {
        let (run, socket) = (home.folder("run")?, home.socket(Client::SOCKET)?);
        let lock = File::options().create(true).append(true).read(true).open(run.join(LOCK))?;
        let patience = Deadline::after(HANDOVER);
        while let Err(refusal) = lock.try_lock() {
            match refusal {
                TryLockError::Error(error) => return Err(error),
                TryLockError::WouldBlock if Socket::connect(&socket).is_ok() || patience.passed() => {
                    return Ok(None);
                }
                TryLockError::WouldBlock => thread::sleep(Duration::from_millis(5)),
            }
        }
        // Holding the lock proves that any socket here is a dead daemon's.
        let _ = fs::remove_file(&socket);
        // These two only help a person who is looking for a fault, so a full disk may lose them.
        let _ = fs::write(run.join(PID), std::process::id().to_string());
        let _ = fs::write(run.join("daemon.log"), "");
        let listener = Listener::bind(&socket)?;
        Ok(Some((Self { lock, run, socket }, listener)))
    }

    /// Whether clients can no longer find this daemon.
    pub fn is_lost(&self) -> bool {
        self.holds_the_lock_on_disk() != Some(true) || fs::symlink_metadata(&self.socket).is_err()
    }

    /// Takes no more clients. The files of a successor, in a home that was deleted and made again, stay.
    pub fn close_door(&self) {
        if self.holds_the_lock_on_disk() == Some(false) {
            return;
        }
        let _ = fs::remove_file(&self.socket);
        let _ = fs::remove_file(self.run.join(PID));
        if let Some(folder) = self.socket.parent().filter(|folder| *folder != self.run) {
            let _ = fs::remove_dir(folder);
        }
    }

    /// `None` if there is none. Nothing is ever written to a lock file, so its time tells it from a later one.
    fn holds_the_lock_on_disk(&self) -> Option<bool> {
        let on_disk = fs::metadata(self.run.join(LOCK)).ok()?;
        Some(on_disk.modified().ok() == self.lock.metadata().and_then(|held| held.modified()).ok())
    }
}
