//! Starts, lists and connects sample phones.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::Mutex;
use tapproof_protocol::{
    Capability, Check, Code, Deadline, Environment, PlatformKind, Result, Start, Target, TargetKind,
    TargetState, Transport,
};
use tapproof_surface::{Connection, Platform};

use crate::Phone;

/// The phones that `tapproof start demo` began, as `demo-1`, `demo-2` and so on.
#[derive(Debug, Default)]
pub struct SamplePlatform {
    phones: Mutex<BTreeMap<String, Phone>>,
    started: AtomicU32,
}

impl Phone {
    pub fn connection(&self) -> Connection {
        Connection { driver: Arc::new(self.clone()), lifecycle: Arc::new(self.clone()) }
    }
}

impl Platform for SamplePlatform {
    fn kind(&self) -> PlatformKind {
        PlatformKind::Sample
    }

    fn targets(&self, _: &Environment, _: Deadline) -> Result<Vec<Target>> {
        Ok(self.phones.lock().iter().map(|(id, phone)| target(id, phone)).collect())
    }

    fn connect(&self, target: &Target, _: &Environment, _: Deadline) -> Result<Connection> {
        let phones = self.phones.lock();
        let stopped = || Code::TargetOffline.error(format!("{} was stopped", target.id));
        let phone = phones
            .get(&target.id)
            .ok_or_else(|| stopped().next("Run `tapproof start demo` for a new one."))?;
        phone.set_plugged(true);
        Ok(phone.connection())
    }

    fn doctor(&self, _: &Environment, _: Deadline) -> Vec<Check> {
        vec![Check::fine("sample phone", "built in; `tapproof start demo` starts one")]
    }

    fn start(&self, start: &Start, _: &Environment, _: Deadline) -> Result<Target> {
        let Start::Demo { bugs } = start else {
            return Err(Code::Unsupported.error("the sample platform starts only sample phones"));
        };
        let phone = Phone::with_bugs(bugs)?;
        let id = format!("demo-{}", self.started.fetch_add(1, Ordering::Relaxed) + 1);
        let started = target(&id, &phone);
        self.phones.lock().insert(id, phone);
        Ok(started)
    }

    fn stop(&self, id: &str) {
        if let Some(phone) = self.phones.lock().remove(id) {
            phone.set_plugged(false);
        }
    }
}

fn target(id: &str, phone: &Phone) -> Target {
    Target {
        id: id.into(),
        identity: id.into(),
        name: "Sample phone (simulated)".into(),
        platform: PlatformKind::Sample,
        kind: TargetKind::Simulated,
        transport: Transport::Local,
        state: if phone.lock().app.unplugged { TargetState::Offline } else { TargetState::Online },
        capabilities: Capability::ALL.into(),
        owner: None,
    }
}
