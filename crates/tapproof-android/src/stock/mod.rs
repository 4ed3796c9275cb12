//! The runtime on Android's stock tools, for a device where the helper cannot start.

pub mod dump;

use std::{io, thread, time::Duration};

use tapproof_protocol::{Capability, Code, Deadline, Key, Result};
use tapproof_screen::{Node, Point, Role, Screen, States};
use tapproof_surface::{Input, Runtime};

use crate::{
    adb::{Device, shell},
    runtime::{self, Control, LONG_PRESS_MS, QUIET, key_code},
    tree::{
        self,
        raw::{Display, Flags, Raw, Window},
    },
    windows::Windows,
};

const MOVE_END: u16 = 123;
const FORWARD_DELETE: u16 = 112;
/// How much is deleted from a password field, whose length is not kept.
const LONGEST_PASSWORD: usize = 256;
/// The slot frees up about 200 ms after its holder dies, and that may be our own helper.
const SLOT_WAIT: Duration = Duration::from_secs(2);

pub struct Stock {
    pub device: Device,
    /// Why the helper is not in use.
    pub reason: String,
}

impl Control for Stock {
    fn describe(&self) -> Runtime {
        use Capability::{DoubleTap, RawTouch, SetValue, UnicodeText};
        let lacking = [DoubleTap, UnicodeText, SetValue, RawTouch];
        Runtime {
            name: "stock".into(),
            note: Some(self.reason.clone()),
            capabilities: Capability::ALL.iter().copied().filter(|can| !lacking.contains(can)).collect(),
            quiet: QUIET,
        }
    }

    fn display(&self, deadline: Deadline) -> Result<Display> {
        let dump = dump::parse(&self.dump(deadline)?);
        let windows = Windows::read(&self.device, deadline)?;
        let mut display = Display { awake: windows.awake, keyguard: windows.keyguard, ..Display::default() };
        if !windows.awake {
            return Ok(display);
        }
        let dump = dump?;
        let size = dump::parse_size(&self.device.run(&["wm", "size"], deadline)?.text);
        let (width, height) = size.ok_or_else(|| Code::TreeUnreadable.error("`wm size` gave no size"))?;
        (display.width, display.height) = if dump.sideways { (height, width) } else { (width, height) };
        // The dump has only the active window. The others matter for what they cover.
        display.windows.extend(windows.visible().filter_map(|window| {
            let kind = match &*window.title {
                "InputMethod" => Window::KEYBOARD,
                "StatusBar" | "NavigationBar" | "NavigationBar0"
                    if window.bounds.area() < dump.window.bounds.area() / 4.0 =>
                {
                    Window::SYSTEM
                }
                _ => return None,
            };
            let root =
                Raw { bounds: window.bounds, flags: Flags::VISIBLE | Flags::ENABLED, ..Raw::default() };
            Some(Window { kind, bounds: window.bounds, nodes: vec![root], ..Window::default() })
        }));
        display.windows.push(dump.window);
        Ok(display)
    }

    fn send(&self, input: &Input<'_>, deadline: Deadline) -> Result<()> {
        let lacks = |what: &str| Err(Code::Unsupported.error(format!("Android's stock tools cannot {what}")));
        let commands = match *input {
            Input::Tap(at) => vec![tap(at)],
            Input::LongPress(at) => vec![swipe(at, at, LONG_PRESS_MS)],
            // `input` cannot rest the finger before it lifts; a slow swipe is the nearest thing.
            Input::Swipe { from, to, fling } => vec![swipe(from, to, if fling { 120 } else { 900 })],
            Input::Key(key) => vec![keys([key_code(key)])],
            Input::HideKeyboard => vec![keys([key_code(Key::Back)])],
            Input::Type(text) => typing(text)?,
            Input::SetText { text, .. } if text.contains('\n') => {
                return lacks("put a line break in a field");
            }
            Input::SetText { node, at, text } => {
                let typing = typing(text)?;
                self.focus(node, at, deadline)?;
                clearing(node).into_iter().chain(typing).collect()
            }
            Input::DoubleTap(_) => return lacks("tap twice quickly enough"),
            Input::SetValue { .. } => return lacks("read or set a slider's value"),
            Input::Touch(..) => return lacks("follow a finger"),
        };
        self.input(&commands, deadline)
    }

    fn picture(&self, deadline: Deadline) -> Result<Option<Vec<u8>>> {
        let output = self.device.exec("screencap -p", io::empty(), deadline)?;
        // With several displays a warning comes first.
        Ok(output.array_windows().position(|start| start == b"\x89PNG").map(|start| output[start..].to_vec()))
    }

    fn wait_for_change(&self, deadline: Deadline) {
        thread::sleep(deadline.remaining().min(Duration::from_millis(50)));
    }
}

impl Stock {
    fn dump(&self, deadline: Deadline) -> Result<String> {
        let patience = deadline.within(SLOT_WAIT);
        loop {
            // /dev/tty needs the terminal that only `exec:` gives.
            let output = self.device.exec("uiautomator dump /dev/tty", io::empty(), deadline)?;
            let output = String::from_utf8_lossy_owned(output);
            if output.contains("<hierarchy") || !self.is_held(&output, deadline)? {
                return Ok(output);
            } else if patience.passed() {
                return Err(runtime::held_elsewhere(&self.device, deadline));
            }
            self.wait_for_change(patience);
        }
    }

    /// The tool is killed without a word when the slot is taken, but also now and then for other reasons.
    fn is_held(&self, output: &str, deadline: Deadline) -> Result<bool> {
        Ok(output.contains("already registered")
            || matches!(output.trim(), "" | "Killed")
                && self.device.run(&["dumpsys", "accessibility"], deadline)?.text.contains("Ui Automation["))
    }

    fn input(&self, commands: &[String], deadline: Deadline) -> Result<()> {
        if commands.is_empty() {
            return Ok(());
        }
        match self.device.script(&commands.join(" && "), deadline)?.complaint() {
            None => Ok(()),
            Some(why) if why.contains("INJECT_EVENTS") => Err(runtime::injection_denied()),
            Some(why) => Err(Code::RuntimeFailed.error(format!("`input` failed: {why}"))),
        }
    }

    /// Keys go to whatever has the focus, so none is sent until a read shows that this field has it.
    fn focus(&self, field: &Node, at: Point, deadline: Deadline) -> Result<()> {
        if field.is(States::FOCUSED) {
            return Ok(());
        }
        self.input(&[tap(at)], deadline)?;
        for _ in 0..3 {
            let screen = match self.display(deadline).and_then(|display| tree::interpret(&display)) {
                Ok(reading) => reading.screen,
                Err(error) if error.code == Code::TreeUnreadable => continue,
                Err(error) => return Err(error),
            };
            let named = field.id.is_some() || !field.label.is_empty();
            let is_field = |node: &Node| {
                node.role == Role::Textbox
                    && node.id == field.id
                    && node.is(States::SECURE) == field.is(States::SECURE)
                    && (node.bounds.contains(at) || named && node.label == field.label)
            };
            if screen.focused().is_some_and(|index| is_field(&screen.nodes()[index])) {
                return Ok(());
            }
        }
        Err(Code::NoEffect.error("the field did not take the focus when it was tapped, so nothing was typed"))
    }
}

fn tap(at: Point) -> String {
    format!("input tap {:.0} {:.0}", at.x.floor(), at.y.floor())
}

fn swipe(from: Point, to: Point, milliseconds: u32) -> String {
    format!("input swipe {:.0} {:.0} {:.0} {:.0} {milliseconds}", from.x, from.y, to.x, to.y)
}

fn keys(codes: impl IntoIterator<Item = u16>) -> String {
    codes.into_iter().fold("input keyevent".into(), |line, code| line + " " + &code.to_string())
}

/// The end key reaches only the end of a line, so what follows the cursor is deleted too.
fn clearing(field: &Node) -> Option<String> {
    let held = field.value.as_deref().map_or(0, |value| value.chars().count());
    let length = if field.is(States::FILLED) { LONGEST_PASSWORD } else { held };
    let deletes = [FORWARD_DELETE, key_code(Key::Delete)]
        .into_iter()
        .flat_map(|code| std::iter::repeat_n(code, length));
    (length > 0).then(|| keys([MOVE_END].into_iter().chain(deletes)))
}

/// The commands that type the text, or a refusal before any is sent.
pub fn typing(text: &str) -> Result<Vec<String>> {
    // Events are stamped when a command starts, and dropped once they are seconds old.
    const PIECE: usize = 100;
    if !text.bytes().all(|byte| byte == b'\n' || (b' '..=b'~').contains(&byte)) {
        return Err(Code::Unsupported.error("Android's stock tools type only printable ASCII"));
    }
    let mut commands = Vec::new();
    for (number, mut line) in text.split('\n').enumerate() {
        if number > 0 {
            commands.push(keys([key_code(Key::Enter)]));
        }
        while !line.is_empty() {
            // `input text` turns "%s" into a space and has no escape, so a piece ends between the two.
            let head = &line[..line.len().min(PIECE)];
            let (piece, rest) = line.split_at(head.find("%s").map_or(head.len(), |percent| percent + 1));
            commands.push(shell::quote(&["input", "text", piece])?);
            line = rest;
        }
    }
    Ok(commands)
}

/// The screen in a saved `uiautomator dump`. A dump does not give the display's size, so a window that does not
/// start in the corner is taken to be centred.
pub fn screen_of_dump(xml: &str) -> Option<Screen> {
    let window = dump::parse(xml).ok()?.window;
    let bounds = window.bounds;
    let (width, height) = ((bounds.right() + bounds.x) as u32, (bounds.bottom() + bounds.y) as u32);
    let display = Display { width, height, awake: true, windows: vec![window], ..Display::default() };
    Some(tree::interpret(&display).ok()?.screen)
}
