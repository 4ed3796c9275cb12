//! Actions and queries on the task's target.

use std::{fs, path::Path, time::Duration};

use serde::Serialize;
use serde_json::json;
use tapproof_protocol::{Action, Code, Error, LogLine, Query, Result, Wait};
use tapproof_screen::{ConnectionState, text::Quoted};
use tapproof_surface::{Listing, Surface};

use crate::{
    answer::{encode, lines},
    daemon::{Call, Daemon},
};

impl Daemon {
    pub fn act(&self, call: &Call, action: &Action) -> Result<Vec<u8>> {
        let surface = &self.claims.operable(&call.task.name)?.surface;
        let extra = Duration::from_millis(
            action.expectation().and_then(|expectation| expectation.timeout).unwrap_or(0),
        );
        let trace = surface.act(action, &call.budget(Call::USUAL.saturating_add(extra)));
        // An action that failed before its input leaves the refs alone; one that failed after it gives new ones.
        let effect =
            (trace.error.is_none() || trace.dispatched).then(|| surface.effect(action, &trace)).flatten();
        match (&trace.error, effect) {
            (None, Some(effect)) => call.reply(&effect, &effect),
            (None, None) => Err(Code::Internal.error("the action saw no screen")),
            (Some(error), effect) => {
                let error = match effect.filter(|_| !error.is_disconnection()) {
                    Some(effect) => {
                        error.clone().with("changed", trace.changed).with("screen", effect.to_string())
                    }
                    None => error.clone(),
                };
                Err(self.keep_failure(call, surface, &trace, error))
            }
        }
    }

    pub fn query(&self, call: &Call, query: &Query) -> Result<Vec<u8>> {
        let surface = &self.claims.attached(&call.task.name)?.surface;
        match query {
            Query::Snapshot { all } => snapshot(call, surface, *all),
            Query::Screenshot { output, annotate } => screenshot(call, surface, output.as_deref(), *annotate),
            Query::Wait(conditions) => wait(call, surface, conditions, conditions.require),
            Query::Expect(conditions) => wait(call, surface, conditions, true),
            Query::Logs { since } => {
                let logs = surface.logs(since.as_deref(), &call.budget(Call::USUAL))?;
                call.reply(lines(logs.iter().map(log_line), "the log is empty"), json!({ "lines": logs }))
            }
        }
    }
}

/// What was just got; or, when the connection is lost, the last one and a line that says it is stale.
fn or_last<T>(got: Result<T>, last: impl FnOnce() -> Option<T>) -> Result<(T, Option<String>)> {
    match got {
        Ok(fresh) => Ok((fresh, None)),
        Err(error) => match last().filter(|_| error.is_disconnection()) {
            Some(last) => Ok((last, Some(format!("stale: {error}. {}\n", error.next_action)))),
            None => Err(error),
        },
    }
}

fn snapshot(call: &Call, surface: &Surface, all: bool) -> Result<Vec<u8>> {
    #[derive(Serialize)]
    struct Snapshot<'a> {
        stale: bool,
        #[serde(flatten)]
        screen: &'a Listing,
    }
    let (screen, stale) = or_last(surface.read(&call.budget(Call::USUAL)), || surface.health().screen)?;
    let screen = surface.list(screen, all);
    call.reply(
        format_args!("{}{screen}", stale.as_deref().unwrap_or_default()),
        Snapshot { stale: stale.is_some(), screen: &screen },
    )
}

/// With no `output`, the answer is a caption and the picture itself.
fn screenshot(call: &Call, surface: &Surface, output: Option<&Path>, annotate: bool) -> Result<Vec<u8>> {
    let last = || surface.health().picture.as_deref().cloned();
    let (image, stale) = or_last(surface.picture(annotate, &call.budget(Call::USUAL)), last)?;
    let viewport = surface.health().screen.map(|screen| screen.viewport);
    let size = viewport.map_or_default(|viewport| {
        format!("screen {} by {}, scale {}", viewport.width, viewport.height, viewport.screenshot_scale)
    });
    let warning = stale.as_deref().unwrap_or_default();
    let Some(output) = output else { return encode((format!("{warning}{size}"), image)) };
    let path = call.environment.folder.join(output);
    let written =
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, image.bytes));
    written.map_err(|error| Error::io(&path, &error))?;
    call.reply(
        format_args!("{warning}wrote {} ({size})", path.display()),
        json!({ "path": path, "viewport": viewport, "stale": stale.is_some() }),
    )
}

fn wait(call: &Call, surface: &Surface, wait: &Wait, require: bool) -> Result<Vec<u8>> {
    if wait.seen {
        return Err(Code::BadUsage
            .error("--seen works only in a suite")
            .next("Use `tap --expect-text TEXT` for a toast."));
    }
    let trace = surface.wait(wait, &call.budget(Duration::MAX));
    let stale = surface.health().connection != ConnectionState::Online;
    let reply = |text: String, misses| {
        let met = trace.error.is_none();
        call.reply(text, json!({ "met": met, "timedOut": !met, "misses": misses, "stale": stale, "durationMs": trace.duration_ms }))
    };
    match &trace.error {
        None => reply(format!("met after {} ms", trace.duration_ms), json!([])),
        Some(error) if error.code == Code::ConditionNotMet && !require => {
            reply(format!("timed out: {error}"), json!(error.details.get("misses")))
        }
        Some(error) => Err(error.clone()),
    }
}

fn log_line(line: &LogLine) -> String {
    let time =
        jiff::Timestamp::from_millisecond(line.time_ms.try_into().unwrap_or_default()).unwrap_or_default();
    format!("{} {} {}", time.strftime("%T%.3fZ"), line.level, Quoted(&line.text))
}
