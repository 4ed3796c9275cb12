//! How long an operation may take, and whether its caller still wants it.

use std::time::Duration;

use tapproof_protocol::{Cancel, Code, Deadline, Result};

#[derive(Clone, Debug)]
pub struct Budget {
    pub deadline: Deadline,
    pub cancel: Cancel,
}

impl Budget {
    pub fn new(time: Duration, cancel: Cancel) -> Self {
        Self { deadline: Deadline::after(time), cancel }
    }

    pub fn ms(milliseconds: u64) -> Self {
        Self::new(Duration::from_millis(milliseconds), Cancel::default())
    }

    /// The deadline for one call of a driver. It has a floor, so that a budget running out is never
    /// mistaken for a target that does not answer.
    pub(crate) fn for_driver(&self) -> Deadline {
        self.deadline.within(Duration::from_secs(20)).max(Deadline::after(Duration::from_secs(10)))
    }

    pub(crate) fn wanted(&self) -> Result<()> {
        if self.cancel.is_raised() { Err(Code::Cancelled.error("the caller has gone")) } else { Ok(()) }
    }
}
