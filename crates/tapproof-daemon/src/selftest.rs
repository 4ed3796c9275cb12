//! `selftest`: tries a real target's capabilities in ways that change no app's data.

use std::{
    env::consts,
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use serde_json::json;
use tapproof_protocol::{Capability, Check, Code, Result};
use tapproof_screen::{Keyboard, Point, Screen};
use tapproof_surface::{Budget, Input, Surface, TouchPhase};

use crate::{
    daemon::{Call, Daemon},
    status::check_lines,
    targets::describe,
};

const READS: usize = 5;

impl Daemon {
    pub fn selftest(&self, call: &Call) -> Result<Vec<u8>> {
        let attachment = match self.claims.operable(&call.task.name) {
            Err(error) if error.code == Code::NotAttached => self.attach_task(call, None)?,
            attachment => attachment?,
        };
        let (surface, budget) = (&attachment.surface, call.budget(Call::USUAL * 2));
        let screen = surface.screen(&budget)?;
        let runtime =
            surface.runtime().ok_or_else(|| Code::TargetOffline.error("the target is not connected"))?;
        let check = |&capability: &Capability| {
            let began = Instant::now();
            let name = capability.to_string();
            match runtime
                .capabilities
                .contains(&capability)
                .then(|| exercise(capability, surface, &screen, &budget))
            {
                None => Check::fine(name, "not offered by this runtime"),
                Some(Ok(None)) => {
                    Check::fine(name, "offered; not tried, since it could change an app's data")
                }
                Some(Ok(Some(detail))) => {
                    Check::fine(name, format!("{detail} [{} ms]", began.elapsed().as_millis()))
                }
                Some(Err(error)) => Check::failed(name, &error),
            }
        };
        let checks: Vec<Check> = Capability::ALL.iter().map(check).collect();
        let mut target = attachment.target();
        target.owner = None;
        let note = runtime.note.as_ref().map_or_default(|note| format!(" ({note})"));
        let (version, os, arch) = (env!("CARGO_PKG_VERSION"), consts::OS, consts::ARCH);
        let summary = format!(
            "tapproof {version} on {os} {arch}\n{}\nruntime {}{note}\n{}",
            describe(&target),
            runtime.name,
            check_lines(&checks)
        );
        if checks.iter().all(|check| check.ok) {
            return call.reply(
                &summary,
                json!({ "target": target, "runtime": runtime.name, "checks": checks, "summary": summary }),
            );
        }
        let error = Code::RuntimeFailed.error(format!("the selftest failed\n{summary}"));
        Err(error.next("Paste this summary into a bug report.").with("checks", checks))
    }
}

/// What was seen, or `None` if there is no harmless way to try it.
fn exercise(
    capability: Capability,
    surface: &Surface,
    screen: &Screen,
    budget: &Budget,
) -> Result<Option<String>> {
    let failed = |message: String| Code::RuntimeFailed.error(message);
    Ok(Some(match capability {
        Capability::Tree if screen.is_blank() => return Err(Code::TreeUnreadable.error("the tree is empty")),
        Capability::Tree => {
            let read = |_| {
                let began = Instant::now();
                surface.read(budget).map(|_| began.elapsed())
            };
            let mut times = (0..READS).map(read).collect::<Result<Vec<Duration>>>()?;
            times.sort_unstable();
            format!(
                "{} nodes, {} listed, {:.1?} a read",
                screen.nodes().len(),
                screen.listed().len(),
                times[READS / 2]
            )
        }
        Capability::Screenshot => {
            let (width, height) = tapproof_surface::picture_size(&surface.picture(false, budget)?)?;
            let expected = screen.viewport.rect().scaled(screen.viewport.screenshot_scale);
            if (f64::from(width) - expected.width).abs() > 2.0
                || (f64::from(height) - expected.height).abs() > 2.0
            {
                return Err(failed(format!(
                    "it is {width} by {height}, but the tree is {} by {}",
                    expected.width, expected.height
                )));
            }
            format!("{width} by {height}, matching the tree")
        }
        Capability::Mirror => {
            let (sender, stream) = mpsc::channel();
            let _guard = surface.mirror(Arc::new(move |frame| drop(sender.send(frame))))?;
            let frame =
                stream.recv_timeout(Duration::from_secs(10)).map_err(|_| failed("no frame came".into()))?;
            format!("a first frame of {} bytes", frame.bytes.len())
        }
        Capability::RawTouch => {
            let (width, height) = (screen.viewport.width, screen.viewport.height);
            let free = |point: &Point| {
                !screen.nodes().iter().any(|node| node.is_control() && node.bounds.contains(*point))
            };
            let Some(point) =
                (1..20).map(|row| Point::new(width / 2.0, height * f64::from(row) / 20.0)).find(free)
            else {
                return Ok(None);
            };
            surface.send_for_person(&Input::Touch(TouchPhase::Down, point), budget)?;
            surface.send_for_person(&Input::Touch(TouchPhase::Cancel, point), budget)?;
            format!("a touch at {point}, clear of all controls, was taken and cancelled")
        }
        Capability::KeyboardState if screen.keyboard == Keyboard::Unknown => {
            return Err(failed("it is unknown".into()));
        }
        Capability::KeyboardState => format!("{:?}", screen.keyboard).to_lowercase(),
        Capability::Logs => format!("{} lines", surface.logs(None, budget)?.len()),
        _ => return Ok(None),
    }))
}
