//! Plays the helper's part on its stream. The real helper's own bytes are tested apart, under Robolectric.

use std::{
    io::Read,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::Duration,
};

use image::ImageFormat;
use serde_json::{Value, json};
use tapproof_protocol::{Cancel, Deadline};
use tapproof_sample::{HEIGHT, WIDTH};
use tapproof_screen::Point;
use tapproof_surface::{Input, TouchPhase};

use crate::{
    Fault,
    commands::{self, CHATTER, DENIAL},
    device::Shared,
    shell::{Console, Stdin},
    views::{self, View},
};

pub fn run(device: &Shared, jar: &str, stdin: &mut Stdin, console: &Console) -> u8 {
    let has_dex =
        |jar: &Vec<u8>| jar.starts_with(b"PK") && jar.array_windows().any(|name| name == b"classes.dex");
    if device.has(&Fault::NoHelper) || !device.files.lock().get(jar).is_some_and(has_dex) {
        return console.fail(134, "Aborted");
    }
    device.files.lock().remove(jar);
    if device.has(&Fault::Chatty) {
        console.out(CHATTER);
    }
    console.out("\0tapproof-helper 1\0");
    let send = |id: u64, mut frame: Value, blob: &[u8]| {
        frame["id"] = id.into();
        let text = frame.to_string();
        console.out(
            [
                &(text.len() as u32).to_be_bytes()[..],
                &(blob.len() as u32).to_be_bytes(),
                text.as_bytes(),
                blob,
            ]
            .concat(),
        );
    };
    let slot = device.automation.try_lock_for(Duration::from_secs(2)).filter(|_| !device.has(&Fault::Held));
    if slot.is_none() {
        send(0, failed("automation_held", "UiAutomationService already registered!"), &[]);
        return 1;
    }
    send(0, json!({"type": "ready"}), &[]);
    let (ended, told) = (Cancel::default(), AtomicBool::new(false));
    thread::scope(|scope| {
        scope.spawn(|| {
            let mut version = device.phone.version();
            while !ended.is_raised() {
                let before = version;
                version = device.phone.wait_past(before, Deadline::after_ms(100).instant());
                if version > before && !told.swap(true, Ordering::Relaxed) {
                    send(0, json!({"type": "changed"}), &[]);
                }
            }
        });
        let mut last_read = Vec::new();
        while let Some(request) = receive(stdin).filter(|_| !device.has(&Fault::HelperDies)) {
            let (id, op) =
                (request["id"].as_u64().unwrap_or_default(), request["op"].as_str().unwrap_or_default());
            device.note(format!("helper {op}"));
            match op {
                "tree" if device.has(&Fault::HelperCannotRead) => {
                    send(id, failed("internal", "java.lang.NoSuchMethodError"), &[]);
                }
                "tree" => {
                    told.store(false, Ordering::Relaxed);
                    send(id, tree(device, &mut last_read), &[]);
                }
                "picture" => {
                    let format = if request["jpeg"] == true { ImageFormat::Jpeg } else { ImageFormat::Png };
                    scope.spawn(move || send(id, json!({"type": "picture"}), &device.picture(format)));
                }
                _ => {
                    let reply = perform(device, &request, &last_read);
                    if device.has(&Fault::HelperDies) {
                        break;
                    }
                    send(id, reply.unwrap_or_else(|| failed("internal", "a bad request")), &[]);
                }
            }
        }
        ended.raise();
    });
    if device.has(&Fault::HelperDies) { 137 } else { 0 }
}

fn receive(stdin: &mut Stdin) -> Option<Value> {
    let mut lengths = [[0; 4]; 2];
    stdin.read_exact(lengths.as_flattened_mut()).ok()?;
    let mut text = vec![0; u32::from_be_bytes(lengths[0]) as usize];
    stdin.read_exact(&mut text).ok()?;
    serde_json::from_slice(&text).ok()
}

fn failed(code: &str, message: &str) -> Value {
    json!({"type": "failed", "code": code, "message": message})
}

fn tree(device: &Shared, last_read: &mut Vec<View>) -> Value {
    let mut windows = views::windows(device);
    let keyboard = windows.iter().find(|window| window.keyboard).map(|window| window.views[0].bounds);
    let toast = device
        .faults
        .lock()
        .iter()
        .find_map(|fault| if let Fault::Toast(text) = fault { Some(*text) } else { None });
    let tree = json!({
        "type": "tree", "width": WIDTH as u32, "height": HEIGHT as u32, "awake": !device.has(&Fault::Asleep),
        "keyguard": device.has(&Fault::Locked), "partial": false, "toast": toast,
        "windows": windows.iter().map(|window| window.json(keyboard)).collect::<Vec<_>>(),
    });
    *last_read = windows.pop().map_or_default(|window| window.views);
    tree
}

fn perform(device: &Shared, request: &Value, last_read: &[View]) -> Option<Value> {
    let view = || last_read.get(request["handle"].as_u64()? as usize);
    let refusal = |code, outcome: tapproof_protocol::Result<()>| {
        outcome.err().map(|error| failed(code, &error.message))
    };
    let mut refused = None;
    match request["op"].as_str()? {
        "touch" | "key" if device.has(&Fault::InjectionDenied) => {
            refused = Some(failed("injection_denied", DENIAL));
        }
        "touch" => touch(device, &serde_json::from_value::<Vec<_>>(request["steps"].clone()).ok()?),
        "key" => commands::press(device, request["code"].as_u64()?),
        "type" => device.inject(&Input::Type(request["text"].as_str()?)),
        "setText" if device.has(&Fault::FieldRefusesText) => {
            device.inject(&Input::Tap(view()?.bounds.center()));
            refused =
                Some(failed("action_refused", "the element does not take a value through accessibility"));
        }
        "setText" => {
            let (at, text) = (view()?.bounds.center(), request["text"].as_str()?);
            let date = view()?.flags.contains(&"date");
            refused = refusal(
                "action_refused",
                if date { device.phone.set_value(at, text) } else { device.phone.set_text(at, text) },
            );
        }
        "setProgress" => {
            refused = refusal(
                "out_of_range",
                device.phone.set_value(view()?.bounds.center(), &request["value"].to_string()),
            );
        }
        _ => return None,
    }
    Some(refused.unwrap_or_else(|| json!({"type": "done"})))
}

/// Whole gestures are judged by the times in their steps, so that a busy machine turns no tap into a hold.
/// They take that time all the same.
fn touch(device: &Shared, steps: &[(usize, f64, f64, u64)]) {
    const UP: usize = 1;
    for gesture in steps.split_inclusive(|step| step.0 == UP) {
        device.inject(&match *gesture {
            [(action, x, y, _)] => Input::Touch(
                [TouchPhase::Down, TouchPhase::Up, TouchPhase::Move, TouchPhase::Cancel][action],
                Point::new(x, y),
            ),
            [(_, x, y, start), .., (_, to_x, to_y, end)] => {
                let rested = gesture.windows(2).any(|pair| pair[1].3 - pair[0].3 > 100);
                commands::gesture(Point::new(x, y), Point::new(to_x, to_y), end - start, !rested)
            }
            [] => return,
        });
    }
    thread::sleep(Duration::from_millis(steps.last().map_or(0, |step| step.3)));
}
