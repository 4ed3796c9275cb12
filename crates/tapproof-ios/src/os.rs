//! All that differs between operating systems.

use tapproof_host::process::Child;

pub const IS_MAC: bool = cfg!(target_os = "macos");

/// Sends SIGTERM, and says whether it was sent.
#[cfg(unix)]
pub fn ask_to_end(child: &mut Child) -> bool {
    const SIGTERM: i32 = 15;
    child.process().signal(SIGTERM).is_ok()
}

#[cfg(not(unix))]
pub fn ask_to_end(_: &mut Child) -> bool {
    false
}
