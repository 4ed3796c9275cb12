//! The device's log, kept by a clock that is not the host's.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use tapproof_protocol::Deadline;
use tapproof_sample::APP_ID;
use tapproof_surface::Driver;

use crate::{device::Shared, shell::Console};

pub const APP_PID: u32 = 4321;
const SYSTEM_PID: u32 = 560;
const BEHIND: Duration = Duration::from_hours(3);

#[derive(Default)]
pub struct Log {
    /// The buffer, the time and the line.
    lines: Vec<(&'static str, u64, String)>,
    crashed: bool,
}

/// Milliseconds since 1970 on the device.
pub fn on_device(time: SystemTime) -> u64 {
    (time - BEHIND).duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}

pub fn stamp(time: u64) -> String {
    format!("{}.{:03}", time / 1000, time % 1000)
}

fn line(time: u64, pid: u32, level: char, tag: &str, message: &str) -> String {
    format!("{:>19} {pid:5} {pid:5} {level} {tag:<8}: {message}\n", stamp(time))
}

impl Log {
    fn add(&mut self, buffer: &'static str, pid: u32, tag: &str, message: &str) {
        let time = on_device(SystemTime::now());
        self.lines.push((
            buffer,
            time,
            line(time, pid, if buffer == "events" { 'I' } else { 'E' }, tag, message),
        ));
    }

    pub fn hang(&mut self, package: &str) {
        self.add("system", SYSTEM_PID, "ActivityManager", &format!("ANR in {package}"));
        self.add(
            "events",
            SYSTEM_PID,
            "am_anr",
            &format!("[0,{APP_PID},{package},952745542,Input dispatching timed out]"),
        );
    }

    fn notice_crash(&mut self, device: &Shared) {
        let crash = device.phone.crash(Deadline::after_ms(0)).ok().flatten();
        if let Some(crash) = crash.as_ref().filter(|_| !self.crashed) {
            for message in
                ["FATAL EXCEPTION: main", &format!("Process: {APP_ID}, PID: {APP_PID}"), &crash.summary]
            {
                self.add("crash", APP_PID, "AndroidRuntime", message);
            }
            let fields = format!(
                "[{APP_PID},0,{APP_ID},952745542,java.lang.RuntimeException,{},Main.kt,12,0]",
                crash.summary
            );
            self.add("events", SYSTEM_PID, "am_crash", &fields);
        }
        self.crashed = crash.is_some();
    }
}

pub fn run(device: &Shared, arguments: &[&str], console: &Console) {
    let values =
        |option: &'static str| arguments.windows(2).filter(move |pair| pair[0] == option).map(|pair| pair[1]);
    if values("--pid").any(|pid| pid.parse() == Ok(APP_PID)) {
        let logs = device.phone.logs(None, Deadline::after_ms(0)).unwrap_or_default();
        let lines = logs.iter().map(|entry| {
            let level = if entry.level == "error" { 'E' } else { 'I' };
            line(
                on_device(UNIX_EPOCH + Duration::from_millis(entry.time_ms)),
                APP_PID,
                level,
                "Pocket",
                &entry.text,
            )
        });
        return console.out("--------- beginning of main\n".to_owned() + &lines.collect::<String>());
    }
    let since = values("-T").find_map(|time| time.replace('.', "").parse().ok()).unwrap_or(0);
    let (mut seen, mut version) = (0, 0);
    while !console.closed.is_raised() {
        let mut log = device.log.lock();
        log.notice_crash(device);
        let wanted = log.lines[seen..]
            .iter()
            .filter(|(buffer, time, _)| *time >= since && values("-b").any(|name| name == *buffer));
        let text: String = wanted.map(|(.., line)| line.as_str()).collect();
        seen = log.lines.len();
        drop(log);
        console.out(text);
        if arguments.contains(&"-d") {
            return;
        }
        version = device.phone.wait_past(version, Deadline::after_ms(100).instant());
    }
}
