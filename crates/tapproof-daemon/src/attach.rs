//! Making, remaking and ending the connection to a target.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::json;
use tapproof_protocol::{Code, Deadline, PlatformKind, Result, Target, TargetState};
use tapproof_screen::{ConnectionState, text::Quoted};
use tapproof_surface::{Connection, Listing, Surface};

use crate::{
    claims::{Attachment, Link, Purpose},
    daemon::{Call, Daemon},
};

impl Daemon {
    pub fn attach(&self, call: &Call, id: Option<&str>) -> Result<Vec<u8>> {
        #[derive(Serialize)]
        struct Attached<'a> {
            target: &'a Target,
            task: &'a str,
            #[serde(flatten)]
            screen: &'a Listing,
        }
        let attachment = self.attach_task(call, id)?;
        let surface = &attachment.surface;
        let screen = surface.list(surface.screen(&call.budget(Call::USUAL))?, false);
        let target = attachment.target();
        let text =
            format_args!("attached to {} {} ({})\n{screen}", target.id, Quoted(&target.name), target.kind);
        call.reply(text, Attached { target: &target, task: &call.task.name, screen: &screen })
    }

    pub fn attach_task(&self, call: &Call, id: Option<&str>) -> Result<Arc<Attachment>> {
        let own = self.claims.own(&call.task.name);
        let answers = |own: &&Arc<Attachment>| {
            !own.surface.peek(&call.budget(Call::USUAL)).is_err_and(|e| e.is_disconnection())
        };
        let live = own.as_ref().filter(answers).map(|own| own.target());
        let target = match (id, &live) {
            (Some(id), _) => self.find_target(&call.environment, id)?,
            (None, Some(live)) => live.clone(),
            (None, None) => match (self.survey(&call.environment, |_| true).only(|_| true), &own) {
                (Err(error), Some(own)) if error.code == Code::NoTarget => own.target(),
                (found, _) => found?,
            },
        };
        // A dead connection does not stand in the way of a new target.
        if live.is_none() {
            self.claims.update(|claim| {
                claim.attached &= claim.task.name != call.task.name
                    || claim.identity == target.identity
                    || claim.attachment.is_none();
            });
        }
        self.claim(call, &target, Purpose::Attach)
    }

    /// Claims the target and returns a working connection to it. On failure the claims are as they were.
    pub fn claim(&self, call: &Call, target: &Target, purpose: Purpose) -> Result<Arc<Attachment>> {
        let existing = self.claims.take(&call.task, target, purpose)?;
        let connected = match &existing {
            Some(attachment) => self.revive(attachment, call).map(|()| attachment.clone()),
            None => self.connect_anew(call, target),
        };
        connected.inspect_err(|_| {
            self.claims.update(|claim| {
                if claim.identity == target.identity && claim.task == call.task {
                    (claim.attached, claim.leased) = (claim.attached && existing.is_some(), false);
                }
            });
        })
    }

    fn connect_anew(&self, call: &Call, target: &Target) -> Result<Arc<Attachment>> {
        let Connection { driver, lifecycle } = self.connect(call, target)?;
        let link = Link::new(target.clone(), &call.environment, lifecycle);
        let (task, surface) = (call.task.clone(), Surface::new(driver));
        first_read(&surface, call)?;
        let attachment =
            Arc::new(Attachment { task, surface, link: Mutex::new(link), progress: Mutex::default() });
        self.claims.fulfil(&attachment).map(|()| attachment)
    }

    fn connect(&self, call: &Call, target: &Target) -> Result<Connection> {
        match target.state {
            // The web driver owns its browser, and starts it again if it was killed.
            TargetState::Offline
                if target.platform != PlatformKind::Web && target.platform != PlatformKind::Sample =>
            {
                let error = Code::TargetOffline.error(format!("{} is offline", target.id));
                return Err(
                    error.next("Start or plug in the target, then try again; tapproof never boots one.")
                );
            }
            TargetState::Unauthorized => {
                return Err(Code::TargetUnauthorized.error(format!("{} is unauthorized", target.id)));
            }
            _ => {}
        }
        self.require_approval(call, target)?;
        self.platform(target.platform)?.connect(target, &call.environment, Deadline::after(Call::USUAL))
    }

    /// Reconnects only if the connection does not work.
    fn revive(&self, attachment: &Attachment, call: &Call) -> Result<()> {
        let works = attachment.surface.health().connection == ConnectionState::Online
            && first_read(&attachment.surface, call).is_ok();
        if works { Ok(()) } else { self.reconnect(attachment, call) }
    }

    /// Finds the same hardware again, at whatever address, and starts a new runtime on it.
    pub fn reconnect(&self, attachment: &Attachment, call: &Call) -> Result<()> {
        let (old, surface) = (attachment.target(), &attachment.surface);
        let crashed =
            |error: tapproof_protocol::Error| error.is_disconnection() || error.code == Code::AppCrashed;
        if surface.health().connection == ConnectionState::Online
            && !surface.read(&call.budget(Call::USUAL)).is_err_and(crashed)
        {
            return Ok(());
        }
        attachment.link.lock().lifecycle = None;
        surface.replace_driver(None);
        let same = self
            .survey(&call.environment, |kind| kind == old.platform)
            .targets
            .into_iter()
            .filter(|t| t.identity == old.identity);
        let connected = (same
            .min_by_key(|target| (target.state != TargetState::Online, target.id != old.id)))
        .ok_or_else(|| Code::TargetOffline.error(format!("{} is no longer listed", old.id)))
        .and_then(|target| Ok((self.connect(call, &target)?, target)));
        let (Connection { driver, lifecycle }, target) = connected.map_err(|error| surface.note(error))?;
        *attachment.link.lock() = Link::new(target, &call.environment, lifecycle);
        surface.replace_driver(Some(driver));
        first_read(surface, call)
    }

    pub fn detach(&self, call: &Call) -> Result<Vec<u8>> {
        let id = self.claims.own(&call.task.name).map(|attachment| attachment.target().id);
        self.claims.update(|claim| claim.attached &= claim.task.name != call.task.name);
        let text = id.as_ref().map_or("nothing was attached".into(), |id| format!("detached from {id}"));
        call.reply(text, json!({ "detached": id }))
    }
}

/// A crashed app is still a working connection: a `qa` run can launch it again.
fn first_read(surface: &Surface, call: &Call) -> Result<()> {
    match surface.read(&call.budget(Call::USUAL)) {
        Err(error) if error.code != Code::AppCrashed => Err(error),
        _ => Ok(()),
    }
}
