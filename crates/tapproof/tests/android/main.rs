//! The binary on Android: the test device behind the real adb server.

mod approval;
mod suite;
mod verbs;

use tapproof_adbd::{AdbServer, Device, Model};
use tapproof_testkit::TestHome;

struct Bench {
    home: TestHome,
    device: Device,
    server: AdbServer,
}

impl Bench {
    fn new(model: Model) -> Self {
        let (server, device) = (AdbServer::start(), Device::start(model));
        server.plug(&device);
        let home =
            server.variables().into_iter().fold(TestHome::new(), |home, (name, value)| home.env(name, value));
        Self { home, device, server }
    }

    /// The code of the error that a command ends with.
    #[track_caller]
    fn refusal(&self, line: &str) -> String {
        let answer = self.home.run(&format!("{line} --json")).json();
        answer["error"]["code"]
            .as_str()
            .unwrap_or_else(|| panic!("`{line}` was not refused: {answer}"))
            .into()
    }
}
