//! Faults of the Android helper, the cable and the adb server.

use rustix::process::Signal;
use tapproof_adbd::{self as adbd, AdbServer, Device, Model};
use tapproof_sample::{APP_ID, Phone};

use super::{
    campaign,
    device::{self, Bench, Fault},
};
use crate::processes::signal;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Harm {
    KillHelper,
    CutCable,
    StallDevice,
    KillServer,
    StallServer,
}

#[test]
#[ignore = "needs adb"]
fn faults_on_android_do_no_harm() {
    use Harm::{CutCable, KillHelper, KillServer, StallDevice, StallServer};
    let faults = Fault::all([KillHelper, CutCable, StallDevice, KillServer, StallServer]);
    campaign(&faults, device::trial::<Android>);
}

struct Android {
    device: Device,
    server: AdbServer,
    runtime: Option<&'static str>,
}

impl Android {
    fn signal_server(&mut self, sent: Signal) {
        signal(self.server.pid().unwrap(), sent);
    }
}

impl Bench for Android {
    type Harm = Harm;

    fn start(harm: Option<Harm>, random: &mut fastrand::Rng) -> Self {
        let (server, device) = (AdbServer::start(), Device::start(Model::Emulator));
        server.plug(&device);
        let runtime = (random.u8(..4) == 0 && harm != Some(Harm::KillHelper)).then_some("stock");
        Self { device, server, runtime }
    }

    fn app(&self) -> String {
        format!("app_package: {APP_ID}")
    }

    fn id(&self) -> String {
        self.device.serial.clone()
    }

    fn variables(&self) -> Vec<(&'static str, String)> {
        let runtime = self.runtime.map(|name| ("TAPPROOF_ANDROID_RUNTIME", name.into()));
        self.server.variables().into_iter().chain(runtime).collect()
    }

    fn phone(&self) -> Phone {
        self.device.phone().clone()
    }

    fn strike(&mut self, harm: Harm) {
        match harm {
            Harm::KillHelper => self.device.suffer(adbd::Fault::HelperDies),
            Harm::CutCable => self.device.suffer(adbd::Fault::Unplugged),
            Harm::StallDevice => self.device.suffer(adbd::Fault::Stalled),
            // Its port is never left free, where another trial could take it.
            Harm::KillServer => self.server.restart(),
            Harm::StallServer => self.signal_server(Signal::STOP),
        }
    }

    fn mend(&mut self, harm: Harm) {
        self.device.recover();
        match harm {
            Harm::CutCable | Harm::KillServer => self.server.plug(&self.device),
            Harm::StallServer => self.signal_server(Signal::CONT),
            Harm::KillHelper | Harm::StallDevice => {}
        }
    }

    fn runtime_is_running(&self) -> bool {
        self.device.helper_is_running()
    }
}
