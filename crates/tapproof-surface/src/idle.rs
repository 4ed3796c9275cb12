//! Looking at the screen between commands.

use std::{
    sync::{Weak, mpsc},
    time::Duration,
};

use parking_lot::Mutex;

use crate::{Budget, session::Session};

/// A clock can be told from an effect only by seeing it tick with no input. So for a few seconds after each
/// command the screen is read now and then, unless reading is slow enough to delay the next command.
pub(crate) fn watch(session: &Weak<Mutex<Session>>, commands: &mpsc::Receiver<()>) {
    const GAP: Duration = Duration::from_millis(250);
    const READS: u32 = 18;
    while commands.recv().is_ok() {
        let mut reads = 0;
        while reads < READS {
            reads = match commands.recv_timeout(GAP) {
                Ok(()) => 0,
                Err(mpsc::RecvTimeoutError::Timeout) => reads + 1,
                Err(mpsc::RecvTimeoutError::Disconnected) => return,
            };
            let session = session.upgrade().filter(|_| reads > 0);
            if let Some(mut session) = session.as_deref().and_then(Mutex::try_lock)
                && (session.latest.as_ref().is_none_or(|read| read.took > GAP / 2)
                    || session.glance(&Budget::ms(0)).is_err())
            {
                break;
            }
        }
    }
}
