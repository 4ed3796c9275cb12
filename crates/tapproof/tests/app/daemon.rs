use std::{
    fs,
    io::Write,
    os::unix::{fs::PermissionsExt, net::UnixStream},
    process::{Command, Stdio},
    thread,
};

use serde_json::json;
use tapproof_protocol::wire::{self, Kind};
use tapproof_testkit::{Ran, TestHome, eventually};

use crate::{attached, code};

fn signal(name: &str, pid: u32) {
    assert!(Command::new("kill").args([name, &pid.to_string()]).status().unwrap().success());
}

fn connect(home: &TestHome) -> UnixStream {
    UnixStream::connect(home.state().join("run/daemon.sock")).unwrap()
}

fn ask_as_another_version(home: &TestHome) -> (Kind, String) {
    let mut socket = connect(home);
    wire::write(&mut socket, Kind::Request, json!({ "build": "99.0.0" }).to_string().as_bytes()).unwrap();
    let (kind, payload) = wire::read(&mut socket).unwrap();
    (kind, String::from_utf8(payload).unwrap())
}

#[test]
fn commands_that_start_at_once_share_one_private_daemon() {
    let home = &TestHome::new();
    thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(|| home.run("start demo").ok()))));
    assert_eq!(home.run("app targets --json").json()["targets"].as_array().unwrap().len(), 8);
    assert_eq!(fs::metadata(home.state()).unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn a_killed_daemon_fails_the_running_command_and_the_next_one_recovers() {
    let home = attached("");
    let waiting = home
        .command()
        .args(["app", "expect", "--text", "Never", "--timeout", "600000", "--json"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    assert_eq!(
        home.run("app status --json").ok().json()["health"]["operable"],
        true,
        "status answers beside a wait"
    );
    signal("-KILL", home.daemon_pid().unwrap());
    let failure = code(&waiting.wait_with_output().unwrap().into());
    assert!(["daemon_unavailable", "not_attached"].contains(&failure.as_str()), "{failure}");
    home.run("start demo").ok();
    home.run("app attach").ok();
}

#[test]
fn another_version_replaces_an_idle_daemon_but_never_a_busy_one() {
    let home = attached("");
    let first = home.daemon_pid();
    assert!(matches!(ask_as_another_version(&home), (Kind::Failed, error) if error.contains("daemon_busy")));
    home.run("stop demo-1").ok();
    assert_eq!(ask_as_another_version(&home).0, Kind::Leaving);
    home.run("app status").ok();
    assert_ne!(home.daemon_pid(), first);
}

#[test]
fn many_clients_are_served_side_by_side() {
    let home = &attached("");
    let idle: Vec<_> = (0..20).map(|_| connect(home)).collect();
    thread::scope(|scope| {
        (0..8).for_each(|_| drop(scope.spawn(|| home.run("app expect --text Coffee --timeout 60000").ok())));
        home.run("app tap --label Shop").ok();
    });
    drop(idle);
    home.run("app status").ok();
}

#[test]
fn junk_on_the_socket_harms_nobody() {
    let home = attached("");
    for junk in [&b"GET / HTTP/1.1\r\n\r\n"[..], b"\0\xff\xff\xff\xff", b"\0\x02\0\0\0{["] {
        connect(&home).write_all(junk).unwrap();
    }
    home.run("app snapshot").ok();
}

#[test]
fn the_daemon_holds_none_of_its_callers_descriptors_or_secrets() {
    let home = TestHome::new();
    let tapproof = home.command();
    let mut shell = Command::new("sh");
    shell.args(["-c", "\"$0\" start demo 7>&1"]).arg(tapproof.get_program());
    // This returns only when every holder of the pipe has closed it.
    Ran::from(shell.env("TAPPROOF_HOME", home.state()).env("API_KEY", "planted-key").output().unwrap()).ok();
    let listed = Ran::from(
        Command::new("ps").args(["eww", "-p", &home.daemon_pid().unwrap().to_string()]).output().unwrap(),
    )
    .ok()
    .stdout;
    assert!(listed.contains("TAPPROOF_HOME=") && !listed.contains("planted-key"), "{listed}");
}

#[test]
fn a_folder_that_is_gone_gets_no_target() {
    let home = TestHome::new();
    home.run("start demo").ok();
    let mut shell = Command::new("sh");
    shell.args(["-c", "mkdir gone && cd gone && rmdir ../gone && \"$0\" app attach demo-1 --json"]);
    shell.arg(home.command().get_program()).current_dir(home.folder());
    let ran =
        Ran::from(shell.env("TAPPROOF_HOME", home.state()).env_remove("TAPPROOF_TASK").output().unwrap());
    assert!(code(&ran) == "io" && ran.stdout.contains("no longer exists"), "{ran:?}");
}

#[test]
fn the_daemon_leaves_when_its_home_is_deleted() {
    let home = attached("");
    let mut socket = connect(&home);
    fs::remove_dir_all(home.state()).unwrap();
    socket.set_nonblocking(true).unwrap();
    eventually("the daemon exits", || std::io::Read::read(&mut socket, &mut [0]).is_ok());
}

#[test]
fn in_a_home_that_is_made_again_the_old_daemon_leaves_and_the_new_one_stays() {
    let home = attached("");
    let (old, mut socket) = (home.daemon_pid().unwrap(), connect(&home));
    // Stopped, it cannot look between the two steps.
    signal("-STOP", old);
    fs::remove_dir_all(home.state()).unwrap();
    let started = home.run("start demo");
    signal("-CONT", old);
    started.ok();
    socket.set_nonblocking(true).unwrap();
    eventually("the old daemon exits", || std::io::Read::read(&mut socket, &mut [0]).is_ok());
    home.run("app attach demo-1").ok();
}

#[test]
#[cfg(target_os = "linux")]
fn ten_thousand_actions_leave_memory_descriptors_and_disk_flat() {
    let home = attached("");
    let process = format!("/proc/{}", home.daemon_pid().unwrap());
    let after = |actions: usize| {
        home.run_with_input("app batch", "tap --label Shop\ntap --label Notes\n".repeat(actions / 2)).ok();
        let status = fs::read_to_string(format!("{process}/status")).unwrap();
        let kilobytes: usize =
            status.split_once("RssAnon:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap();
        let disk = Ran::from(Command::new("du").arg("-sb").arg(home.state()).output().unwrap()).stdout;
        (kilobytes, fs::read_dir(format!("{process}/fd")).unwrap().count(), disk)
    };
    let (warm, used) = (after(1200), after(10_000));
    assert!(used.0 < warm.0 + 2048 && used.1 <= warm.1 + 1 && used.2 == warm.2, "{warm:?} {used:?}");
}
