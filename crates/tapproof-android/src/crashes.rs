//! Follows the system's event log for crashes and hangs, and knows which of them are the app's.

use std::{
    collections::HashSet,
    io::{BufRead, BufReader},
    sync::Arc,
    thread::{self, JoinHandle},
};

use parking_lot::Mutex;
use tapproof_protocol::{Crash, Deadline, Result};

use crate::{
    adb::{Device, Hangup, shell::Process},
    logcat::{self, Entry},
};

/// One `am_crash` or `am_anr` event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Incident {
    time: u64,
    pid: u32,
    package: String,
    summary: String,
}

impl Incident {
    /// The fields are pid and user in either order, the process, flags, and then the exception or the reason.
    pub fn parse(line: &str) -> Option<Self> {
        let entry = logcat::parse(line)?;
        let fields = entry.message.strip_prefix('[')?;
        let mut fields = fields.strip_suffix(']').unwrap_or(fields).splitn(5, ',');
        let pid = fields.next()?.parse::<u32>().ok()?.max(fields.next()?.parse().ok()?);
        let package = fields.next()?.split(':').next()?;
        let cause = fields.nth(1)?;
        let summary = match entry.tag {
            "am_anr" => format!("{package} is not responding: {cause}"),
            "am_crash" => format!("{package} crashed: {}", exception(cause)),
            _ => return None,
        };
        Some(Self { time: entry.time, pid, package: package.into(), summary })
    }
}

/// The class and message of `class,message,file,line`, which newer versions follow with one more number.
fn exception(fields: &str) -> String {
    let mut fields: Vec<&str> = fields.split(',').collect();
    let numbers = fields.iter().rev().take_while(|field| field.parse::<i32>().is_ok()).count();
    if numbers > 0 {
        fields.truncate(fields.len().saturating_sub(numbers + 1).max(1));
    }
    fields.join(",").replacen(',', ": ", 1)
}

#[derive(Debug, Default)]
struct Ledger {
    /// Incidents before this time on the device are history.
    since: u64,
    incidents: Vec<Incident>,
    /// The app that `qa` launched. No other's crash counts then.
    launched: Option<String>,
    /// The app in front at the last read, and the one that got the last input.
    front: Option<String>,
    operated: Option<String>,
    /// The crash that has been reported, and whether input has been sent since.
    reported: Option<(Incident, Crash, bool)>,
}

impl Ledger {
    fn latest(&self) -> Option<&Incident> {
        let app = self.launched.as_ref().or(self.operated.as_ref())?;
        self.incidents.iter().rfind(|incident| incident.package == *app && incident.time >= self.since)
    }
}

#[derive(Debug)]
pub struct Crashes {
    device: Device,
    ledger: Arc<Mutex<Ledger>>,
    follower: Mutex<Option<(Hangup, JoinHandle<()>)>>,
}

impl Crashes {
    pub fn watch(device: &Device, deadline: Deadline) -> Result<Self> {
        let ledger = Ledger { since: logcat::now(device, deadline)?, ..Ledger::default() };
        let crashes =
            Self { device: device.clone(), ledger: Arc::new(Mutex::new(ledger)), follower: Mutex::default() };
        crashes.keep_following(deadline)?;
        Ok(crashes)
    }

    /// Starts `logcat` if it is not running. The log is read through first, so that nothing from the gap is late.
    fn keep_following(&self, deadline: Deadline) -> Result<()> {
        let mut follower = self.follower.lock();
        if follower.as_ref().is_some_and(|(_, thread)| !thread.is_finished()) {
            return Ok(());
        }
        let command = format!(
            "logcat -b events -v epoch -T {} -s am_crash am_anr",
            logcat::stamp(self.ledger.lock().since)
        );
        if follower.is_some() {
            let missed = self.device.script(&command.replace("logcat", "logcat -d"), deadline)?.text;
            missed.lines().for_each(|line| note(&self.ledger, line));
        }
        let stream = self.device.spawn(&command, deadline)?;
        let (lines, ledger) =
            (BufReader::new(Process::new(stream.listener())).split(b'\n'), Arc::clone(&self.ledger));
        let thread = thread::spawn(move || {
            lines.map_while(Result::ok).for_each(|line| note(&ledger, &String::from_utf8_lossy(&line)));
        });
        *follower = Some((Hangup(stream), thread));
        Ok(())
    }

    /// Forgets what happened before the app's launch.
    pub fn launching(&self, package: &str, deadline: Deadline) -> Result<()> {
        let now = logcat::now(&self.device, deadline)?;
        let mut ledger = self.ledger.lock();
        (ledger.since, ledger.launched, ledger.reported) = (now, Some(package.into()), None);
        Ok(())
    }

    /// Android may restart a crashed app by itself, so the app being in front again does not clear a crash. It
    /// must have been reported, and somebody must have carried on.
    pub fn saw(&self, front: Option<&str>) {
        let mut ledger = self.ledger.lock();
        if let Some((incident, ..)) = ledger
            .reported
            .take_if(|(incident, _, carried_on)| *carried_on && front == Some(&incident.package))
        {
            ledger.since = incident.time + 1;
        }
        ledger.front = front.map(str::to_owned);
        if ledger.operated.is_none() {
            ledger.operated = front.map(str::to_owned);
        }
    }

    pub fn sending_input(&self) {
        let ledger = &mut *self.ledger.lock();
        ledger.operated.clone_from(&ledger.front);
        if let Some((.., carried_on)) = &mut ledger.reported {
            *carried_on = true;
        }
    }

    pub fn crash(&self, deadline: Deadline) -> Result<Option<Crash>> {
        self.keep_following(deadline)?;
        let ledger = self.ledger.lock();
        let Some(incident) = ledger.latest().cloned() else { return Ok(None) };
        if let Some((_, crash, _)) = ledger.reported.as_ref().filter(|(reported, ..)| *reported == incident) {
            return Ok(Some(crash.clone()));
        }
        drop(ledger);
        let log = self
            .log_of(&incident, deadline)
            .unwrap_or_else(|error| format!("The log could not be read: {error}"));
        let crash = Crash { summary: incident.summary.clone(), log };
        self.ledger.lock().reported = Some((incident, crash.clone(), false));
        Ok(Some(crash))
    }

    /// The process whose log is wanted: the app's if it has just crashed, else the one in front.
    pub fn process(&self, deadline: Deadline) -> Result<Option<u32>> {
        let ledger = self.ledger.lock();
        let (crashed, front) = (ledger.latest().map(|incident| incident.pid), ledger.front.clone());
        drop(ledger);
        let (None, Some(package)) = (crashed, front) else { return Ok(crashed) };
        Ok(self
            .device
            .run(&["pidof", &package], deadline)?
            .text
            .split_whitespace()
            .find_map(|pid| pid.parse().ok()))
    }

    /// A native crash or a hang is logged by another process, which names the app.
    fn log_of(&self, incident: &Incident, deadline: Deadline) -> Result<String> {
        let since = logcat::stamp(incident.time.saturating_sub(3000));
        let command = format!(
            "logcat -d -b crash -b system -v epoch -T {since} -s AndroidRuntime:E DEBUG:F libc:F ActivityManager:E"
        );
        let output = self.device.script(&command, deadline)?.text;
        let entries: Vec<Entry<'_>> = output.lines().filter_map(logcat::parse).collect();
        let writers: HashSet<u32> = entries
            .iter()
            .filter(|entry| entry.message.contains(&incident.package))
            .map(|entry| entry.pid)
            .collect();
        let lines = entries.iter().filter(|entry| writers.contains(&entry.pid)).take(500);
        let log = lines.map(|entry| entry.message).collect::<Vec<_>>().join("\n");
        Ok(if log.is_empty() { incident.summary.clone() } else { log })
    }
}

fn note(ledger: &Mutex<Ledger>, line: &str) {
    let Some(incident) = Incident::parse(line) else { return };
    let mut ledger = ledger.lock();
    // Only each app's latest matters, so one that crashes in a loop fills nothing up.
    if !ledger.incidents.iter().any(|known| known.package == incident.package && known.time > incident.time) {
        ledger.incidents.retain(|known| known.package != incident.package);
        ledger.incidents.push(incident);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_name_the_package_and_the_cause() {
        let read = |event: &str| {
            let incident = Incident::parse(&format!("  1700000000.123   560  1201 I {event}")).unwrap();
            (incident.pid, incident.summary)
        };
        assert_eq!(
            read(
                "am_crash: [4321,0,dev.example:sync,952745542,java.lang.IllegalStateException,a, b,Main.kt,12,0]"
            ),
            (4321, "dev.example crashed: java.lang.IllegalStateException: a, b".into())
        );
        assert_eq!(
            read(
                "am_anr  : [0,4321,dev.example,952745542,Input dispatching timed out (waited 5001ms, no focus)]"
            ),
            (
                4321,
                "dev.example is not responding: Input dispatching timed out (waited 5001ms, no focus)".into()
            )
        );
    }
}
