//! Keys, and text typed as keys.

use serde_json::{Value, json};
use tapproof_protocol::{Code, Deadline, Key, Result};

use super::WebDriver;

/// The two events of a key: its name in the DOM, its legacy code, and the text that it enters.
pub fn stroke(name: &str, code: u32, text: &str) -> [(&'static str, Value); 2] {
    let physical = match name.as_bytes() {
        b" " => "Space".into(),
        [letter] if letter.is_ascii_alphabetic() => format!("Key{}", name.to_ascii_uppercase()),
        [digit] if digit.is_ascii_digit() => format!("Digit{name}"),
        _ if name.chars().count() > 1 => name.into(),
        _ => String::new(),
    };
    let down = if text.is_empty() { "rawKeyDown" } else { "keyDown" };
    [(down, text), ("keyUp", "")].map(|(kind, text)| {
        let event = json!({ "type": kind, "key": name, "code": physical, "windowsVirtualKeyCode": code, "text": text });
        ("Input.dispatchKeyEvent", event)
    })
}

impl WebDriver {
    pub(super) fn press(&self, key: Key, deadline: Deadline) -> Result<()> {
        let (name, code, text) = match key {
            Key::Enter => ("Enter", 13, "\r"),
            Key::Tab => ("Tab", 9, ""),
            Key::Delete => ("Backspace", 8, ""),
            Key::Escape => ("Escape", 27, ""),
            Key::Space => (" ", 32, " "),
            Key::PageUp => ("PageUp", 33, ""),
            Key::PageDown => ("PageDown", 34, ""),
            Key::Left => ("ArrowLeft", 37, ""),
            Key::Up => ("ArrowUp", 38, ""),
            Key::Right => ("ArrowRight", 39, ""),
            Key::Down => ("ArrowDown", 40, ""),
            Key::Back => return self.go_back(deadline),
            Key::Home | Key::AppSwitch | Key::VolumeUp | Key::VolumeDown => {
                return Err(Code::Unsupported.error("a browser has no such key"));
            }
        };
        self.input(&stroke(name, code, text), deadline)
    }

    /// Goes back a page, or closes a tab that has none before it. The blank page before the app is no place to go.
    fn go_back(&self, deadline: Deadline) -> Result<()> {
        let history = self.browser.tell("Page.getNavigationHistory", &json!({}), deadline)?;
        let before = history["currentIndex"].as_u64().and_then(|index| index.checked_sub(1));
        let entry = before
            .map(|index| &history["entries"][index as usize])
            .filter(|entry| entry["url"] != "about:blank");
        let (session, opened) = self.browser.wire.state(|state| {
            let own = state.own_tabs().count();
            (state.front().map_or_default(|tab| tab.session.clone()), own > 1)
        });
        if let Some(entry) = entry {
            self.input(&[("Page.navigateToHistoryEntry", json!({ "entryId": entry["id"] }))], deadline)
        } else if opened {
            self.browser.wire.outbox.post(&session, "Page.close", &json!({}));
            Ok(self.browser.wire.wait(deadline, |state| (!state.answers(&session)).then_some(()))?)
        } else {
            Ok(())
        }
    }

    pub(super) fn type_text(&self, text: &str, deadline: Deadline) -> Result<()> {
        for character in text.replace("\r\n", "\n").chars() {
            let typed = character.to_string();
            match character {
                '\n' => self.press(Key::Enter, deadline)?,
                '\t' => self.press(Key::Tab, deadline)?,
                ' ' => self.press(Key::Space, deadline)?,
                _ if character.is_ascii_alphanumeric() => {
                    self.input(&stroke(&typed, character.to_ascii_uppercase().into(), &typed), deadline)?;
                }
                _ => self.input(&stroke(&typed, 0, &typed), deadline)?,
            }
            // A row of code boxes may move the focus only with its next render.
            if let Some(world) = self.browser.front(|tab| tab.top_world().cloned())? {
                let _ = self.browser.run(&world, "settle", &json!([]), deadline);
            }
        }
        Ok(())
    }
}
