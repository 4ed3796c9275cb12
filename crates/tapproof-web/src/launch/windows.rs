//! Handing the pipes to Chromium on Windows, where it takes them as inherited handles.

use std::{
    io,
    os::windows::io::{AsRawHandle, RawHandle},
    path::Path,
    process::{Command, Stdio},
};

use tapproof_protocol::Environment;

use super::Pipes;

const HANDLE_FLAG_INHERIT: u32 = 1;

#[expect(unsafe_code, reason = "the standard library cannot make a handle inheritable")]
#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
}

pub fn command(
    program: &Path,
    _profile: &Path,
    environment: &Environment,
    pipes: &Pipes,
) -> io::Result<Command> {
    let handles = [pipes.commands.as_raw_handle(), pipes.replies.as_raw_handle()];
    for handle in handles {
        if SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) == 0 {
            return Err(io::Error::last_os_error());
        }
    }
    let mut command = environment.command(program);
    command.arg(format!("--remote-debugging-io-pipes={},{}", handles[0].addr(), handles[1].addr()));
    command.stdin(Stdio::null()).stdout(Stdio::null());
    Ok(command)
}
