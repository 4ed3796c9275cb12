//! The socket's server, which leaves when it has nothing to do.

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex};
use serde::Deserialize;
use tapproof_host::{Home, os::Socket};
use tapproof_protocol::{
    Cancel, Client, Code, Envelope, Result,
    wire::{self, Kind},
};
use tapproof_surface::Platform;

use crate::{
    answer::encode,
    daemon::{Call, Daemon, Held},
    heartbeat::Heartbeat,
    reception,
    tenancy::Tenancy,
};

const IDLE_EXIT: Duration = Duration::from_mins(1);
/// A started browser that nobody attaches to keeps the daemon for this long.
const IDLE_EXIT_WITH_TARGETS: Duration = Duration::from_hours(1);
const HOUSEKEEPING: Duration = Duration::from_secs(2);

struct Server {
    daemon: Arc<Daemon>,
    build: String,
    heartbeat: Arc<Heartbeat>,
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
    let Some((tenancy, listener)) = Tenancy::begin(&home)? else { return Ok(()) };
    let server = Arc::new(Server {
        daemon: Arc::new(Daemon::new(home, platforms)),
        build: Client::build(),
        heartbeat: Heartbeat::start(),
        activity: Mutex::new(Activity { requests: 0, last: Instant::now(), leaving: false }),
        told_to_leave: Condvar::new(),
    });
    let serving = server.clone();
    reception::open(listener, move |socket| serving.converse(&Arc::new(socket)));
    server.stay(&tenancy);
    tenancy.close_door();
    server.daemon.shut_down();
    // Clients that connected at the last moment are told to ask the next daemon.
    thread::sleep(Duration::from_millis(20));
    Ok(())
}

impl Server {
    /// Returns when it is time to leave: idle, replaced, or with its home deleted.
    fn stay(&self, tenancy: &Tenancy) {
        loop {
            self.daemon.claims.end_vanished_tasks();
            let needed = !self.daemon.claims.is_empty() || self.daemon.panel.is_watched();
            let limit =
                if self.daemon.started.lock().is_empty() { IDLE_EXIT } else { IDLE_EXIT_WITH_TARGETS };
            let mut activity = self.activity.lock();
            if needed || activity.requests > 0 {
                activity.last = Instant::now();
            }
            activity.leaving |= activity.last.elapsed() > limit || tenancy.is_lost();
            if activity.leaving {
                return;
            }
            self.told_to_leave.wait_for(&mut activity, HOUSEKEEPING);
        }
    }

    fn converse(&self, socket: &Arc<Socket>) {
        let mut held = Held::default();
        let _ = socket.set_write_timeout(Some(Duration::from_mins(1)));
        while let Ok((Kind::Request, payload)) = wire::read(&mut &**socket) {
            let envelope = serde_json::from_slice::<Envelope>(&payload);
            if !self.admit(&payload, envelope.as_ref().ok()) {
                let _ = wire::write(&mut &**socket, Kind::Leaving, &[]);
                break;
            }
            let answer = match envelope {
                Ok(envelope) => self.work(socket, envelope, &mut held),
                Err(_) => Err(Code::DaemonBusy.error(
                    "a daemon of another tapproof version is at work, and does not know this request",
                )),
            };
            if self.conclude(socket, answer).is_err() {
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
    fn work(&self, socket: &Arc<Socket>, envelope: Envelope, held: &mut Held) -> Result<Vec<u8>> {
        let Envelope { task, environment, format, consent, request, .. } = envelope;
        let call = &Call { task, environment, format, consent, cancel: Cancel::default() };
        let answer = || catch_unwind(AssertUnwindSafe(|| self.daemon.answer(call, request, held)));
        self.heartbeat.during(socket, &call.cancel, answer).unwrap_or_else(|_| {
            Err(Code::Internal
                .error("the daemon failed on this request; see run/daemon.log in the state folder"))
        })
    }

    /// Counts the request out, and writes its answer.
    fn conclude(&self, mut socket: &Socket, answer: Result<Vec<u8>>) -> io::Result<()> {
        let mut activity = self.activity.lock();
        (activity.requests, activity.last) = (activity.requests - 1, Instant::now());
        drop(activity);
        let error = match answer {
            Ok(bytes) if bytes.len() <= wire::MAX_FRAME => {
                return wire::write(&mut socket, Kind::Done, &bytes);
            }
            Ok(_) => Code::TooLarge.error("the answer is larger than 256 MiB"),
            Err(error) => error,
        };
        wire::write(&mut socket, Kind::Failed, &encode(error).unwrap_or_default())
    }
}
