//! The part of a client's environment that the daemon may use on its behalf.

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    path::{Path, PathBuf},
    process::Command,
};

use serde::{Deserialize, Serialize};
use tapproof_host::Home;

/// Named one by one, so that no key or password reaches the daemon or what it starts.
const VARIABLES: &str = "PATH HOME USER LANG LC_ALL TZ TMPDIR BROWSER DISPLAY WAYLAND_DISPLAY XAUTHORITY \
    XDG_RUNTIME_DIR XDG_CURRENT_DESKTOP DBUS_SESSION_BUS_ADDRESS FONTCONFIG_PATH LD_LIBRARY_PATH \
    SystemRoot PATHEXT TEMP TMP USERPROFILE APPDATA LOCALAPPDATA ProgramFiles ProgramFiles(x86) \
    TAPPROOF_BROWSER TAPPROOF_ADB TAPPROOF_IDB_COMPANION TAPPROOF_ANDROID_RUNTIME DEVELOPER_DIR \
    ADB_SERVER_SOCKET ADB_EMU ADB_USB ADB_MDNS ADB_VENDOR_KEYS ANDROID_ADB_SERVER_ADDRESS ANDROID_ADB_SERVER_PORT \
    ANDROID_SERIAL ANDROID_HOME ANDROID_SDK_ROOT ANDROID_USER_HOME";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Environment {
    /// The state folder.
    pub home: PathBuf,
    /// The client's current folder.
    pub folder: PathBuf,
    pub variables: BTreeMap<String, String>,
}

impl Environment {
    /// This process's environment.
    pub fn capture(home: &Home) -> Self {
        let set =
            |name: &str| Some((name.to_owned(), std::env::var(name).ok().filter(|value| !value.is_empty())?));
        Self {
            home: home.path().into(),
            folder: std::env::current_dir().unwrap_or_default(),
            variables: VARIABLES.split_whitespace().filter_map(set).collect(),
        }
    }

    pub fn home(&self) -> Home {
        Home::at(&self.home)
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    /// Where the client's PATH finds a program. A path is taken from the client's folder.
    pub fn find(&self, program: impl AsRef<OsStr>) -> Option<PathBuf> {
        which::which_in(program, self.variable("PATH"), &self.folder).ok()
    }

    /// A command that runs with these variables and no others.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().envs(&self.variables);
        command
    }
}
