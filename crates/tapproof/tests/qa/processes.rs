//! A run in the background, and signals for the processes that a test has started.

use std::{
    fs::{self, File},
    process::{Child, Command},
    time::{Duration, Instant},
};

use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use tapproof_testkit::Ran;

use crate::project::Project;

pub fn signal(pid: u32, signal: Signal) {
    let _ = kill_process(Pid::from_raw(pid.cast_signed()).unwrap(), signal);
}

/// A zombie has ended, even if nobody has asked for its status yet.
pub fn is_alive(pid: &str) -> bool {
    let zombie =
        fs::read_to_string(format!("/proc/{}/stat", pid.trim())).is_ok_and(|stat| stat.contains(") Z "));
    !zombie && test_kill_process(Pid::from_raw(pid.trim().parse().unwrap()).unwrap()).is_ok()
}

pub struct Background<'a> {
    project: &'a Project,
    pub child: Child,
}

impl<'a> Background<'a> {
    pub fn start(project: &'a Project, mut command: Command) -> Self {
        let file = |name: &str| File::create(project.folder().join(name)).unwrap();
        Self { project, child: command.stdout(file("stdout")).stderr(file("stderr")).spawn().unwrap() }
    }

    pub fn qa(project: &'a Project, flags: &[&str]) -> Self {
        let mut command = project.command();
        command.args(["qa", "run", "tests", "--json", "--out", "results"]).args(flags);
        Self::start(project, command)
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    /// Fails the test if the run hangs.
    #[track_caller]
    pub fn end(mut self) -> Ran {
        let began = Instant::now();
        while !self.has_ended() {
            assert!(began.elapsed() < Duration::from_mins(5), "it hangs:\n{}", self.project.read("stderr"));
            std::thread::sleep(Duration::from_millis(20));
        }
        let status = self.child.wait().unwrap().code().unwrap_or(-1);
        Ran { status, stdout: self.project.read("stdout"), stderr: self.project.read("stderr") }
    }
}

impl Drop for Background<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
