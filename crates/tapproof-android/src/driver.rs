//! One connection to one device, on either runtime.

use std::{collections::HashMap, sync::Arc, time::SystemTime};

use parking_lot::Mutex;
use tapproof_protocol::{Code, Crash, Deadline, Error, Image, LogLine, Result};
use tapproof_screen::{Node, Point, Role, Screen};
use tapproof_surface::{Aim, Driver, FrameSink, Input, MirrorGuard, Runtime};

use crate::{
    adb::{Device, Hangup},
    crashes::Crashes,
    logcat, picture,
    runtime::Control,
    select,
    tree::{self, Reading},
};

pub struct AndroidDriver {
    device: Device,
    control: Box<dyn Control>,
    crashes: Arc<Crashes>,
    latest: Mutex<Latest>,
    _following: Hangup,
}

/// What the latest read found beside its screen.
#[derive(Default)]
struct Latest {
    aims: HashMap<u64, Point>,
    size: Option<(u32, u32)>,
}

impl AndroidDriver {
    pub fn new(device: Device, control: Box<dyn Control>, crashes: Arc<Crashes>, following: Hangup) -> Self {
        Self { device, control, crashes, latest: Mutex::default(), _following: following }
    }

    /// A device that has left explains whatever else went wrong.
    fn explain(&self, error: Error) -> Error {
        match self.device.present() {
            Err(gone) => gone,
            Ok(()) if error.code == Code::Timeout => {
                Code::TargetStale.error(format!("{} has stopped answering", self.device.serial))
            }
            Ok(()) => error,
        }
    }
}

impl Driver for AndroidDriver {
    fn runtime(&self) -> Runtime {
        self.control.describe()
    }

    fn read(&self, deadline: Deadline) -> Result<Screen> {
        let display = self.control.display(deadline).map_err(|error| self.explain(error))?;
        let Reading { screen, aims } = tree::interpret(&display)?;
        *self.latest.lock() = Latest { aims, size: Some((display.width, display.height)) };
        self.crashes.saw(screen.app.as_deref());
        Ok(screen)
    }

    fn aim(&self, screen: &Screen, node: &Node, _deadline: Deadline) -> Result<Aim> {
        Ok(match (Aim::by_tree(screen, node), self.latest.lock().aims.get(&node.handle)) {
            (Aim::At(_), Some(&clear)) => Aim::At(clear),
            (aim, _) => aim,
        })
    }

    fn send(&self, input: &Input<'_>, deadline: Deadline) -> Result<()> {
        self.alive()?;
        if let Input::SetValue { node, at, value } = *input
            && node.role == Role::Select
        {
            return select::choose(self, at, value, deadline);
        }
        self.crashes.sending_input();
        self.control.send(input, deadline).map_err(|error| self.explain(error))
    }

    fn wait_for_change(&self, deadline: Deadline) {
        self.control.wait_for_change(deadline);
    }

    fn screenshot(&self, deadline: Deadline) -> Result<Image> {
        let png = self.control.picture(deadline).map_err(|error| self.explain(error))?;
        let size = self.latest.lock().size;
        picture::check(png, size, &self.device, deadline)
    }

    fn mirror(&self, sink: FrameSink) -> Result<Option<MirrorGuard>> {
        Ok(self.control.mirror(sink))
    }

    fn logs(&self, since: Option<SystemTime>, deadline: Deadline) -> Result<Vec<LogLine>> {
        self.crashes
            .process(deadline)?
            .map_or(Ok(Vec::new()), |pid| logcat::of_process(&self.device, pid, since, deadline))
    }

    fn crash(&self, deadline: Deadline) -> Result<Option<Crash>> {
        self.crashes.crash(deadline)
    }

    fn alive(&self) -> Result<()> {
        self.device.present().and_then(|()| self.control.alive())
    }
}
