//! The daemon's state, and the way from a request to the code that answers it.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tapproof_host::Home;
use tapproof_protocol::{AppCommand, Cancel, Environment, Format, PlatformKind, Request, Result, TaskId};
use tapproof_surface::{Budget, Platform};

use crate::{answer::encode, approvals::Approvals, claims::Claims, lease::HeldLease, panel::Panel};

pub(crate) struct Daemon {
    pub home: Home,
    /// Those that answer quickest come first, since a search by id stops at its first match.
    pub platforms: Vec<Arc<dyn Platform>>,
    pub claims: Claims,
    pub approvals: Approvals,
    /// The targets that `start` began.
    pub started: Mutex<Vec<(PlatformKind, String)>>,
    pub panel: Panel,
}

/// Who asks, and how they want the answer.
#[derive(Clone)]
pub(crate) struct Call {
    pub task: TaskId,
    pub environment: Environment,
    pub format: Format,
    /// The question that a person at a terminal has just said yes to.
    pub consent: Option<String>,
    /// Raised when the client has gone.
    pub cancel: Cancel,
}

/// What lasts as long as a client's connection.
#[derive(Default)]
pub(crate) struct Held {
    lease: Option<HeldLease>,
    on_close: Option<(Call, Vec<Request>)>,
}

impl Call {
    /// How long an ordinary request may take.
    pub const USUAL: Duration = Duration::from_mins(1);

    pub fn budget(&self, time: Duration) -> Budget {
        Budget::new(time, self.cancel.clone())
    }
}

impl Daemon {
    pub fn new(home: Home, platforms: Vec<Arc<dyn Platform>>) -> Self {
        let approvals = Approvals::new(&home);
        Self {
            home,
            platforms,
            claims: Claims::default(),
            approvals,
            started: Mutex::default(),
            panel: Panel::default(),
        }
    }

    pub fn answer(self: &Arc<Self>, call: &Call, request: Request, held: &mut Held) -> Result<Vec<u8>> {
        match request {
            Request::App(command) => match command.checked()? {
                AppCommand::Doctor => self.doctor(call),
                AppCommand::Targets => self.list_targets(call),
                AppCommand::Attach { id } => self.attach(call, id.as_deref()),
                AppCommand::Status => self.status(call),
                AppCommand::Show => crate::panel::show(self, call),
                AppCommand::Hide => crate::panel::hide(self, call),
                AppCommand::Query(query) => self.query(call, &query),
                AppCommand::Action(action) | AppCommand::Compound(action) => self.act(call, &action),
                AppCommand::Reconnect => self
                    .reconnect(&*self.claims.operable(&call.task.name)?, call)
                    .and_then(|()| self.status(call)),
                AppCommand::Detach => self.detach(call),
                AppCommand::Selftest => self.selftest(call),
            },
            Request::Task(command) => self.task(call, command),
            Request::Approvals(command) => self.manage_approvals(call, command),
            Request::Start(start) => self.start(call, &start),
            Request::Stop { id } => self.stop(call, &id),
            Request::Lease(lease_call) => self.lease(call, lease_call, &mut held.lease),
            Request::OnClose(requests) => {
                held.on_close = Some((Call { cancel: Cancel::default(), ..call.clone() }, requests));
                encode(())
            }
        }
    }

    /// Cleans up after a client that has gone.
    pub fn close(self: &Arc<Self>, Held { lease, on_close }: Held) {
        drop(lease);
        let Some((call, requests)) = on_close else { return };
        for request in requests {
            let _ = self.answer(&call, request, &mut Held::default());
        }
    }

    /// Frees every target, and ends those that this daemon started.
    pub fn shut_down(&self) {
        self.claims.release(|_| true);
        let started = self.started.lock().clone();
        for (_, id) in started {
            self.stop_target(&id);
        }
    }
}
