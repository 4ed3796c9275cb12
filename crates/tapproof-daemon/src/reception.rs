//! Threads that already wait for a client, so that a command never waits for one to start.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    thread,
    time::Duration,
};

use tapproof_host::os::{Listener, Socket};

/// One takes a client while the other stays, so that commands in a row start no thread.
const WAITING: usize = 2;
/// The pause when the process is out of descriptors. The client's own timeout reports it.
const BACK_OFF: Duration = Duration::from_millis(250);

struct Reception<F> {
    listener: Listener,
    converse: F,
    waiting: AtomicUsize,
}

/// Calls `converse` with each client's socket, side by side.
pub(crate) fn open(listener: Listener, converse: impl Fn(Socket) + Send + Sync + 'static) {
    let reception = Arc::new(Reception { listener, converse, waiting: AtomicUsize::new(0) });
    (0..WAITING).for_each(|_| reception.add_thread());
}

impl<F: Fn(Socket) + Send + Sync + 'static> Reception<F> {
    fn add_thread(self: &Arc<Self>) {
        self.waiting.fetch_add(1, SeqCst);
        let reception = self.clone();
        // With no thread to be had, further clients queue until one is free.
        if thread::Builder::new().spawn(move || reception.attend()).is_err() {
            self.waiting.fetch_sub(1, SeqCst);
        }
    }

    fn attend(self: &Arc<Self>) {
        loop {
            let Ok((socket, _)) = self.listener.accept() else {
                thread::sleep(BACK_OFF);
                continue;
            };
            if self.waiting.fetch_sub(1, SeqCst) == 1 {
                self.add_thread();
            }
            (self.converse)(socket);
            if self
                .waiting
                .try_update(SeqCst, SeqCst, |count| (count < WAITING).then_some(count + 1))
                .is_err()
            {
                return;
            }
        }
    }
}
