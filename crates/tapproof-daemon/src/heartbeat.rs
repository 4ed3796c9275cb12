//! Tells each client that its request is in hand, and notices those that have gone.
//! One thread does it for all, so that a request starts none.

use std::{sync::Arc, thread, time::Duration};

use parking_lot::{Condvar, Mutex};
use tapproof_host::os::Socket;
use tapproof_protocol::{
    Cancel,
    wire::{self, Kind},
};

const PERIOD: Duration = Duration::from_millis(250);
/// After this many beats with no request the thread sleeps, and the next request must wake it.
const BEATS_AWAKE: u32 = 40;

#[derive(Default)]
pub(crate) struct Heartbeat {
    state: Mutex<State>,
    woken: Condvar,
}

#[derive(Default)]
struct State {
    waiting: Vec<(Arc<Socket>, Cancel)>,
    beats_left: u32,
}

impl Heartbeat {
    pub fn start() -> Arc<Self> {
        let heartbeat = Arc::new(Self::default());
        let beating = heartbeat.clone();
        thread::spawn(move || beating.beat());
        heartbeat
    }

    /// Beats on the socket while `work` runs, and never after. Raises `cancel` if the client goes.
    pub fn during<T>(&self, socket: &Arc<Socket>, cancel: &Cancel, work: impl FnOnce() -> T) -> T {
        let mut state = self.state.lock();
        state.waiting.push((socket.clone(), cancel.clone()));
        state.beats_left = BEATS_AWAKE;
        drop(state);
        self.woken.notify_one();
        let done = work();
        self.state.lock().waiting.retain(|(other, _)| !Arc::ptr_eq(other, socket));
        done
    }

    fn beat(&self) {
        loop {
            self.woken.wait_while(&mut self.state.lock(), |state| state.beats_left == 0);
            thread::sleep(PERIOD);
            let mut state = self.state.lock();
            state.beats_left -= u32::from(state.waiting.is_empty());
            for (socket, cancel) in &state.waiting {
                // A client that is stopped, and reads nothing, must not hold up the others.
                let _ = socket.set_nonblocking(true);
                let sent = wire::write(&mut &**socket, Kind::Working, &[]);
                let _ = socket.set_nonblocking(false);
                if sent.is_err_and(|error| error.kind() != std::io::ErrorKind::WouldBlock) {
                    cancel.raise();
                }
            }
        }
    }
}
