//! Seeded faults at random points of a run. `TAPPROOF_FAULTS` sets how many, and `TAPPROOF_FAULT_SEED` the
//! seed of the first; a seed fixes the fault and its point, though not the machine's timing.

use std::{
    env, fs,
    panic::{AssertUnwindSafe, catch_unwind},
    process::{Command, Stdio},
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use rustix::process::{Pid, Resource, Rlimit, Signal, prlimit};
use serde_json::Value;
use tapproof_testkit::{SmallDisk, eventually};

use crate::{
    processes::{Background, signal},
    project::Project,
    site::Site,
};

const AT_ONCE: usize = 3;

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
    campaign(&FAULTS[..6], None);
}

#[test]
#[ignore = "needs Chromium"]
fn faults_on_the_web_do_no_harm() {
    campaign(&FAULTS, Some(&Site::start()));
}

fn campaign(faults: &[Fault], site: Option<&Site>) {
    let number = |name, usual| env::var(name).map_or(usual, |text| text.parse().unwrap());
    let first = number("TAPPROOF_FAULT_SEED", 0);
    let (next, end) = (AtomicU64::new(first), first + number("TAPPROOF_FAULTS", faults.len() as u64));
    let harmful = Mutex::new(Vec::new());
    thread::scope(|scope| {
        for _ in 0..AT_ONCE {
            scope.spawn(|| {
                for seed in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                    .take_while(|seed| *seed < end)
                {
                    let fault = faults[seed as usize % faults.len()];
                    let result = catch_unwind(AssertUnwindSafe(|| trial(seed, fault, site)));
                    println!("seed {seed} {fault:?}: {}", result.as_deref().unwrap_or("HARM"));
                    harmful.lock().unwrap().extend(result.is_err().then_some((seed, fault)));
                }
            });
        }
    });
    assert_eq!(harmful.into_inner().unwrap(), []);
}

/// A chain of two whose totals show a lost or repeated input, a case that must never pass, and one more.
fn suite(site: Option<&Site>) -> Project {
    let order = ["fill --label Item '${UNIQUE}'", "tap --label Order"];
    let project = match site {
        Some(site) => site.project("").case("D", "tags: [again]", &order, &["--text 'Ordered ${UNIQUE}'"]),
        None => {
            Project::lab("reset: data").case("D", "tags: [again]", &["tap --label Load"], &["--text Arrived"])
        }
    };
    project.remember("A", "", 1).remember("B", "depends_on: [A]", 2).remember("C", "", 7)
}

fn trial(seed: u64, fault: Fault, site: Option<&Site>) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let project = suite(site);
    let disk = (fault == Fault::FullDisk).then(|| SmallDisk::under(&project)).flatten();
    let phone = (site.is_none() && random.bool()).then(|| project.phone(&[]));
    let flags = match &phone {
        Some(phone) => ["--target", phone],
        None => ["--workers", if random.u8(..4) == 0 { "2" } else { "1" }],
    };
    let mut run = Background::start(&project, surviving_a_full_disk(&project, &flags));
    // The point is a pause after some number of cases, so that it moves with the machine's speed.
    let (cases, pause) = (random.usize(..=4), Duration::from_millis(random.u64(..250)));
    let reached =
        || project.read("stderr").matches(" Case ").count() >= cases && !victims(&project, fault).is_empty();
    let began = Instant::now();
    while !reached() && !run.has_ended() && began.elapsed() < Duration::from_mins(2) {
        thread::sleep(Duration::from_millis(2));
    }
    thread::sleep(if cases == 4 { pause / 10 } else { pause });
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
    let verdicts = check_report(&project, fault, site);
    assert!(!verdicts.is_empty() || ran.status != 1 || fault == Fault::FullDisk, "{ran:?}");
    check_recovery(&project, phone.filter(|_| fault != Fault::Kill(Victim::Daemon)));
    let root = project.state().display().to_string();
    let on = if disk.is_some() { " on a tmpfs" } else { "" };
    drop((disk, project));
    eventually("no process is left", || processes_of(&root).is_empty());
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

fn own_daemon(project: &Project) -> Option<u32> {
    project.daemon_pid().filter(|pid| mention(*pid, &project.state().display().to_string()).is_some())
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

/// The process's command line, if that or its environment names the home.
fn mention(pid: u32, home: &str) -> Option<String> {
    let read = |name| {
        String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/{name}")).unwrap_or_default()).into_owned()
    };
    let words = read("cmdline");
    (words.contains(home) || read("environ").contains(home)).then_some(words)
}

fn processes_of(home: &str) -> Vec<(u32, String)> {
    let pids =
        fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    pids.filter_map(|pid| Some((pid, mention(pid, home)?))).collect()
}

/// No false Pass, no false Fail and no input sent twice. Gives the verdicts, if there is a report.
fn check_report(project: &Project, fault: Fault, site: Option<&Site>) -> String {
    let orders = site.map_or_default(|site| site.orders.lock().unwrap().clone());
    assert_eq!(
        orders.iter().collect::<std::collections::HashSet<_>>().len(),
        orders.len(),
        "an order came twice"
    );
    if !project.folder().join("results/report.json").exists() {
        return String::new();
    }
    let report: Value = serde_json::from_str(&project.read("results/report.json")).unwrap();
    let cases = report["cases"].as_array().unwrap();
    assert_eq!(cases.len(), 4);
    for case in cases {
        let (verdict, broken) = (case["verdict"].as_str().unwrap(), case["id"] == "C");
        assert_ne!(verdict, if broken { "pass" } else { "fail" }, "{fault:?}: {case}");
        if site.is_some() && case["id"] == "D" && verdict == "pass" {
            let expected = case["items"][0]["expected"].as_str().unwrap();
            assert!(orders.iter().any(|item| !item.is_empty() && expected.contains(item)), "{case}");
        }
    }
    cases.iter().map(|case| case["verdict"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

/// The map and the routes are whole, no target stays locked or running, and the next run works.
fn check_recovery(project: &Project, phone: Option<String>) {
    for route in fs::read_dir(project.folder().join("tests/routes")).into_iter().flatten().flatten() {
        // A write that was cut off leaves only a hidden file, which nothing reads.
        if !route.file_name().to_string_lossy().starts_with('.') {
            assert!(tapproof_suite::Route::read(&route.path()).unwrap().is_some());
        }
    }
    let map = project.read("tests/app-map.md");
    assert!(
        !project.folder().join("tests/app-map.md").exists() || map.contains("## Operation Patterns"),
        "{map}"
    );
    eventually("the browser ends", || browsers(project).is_empty());
    if let Some(phone) = phone {
        eventually("the phone is free", || {
            project.run(&format!("app attach {phone} --task other")).status == 0
        });
    }
    project.qa("--tag again").is(0, "pass");
}
