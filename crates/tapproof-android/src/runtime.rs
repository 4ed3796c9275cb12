//! What the two control runtimes have in common.

use tapproof_protocol::{Code, Deadline, Error, Key, Result};
use tapproof_screen::text::Quoted;
use tapproof_surface::{FrameSink, Input, MirrorGuard, Runtime};

use crate::{adb::Device, tree::raw::Display};

/// Views report a running animation with gaps of up to 190 ms.
pub const QUIET: std::time::Duration = std::time::Duration::from_millis(200);
/// Android's longest setting for "touch and hold" is 1.5 s, and its usual one 0.4 s.
pub const LONG_PRESS_MS: u32 = 800;

pub trait Control: Send + Sync {
    fn describe(&self) -> Runtime;
    fn display(&self, deadline: Deadline) -> Result<Display>;
    fn send(&self, input: &Input<'_>, deadline: Deadline) -> Result<()>;
    /// A PNG, or `None` if the system gave no picture.
    fn picture(&self, deadline: Deadline) -> Result<Option<Vec<u8>>>;
    fn wait_for_change(&self, deadline: Deadline);

    fn mirror(&self, _sink: FrameSink) -> Option<MirrorGuard> {
        None
    }

    fn alive(&self) -> Result<()> {
        Ok(())
    }
}

pub const fn key_code(key: Key) -> u16 {
    match key {
        Key::Home => 3,
        Key::Back => 4,
        Key::Up => 19,
        Key::Down => 20,
        Key::Left => 21,
        Key::Right => 22,
        Key::VolumeUp => 24,
        Key::VolumeDown => 25,
        Key::Tab => 61,
        Key::Space => 62,
        Key::Enter => 66,
        Key::Delete => 67,
        Key::PageUp => 92,
        Key::PageDown => 93,
        Key::Escape => 111,
        Key::AppSwitch => 187,
    }
}

/// A device has one `UiAutomation` slot, and Android does not say who has it. The known holders are looked for.
pub fn held_elsewhere(device: &Device, deadline: Deadline) -> Error {
    const HOLDERS: [&str; 6] =
        ["uiautomator", "maestro", "appium", "agentdevice", "devicekit", "tapproof-helper"];
    let names = device.run(&["ps", "-A", "-o", "NAME"], deadline).map_or_default(|output| output.text);
    let holder = names.lines().map(str::trim).find(|name| HOLDERS.iter().any(|holder| name.contains(holder)));
    let suspect = holder.map_or_default(|name| format!(", probably the process {}", Quoted(name)));
    Code::RuntimeBusy.error(format!("another tool holds UiAutomation on {}{suspect}", device.serial))
}

pub fn injection_denied() -> Error {
    Code::Unsupported.error("this device does not let adb send input").next(
        "Ask the phone's owner to turn on \"USB debugging (Security settings)\" in the developer options, and \
         to restart it.",
    )
}
