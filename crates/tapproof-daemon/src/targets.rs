//! Finding, starting and stopping targets.

use std::{sync::Arc, thread, time::Duration};

use serde_json::json;
use tapproof_protocol::{
    Code, Deadline, Environment, Error, PlatformKind, Result, Start, Target, TargetState,
};
use tapproof_screen::text::Quoted;
use tapproof_surface::Platform;

use crate::{
    answer::lines,
    claims::in_use,
    daemon::{Call, Daemon},
};

pub(crate) const LISTING_TIME: Duration = Duration::from_secs(20);

/// The targets of some platforms, and why others could not be asked.
#[derive(Default)]
pub(crate) struct Survey {
    pub targets: Vec<Target>,
    pub problems: Vec<(PlatformKind, Error)>,
}

impl Survey {
    /// The only online target that `suits`.
    pub fn only(self, suits: impl Fn(&Target) -> bool) -> Result<Target> {
        let (mut online, others): (Vec<Target>, Vec<Target>) =
            self.targets.into_iter().filter(suits).partition(|target| target.state == TargetState::Online);
        let ids: Vec<String> = online.iter().map(|target| target.id.clone()).collect();
        match online.pop() {
            Some(target) if online.is_empty() => Ok(target),
            Some(_) => Err(Code::AmbiguousTarget
                .error(format!("several targets are online: {}", ids.join(", ")))
                .with("targets", ids)),
            None => Err(match others.iter().find(|target| target.state == TargetState::Unauthorized) {
                Some(phone) => Code::NoTarget
                    .error(format!("no suitable target is online; {} is unauthorized", phone.id))
                    .next(Code::TargetUnauthorized.next_action()),
                None => Code::NoTarget.error("no suitable target is online"),
            }),
        }
    }
}

impl Daemon {
    pub fn platform(&self, kind: PlatformKind) -> Result<&Arc<dyn Platform>> {
        let platform = self.platforms.iter().find(|platform| platform.kind() == kind);
        platform.ok_or_else(|| Code::Unsupported.error(format!("this build has no {kind} driver")))
    }

    /// Asks the platforms side by side, so that a slow toolchain delays no other.
    pub fn survey(&self, environment: &Environment, wanted: impl Fn(PlatformKind) -> bool) -> Survey {
        let deadline = Deadline::after(LISTING_TIME);
        let mut survey = Survey::default();
        thread::scope(|scope| {
            let platforms = self.platforms.iter().filter(|platform| wanted(platform.kind()));
            let asked: Vec<_> = platforms
                .map(|p| (p.kind(), scope.spawn(move || p.targets(environment, deadline))))
                .collect();
            for (kind, listing) in asked {
                match listing
                    .join()
                    .unwrap_or_else(|_| Err(Code::Internal.error("listing the targets failed")))
                {
                    Ok(targets) => survey.targets.extend(targets),
                    Err(error) => survey.problems.push((kind, error)),
                }
            }
        });
        let claims = self.claims.all();
        for target in &mut survey.targets {
            if let Some(claim) = claims.iter().find(|claim| claim.identity == target.identity) {
                target.owner = Some(claim.task.name.clone());
                if let Some(attachment) = &claim.attachment {
                    target.capabilities = attachment.target().capabilities;
                }
            }
        }
        survey
    }

    pub fn find_target(&self, environment: &Environment, id: &str) -> Result<Target> {
        let deadline = Deadline::after(LISTING_TIME);
        let listed = self
            .platforms
            .iter()
            .flat_map(|platform| platform.targets(environment, deadline).unwrap_or_default());
        let mut others = Vec::new();
        for target in listed {
            if target.id == id {
                return Ok(target);
            }
            others.extend((target.state == TargetState::Online).then_some(target.id));
        }
        let online = if others.is_empty() {
            "none is online".into()
        } else {
            format!("online: {}", others.join(", "))
        };
        Err(Code::TargetNotFound.error(format!("there is no target {}; {online}", Quoted(id))))
    }

    pub fn list_targets(&self, call: &Call) -> Result<Vec<u8>> {
        let Survey { targets, problems } = self.survey(&call.environment, |_| true);
        let listed = lines(
            targets.iter().map(describe),
            "no targets; `tapproof start web URL` or `tapproof start demo` starts one",
        );
        let notes =
            problems.iter().map(|(kind, error)| format!("\n{kind}: {error}")).collect::<Vec<_>>().concat();
        let problems: Vec<_> =
            problems.iter().map(|(kind, error)| json!({ "platform": kind, "error": error })).collect();
        call.reply(listed + &notes, json!({ "targets": targets, "problems": problems }))
    }

    pub fn start_target(&self, call: &Call, start: &Start) -> Result<Target> {
        let target =
            self.platform(start.platform())?.start(start, &call.environment, Deadline::after(Call::USUAL))?;
        self.started.lock().push((target.platform, target.id.clone()));
        Ok(target)
    }

    pub fn start(&self, call: &Call, start: &Start) -> Result<Vec<u8>> {
        let target = self.start_target(call, start).map_err(|error| {
            // The usual advice speaks of a suite.
            if error.next_action == Code::LaunchFailed.next_action() {
                error.next("Check the address, and that the app is being served.")
            } else {
                error
            }
        })?;
        // Nobody would learn its id, so nobody would stop it.
        if call.cancel.is_raised() {
            self.stop_target(&target.id);
            return Err(Code::Cancelled.error("the caller has gone"));
        }
        call.reply(&target.id, json!({ "id": target.id, "target": target }))
    }

    /// Ends the target if this daemon started it.
    pub fn stop_target(&self, id: &str) {
        let ours: Vec<_> = self.started.lock().extract_if(.., |started| started.1 == id).collect();
        for (kind, id) in ours {
            self.platform(kind).into_iter().for_each(|platform| platform.stop(&id));
        }
    }

    pub fn stop(&self, call: &Call, id: &str) -> Result<Vec<u8>> {
        if !self.started.lock().iter().any(|started| started.1 == id) {
            let error = Code::TargetNotFound
                .error(format!("`tapproof start` began no target {}, and it stops no other", Quoted(id)));
            return Err(error);
        }
        self.claims.end_vanished_tasks();
        let holder = self
            .claims
            .all()
            .into_iter()
            .find(|claim| claim.attachment.as_ref().is_some_and(|a| a.target().id == id));
        if let Some(claim) = holder {
            if claim.task.name != call.task.name || claim.leased {
                return Err(in_use(&claim));
            }
            self.claims.release(|other| other.identity == claim.identity);
        }
        self.stop_target(id);
        call.reply(format_args!("stopped {id}"), json!({ "id": id }))
    }
}

/// One line, such as `web-1 "Chromium" web browser local online`.
pub(crate) fn describe(target: &Target) -> String {
    let Target { id, name, platform, kind, transport, state, owner, .. } = target;
    let owner = owner.as_ref().map_or_default(|owner| format!(" owner={}", Quoted(owner)));
    format!("{id} {} {platform} {kind} {transport} {state}{owner}", Quoted(name))
}
