//! Sockets, permissions and process groups on Linux and macOS.

pub use std::os::unix::net::{UnixListener as Listener, UnixStream as Socket};
use std::{
    fs::{self, DirBuilder, Permissions},
    io,
    os::unix::{
        fs::{DirBuilderExt, MetadataExt, PermissionsExt},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use process_wrap::std::{CommandWrap, ProcessGroup, ProcessSession};

/// Makes sure that the folder exists, is this user's, and is closed to all others.
pub fn make_private_folder(path: &Path) -> io::Result<()> {
    let found = match fs::metadata(path) {
        Ok(found) => found,
        Err(_) => {
            DirBuilder::new().recursive(true).mode(0o700).create(path).and_then(|()| fs::metadata(path))?
        }
    };
    if !found.is_dir() || found.uid() != rustix::process::geteuid().as_raw() {
        return Err(io::Error::other(format!("{} is not a folder of this user", path.display())));
    }
    if found.mode() & 0o077 != 0 {
        fs::set_permissions(path, Permissions::from_mode(0o700))?;
    }
    Ok(())
}

#[expect(clippy::unnecessary_wraps, reason = "Windows has none")]
pub fn new_file_permissions() -> Option<Permissions> {
    Some(Permissions::from_mode(0o666))
}

/// Not `TMPDIR`: that is long on macOS, and clients and the daemon may disagree on it.
pub fn short_folder() -> PathBuf {
    "/tmp".into()
}

/// A command that runs `script` in the system's shell.
pub fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(script);
    command
}

/// The command in a group of its own, so that killing it ends its children too.
pub fn grouped(command: Command) -> CommandWrap {
    let mut command = CommandWrap::from(command);
    command.wrap(ProcessGroup::leader());
    command
}

/// Kills a process group if this process dies first, however it dies. Dropping it lets the group live.
pub struct Tether(Option<Child>);

impl Tether {
    pub fn new(group: u32) -> Self {
        // Nothing is ever written to the pipe, so the read ends only when this process does.
        let mut watcher = shell(&format!("read -r _; kill -s KILL -- -{group}"));
        watcher.env_clear().stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Self(watcher.process_group(0).spawn().ok())
    }
}

impl Drop for Tether {
    fn drop(&mut self) {
        if let Some(watcher) = &mut self.0 {
            let _ = watcher.kill().and_then(|()| watcher.wait());
        }
    }
}

/// The command cut loose from this terminal, so that it outlives its caller.
pub fn detached(command: Command) -> CommandWrap {
    let mut command = CommandWrap::from(command);
    command.wrap(ProcessSession);
    command
}

/// Closes every descriptor above standard error. A caller's pipe that the daemon held open would hang
/// whoever reads it. Call this first in the process, before anything is opened.
#[expect(unsafe_code, reason = "inherited descriptors have no owner that could close them")]
pub fn close_inherited_descriptors() {
    let entries = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<i32> = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    // The listing's own descriptor is among them, and is closed by now.
    for descriptor in open.into_iter().filter(|fd| *fd > 2 && fs::metadata(format!("/dev/fd/{fd}")).is_ok()) {
        // SAFETY: it is open, and nothing in this process has opened or wrapped it.
        unsafe { rustix::io::close(descriptor) };
    }
}
