//! Finding a browser of the Chromium family.

use std::path::{Path, PathBuf};

use tapproof_protocol::{Code, Environment, Result};

/// The headless shell comes first: it starts in a third of the time and reacts sooner.
const ON_PATH: &[&str] = &[
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "chrome",
    "microsoft-edge",
    "msedge",
];

const INSTALLED: &[&str] = &[
    "Google Chrome.app/Contents/MacOS/Google Chrome",
    "Chromium.app/Contents/MacOS/Chromium",
    "Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "google/chrome/chrome",
];

pub fn find(environment: &Environment) -> Result<PathBuf> {
    if let Some(named) = environment.variable("TAPPROOF_BROWSER") {
        return environment.find(named).ok_or_else(|| {
            Code::ToolMissing
                .error(format!("TAPPROOF_BROWSER names {named}, which is not a program"))
                .next("Set TAPPROOF_BROWSER to the path of Chrome or Chromium, or unset it.")
        });
    }
    let windows =
        ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"].map(|name| environment.variable(name));
    let mut folders: Vec<PathBuf> = vec!["/Applications".into(), "/opt".into()];
    folders.extend(environment.variable("HOME").map(|home| Path::new(home).join("Applications")));
    folders.extend(windows.into_iter().flatten().map(PathBuf::from));
    let installed = || {
        let mut places =
            INSTALLED.iter().flat_map(|program| folders.iter().map(move |folder| folder.join(program)));
        places.find(|path| path.is_file())
    };
    ON_PATH.iter().find_map(|name| environment.find(name)).or_else(installed).ok_or_else(|| {
        Code::ToolMissing.error("no Chrome, Chromium or Edge was found").next(
            "Install one (on Debian: `sudo apt-get install chromium-headless-shell`), or set TAPPROOF_BROWSER to its path.",
        )
    })
}
