//! The daemon's side of a `qa` run's lease.

use std::sync::Arc;

use tapproof_protocol::{
    Code, Control, LeaseCall, LeaseRequest, Leased, Result, Secrets, Target, TargetKind, Want,
};
use tapproof_screen::ConnectionState;
use tapproof_surface::Exposure;

use crate::{
    answer::encode,
    claims::{Attachment, Claim, Purpose},
    daemon::{Call, Daemon},
};

/// Dropping it gives the target back, so a connection that closes for any reason frees it.
pub(crate) struct HeldLease {
    daemon: Arc<Daemon>,
    attachment: Arc<Attachment>,
    /// The target was started for this lease, and ends with it.
    started: bool,
    exposure: Option<Exposure>,
}

impl HeldLease {
    fn holds(&self, claim: &Claim) -> bool {
        claim.attachment.as_ref().is_some_and(|attachment| Arc::ptr_eq(attachment, &self.attachment))
    }
}

impl Drop for HeldLease {
    fn drop(&mut self) {
        self.attachment.surface.set_secrets(Secrets::default());
        *self.attachment.progress.lock() = None;
        self.daemon.claims.update(|claim| claim.leased &= !self.holds(claim));
        if self.started {
            self.daemon.stop_target(&self.attachment.target().id);
        }
    }
}

impl Daemon {
    pub fn lease(
        self: &Arc<Self>,
        call: &Call,
        request: LeaseCall,
        slot: &mut Option<HeldLease>,
    ) -> Result<Vec<u8>> {
        if let LeaseCall::Open(request) = request {
            let lease = slot.insert(self.open_lease(call, request)?);
            let foreground_app =
                lease.attachment.surface.health().screen.and_then(|screen| screen.app.clone());
            return encode(Leased { target: lease.attachment.target(), foreground_app });
        }
        let lease = slot.as_mut().ok_or_else(|| Code::NotAttached.error("this connection holds no lease"))?;
        let (attachment, usual) = (lease.attachment.clone(), call.budget(Call::USUAL));
        let surface = &attachment.surface;
        match request {
            LeaseCall::Act { action, limit } => encode(surface.act(&action.checked()?, &call.budget(limit))),
            LeaseCall::Wait { wait, limit } => encode(surface.wait(&wait, &call.budget(limit))),
            LeaseCall::Conclude { expected, patience, limit } => {
                encode(surface.conclude(&expected, patience, &call.budget(limit))?)
            }
            LeaseCall::Screen => encode(surface.screen(&usual)?),
            LeaseCall::Picture => encode(surface.picture(false, &usual)?),
            LeaseCall::Expose => {
                lease.exposure = Some(surface.film(&usual)?);
                encode(())
            }
            LeaseCall::Develop => encode(lease
                .exposure
                .take()
                .ok_or_else(|| Code::Internal.error("no picture has been taken"))?(
            )?),
            LeaseCall::Control { app, control, limit } => {
                // A launch starts a case from nothing, so it is safe to mend a lost connection first.
                let lost = surface.health().connection != ConnectionState::Online;
                if lost
                    && matches!(control, Control::Launch(_))
                    && self.claims.all().iter().any(|claim| lease.holds(claim))
                {
                    self.reconnect(&attachment, call)?;
                }
                let lifecycle = attachment.link.lock().lifecycle.clone();
                let lifecycle =
                    lifecycle.ok_or_else(|| Code::TargetOffline.error("the target is not connected"))?;
                encode(surface.control(&*lifecycle, &app, &control, &call.budget(limit))?)
            }
            LeaseCall::Crash => encode(surface.crash(&usual)?),
            LeaseCall::Logs { since } => encode(surface.logs(since.as_deref(), &usual)?),
            LeaseCall::Publish(progress) => {
                *attachment.progress.lock() = Some(progress);
                encode(())
            }
            LeaseCall::Keep => {
                lease.started = false;
                self.claims.update(|claim| {
                    claim.attached =
                        lease.holds(claim) || (claim.attached && claim.task.name != call.task.name);
                });
                encode(())
            }
            LeaseCall::Release | LeaseCall::Open(_) => {
                *slot = None;
                encode(())
            }
        }
    }

    fn open_lease(
        self: &Arc<Self>,
        call: &Call,
        LeaseRequest { want, secrets }: LeaseRequest,
    ) -> Result<HeldLease> {
        let started = matches!(want, Want::Started(_));
        let target = self.choose(call, want)?;
        let attachment = self.claim(call, &target, Purpose::Lease).inspect_err(|_| {
            if started {
                self.stop_target(&target.id);
            }
        })?;
        attachment.surface.set_secrets(secrets);
        Ok(HeldLease { daemon: self.clone(), attachment, started, exposure: None })
    }

    fn choose(&self, call: &Call, want: Want) -> Result<Target> {
        match want {
            Want::Id(id) => self.find_target(&call.environment, &id),
            Want::Started(start) => self.start_target(call, &start),
            Want::Suitable(platforms) => {
                let own = self.claims.own(&call.task.name);
                match own.map(|own| own.target()).filter(|target| platforms.contains(&target.platform)) {
                    Some(target) => Ok(target),
                    None => (self.survey(&call.environment, |kind| platforms.contains(&kind)))
                        .only(|target| matches!(target.kind, TargetKind::Emulator | TargetKind::Simulator)),
                }
            }
        }
    }
}
