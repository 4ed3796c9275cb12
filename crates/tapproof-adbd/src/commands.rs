//! The programs in the device's shell that read the screen and send input.

use std::{fmt::Write, thread};

use image::ImageFormat;
use tapproof_protocol::Key;
use tapproof_sample::{APP_ID, HEIGHT, WIDTH};
use tapproof_screen::Point;
use tapproof_surface::Input;

use crate::{
    Fault, Model, apps,
    device::Shared,
    helper, logcat, peer,
    shell::{Console, Stdin},
    views,
};

pub const CHATTER: &str = "java.io.FileNotFoundException: /data/system/theme_config/theme_compatibility.xml\n\tat libcore.io.IoBridge.open\n";
pub const DENIAL: &str = "java.lang.SecurityException: Injecting input events requires the caller to have the INJECT_EVENTS permission.";

pub fn run(device: &Shared, words: &[&str], stdin: &mut Stdin, console: &Console) -> u8 {
    match *words {
        [variable, "exec", "app_process", "/", "tapproof.helper.Main"]
            if let Some(jar) = variable.strip_prefix("CLASSPATH=") =>
        {
            return helper::run(device, jar, stdin, console);
        }
        ["echo", ref words @ ..] => console.out(words.join(" ") + "\n"),
        ["getprop"] => console.out(
            properties(device)
                .iter()
                .fold(String::new(), |all, (name, value)| format!("{all}[{name}]: [{value}]\n")),
        ),
        ["getprop", wanted] => console.out(format!(
            "{}\n",
            properties(device).iter().find(|(name, _)| *name == wanted).map_or("", |pair| pair.1)
        )),
        ["cat", path] if let Some(bytes) = device.files.lock().get(path) => console.out(bytes),
        ["rm", "-f", path] => drop(device.files.lock().remove(path)),
        ["ps", "-A", "-o", "NAME"] => console.out(if device.has(&Fault::Held) {
            "NAME\ninit\ndev.mobile.maestro\n"
        } else {
            "NAME\ninit\n"
        }),
        ["wm", "size"] if device.has(&Fault::ScaledAndTurned) => {
            console.out(format!(
                "Physical size: {}x{}\nOverride size: {HEIGHT}x{WIDTH}\n",
                HEIGHT * 2.0,
                WIDTH * 2.0
            ));
        }
        ["wm", "size"] => console.out(format!("Physical size: {WIDTH}x{HEIGHT}\n")),
        ["wm", "density"] => console.out("Physical density: 160\n"),
        ["pm", "list", "features"] => console.out("feature:android.hardware.touchscreen\n"),
        ["dumpsys", "SurfaceFlinger", "--display-id"] => console.out("Display 0 (HWC display 0)\n"),
        ["screencap", "-p"] => {
            if device.has(&Fault::Chatty) {
                console.fail(0, "[Warning] Multiple displays were found, but no display id was specified!");
            }
            console.out(device.picture(ImageFormat::Png));
        }
        ["uiautomator", "dump", "/dev/tty"] => return dump(device, console),
        ["dumpsys", "window", ..] => console.out(window_dump(device)),
        ["dumpsys", "accessibility"] if is_held(device) => {
            console.out("ACCESSIBILITY MANAGER\n  Ui Automation[eventTypes=TYPES_ALL_MASK]\n");
        }
        ["dumpsys", "accessibility"] => console.out("ACCESSIBILITY MANAGER\n"),
        ["input", ..] if device.has(&Fault::InjectionDenied) => return console.fail(255, DENIAL),
        ["input", ref arguments @ ..] => {
            return input(device, arguments)
                .map_or_else(|| console.fail(255, "java.lang.NullPointerException"), |()| 0);
        }
        ["cmd", "package", "list", "packages", "--show-versioncode", peer::PACKAGE] => {
            console.out(format!("package:{} versionCode:{}\n", peer::PACKAGE, i32::MAX));
        }
        ["am", "instrument", .., "sessionPort", _, _] => peer::instrument(console),
        ["cmd", "clipboard", ..] => return console.fail(0, "No shell command implementation."),
        ["logcat", ref arguments @ ..] => logcat::run(device, arguments, console),
        ["pidof", APP_ID] if device.phone.is_running() => console.out(format!("{}\n", logcat::APP_PID)),
        ["pidof", _] => return 1,
        _ => return apps::run(device, words, stdin, console),
    }
    0
}

fn properties(device: &Shared) -> Vec<(&'static str, &'static str)> {
    let mut properties = vec![
        ("persist.sys.boot.reason.history", "reboot,1700000000\nshutdown,1600000000"),
        ("ro.build.version.release", "16"),
        ("ro.build.version.sdk", "36"),
        ("ro.product.model", "Test Device"),
        ("sys.boot_completed", "1"),
    ];
    match *device.model.lock() {
        Model::Phone(serial) => properties.extend([("ro.hardware", "shiba"), ("ro.serialno", serial)]),
        _ => properties.extend([
            ("ro.boot.qemu", "1"),
            ("ro.hardware", "ranchu"),
            ("ro.serialno", "EMULATOR36X1X9X0"),
        ]),
    }
    properties
}

fn is_held(device: &Shared) -> bool {
    device.has(&Fault::Held) || device.automation.is_locked()
}

fn dump(device: &Shared, console: &Console) -> u8 {
    if device.has(&Fault::Chatty) {
        console.fail(0, CHATTER);
    }
    if is_held(device) {
        return console.fail(137, "Killed");
    }
    if device.has(&Fault::NeverIdle) {
        return console.fail(0, "ERROR: could not get idle state.");
    }
    let slow = |fault: &Fault| if let Fault::SlowDump(time) = *fault { Some(time) } else { None };
    let delay = device.faults.lock().iter().find_map(slow);
    thread::sleep(delay.unwrap_or_default());
    let xml = views::dump(device);
    if device.has(&Fault::CutDump) {
        console.out(&xml.as_bytes()[..xml.len() / 2]);
        return 137;
    }
    // Without a terminal there is no /dev/tty to write to, and the tool claims success all the same.
    console.out(if console.framed { String::new() } else { xml } + "UI hierchary dumped to: /dev/tty\n");
    0
}

fn window_dump(device: &Shared) -> String {
    let mut dump = format!(
        "WINDOW MANAGER POLICY STATE (dumpsys window policy)\n    KeyguardServiceDelegate\n      screenState=SCREEN_STATE_{}\n      \
         KeyguardStateMonitor\n        mIsShowing={}\n\nWINDOW MANAGER WINDOWS (dumpsys window windows)\n",
        if device.has(&Fault::Asleep) { "OFF" } else { "ON" },
        device.has(&Fault::Locked),
    );
    for (number, window) in views::windows(device).iter().enumerate() {
        let title =
            if window.keyboard { "InputMethod".into() } else { format!("{0}/{0}.Main", window.package) };
        let secure = if device.has(&Fault::SecureWindow) && !window.keyboard { " SECURE" } else { "" };
        let [left, top, right, bottom] = views::edges(window.views[0].bounds);
        let _ = writeln!(
            dump,
            "  Window #{number} Window{{1a2b u0 {title}}}:\n    mAttrs={{(0,0)(fillxfill)\n      fl=LAYOUT_IN_SCREEN{secure} HARDWARE_ACCELERATED}}\n    \
             Frames: parent=[0,0][{WIDTH},{HEIGHT}] frame=[{left},{top}][{right},{bottom}]\n    isOnScreen=true\n    isVisible=true"
        );
    }
    dump
}

fn input(device: &Shared, arguments: &[&str]) -> Option<()> {
    let point = |x: &str, y: &str| Some(Point::new(x.parse().ok()?, y.parse().ok()?));
    match *arguments {
        ["tap", x, y] => device.inject(&Input::Tap(point(x, y)?)),
        ["swipe", x, y, to_x, to_y, time] => {
            let time = time.parse().ok()?;
            device.inject(&gesture(point(x, y)?, point(to_x, to_y)?, time, time < 500));
        }
        ["text", text] if text.is_ascii() => device.inject(&Input::Type(&text.replace("%s", " "))),
        ["keyevent", ref codes @ ..] => {
            for code in codes {
                press(device, code.parse().ok()?);
            }
        }
        _ => return None,
    }
    Some(())
}

/// What an app makes of a finger that was down for `milliseconds`.
pub fn gesture(from: Point, to: Point, milliseconds: u64, fling: bool) -> Input<'static> {
    match (from == to, milliseconds) {
        (true, ..400) => Input::Tap(from),
        (true, _) => Input::LongPress(from),
        (false, _) => Input::Swipe { from, to, fling },
    }
}

/// The sample phone's cursor is always at the end, so the keys that move it or delete forward do nothing.
pub fn press(device: &Shared, code: u64) {
    let keys = [
        (3, Key::Home),
        (4, Key::Back),
        (61, Key::Tab),
        (62, Key::Space),
        (66, Key::Enter),
        (67, Key::Delete),
        (111, Key::Escape),
        (187, Key::AppSwitch),
    ];
    if let Some(&(_, key)) = keys.iter().find(|(known, _)| *known == code) {
        device.inject(&Input::Key(key));
    }
}
