//! The socket's server, and the daemon's life: one per home, gone when it has nothing to do.

use std::{
    fs::{self, File, TryLockError},
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    sync::{Arc, mpsc},
    thread,
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex};
use serde::Deserialize;
use tapproof_host::{
    Home,
    os::{Listener, Socket},
};
use tapproof_protocol::{
    Cancel, Client, Code, Envelope, Result,
    wire::{self, Kind},
};
use tapproof_surface::Platform;

use crate::{
    answer::encode,
    daemon::{Call, Daemon, Held},
};

const IDLE_EXIT: Duration = Duration::from_mins(1);
/// A started browser that nobody attaches to keeps the daemon for this long.
const IDLE_EXIT_WITH_TARGETS: Duration = Duration::from_hours(1);
const HOUSEKEEPING: Duration = Duration::from_secs(2);
const HEARTBEAT: Duration = Duration::from_millis(250);

struct Server {
    daemon: Arc<Daemon>,
    build: String,
    activity: Mutex<Activity>,
    told_to_leave: Condvar,
}

struct Activity {
    requests: usize,
    last: Instant,
    leaving: bool,
}

/// Serves the home until there is nothing to do. Returns at once if another daemon has it.
pub fn serve(home: Home, platforms: Vec<Arc<dyn Platform>>) -> io::Result<()> {
    let (run, path) = (home.folder("run")?, home.socket(Client::SOCKET)?);
    let Some(_lock) = take_lock(&run.join("daemon.lock"), &path)? else { return Ok(()) };
    // Holding the lock proves that any socket here is a dead daemon's.
    let _ = fs::remove_file(&path);
    // These two only help a person who is looking for a fault, so a full disk may lose them.
    let _ = fs::write(run.join("daemon.pid"), std::process::id().to_string());
    let _ = fs::write(run.join("daemon.log"), "");
    let listener = Listener::bind(&path)?;
    let server = Arc::new(Server {
        daemon: Arc::new(Daemon::new(home, platforms)),
        build: Client::build(),
        activity: Mutex::new(Activity { requests: 0, last: Instant::now(), leaving: false }),
        told_to_leave: Condvar::new(),
    });
    let accepting = server.clone();
    thread::spawn(move || {
        for socket in listener.incoming() {
            let server = accepting.clone();
            // Out of descriptors or threads: the client's own timeout reports it.
            if socket
                .and_then(|socket| thread::Builder::new().spawn(move || server.converse(socket)))
                .is_err()
            {
                thread::sleep(HEARTBEAT);
            }
        }
    });
    server.stay(&path);
    let _ = fs::remove_file(&path);
    let _ = fs::remove_file(run.join("daemon.pid"));
    if let Some(folder) = path.parent().filter(|folder| *folder != run) {
        let _ = fs::remove_dir(folder);
    }
    server.daemon.shut_down();
    // Clients that connected at the last moment are told to ask the next daemon.
    thread::sleep(Duration::from_millis(20));
    Ok(())
}

/// Waits for a daemon that is leaving; gives way to one that answers.
fn take_lock(path: &Path, socket: &Path) -> io::Result<Option<File>> {
    let file = File::options().create(true).append(true).read(true).open(path)?;
    let began = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(Some(file)),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock)
                if Socket::connect(socket).is_ok() || began.elapsed() > HOUSEKEEPING * 5 =>
            {
                return Ok(None);
            }
            Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(5)),
        }
    }
}

impl Server {
    /// Returns when it is time to leave: idle, replaced, or with its socket deleted.
    fn stay(&self, socket: &Path) {
        loop {
            self.daemon.claims.end_vanished_tasks();
            let needed = !self.daemon.claims.is_empty() || self.daemon.panel.is_watched();
            let limit =
                if self.daemon.started.lock().is_empty() { IDLE_EXIT } else { IDLE_EXIT_WITH_TARGETS };
            let mut activity = self.activity.lock();
            if needed || activity.requests > 0 {
                activity.last = Instant::now();
            }
            activity.leaving |= activity.last.elapsed() > limit || fs::symlink_metadata(socket).is_err();
            if activity.leaving {
                return;
            }
            self.told_to_leave.wait_for(&mut activity, HOUSEKEEPING);
        }
    }

    fn converse(&self, mut socket: Socket) {
        let mut held = Held::default();
        let _ = socket.set_write_timeout(Some(Duration::from_mins(1)));
        while let Ok((Kind::Request, payload)) = wire::read(&mut socket) {
            let envelope = serde_json::from_slice::<Envelope>(&payload);
            if !self.admit(&payload, envelope.as_ref().ok()) {
                let _ = wire::write(&mut socket, Kind::Leaving, &[]);
                break;
            }
            let answer = match envelope {
                Ok(envelope) => self.work(&socket, envelope, &mut held),
                Err(_) => Err(Code::DaemonBusy.error(
                    "a daemon of another tapproof version is at work, and does not know this request",
                )),
            };
            let answer = answer.and_then(|bytes| {
                if bytes.len() <= wire::MAX_FRAME {
                    Ok(bytes)
                } else {
                    Err(Code::TooLarge.error("the answer is larger than 256 MiB"))
                }
            });
            let mut activity = self.activity.lock();
            (activity.requests, activity.last) = (activity.requests - 1, Instant::now());
            drop(activity);
            let written = match answer {
                Ok(bytes) => wire::write(&mut socket, Kind::Done, &bytes),
                Err(error) => wire::write(&mut socket, Kind::Failed, &encode(error).unwrap_or_default()),
            };
            if written.is_err() {
                break;
            }
        }
        self.daemon.close(held);
    }

    /// Counts the request in, unless the daemon is leaving. It leaves for another build if it holds nothing.
    fn admit(&self, payload: &[u8], envelope: Option<&Envelope>) -> bool {
        #[derive(Deserialize)]
        struct Header {
            build: String,
        }
        let foreign = match envelope {
            Some(envelope) => envelope.build != self.build,
            None => serde_json::from_slice::<Header>(payload).is_ok_and(|header| header.build != self.build),
        };
        let holds_nothing = || {
            self.daemon.claims.is_empty()
                && self.daemon.started.lock().is_empty()
                && !self.daemon.panel.is_watched()
        };
        let mut activity = self.activity.lock();
        if foreign && activity.requests == 0 && holds_nothing() {
            activity.leaving = true;
            self.told_to_leave.notify_all();
        }
        activity.requests += usize::from(!activity.leaving);
        !activity.leaving
    }

    /// Answers the request, telling the client meanwhile that it is in hand, and noticing if the client goes.
    fn work(&self, mut socket: &Socket, envelope: Envelope, held: &mut Held) -> Result<Vec<u8>> {
        let Envelope { task, environment, format, consent, request, .. } = envelope;
        let call = &Call { task, environment, format, consent, cancel: Cancel::default() };
        let (working, done) = mpsc::channel::<()>();
        thread::scope(|scope| {
            scope.spawn(move || {
                while done.recv_timeout(HEARTBEAT) == Err(mpsc::RecvTimeoutError::Timeout) {
                    if wire::write(&mut socket, Kind::Working, &[]).is_err() {
                        return call.cancel.raise();
                    }
                }
            });
            let answer = catch_unwind(AssertUnwindSafe(|| self.daemon.answer(call, request, held)));
            drop(working);
            answer.unwrap_or_else(|_| {
                Err(Code::Internal
                    .error("the daemon failed on this request; see run/daemon.log in the state folder"))
            })
        })
    }
}
