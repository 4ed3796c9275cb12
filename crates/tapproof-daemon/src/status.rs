//! `status` and `doctor`: what works, and what to do about the rest.

use std::fmt::Write;

use serde::Serialize;
use serde_json::json;
use tapproof_protocol::{Capability, Check, Code, Deadline, Error, Result, TargetState};
use tapproof_screen::{ConnectionState, Keyboard, text::Quoted};

use crate::{
    answer::lines,
    claims::Claim,
    daemon::{Call, Daemon},
    targets::{LISTING_TIME, describe},
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Health {
    target: String,
    mirror: &'static str,
    accessibility: &'static str,
    input: &'static str,
    keyboard: Keyboard,
    foreground_app: Option<String>,
    last_error: Option<Error>,
    operable: bool,
}

impl Daemon {
    /// Asks nothing of the target, so it answers while other commands wait.
    pub fn status(&self, call: &Call) -> Result<Vec<u8>> {
        let Some(Claim { attachment: Some(attachment), leased, .. }) = self.claims.of_task(&call.task.name)
        else {
            let none = "unavailable";
            let (target, keyboard) = ("detached".into(), Keyboard::Unknown);
            let health = Health {
                target,
                mirror: none,
                accessibility: none,
                input: none,
                keyboard,
                foreground_app: None,
                last_error: None,
                operable: false,
            };
            let text =
                format!("the task {} has no target; run `tapproof app attach`", Quoted(&call.task.name));
            return call.reply(
                text,
                json!({ "task": call.task.name, "attached": false, "target": null, "health": health }),
            );
        };
        let (known, runtime, mut target) =
            (attachment.surface.health(), attachment.surface.runtime(), attachment.target());
        let online = known.connection == ConnectionState::Online;
        target.state = if known.connection == ConnectionState::Offline {
            TargetState::Offline
        } else {
            TargetState::Online
        };
        let part = |capability| match (online, target.capabilities.contains(&capability)) {
            (true, true) => "ok",
            (true, false) => "unavailable",
            (false, _) => "stale",
        };
        let health = Health {
            target: format!("{:?}", known.connection).to_lowercase(),
            mirror: part(Capability::Screenshot),
            accessibility: part(Capability::Tree),
            input: part(Capability::Tap),
            keyboard: known.screen.as_ref().map_or(Keyboard::Unknown, |screen| screen.keyboard),
            foreground_app: known.screen.as_ref().and_then(|screen| screen.app.clone()),
            last_error: known.last_error,
            operable: part(Capability::Tap) == "ok" && !leased,
        };
        let Health { target: connection, mirror, accessibility, input, keyboard, .. } = &health;
        let mut text = format!(
            "{}\n{connection}, {}",
            describe(&target),
            if health.operable { "operable" } else { "not operable" }
        );
        let _ = write!(text, "{}", if leased { " (a qa run is using it)" } else { "" });
        let _ = write!(
            text,
            "\nmirror {mirror}, accessibility {accessibility}, input {input}, keyboard {}",
            format!("{keyboard:?}").to_lowercase()
        );
        if let Some(app) = &health.foreground_app {
            let _ = write!(text, "\nforeground app {}", Quoted(app));
        }
        if let Some(runtime) = &runtime {
            let note = runtime.note.as_ref().map_or_default(|note| format!(" ({note})"));
            let can: Vec<String> = runtime.capabilities.iter().map(ToString::to_string).collect();
            let _ = write!(text, "\nruntime {}{note}: {}", runtime.name, can.join(" "));
        }
        if let Some(error) = &health.last_error {
            let _ = write!(text, "\nlast error {}: {error}", error.code);
        }
        let runtime = runtime.map(|runtime| json!({ "name": runtime.name, "note": runtime.note }));
        call.reply(text, json!({ "task": call.task.name, "attached": true, "target": target, "runtime": runtime, "health": health }))
    }

    /// A missing toolchain is reported but fails nothing: few machines have them all.
    pub fn doctor(&self, call: &Call) -> Result<Vec<u8>> {
        let deadline = Deadline::after(LISTING_TIME * 2);
        let mut checks = vec![Check::fine(
            "tapproof",
            format!("{}, state in {}", env!("CARGO_PKG_VERSION"), self.home.path().display()),
        )];
        checks
            .extend(self.platforms.iter().flat_map(|platform| platform.doctor(&call.environment, deadline)));
        let targets = self.survey(&call.environment, |_| true).targets;
        let online: Vec<&str> =
            targets.iter().filter(|t| t.state == TargetState::Online).map(|t| t.id.as_str()).collect();
        checks.push(if online.is_empty() {
            Check::failed("targets", &Code::NoTarget.error("none is online"))
        } else {
            Check::fine("targets", format!("online: {}", online.join(", ")))
        });
        checks.push(match self.claims.attached(&call.task.name) {
            Ok(attachment) => {
                match (attachment.surface.peek(&call.budget(Call::USUAL)), attachment.surface.runtime()) {
                    (Err(error), _) => Check::failed("connection", &error),
                    (Ok(_), runtime) => {
                        let words = runtime
                            .into_iter()
                            .flat_map(|runtime| [Some(runtime.name), runtime.note])
                            .flatten();
                        Check::fine(
                            "connection",
                            format!(
                                "{} answers; runtime {}",
                                attachment.target().id,
                                words.collect::<Vec<_>>().join(": ")
                            ),
                        )
                    }
                }
            }
            Err(_) => Check::fine("connection", "this task is not attached"),
        });
        call.reply(
            check_lines(&checks),
            json!({ "healthy": checks.iter().all(|check| check.ok), "checks": checks }),
        )
    }
}

pub(crate) fn check_lines(checks: &[Check]) -> String {
    let line = |check: &Check| {
        let next = check.next_action.as_ref().map_or_default(|next| format!("\n         next: {next}"));
        format!("{:8} {}: {}{next}", if check.ok { "ok" } else { "problem" }, check.name, check.detail)
    };
    lines(checks.iter().map(line), "")
}
