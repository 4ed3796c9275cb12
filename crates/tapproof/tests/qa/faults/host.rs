//! Faults of the run, the daemon, the browser and the disk.

use std::{
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use rustix::process::{Pid, Resource, Rlimit, Signal, prlimit};
use tapproof_testkit::{SmallDisk, eventually};

use super::{
    await_point, campaign, check_files, check_report, leaves_no_process, own_daemon, processes_of, suite,
};
use crate::{
    processes::{Background, signal},
    project::Project,
    site::Site,
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    Kill(Victim),
    Stall(Victim),
    Interrupt,
    /// The home's file system fills up. Where none can be mounted, a limit on file size stands in.
    FullDisk,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Victim {
    Run,
    Daemon,
    Browser,
}

const FAULTS: [Fault; 8] = [
    Fault::Kill(Victim::Run),
    Fault::Kill(Victim::Daemon),
    Fault::Stall(Victim::Run),
    Fault::Stall(Victim::Daemon),
    Fault::Interrupt,
    Fault::FullDisk,
    Fault::Kill(Victim::Browser),
    Fault::Stall(Victim::Browser),
];

#[test]
fn faults_on_the_sample_phone_do_no_harm() {
    campaign(&FAULTS[..6], |seed, fault| trial(seed, fault, None));
}

#[test]
#[ignore = "needs Chromium"]
fn faults_on_the_web_do_no_harm() {
    let site = Site::start();
    campaign(&FAULTS, |seed, fault| trial(seed, fault, Some(&site)));
}

fn trial(seed: u64, fault: Fault, site: Option<&Site>) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let project = suite(site.map_or_else(|| Project::lab("reset: data"), |site| site.project("")), site);
    let disk = (fault == Fault::FullDisk).then(|| SmallDisk::under(&project)).flatten();
    let phone = (site.is_none() && random.bool()).then(|| project.phone(&[]));
    let flags = match &phone {
        Some(phone) => ["--target", phone],
        None => ["--workers", if random.u8(..4) == 0 { "2" } else { "1" }],
    };
    let mut run = Background::start(&project, surviving_a_full_disk(&project, &flags));
    let cases = await_point(&project, &mut run, &mut random, || !victims(&project, fault).is_empty());
    let struck = !run.has_ended();
    match &disk {
        _ if !struck => {}
        // A few spare pages move the first write that fails.
        Some(disk) => disk.fill([0, 4096, 16_384, 131_072][random.usize(..4)]),
        None => strike(&project, &mut run, fault, &mut random),
    }
    let ran = run.end();
    disk.iter().for_each(SmallDisk::free);
    if let Some(daemon) = own_daemon(&project) {
        limit_files(daemon, None);
    }

    assert!([-1, 1, 3].contains(&ran.status) && !ran.stderr.contains("panicked"), "{ran:?}");
    let verdicts = check_report(&project, site);
    assert!(!verdicts.is_empty() || ran.status != 1 || fault == Fault::FullDisk, "{ran:?}");
    check_recovery(&project, phone.filter(|_| fault != Fault::Kill(Victim::Daemon)));
    let on = if disk.is_some() { " on a tmpfs" } else { "" };
    drop(disk);
    leaves_no_process(project);
    format!(
        "{}{on} at case {cases}, status {}, {verdicts}",
        if struck { "struck" } else { "too late" },
        ran.status
    )
}

/// Past its limit on file size a process gets a signal, where a full disk gives only an error.
fn surviving_a_full_disk(project: &Project, flags: &[&str]) -> Command {
    let plain = project.command();
    let mut command = Command::new("sh");
    command.args(["-c", "trap '' XFSZ; exec \"$@\"", "sh"]).arg(plain.get_program());
    command
        .args(["qa", "run", "tests", "--out", "results"])
        .args(flags)
        .current_dir(project.folder())
        .stdin(Stdio::null());
    for (name, value) in plain.get_envs() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command
}

fn strike(project: &Project, run: &mut Background<'_>, fault: Fault, random: &mut fastrand::Rng) {
    let own = run.child.id();
    let hit = if matches!(fault, Fault::Kill(Victim::Run) | Fault::Stall(Victim::Run)) {
        vec![own]
    } else {
        victims(project, fault)
    };
    let send = |sent| hit.iter().for_each(|&pid| signal(pid, sent));
    match fault {
        Fault::Kill(_) => send(Signal::KILL),
        Fault::Interrupt => signal(own, Signal::INT),
        Fault::FullDisk => {
            hit.iter().chain([&own]).for_each(|&pid| limit_files(pid, Some(random.u64(..2000))));
        }
        Fault::Stall(victim) => {
            // One stall in eight outlasts every timeout, or the run itself.
            let long = random.u8(..8) == 0 && victim != Victim::Run;
            let until =
                Instant::now() + Duration::from_millis(if long { 240_000 } else { random.u64(..2500) });
            send(Signal::STOP);
            while Instant::now() < until && !run.has_ended() {
                thread::sleep(Duration::from_millis(20));
            }
            let ended = run.has_ended();
            send(Signal::CONT);
            assert!(ended || !long, "the run waits for ever:\n{}", project.read("stderr"));
        }
    }
}

fn limit_files(pid: u32, bytes: Option<u64>) {
    let _ =
        prlimit(Pid::from_raw(pid.cast_signed()), Resource::Fsize, Rlimit { current: bytes, maximum: None });
}

/// The browser's processes for a fault of the browser, else the daemon. All belong to this trial's home.
fn victims(project: &Project, fault: Fault) -> Vec<u32> {
    match fault {
        Fault::Kill(Victim::Browser) | Fault::Stall(Victim::Browser) => browsers(project),
        _ => own_daemon(project).into_iter().collect(),
    }
}

fn browsers(project: &Project) -> Vec<u32> {
    let own = processes_of(&project.state().display().to_string()).into_iter();
    own.filter(|(_, words)| words.contains("--user-data-dir") && !words.contains("--type="))
        .map(|(pid, _)| pid)
        .collect()
}

/// The map and the routes are whole, no target stays locked or running, and the next run works.
fn check_recovery(project: &Project, phone: Option<String>) {
    check_files(project);
    eventually("the browser ends", || browsers(project).is_empty());
    if let Some(phone) = phone {
        eventually("the phone is free", || {
            project.run(&format!("app attach {phone} --task other")).status == 0
        });
    }
    project.qa("--tag again").is(0, "pass");
}
