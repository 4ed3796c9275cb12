//! Runs a test device behind an adb server of its own until standard input ends. It prints one line of JSON:
//! the device's `serial`, and the `variables` that lead a client to it. With `--slow-dump`, `uiautomator dump`
//! takes as long as on a real device.

use std::{collections::BTreeMap, io};

use tapproof_adbd::{AdbServer, Device, Fault, Model};

fn main() -> io::Result<()> {
    let (server, device) = (AdbServer::start(), Device::start(Model::Emulator));
    if std::env::args().any(|argument| argument == "--slow-dump") {
        device.suffer(Fault::SlowDump);
    }
    server.plug(&device);
    let variables: BTreeMap<_, _> = server.variables().into_iter().collect();
    println!("{}", serde_json::json!({"serial": device.serial, "variables": variables}));
    io::copy(&mut io::stdin(), &mut io::sink()).map(drop)
}
