//! Who holds which target. A target has one task, and a task attaches one target.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use parking_lot::Mutex;
use tapproof_protocol::{Code, Environment, Progress, Result, Target, TaskId};
use tapproof_screen::text::Quoted;
use tapproof_surface::{Lifecycle, Surface};

/// A connected target.
pub(crate) struct Attachment {
    pub task: TaskId,
    pub surface: Surface,
    /// These change when a reconnect finds the hardware at another address.
    pub link: Mutex<Link>,
    /// What a `qa` run on it last published.
    pub progress: Mutex<Option<Progress>>,
}

pub(crate) struct Link {
    pub target: Target,
    pub environment: Environment,
    pub lifecycle: Option<Arc<dyn Lifecycle>>,
    /// Tells this connection from every other that the daemon has made.
    pub serial: usize,
}

impl Link {
    pub fn new(target: Target, environment: &Environment, lifecycle: Arc<dyn Lifecycle>) -> Self {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        let serial = MADE.fetch_add(1, Relaxed);
        Self { target, environment: environment.clone(), lifecycle: Some(lifecycle), serial }
    }
}

impl Attachment {
    pub fn target(&self) -> Target {
        let mut target = Target { owner: Some(self.task.name.clone()), ..self.link.lock().target.clone() };
        // Only a connection shows which runtime the target gets, and so what it can do.
        if let Some(runtime) = self.surface.runtime() {
            target.capabilities = runtime.capabilities;
        }
        target
    }
}

#[derive(Clone)]
pub(crate) struct Claim {
    /// The hardware's identity.
    pub identity: String,
    pub task: TaskId,
    /// `None` while the connection is being made.
    pub attachment: Option<Arc<Attachment>>,
    /// It is the task's own target.
    pub attached: bool,
    /// A `qa` run is using it.
    pub leased: bool,
}

/// What a claim is taken for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Attach,
    Lease,
}

#[derive(Default)]
pub(crate) struct Claims(Mutex<Vec<Claim>>);

impl Claims {
    pub fn all(&self) -> Vec<Claim> {
        self.0.lock().clone()
    }

    pub fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }

    /// The task's own claim, else that of its `qa` run.
    pub fn of_task(&self, task: &str) -> Option<Claim> {
        let claims = self.0.lock();
        let connected = claims.iter().filter(|claim| claim.task.name == task && claim.attachment.is_some());
        connected.min_by_key(|claim| !claim.attached).cloned()
    }

    /// The target that the task itself attached, and not one that only its `qa` run holds.
    pub fn own(&self, task: &str) -> Option<Arc<Attachment>> {
        self.of_task(task).filter(|claim| claim.attached)?.attachment
    }

    /// The task's target, for reading.
    pub fn attached(&self, task: &str) -> Result<Arc<Attachment>> {
        let attachment = self.of_task(task).and_then(|claim| claim.attachment);
        attachment.ok_or_else(|| Code::NotAttached.error(format!("the task {} has no target", Quoted(task))))
    }

    /// The task's target, for input or a reconnect. From outside, either would spoil the run that has borrowed it.
    pub fn operable(&self, task: &str) -> Result<Arc<Attachment>> {
        match self.of_task(task) {
            Some(claim) if claim.leased => Err(in_use(&claim)),
            _ => self.attached(task),
        }
    }

    /// Reserves the target. Returns the connection if the task has one to it already.
    pub fn take(&self, task: &TaskId, target: &Target, purpose: Purpose) -> Result<Option<Arc<Attachment>>> {
        if has_vanished(task) {
            let error = Code::Io.error("the task's folder no longer exists");
            return Err(error.next("Change to a folder that exists, or name the task with --task."));
        }
        self.end_vanished_tasks();
        let mut claims = self.0.lock();
        if let Some(claim) = claims.iter_mut().find(|claim| claim.identity == target.identity) {
            if claim.task.name != task.name || claim.leased || claim.attachment.is_none() {
                return Err(in_use(claim));
            }
            claim.leased = purpose == Purpose::Lease;
            return Ok(claim.attachment.clone());
        }
        let attached = purpose == Purpose::Attach;
        if let Some(other) =
            claims.iter().find(|claim| attached && claim.attached && claim.task.name == task.name)
        {
            let id =
                other.attachment.as_ref().map_or(other.identity.clone(), |attachment| attachment.target().id);
            return Err(Code::AlreadyAttached.error(format!("this task is attached to {id}")));
        }
        let (identity, task) = (target.identity.clone(), task.clone());
        claims.push(Claim { identity, task, attachment: None, attached, leased: !attached });
        Ok(None)
    }

    /// Completes a reservation. It fails if the task was ended meanwhile.
    pub fn fulfil(&self, attachment: &Arc<Attachment>) -> Result<()> {
        let identity = attachment.target().identity;
        let mut claims = self.0.lock();
        let reserved = |claim: &&mut Claim| {
            claim.identity == identity && claim.task == attachment.task && claim.attachment.is_none()
        };
        let claim =
            claims.iter_mut().find(reserved).ok_or_else(|| Code::Cancelled.error("the task was ended"))?;
        claim.attachment = Some(attachment.clone());
        Ok(())
    }

    /// Changes the claims, then frees those that are neither attached nor leased, and returns them.
    pub fn update(&self, change: impl FnMut(&mut Claim)) -> Vec<Claim> {
        let freed: Vec<Claim> = {
            let mut claims = self.0.lock();
            claims.iter_mut().for_each(change);
            claims.extract_if(.., |claim| !claim.attached && !claim.leased).collect()
        };
        // The runtime ends now, although a wait or the panel may still hold the attachment.
        for attachment in freed.iter().filter_map(|claim| claim.attachment.as_ref()) {
            attachment.link.lock().lifecycle = None;
            attachment.surface.replace_driver(None);
        }
        freed
    }

    pub fn release(&self, chosen: impl Fn(&Claim) -> bool) -> Vec<Claim> {
        self.update(|claim| {
            if chosen(claim) {
                (claim.attached, claim.leased) = (false, false);
            }
        })
    }

    /// A task named after a folder ends when the folder is gone.
    pub fn end_vanished_tasks(&self) {
        self.update(|claim| claim.attached &= !has_vanished(&claim.task));
    }
}

fn has_vanished(task: &TaskId) -> bool {
    task.folder.as_ref().is_some_and(|folder| matches!(folder.try_exists(), Ok(false)))
}

pub(crate) fn in_use(claim: &Claim) -> tapproof_protocol::Error {
    let holder = if claim.leased { "a qa run of the task" } else { "the task" };
    let message = format!("the target is in use by {holder} {}", Quoted(&claim.task.name));
    Code::TargetInUse.error(message).with("owner", &claim.task.name)
}
