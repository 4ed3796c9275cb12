use std::{fs, process::Stdio, thread};

use tapproof_testkit::{Ran, TestHome, eventually};

use crate::{attached, code};

#[test]
fn of_twenty_tasks_that_race_for_a_target_exactly_one_wins() {
    let home = &TestHome::new();
    home.run("start demo").ok();
    let results: Vec<Ran> = thread::scope(|scope| {
        let racers: Vec<_> = (0..20)
            .map(|n| scope.spawn(move || home.run(&format!("app attach demo-1 --json --task t{n}"))))
            .collect();
        racers.into_iter().map(|racer| racer.join().unwrap()).collect()
    });
    let (won, lost): (Vec<_>, Vec<_>) = results.iter().partition(|ran| ran.status == 0);
    assert_eq!(won.len(), 1);
    for ran in lost {
        assert_eq!(
            (code(ran).as_str(), &ran.json()["error"]["owner"]),
            ("target_in_use", &won[0].json()["task"])
        );
    }
}

#[test]
fn another_task_can_neither_end_the_owner_nor_stop_its_target() {
    let home = attached("");
    let owner = home.run("task list --json").json()["tasks"][0]["task"].to_string();
    assert_eq!(code(&home.run(&format!("task end {owner} --task other --json"))), "approval_required");
    assert_eq!(
        code(&home.run_with_input(&format!("task end {owner} --task other --json"), "y\n")),
        "approval_required"
    );
    assert_eq!(code(&home.run("stop demo-1 --task other --json")), "target_in_use");
    home.run("task end").ok();
    home.run("app attach --task other").ok();
}

#[test]
fn a_task_has_one_target_and_detaching_leaves_the_app_running() {
    let home = attached("");
    home.run("app tap --label Shop").ok();
    home.run("start demo").ok();
    assert_eq!(code(&home.run("app attach demo-2 --json")), "already_attached");
    home.run("app detach").ok();
    assert_eq!(code(&home.run("app attach --json")), "ambiguous_target");
    assert!(home.run("app attach demo-1").ok().stdout.contains("Coffee"));
    assert_eq!(code(&home.run("stop emulator-5554 --json")), "target_not_found");
}

#[test]
fn a_task_is_its_work_tree_and_ends_with_it() {
    let home = TestHome::new();
    home.write("tree/.git", "");
    home.write("tree/src/file", "");
    home.run("start demo").ok();
    let run_in = |folder: &str, verb: &str| {
        Ran::from(
            home.command().current_dir(home.folder().join(folder)).args(["app", verb]).output().unwrap(),
        )
    };
    run_in("tree/src", "attach").ok();
    run_in("tree", "snapshot").ok();
    assert_eq!(code(&home.run("app attach --json")), "target_in_use");
    fs::remove_dir_all(home.folder().join("tree")).unwrap();
    home.run("app attach").ok();
}

#[test]
fn a_borrowed_target_can_be_read_but_not_operated_or_reconnected_until_the_run_is_gone() {
    let home = attached("");
    home.write("qa-suite.md", "---\nsuite: S\napp_sample: true\n---\n");
    home.write(
        "cases/A.md",
        "---\nid: A\ntitle: A\n---\n## Steps\n- `wait --text Never --timeout 100000`\n## Expected\n- `expect --text Never`\n",
    );
    let mut run = home.command().args(["qa", "run", "qa-suite.md"]).stderr(Stdio::null()).spawn().unwrap();
    eventually("the run has the target", || home.run("task list").stdout.contains("(qa run)"));
    let answers =
        ["snapshot", "tap --label Shop", "reconnect"].map(|line| home.run(&format!("app {line} --json")));
    run.kill().and_then(|()| run.wait()).unwrap();
    assert_eq!(
        answers.map(|ran| ran.json()["error"]["code"].as_str().unwrap_or("ok").to_owned()),
        ["ok", "target_in_use", "target_in_use"]
    );
    eventually("the task has it back", || home.run("app tap --label Shop").status == 0);
}

#[test]
fn two_homes_never_meet() {
    let (_first, second) = (attached(""), TestHome::new());
    assert_eq!(code(&second.run("app attach demo-1 --json")), "target_not_found");
}

#[test]
fn approvals_of_format_1_open_and_newer_ones_are_left_alone() {
    let home = TestHome::new();
    let stored = include_str!("approvals-1.json");
    let file = home.state().join("approvals.json");
    fs::create_dir_all(home.state()).and_then(|()| fs::write(&file, stored)).unwrap();
    assert_eq!(home.run("approvals list --json").ok().json()["approvals"][0]["name"], "Pixel 8");
    home.run("approvals revoke 3A091FDJH00123").ok();
    assert_eq!(home.run("approvals list").ok().stdout, "no phone is approved\n");
    let newer = stored.replace("\"formatVersion\": 1", "\"formatVersion\": 2");
    fs::write(&file, &newer).unwrap();
    assert_eq!(code(&home.run("approvals revoke 3A091FDJH00123 --json")), "bad_file");
    assert_eq!(fs::read_to_string(&file).unwrap(), newer);
}
