//! The real adb server, on a port and in a home of its own, looking for no device by itself.

use std::{
    net::{TcpListener, TcpStream},
    process::{Command, Stdio},
};

use tapproof_host::process::{self, Child, Finished};
use tapproof_protocol::{Cancel, Deadline, Environment};
use tapproof_testkit::eventually;
use tempfile::TempDir;

use crate::Device;

/// Ends when it is dropped.
pub struct AdbServer {
    process: Option<Child>,
    port: u16,
    home: TempDir,
}

impl AdbServer {
    /// A port and a home, with no server yet.
    pub fn reserve() -> Self {
        let port =
            TcpListener::bind("127.0.0.1:0").and_then(|free| free.local_addr()).expect("a free port").port();
        Self { process: None, port, home: TempDir::new().expect("a temporary folder") }
    }

    pub fn start() -> Self {
        let mut server = Self::reserve();
        server.restart();
        server
    }

    /// Kills the server and starts another, unless a client starts one first.
    pub fn restart(&mut self) {
        self.process = None;
        let mut command = self.command(&["server", "nodaemon"]);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        self.process = Some(Child::spawn(command).expect("adb is installed"));
        eventually("the adb server listens", || self.is_listening());
    }

    pub fn pid(&mut self) -> Option<u32> {
        self.process.as_mut().map(|child| child.process().id())
    }

    pub fn is_listening(&self) -> bool {
        TcpStream::connect(("127.0.0.1", self.port)).is_ok()
    }

    /// What makes a client use this server, and keeps any server that it starts to itself.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        vec![
            ("ANDROID_ADB_SERVER_PORT", self.port.to_string()),
            ("ADB_SERVER_SOCKET", format!("tcp:{}", self.port)),
            ("HOME", self.home.path().display().to_string()),
            ("TMPDIR", self.home.path().display().to_string()),
            ("PATH", std::env::var("PATH").unwrap_or_default()),
            ("TAPPROOF_ADB", "adb".into()),
            ("ADB_EMU", "0".into()),
            ("ADB_USB", "0".into()),
            ("ADB_MDNS", "0".into()),
        ]
    }

    pub fn environment(&self) -> Environment {
        let variables = self.variables().into_iter().map(|(name, value)| (name.into(), value)).collect();
        Environment { home: self.home.path().into(), folder: self.home.path().into(), variables }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.environment().command("adb");
        command.args(arguments);
        command
    }

    /// Runs the real `adb` command.
    pub fn adb(&self, arguments: &[&str]) -> Finished {
        process::run(self.command(arguments), b"", Deadline::after_ms(120_000), &Cancel::default())
            .expect("adb is installed")
    }

    /// Connects the device, in place of any earlier connection to it.
    pub fn plug(&self, device: &Device) {
        let listed = || self.adb(&["devices"]).stdout_text().contains(&device.serial);
        if listed() {
            self.adb(&["disconnect", &device.serial]);
            eventually("the old connection is gone", || !listed());
        }
        self.adb(&["connect", &device.serial]);
        eventually("the device is listed", || {
            let devices = self.adb(&["devices"]).stdout_text();
            ["device", "unauthorized"]
                .iter()
                .any(|state| devices.contains(&format!("{}\t{state}", device.serial)))
        });
    }
}

impl Drop for AdbServer {
    fn drop(&mut self) {
        // One that a client started is not our child, so it is asked to leave.
        let own = self.process.as_mut().is_some_and(|child| matches!(child.process().try_wait(), Ok(None)));
        if !own && self.is_listening() {
            self.adb(&["kill-server"]);
        }
    }
}
