//! Faults of the iOS runtime, its connection and the Simulator.

use tapproof_ios_stand_in::{self as stand_in, Mac, UDID};
use tapproof_sample::{APP_ID, Phone};

use super::{
    campaign,
    device::{self, Bench, Fault},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Harm {
    KillRuntime,
    CutConnection,
    StallRuntime,
    ShutDown,
}

#[test]
fn faults_on_ios_do_no_harm() {
    use Harm::{CutConnection, KillRuntime, ShutDown, StallRuntime};
    campaign(&Fault::all([KillRuntime, CutConnection, StallRuntime, ShutDown]), device::trial::<Mac>);
}

impl Bench for Mac {
    type Harm = Harm;

    fn start(_: Option<Harm>, _: &mut fastrand::Rng) -> Self {
        Self::default()
    }

    fn app(&self) -> String {
        format!("app_bundle_id: {APP_ID}")
    }

    fn id(&self) -> String {
        UDID.into()
    }

    fn variables(&self) -> Vec<(&'static str, String)> {
        Self::variables(self).into()
    }

    fn phone(&self) -> Phone {
        self.state().phone.clone()
    }

    fn strike(&mut self, harm: Harm) {
        let mut mac = self.state();
        match harm {
            Harm::KillRuntime => mac.kill_runtime(),
            Harm::CutConnection => mac.cut_connections(),
            Harm::StallRuntime => mac.faults.push(stand_in::Fault::Stalled),
            Harm::ShutDown => mac.shut_down(),
        }
    }

    fn mend(&mut self, _: Harm) {
        let mut mac = self.state();
        mac.faults.clear();
        mac.booted = true;
    }

    fn runtime_is_running(&self) -> bool {
        !self.state().sockets.is_empty()
    }
}
