//! Taking turns with a person who touches the screen in the panel.

use std::{thread, time::Duration};

use parking_lot::MutexGuard;
use tapproof_protocol::{Code, Deadline, Result};
use tapproof_screen::Point;

use crate::{Budget, Input, Surface, TouchPhase, session::Session};

/// A finger that reports nothing for this long has lifted; its tab may have been closed.
const TOUCH_EXPIRY: Duration = Duration::from_secs(5);

impl Surface {
    /// A person's input from the panel. While a finger is down, actions wait; refs go stale.
    /// Send `Move` at least every few seconds to keep a touch alive.
    pub fn send_for_person(&self, input: &Input<'_>, budget: &Budget) -> Result<()> {
        if let Input::Touch(TouchPhase::Down | TouchPhase::Move, _) = input {
            self.board.lock().touch = Some(Deadline::after(TOUCH_EXPIRY));
        }
        let sent = self.with_session(|session| session.send(input, budget));
        if sent.is_err() || matches!(input, Input::Touch(TouchPhase::Up | TouchPhase::Cancel, _)) {
            self.board.lock().touch = None;
        }
        sent
    }

    /// The session, once no person is touching the screen.
    pub(crate) fn agents_turn(&self, budget: &Budget) -> Result<MutexGuard<'_, Session>> {
        let patience = budget.deadline.within(Duration::from_secs(30));
        loop {
            let mut session = self.session.lock();
            let expired = self.board.lock().touch.take_if(|until| until.passed());
            if expired.is_some() {
                let _ = session.send(&Input::Touch(TouchPhase::Cancel, Point::default()), budget);
            }
            if self.board.lock().touch.is_none() {
                return Ok(session);
            }
            drop(session);
            budget.wanted()?;
            if patience.passed() {
                return Err(Code::PersonTouching.error("a person is touching the screen in the panel"));
            }
            thread::sleep(Duration::from_millis(10));
        }
    }
}
