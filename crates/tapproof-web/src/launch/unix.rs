//! Handing the pipes to Chromium on Linux and macOS.

use std::{io, path::Path, process::Command};

use tapproof_protocol::Environment;

use super::Pipes;

/// Chromium wants its pipes as descriptors 3 and 4. The shell puts them there, then outlives even a killed
/// daemon to remove the profile once the browser has gone.
const KEEPER: &str = r#"exec 3<&0 4>&1 </dev/null >/dev/null
"$@" &
exec 3<&- 4>&-
wait $!
rm -rf -- "$0" || { sleep 1; rm -rf -- "$0"; }"#;

pub fn command(
    program: &Path,
    profile: &Path,
    environment: &Environment,
    pipes: &Pipes,
) -> io::Result<Command> {
    let mut command = environment.command("/bin/sh");
    command.args(["-c", KEEPER]).args([profile, program]);
    command.stdin(pipes.commands.try_clone()?).stdout(pipes.replies.try_clone()?);
    // Chromium refuses to start as root with its sandbox on.
    if rustix::process::geteuid().is_root() {
        command.arg("--no-sandbox");
    }
    Ok(command)
}
