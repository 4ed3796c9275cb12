//! Child processes, private folders and atomic writes.
#![cfg(unix)]

use std::{fs, os::unix::fs::PermissionsExt, thread, time::Duration};

use tapproof_host::{
    Cancel, Deadline, Home, digest, os,
    process::{self, Ending},
    write_atomically,
};

fn run(script: &str, input: &[u8], deadline: Deadline, cancel: &Cancel) -> process::Finished {
    process::run(os::shell(script), input, deadline, cancel).unwrap()
}

fn is_running(pid: &str) -> bool {
    let state = run(&format!("ps -o stat= -p {pid}"), b"", Deadline::after_ms(60_000), &Cancel::default())
        .stdout_text();
    !state.trim().is_empty() && !state.trim().starts_with('Z')
}

#[test]
fn input_larger_than_a_pipe_comes_back_whole() {
    let input = vec![b'x'; 1 << 20];
    let finished = run("cat; echo oops >&2; exit 3", &input, Deadline::after_ms(60_000), &Cancel::default());
    assert!(matches!(finished.ending, Ending::Exited(status) if status.code() == Some(3)));
    assert!(finished.stdout == input && finished.stderr == b"oops\n");
}

#[test]
fn a_command_that_hangs_is_ended_with_its_children() {
    let finished = run("sleep 600 & echo $!; wait", b"", Deadline::after_ms(2000), &Cancel::default());
    assert_eq!(finished.ending, Ending::TimedOut);
    let pid = finished.stdout_text().trim().parse::<u32>().unwrap().to_string();
    assert!((0..600).any(|_| {
        thread::sleep(Duration::from_millis(20));
        !is_running(&pid)
    }));
}

#[test]
fn a_cancelled_command_ends() {
    let cancel = Cancel::default();
    cancel.raise();
    assert_eq!(run("sleep 600", b"", Deadline::after_ms(600_000), &cancel).ending, Ending::Cancelled);
}

#[test]
fn a_server_left_by_a_finished_command_neither_blocks_nor_dies() {
    let finished = run("sleep 60 & echo $!", b"", Deadline::after_ms(50_000), &Cancel::default());
    let pid = finished.stdout_text();
    assert!(finished.succeeded() && is_running(pid.trim()));
    run(&format!("kill {pid}"), b"", Deadline::after_ms(60_000), &Cancel::default());
}

#[test]
fn a_deep_home_gets_a_short_private_socket_path_of_its_own() {
    let root = tempfile::tempdir().unwrap();
    let sockets =
        ["a", "b"].map(|name| Home::at(root.path().join(name.repeat(150))).socket("daemon.sock").unwrap());
    assert_ne!(sockets[0], sockets[1]);
    for socket in sockets {
        let folder = socket.parent().unwrap();
        assert!(socket.as_os_str().len() <= 103);
        assert_eq!(fs::metadata(folder).unwrap().permissions().mode() & 0o777, 0o700);
        fs::remove_dir(folder).unwrap();
    }
}

#[test]
fn an_atomic_write_keeps_a_link_and_leaves_nothing_else() {
    let root = tempfile::tempdir().unwrap();
    let (file, link) = (root.path().join("new/map.md"), root.path().join("link.md"));
    write_atomically(&file, "old").unwrap();
    std::os::unix::fs::symlink(&file, &link).unwrap();
    write_atomically(&link, "new").unwrap();
    assert_eq!(fs::read_to_string(&file).unwrap(), "new");
    assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn a_digest_is_sha_256() {
    assert!(digest("abc").starts_with("ba7816bf8f01cfea"));
}
