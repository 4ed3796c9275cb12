//! Plays the resident helper of agent-device, for the benchmark. It answers at once, where the real one first
//! waits for the app to be idle.

use std::{
    io::{self, BufRead, BufReader, Write},
    thread,
    time::Duration,
};

use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use image::ImageFormat;
use serde_json::Value;
use tapproof_sample::{APP_ID, HEIGHT, WIDTH};
use tapproof_screen::Point;
use tapproof_surface::Input;

use crate::{device::Shared, shell::Console, transport::Pipe, views};

pub const PACKAGE: &str = "com.callstack.agentdevice.snapshothelper";
const PROTOCOL: &str = "agentDeviceProtocol=android-snapshot-helper-v1";

/// `am instrument`, which lasts as long as the session.
pub fn instrument(console: &Console) {
    let commands = "sessionCommands=snapshot,snapshot-short-idle,snapshot-immediate,input,screenshot,focus";
    for status in [PROTOCOL, "sessionReady=true", commands] {
        console.out(format!("INSTRUMENTATION_STATUS: {status}\n"));
    }
    console.out("INSTRUMENTATION_STATUS_CODE: 2\n");
    while !console.closed.is_raised() {
        thread::sleep(Duration::from_millis(100));
    }
}

/// One request on the forwarded port: a line of a command, an id and perhaps a payload.
pub fn serve(device: &Shared, Pipe { input, mut output }: Pipe) -> io::Result<()> {
    let mut line = String::new();
    BufReader::new(input).read_line(&mut line)?;
    let [command, id, payload @ ..] = &line.split_whitespace().collect::<Vec<_>>()[..] else { return Ok(()) };
    device.note(format!("peer {command}"));
    let answer = match (*command, payload) {
        ("input", [payload]) if let Some(at) = tap_in(payload) => {
            device.inject(&Input::Tap(at));
            "ok=true\n\n".into()
        }
        ("screenshot", _) => {
            format!("ok=true\npayloadBase64={}\n\n", BASE64.encode(device.picture(ImageFormat::Png)))
        }
        ("focus", _) => format!("ok=true\nfocusedPackage={APP_ID}\nwindowType=1\n\n"),
        _ if command.starts_with("snapshot") => format!(
            "ok=true\noutputFormat=uiautomator-xml\nrootPresent=true\ncacheInvalidated=true\ncaptureMode=active-window\n\
             displayWidth={WIDTH}\ndisplayHeight={HEIGHT}\n\n{}",
            views::dump(device)
        ),
        _ => "ok=false\n\n".into(),
    };
    output.write_all(format!("{PROTOCOL}\nrequestId={id}\n{answer}").as_bytes())
}

fn tap_in(payload: &str) -> Option<Point> {
    let input: Value = serde_json::from_slice(&BASE64.decode(payload).ok()?).ok()?;
    (input["kind"] == "tap").then_some(Point::new(input["x"].as_f64()?, input["y"].as_f64()?))
}
