//! `am`, `pm` and `cmd package`, for a device that has one app.

use std::io::Read;

use tapproof_protocol::{App, Control, Deadline, Key, Launch, PermissionChange};
use tapproof_sample::APP_ID;
use tapproof_surface::{Input, Lifecycle};

use crate::{
    device::Shared,
    shell::{Console, Stdin},
};

const CAMERA: &str = "android.permission.CAMERA";
const ACTIVITY: &str = "dev.tapproof.pocket/.Main";

pub fn run(device: &Shared, words: &[&str], stdin: &mut Stdin, console: &Console) -> u8 {
    let permission = |change| _ = control(device, &Control::Permission { change, name: "camera".into() });
    match *words {
        ["am", "start", "-W", ref intent @ ..] => start(device, intent, console),
        ["am", "force-stop", APP_ID] => device.phone.end_app(),
        ["pm", "clear", APP_ID] => {
            device.phone.clear_data();
            console.out("Success\n");
        }
        ["pm", "path", APP_ID] => {
            console.out(format!("package:/data/app/~~{}==/{APP_ID}/base.apk\n", device.installs.lock()));
        }
        ["pm", "path", _] => return 1,
        ["pm", "grant", APP_ID, CAMERA] => permission(PermissionChange::Grant),
        ["pm", "revoke", APP_ID, CAMERA] | ["pm", "clear-permission-flags", APP_ID, CAMERA, ..] => {
            permission(PermissionChange::Reset);
        }
        ["pm", "set-permission-flags", APP_ID, CAMERA, .., "user-fixed"] => {
            permission(PermissionChange::Deny);
        }
        ["dumpsys", "package", APP_ID] => console
            .out(format!("Packages:\n  Package [{APP_ID}]:\n    requested permissions:\n      {CAMERA}\n")),
        ["cmd", "package", "query-activities", "--brief", .., APP_ID] => {
            console.out(format!("1 activities found:\n  Activity #0:\n    priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=false\n    {ACTIVITY}\n"));
        }
        ["cmd", "package", "query-activities", ..] => console.out("No activities found\n"),
        ["cmd", "package", "install", .., "-S", size] => {
            let mut apk = vec![0; size.parse().unwrap_or_default()];
            console.out(if stdin.read_exact(&mut apk).is_ok() {
                install(device, &apk)
            } else {
                "Failure [INSTALL_FAILED_ABORTED]\n"
            });
        }
        _ => return console.fail(127, &format!("/system/bin/sh: {}: inaccessible or not found", words[0])),
    }
    0
}

fn control(device: &Shared, control: &Control) -> tapproof_protocol::Result<()> {
    device.phone.control(&App(APP_ID.into()), control, Deadline::after_ms(0))
}

/// An APK here is the words `PK`, its package, and the names of the bugs in that build.
fn install(device: &Shared, apk: &[u8]) -> &'static str {
    match String::from_utf8_lossy(apk).split_whitespace().collect::<Vec<_>>()[..] {
        ["PK", APP_ID, ref bugs @ ..] if device.phone.plant(bugs).is_ok() => {
            device.phone.end_app();
            *device.installs.lock() += 1;
            "Success\n"
        }
        ["PK", _] => "Success\n",
        _ => "Failure [INSTALL_PARSE_FAILED_NOT_APK: Failed to parse base.apk]\n",
    }
}

fn start(device: &Shared, mut intent: &[&str], console: &Console) {
    let (mut launch, mut link, mut home, mut known) = (Launch::default(), None, false, false);
    while let [option, value, rest @ ..] = intent {
        intent = rest;
        match (*option, *value) {
            ("--es" | "--ez", name) if let Some(value) = intent.split_off_first() => {
                drop(launch.env.insert(name.into(), (*value).into()));
            }
            ("-d", url) => link = Some(url),
            ("-c", "android.intent.category.HOME") => home = true,
            ("-n", ACTIVITY) | ("-p", APP_ID) => known = true,
            _ => {}
        }
    }
    let started = match link {
        _ if home => {
            device.inject(&Input::Key(Key::Home));
            true
        }
        _ if !known => false,
        Some(url) => control(device, &Control::OpenUrl(url.into())).is_ok(),
        None if device.phone.is_running() => {
            device.phone.resume_app();
            true
        }
        None => control(device, &Control::Launch(launch)).is_ok(),
    };
    console.out("Starting: Intent { }\n");
    if started {
        console.out("Status: ok\nComplete\n");
    } else {
        console.fail(0, "Error: Activity not started, unable to resolve Intent { }");
    }
}
