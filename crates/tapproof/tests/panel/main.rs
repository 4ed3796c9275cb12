//! The panel through the binary: its guards over plain sockets, and its page in Chromium.

mod guards;

use std::process::Command;

use tapproof_adbd::{AdbServer, Device, Model};

/// Runs one file of Playwright tests.
fn in_chromium(file: &str, variables: &[(&str, String)]) {
    let status = Command::new("node")
        .args(["--test", file])
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/panel"))
        .env("TAPPROOF_BIN", env!("CARGO_BIN_EXE_tapproof"))
        .env("TEST_VARIABLES", serde_json::Value::from_iter(variables.iter().cloned()).to_string())
        .status();
    assert!(status.expect("Node.js is installed").success(), "{file} failed");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn the_mirror_shows_and_takes_input() {
    in_chromium("mirror.test.ts", &[]);
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn the_page_follows_the_connection() {
    in_chromium("states.test.ts", &[]);
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn a_recording_replays() {
    in_chromium("record.test.ts", &[]);
}

#[test]
#[ignore = "needs Chromium, Node.js and adb"]
fn a_person_denies_and_approves_a_phone() {
    let (server, phone) = (AdbServer::start(), Device::start(Model::Phone("3A1F")));
    server.plug(&phone);
    in_chromium("approval.test.ts", &server.variables());
}
