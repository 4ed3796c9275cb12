//! Setup, teardown and hooks, and what ends them.

use rustix::process::Signal;
use tapproof_testkit::eventually;

use crate::{
    processes::{Background, is_alive, signal},
    project::{Outcome, Project},
};

const HANGS: &str =
    "hooks: {slow: 'sleep 600 & echo $! > new; mv new child; wait'}\nteardown: echo down >> log";

fn hanging(front_matter: &str) -> Project {
    Project::lab(HANGS).case("A", front_matter, &["capture X --run slow"], &["--text Lab"]).count("B", "", 1)
}

/// The id of the hook's child, once it has one.
fn child_of_hook(project: &Project) -> String {
    eventually("the hook starts", || !project.read("tests/child").is_empty());
    project.read("tests/child")
}

#[test]
fn setup_and_teardown_nest_and_a_retry_repeats_all_of_it() {
    let commands = |name: &str| format!("setup: echo +{name} >> log\nteardown: echo -{name} >> log");
    let preset =
        format!("precondition_presets:\n  ready:\n    {}", commands("preset").replace('\n', "\n    "));
    let project = Project::lab(&format!("{}\n{preset}", commands("suite"))).count(
        "A",
        &format!("{}\npreconditions: [ready]\nretry: 1", commands("case")),
        9,
    );
    project.qa("").is(1, "fail");
    assert_eq!(project.read("tests/log"), "+suite\n+preset\n+case\n-case\n-preset\n-suite\n".repeat(2));
}

#[test]
fn a_failed_setup_is_inconclusive_and_a_failed_teardown_is_a_warning() {
    let project = Project::lab("teardown: echo down >> log")
        .count("A", "setup: echo no database >&2; exit 7", 1)
        .count("B", "teardown: exit 4", 1);
    let outcome = project.qa("").is(3, "inconclusive pass").because("A", "no database");
    assert!(outcome.case("B")["warnings"][0].as_str().unwrap().contains("exit 4"));
    assert_eq!(project.read("tests/log"), "down\ndown\n");
}

#[test]
fn a_value_stays_data_in_steps_and_in_commands() {
    let value = "--label \"a\" 'b' \\n $(touch hacked) `touch hacked` ${UNIQUE};\n東京 🗼";
    let steps = ["open-url pocket://lab/fields", "capture COPY --run copy", "fill --label Story '${COPY}'"];
    let project =
        Project::lab("hooks: {copy: 'printf \"%s\\n\" \"${VALUE}\"'}\nteardown: printf %s \"$COPY\" > seen")
            .case("A", "", &steps, &["--label Story --value '${VALUE}'"]);
    Outcome::from(project.run_args(["qa", "run", "tests", "--json", "--var", &format!("VALUE={value}")]))
        .is(0, "pass");
    assert_eq!(project.read("tests/seen"), value);
    assert!(!project.folder().join("tests/hacked").exists());
}

#[test]
fn a_hook_that_fails_or_prints_nothing_is_inconclusive() {
    Project::lab("hooks: {fails: 'echo mailbox is full; false', silent: 'true'}")
        .case("A", "", &["capture X --run fails"], &["--not-text '${X}'"])
        .case("B", "", &["capture X --run silent"], &["--not-text '${X}'"])
        .qa("")
        .is(3, "inconclusive inconclusive")
        .because("A", "mailbox is full")
        .because("B", "0 bytes");
}

#[test]
fn a_hook_that_hangs_is_ended_with_its_children_at_the_cases_timeout() {
    let project = hanging("timeout_seconds: 15");
    project.qa("").is(3, "inconclusive pass").because("A", "did not end in time");
    let child = child_of_hook(&project);
    eventually("the child ends", || !is_alive(&child));
    assert_eq!(project.read("tests/log"), "down\ndown\n");
}

#[test]
fn ctrl_c_runs_teardown_frees_the_target_and_writes_the_report() {
    let project = hanging("");
    let phone = project.phone(&[]);
    let run = Background::qa(&project, &["--target", &phone]);
    let child = child_of_hook(&project);
    signal(run.child.id(), Signal::INT);

    let outcome = Outcome::from(run.end()).is(3, "inconclusive skipped");
    assert_eq!(project.read("results/report.json"), outcome.ran.stdout);
    assert_eq!(project.read("tests/log"), "down\n");
    eventually("the child ends", || !is_alive(&child));
    project.run(&format!("app attach {phone} --task other")).ok();
}

#[test]
fn a_killed_run_leaves_no_hook_behind_and_no_target_locked() {
    let project = hanging("");
    let phone = project.phone(&[]);
    let run = Background::qa(&project, &["--target", &phone]);
    let child = child_of_hook(&project);
    drop(run);
    eventually("the child ends", || !is_alive(&child));
    eventually("the phone is free", || project.run(&format!("app attach {phone} --task other")).status == 0);
}

#[test]
fn a_killed_daemon_costs_one_case() {
    let kill = "hooks: {kill: 'kill -9 $(cat \"$TAPPROOF_HOME/run/daemon.pid\"); echo done'}";
    Project::lab(kill)
        .case("A", "", &["tap --label Count", "capture X --run kill"], &["--text 'Taps: 1'"])
        .count("B", "", 1)
        .qa("")
        .is(3, "inconclusive pass")
        .because("A", "dropped out");
}

#[test]
fn exploring_tears_down_what_it_set_up() {
    let project =
        Project::pocket("setup: echo $UNIQUE >> made\nteardown: echo $UNIQUE >> removed").count("A", "", 1);
    project.run("qa readiness --max-actions 2");
    assert!(project.read("tests/made").trim().len() > 3);
    assert_eq!(project.read("tests/made"), project.read("tests/removed"));
}

#[test]
fn a_run_that_cannot_start_leaves_no_earlier_proposal_to_accept() {
    let project = Project::lab("").count("A", "", 1);
    project.qa("--frozen --out out").is(0, "pass");
    assert_ne!(project.read("out/proposed/proposal.json"), "");
    project.qa("--frozen --out out --target nothing");
    assert_eq!(project.run("qa accept out").status, 2);
}
