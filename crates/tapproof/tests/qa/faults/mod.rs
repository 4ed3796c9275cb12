//! Seeded faults at random points of a run. `TAPPROOF_FAULTS` sets how many, and `TAPPROOF_FAULT_SEED` the
//! seed of the first; a seed fixes the fault and its point, though not the machine's timing.

mod android;
mod device;
mod host;
mod ios;

use std::{
    env,
    fmt::Debug,
    fs,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;
use tapproof_testkit::eventually;

use crate::{processes::Background, project::Project, site::Site};

const AT_ONCE: usize = 3;

/// A trial panics if its fault does harm, and otherwise says what happened.
fn campaign<F: Copy + Debug + PartialEq + Send + Sync>(
    faults: &[F],
    trial: impl Fn(u64, F) -> String + Sync,
) {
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
                    let result = catch_unwind(AssertUnwindSafe(|| trial(seed, fault)));
                    println!("seed {seed} {fault:?}: {}", result.as_deref().unwrap_or("HARM"));
                    harmful.lock().unwrap().extend(result.is_err().then_some((seed, fault)));
                }
            });
        }
    });
    assert_eq!(harmful.into_inner().unwrap(), []);
}

/// Adds a chain of two whose totals show a lost or repeated input, a case that must never pass, and one more.
fn suite(project: Project, site: Option<&Site>) -> Project {
    let order = ["fill --label Item '${UNIQUE}'", "tap --label Order"];
    let project = match site {
        Some(_) => project.case("D", "tags: [again]", &order, &["--text 'Ordered ${UNIQUE}'"]),
        None => project.case("D", "tags: [again]", &["tap --label Load"], &["--text Arrived"]),
    };
    project.remember("A", "", 1).remember("B", "depends_on: [A]", 2).remember("C", "", 7)
}

/// Waits for a pause after some number of cases, so that the point moves with the machine's speed.
/// Gives that number.
fn await_point(
    project: &Project,
    run: &mut Background<'_>,
    random: &mut fastrand::Rng,
    has_victim: impl Fn() -> bool,
) -> usize {
    let (cases, pause) = (random.usize(..=4), Duration::from_millis(random.u64(..250)));
    let reached = || project.read("stderr").matches(" Case ").count() >= cases && has_victim();
    let began = Instant::now();
    while !reached() && !run.has_ended() && began.elapsed() < Duration::from_mins(2) {
        thread::sleep(Duration::from_millis(2));
    }
    thread::sleep(if cases == 4 { pause / 10 } else { pause });
    cases
}

fn own_daemon(project: &Project) -> Option<u32> {
    project.daemon_pid().filter(|pid| mention(*pid, &project.state().display().to_string()).is_some())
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

fn leaves_no_process(project: Project) {
    let root = project.state().display().to_string();
    drop(project);
    eventually("no process is left", || processes_of(&root).is_empty());
}

/// No false Pass, no false Fail and no input sent twice. Gives the verdicts, if there is a report.
fn check_report(project: &Project, site: Option<&Site>) -> String {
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
        assert_ne!(verdict, if broken { "pass" } else { "fail" }, "{case}");
        if site.is_some() && case["id"] == "D" && verdict == "pass" {
            let expected = case["items"][0]["expected"].as_str().unwrap();
            assert!(orders.iter().any(|item| !item.is_empty() && expected.contains(item)), "{case}");
        }
    }
    cases.iter().map(|case| case["verdict"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

/// The map and the routes are whole.
fn check_files(project: &Project) {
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
}
