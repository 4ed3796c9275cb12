//! The third-party web apps of `examples/`, with new data, on free ports.

use std::{
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use serde_json::Value;

/// The running apps. They end with this value, or with the test's process.
pub struct ExampleApps {
    server: Child,
    addresses: Value,
}

impl ExampleApps {
    /// The password of the Django admin's user `admin`.
    pub const PASSWORD: &str = "cobalt-Meadow-93";

    pub fn folder() -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples")
    }

    /// Installs the apps if need be, and returns once all of them answer.
    pub fn serve() -> Self {
        let mut server = Command::new("node")
            .arg(Self::folder().join("serve.ts"))
            .args(["--port", "0", "--until-stdin-ends"])
            .env("DJANGO_PASSWORD", Self::PASSWORD)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("Node.js is installed");
        let mut line = String::new();
        BufReader::new(server.stdout.take().expect("a pipe"))
            .read_line(&mut line)
            .expect("the server's output");
        Self { server, addresses: serde_json::from_str(&line).expect("the example apps start") }
    }

    /// The address of `todomvc`, `club`, `django` or `tiddlywiki`.
    pub fn url(&self, app: &str) -> &str {
        self.addresses[app].as_str().expect("an example app's name")
    }
}

impl Drop for ExampleApps {
    fn drop(&mut self) {
        // Waiting closes its standard input, which tells it to stop.
        let _ = self.server.wait();
    }
}
