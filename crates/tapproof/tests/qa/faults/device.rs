//! One fault on a device, during a run or during a series of actions, and what must hold after it.

use std::{
    fmt::Debug,
    thread,
    time::{Duration, Instant},
};

use rustix::process::Signal;
use serde_json::Value;
use tapproof_sample::Phone;
use tapproof_testkit::{Ran, eventually};

use super::{await_point, check_files, check_report, leaves_no_process, own_daemon, suite};
use crate::{
    processes::{Background, signal},
    project::Project,
};

/// A simulated device with the tools that lead to it.
pub trait Bench {
    type Harm: Copy + Debug;

    fn start(harm: Option<Self::Harm>, random: &mut fastrand::Rng) -> Self;
    /// The line that names the app in a suite.
    fn app(&self) -> String;
    fn id(&self) -> String;
    fn variables(&self) -> Vec<(&'static str, String)>;
    fn phone(&self) -> Phone;
    fn strike(&mut self, harm: Self::Harm);
    /// What a person would do about it, short of any tapproof command.
    fn mend(&mut self, harm: Self::Harm);
    fn runtime_is_running(&self) -> bool;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fault<Harm> {
    /// With none, the daemon is killed, which must not leave the device's runtime behind.
    harm: Option<Harm>,
    during: Work,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Work {
    Actions,
    Run,
}

impl<Harm: Copy> Fault<Harm> {
    pub fn all(harms: impl IntoIterator<Item = Harm>) -> Vec<Self> {
        let harms = harms.into_iter().map(Some).chain([None]);
        harms.flat_map(|harm| [Work::Actions, Work::Run].map(|during| Self { harm, during })).collect()
    }
}

/// Each leaves its own mark, so that [`progress`] shows a lost or repeated input.
const ACTIONS: [&str; 7] = [
    "tap --label Count --expect-text 'Taps: 1'",
    "tap --label Count",
    "tap --label Count --expect-not-text 'Taps: 2'",
    "tap --label Fields",
    "fill --label Name Ada",
    "type m",
    "press delete",
];

/// How many of the actions the phone has taken. The last leaves it as it was before the one before.
fn progress(phone: &Phone, at_least: usize) -> usize {
    let screen = phone.screen();
    let taps = (0..=3).find(|taps| screen.shows(&format!("Taps: {taps}")));
    taps.unwrap_or_else(|| match phone.value("name").as_str() {
        "" if screen.shows("Lab fields") => 4,
        "Ada" if at_least < 6 => 5,
        "Adam" => 6,
        "Ada" => 7,
        other => panic!("no prefix of the actions leaves {other:?} and\n{screen}"),
    })
}

struct Trial<B: Bench> {
    project: Project,
    bench: B,
    harm: Option<B::Harm>,
    random: fastrand::Rng,
}

pub fn trial<B: Bench>(seed: u64, Fault { harm, during }: Fault<B::Harm>) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let bench = B::start(harm, &mut random);
    let project = Project::new(&format!("{}\nlaunch_env: {{SCREEN: lab}}\nreset: data", bench.app()));
    let project = bench.variables().iter().fold(project, |project, (name, value)| project.env(name, value));
    let mut trial = Trial { project: suite(project, None), bench, harm, random };
    let outcome = if during == Work::Run { trial.run() } else { trial.actions() };

    let Trial { project, bench, .. } = trial;
    eventually("the runtime ends", || !bench.runtime_is_running());
    eventually("the target is free", || {
        project.run(&format!("app attach {} --task other", bench.id())).status == 0
    });
    project.run("app detach --task other").ok();
    // A server that the daemon started is the bench's to end.
    drop(bench);
    leaves_no_process(project);
    outcome
}

impl<B: Bench> Trial<B> {
    fn run(&mut self) -> String {
        let Self { project, bench, harm, random } = self;
        let mut run = Background::qa(project, &["--target", &bench.id()]);
        let cases = await_point(project, &mut run, random, || own_daemon(project).is_some());
        // A case takes longer on a device, so the point moves on through its launch, its step and its check.
        thread::sleep(Duration::from_millis(random.u64(..if cases < 4 { 900 } else { 1 })));
        let struck = strike(project, bench, *harm, random, &mut run);
        let ran = run.end();
        assert!([1, 3].contains(&ran.status) && !ran.stderr.contains("panicked"), "{ran:?}");
        let verdicts = check_report(project, None);
        check_files(project);
        format!("{struck} at case {cases}, status {}, {verdicts}", ran.status)
    }

    fn actions(&mut self) -> String {
        let Self { project, bench, harm, random } = self;
        let phone = bench.phone();
        project.run(&format!("qa launch tests --target {}", bench.id())).ok();
        let (before, rest) = ACTIONS.split_at(random.usize(..ACTIONS.len()));
        let act = |line: &&str| drop(project.run(&format!("app {line}")).ok());
        before.iter().for_each(act);

        let mut command = project.command();
        command.arg("app").args(tapproof_protocol::words::split(rest[0]).unwrap()).arg("--json");
        let version = phone.version();
        let mut action = Background::start(project, command);
        if random.bool() {
            // The moment between an input's arrival and its reply is too short to be hit by chance.
            phone.wait_past(version, Instant::now() + Duration::from_secs(60));
        } else {
            thread::sleep(Duration::from_millis(random.u64(..300)));
        }
        let struck = strike(project, bench, *harm, random, &mut action);
        let ran = action.end();

        // Reconnecting also lets an input that was held up arrive.
        eventually("the target is back", || {
            project.run(&format!("app attach {}", bench.id())).status == 0
                && project.run("app reconnect").status == 0
        });
        let done = progress(&phone, before.len());
        let (allowed, said) = promised(&ran);
        assert!(
            allowed.iter().any(|inputs| before.len() + inputs == done),
            "{done} done after {}: {ran:?}",
            rest[0]
        );
        ACTIONS[done..].iter().for_each(act);
        assert_eq!(progress(&phone, ACTIONS.len()), ACTIONS.len());
        project.run("app detach").ok();
        format!("{struck} in `{}`: {said}", rest[0])
    }
}

/// How often the action's input may have arrived, by what the action said.
fn promised(ran: &Ran) -> (&'static [usize], String) {
    let answer: Value = ran.json();
    let code = answer["error"]["code"].as_str().unwrap_or("ok");
    let allowed: &[usize] = match code {
        "ok" => &[1],
        "outcome_unknown" => &[0, 1],
        "target_offline" | "target_stale" | "daemon_unavailable" | "not_attached" => &[0],
        _ => panic!("the app is not at fault: {ran:?}"),
    };
    (allowed, code.into())
}

/// Strikes, and mends after a while. One fault in eight stays until the work has given up.
fn strike<B: Bench>(
    project: &Project,
    bench: &mut B,
    harm: Option<B::Harm>,
    random: &mut fastrand::Rng,
    work: &mut Background<'_>,
) -> &'static str {
    let late = work.has_ended();
    let Some(harm) = harm else {
        if let Some(daemon) = own_daemon(project) {
            signal(daemon, Signal::KILL);
        }
        return if late { "too late" } else { "struck" };
    };
    let lasting = random.u8(..8) == 0;
    let until = Instant::now() + Duration::from_millis(if lasting { 240_000 } else { random.u64(..2500) });
    bench.strike(harm);
    while Instant::now() < until && !work.has_ended() {
        thread::sleep(Duration::from_millis(20));
    }
    let ended = work.has_ended();
    bench.mend(harm);
    assert!(ended || !lasting, "it waits for ever:\n{}", project.read("stderr"));
    match (late, lasting) {
        (true, _) => "too late",
        (_, true) => "struck for good",
        _ => "struck",
    }
}
