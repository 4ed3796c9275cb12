//! The sample phone as a `Driver` and a `Lifecycle`.

use std::thread;
use std::time::{Duration, SystemTime};

use tapproof_protocol::{
    App, Cancel, Capability, Code, Control, Crash, Deadline, Image, Launch, LogLine, PermissionChange,
    Result, epoch_ms,
};
use tapproof_screen::{Screen, text::Quoted};
use tapproof_surface::{Driver, FrameSink, Input, Lifecycle, MirrorGuard, Runtime};

use crate::app::{self, Place};
use crate::layout::Layout;
use crate::{Phone, draw, tree};

/// Frames have twice the screen's pixels, so that they are sharp on a dense display.
const MIRROR_SCALE: f64 = 2.0;

impl Driver for Phone {
    fn runtime(&self) -> Runtime {
        Runtime {
            name: "simulated".into(),
            note: None,
            capabilities: Capability::ALL.into(),
            quiet: Duration::ZERO,
        }
    }

    fn read(&self, _: Deadline) -> Result<Screen> {
        self.alive()?;
        let mut state = self.lock();
        state.read = state.version;
        Ok(tree::screen(&state.app))
    }

    fn send(&self, input: &Input<'_>, _: Deadline) -> Result<()> {
        self.alive()?;
        self.change(|state| state.app.take(input, &mut state.finger))
    }

    fn wait_for_change(&self, deadline: Deadline) {
        let read = self.lock().read;
        self.wait_past(read, deadline.instant());
    }

    fn screenshot(&self, _: Deadline) -> Result<Image> {
        self.alive()?;
        Ok(Image::png(self.png(1.0)))
    }

    fn mirror(&self, sink: FrameSink) -> Result<Option<MirrorGuard>> {
        self.alive()?;
        let (phone, stop) = (self.clone(), Cancel::default());
        let guard = Mirroring { phone: phone.clone(), stop: stop.clone() };
        thread::spawn(move || {
            let mut shown = None;
            loop {
                let state = phone.lock();
                if stop.is_raised() || state.app.unplugged {
                    return;
                }
                let (version, layout) = (state.version, Layout::of(&state.app));
                drop(state);
                if shown.as_ref() != Some(&layout) {
                    sink(Image::png(draw::png(&layout, MIRROR_SCALE)));
                    shown = Some(layout);
                }
                phone.wait_past(version, Deadline::after(Duration::MAX).instant());
            }
        });
        Ok(Some(Box::new(guard)))
    }

    fn logs(&self, since: Option<SystemTime>, _: Deadline) -> Result<Vec<LogLine>> {
        self.alive()?;
        let state = self.lock();
        let lines =
            state.app.log.iter().filter(|line| since.is_none_or(|since| line.at >= since)).map(|line| {
                LogLine {
                    time_ms: epoch_ms(line.at),
                    level: if line.error { "error" } else { "info" }.into(),
                    text: line.text.clone(),
                }
            });
        Ok(lines.collect())
    }

    fn crash(&self, _: Deadline) -> Result<Option<Crash>> {
        let cause = self.lock().app.run.crash;
        Ok(cause.map(|cause| Crash { summary: cause.into(), log: format!("FATAL EXCEPTION: {cause}") }))
    }

    fn alive(&self) -> Result<()> {
        if self.lock().app.unplugged {
            Err(Code::TargetOffline.error("the sample phone is unplugged"))
        } else {
            Ok(())
        }
    }
}

struct Mirroring {
    phone: Phone,
    stop: Cancel,
}

impl Drop for Mirroring {
    fn drop(&mut self) {
        self.phone.change(|_| self.stop.raise());
    }
}

/// The phone has one app, so the app's name is not looked at.
impl Lifecycle for Phone {
    fn control(&self, _: &App, control: &Control, _: Deadline) -> Result<()> {
        self.alive()?;
        self.change(|state| {
            let app = &mut state.app;
            match control {
                Control::Install(_) => {
                    return Err(Code::Unsupported.error("the sample phone installs no apps"));
                }
                Control::Launch(launch) => start(app, launch)?,
                Control::OpenUrl(url) => app.open(place(url)?),
                Control::Background => {
                    app.leave();
                    app.resume();
                }
                Control::Permission { name, .. } if !name.to_lowercase().ends_with("camera") => {
                    let unknown =
                        Code::Unsupported.error(format!("the sample app has no permission {}", Quoted(name)));
                    return Err(unknown.next("Use `camera`."));
                }
                Control::Permission { change: PermissionChange::Reset, .. } => app.camera = None,
                Control::Permission { change, .. } => app.camera = Some(*change == PermissionChange::Grant),
            }
            Ok(())
        })
    }
}

/// The variable `SCREEN` opens the screen of that link in place of the first.
fn start(app: &mut app::App, launch: &Launch) -> Result<()> {
    let first = launch.env.get("SCREEN").map(|path| place(&format!("pocket://{path}"))).transpose()?;
    if launch.clear_data {
        app.clear_data();
    }
    app.end();
    let variables = launch.env.iter().map(|(name, value)| format!("{name}={value}"));
    app.launched_with = launch.args.iter().cloned().chain(variables).collect::<Vec<_>>().join(" ");
    app.resume();
    app.run.place = first.unwrap_or_default();
    Ok(())
}

fn place(url: &str) -> Result<Place> {
    Place::from_link(url).ok_or_else(|| {
        let unknown = Code::LaunchFailed.error(format!("the sample app does not open {}", Quoted(url)));
        unknown.next("Use a link such as pocket://item/42; docs/sample.md lists them.")
    })
}
