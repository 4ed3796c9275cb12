//! Runs a test device behind an adb server of its own until standard input ends. It prints one line of JSON:
//! the device's `serial`, and the `variables` that lead a client to it. Its one argument, if any, is how many
//! milliseconds `uiautomator dump` takes.

use std::{collections::BTreeMap, io, time::Duration};

use tapproof_adbd::{AdbServer, Device, Fault, Model};

fn main() -> io::Result<()> {
    let dump = std::env::args().nth(1).map_or(Ok(0), |time| time.parse()).map_err(io::Error::other)?;
    let (server, device) = (AdbServer::start(), Device::start(Model::Emulator));
    device.suffer(Fault::SlowDump(Duration::from_millis(dump)));
    server.plug(&device);
    let variables: BTreeMap<_, _> = server.variables().into_iter().collect();
    println!("{}", serde_json::json!({"serial": device.serial, "variables": variables}));
    io::copy(&mut io::stdin(), &mut io::sink()).map(drop)
}
