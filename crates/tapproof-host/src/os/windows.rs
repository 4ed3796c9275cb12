//! Sockets, permissions and process groups on Windows.

use std::{
    fs::{self, Permissions},
    io,
    os::windows::process::CommandExt,
    path::{Path, PathBuf},
    process::Command,
};

use process_wrap::std::{CommandWrap, JobObject};
pub use uds_windows::{UnixListener as Listener, UnixStream as Socket};

/// Folders under the user's profile inherit its access list, which is closed to other users.
pub fn make_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub fn new_file_permissions() -> Option<Permissions> {
    None
}

pub fn short_folder() -> PathBuf {
    std::env::temp_dir()
}

/// A command that runs `script` in the system's shell.
pub fn shell(script: &str) -> Command {
    let mut command = Command::new("cmd");
    command.args(["/d", "/s", "/c"]).raw_arg(format!("\"{script}\""));
    command
}

/// The command in a job of its own, so that killing it ends its children too.
pub fn grouped(command: Command) -> CommandWrap {
    let mut command = CommandWrap::from(command);
    command.wrap(JobObject);
    command
}

/// On Windows a child outlives a process that is killed outright.
pub struct Tether;

impl Tether {
    pub fn new(_group: u32) -> Self {
        Self
    }
}

/// The command cut loose from this console, so that it outlives its caller.
pub fn detached(mut command: Command) -> CommandWrap {
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x0000_0200;
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
    CommandWrap::from(command)
}

/// Windows has no list of inherited handles to walk.
pub fn close_inherited_descriptors() {}
