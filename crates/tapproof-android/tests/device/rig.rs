//! An adb server with one emulator, and ways to connect to it.

use tapproof_adbd::{AdbServer, Device, Model};
use tapproof_android::AndroidPlatform;
use tapproof_protocol::{App, Control, Deadline, Launch, Result, Step, Target, Trace};
use tapproof_sample::APP_ID;
use tapproof_surface::{Budget, Connection, Platform, Surface};

pub const RUNTIMES: [&str; 2] = ["helper", "stock"];

pub fn deadline() -> Deadline {
    Deadline::after_ms(120_000)
}

pub struct Rig {
    pub device: Device,
    pub server: AdbServer,
}

impl Rig {
    pub fn new() -> Self {
        Self::of(Model::Emulator)
    }

    pub fn of(model: Model) -> Self {
        let rig = Self { device: Device::start(model), server: AdbServer::start() };
        rig.server.plug(&rig.device);
        rig
    }

    pub fn target_of(&self, device: &Device) -> Target {
        let targets = AndroidPlatform::default().targets(&self.server.environment(), deadline()).unwrap();
        targets.into_iter().find(|target| target.id == device.serial).expect("the device is listed")
    }

    pub fn connect_to(&self, target: &Target, runtime: Option<&str>) -> Result<Connection> {
        let mut environment = self.server.environment();
        environment.variables.extend(runtime.map(|name| ("TAPPROOF_ANDROID_RUNTIME".into(), name.into())));
        AndroidPlatform::default().connect(target, &environment, deadline())
    }

    pub fn connect(&self, runtime: Option<&str>) -> Result<Connection> {
        self.connect_to(&self.target_of(&self.device), runtime)
    }

    /// A connection on this runtime, with the app launched on a screen such as `lab`.
    pub fn open(&self, runtime: &str, screen: &str) -> Session {
        let session = Session::new(self.connect(Some(runtime)).unwrap());
        let env = [("SCREEN".into(), screen.into())].into();
        session.control(&Control::Launch(Launch { env, ..Launch::default() })).unwrap();
        session
    }
}

pub struct Session {
    pub connection: Connection,
    pub surface: Surface,
}

impl Session {
    pub fn new(connection: Connection) -> Self {
        Self { surface: Surface::new(connection.driver.clone()), connection }
    }

    pub fn control(&self, control: &Control) -> Result<()> {
        self.connection.lifecycle.control(&App(APP_ID.into()), control, deadline())
    }

    pub fn step(&self, line: &str) -> Result<Trace> {
        let budget = Budget::ms(120_000);
        let trace = match line.parse().unwrap() {
            Step::Action(action) => self.surface.act(&action, &budget),
            Step::Query(query) => self.surface.wait(query.wait().unwrap(), &budget),
            other => panic!("{other:?}"),
        };
        trace.error.clone().map_or(Ok(trace), Err)
    }
}
