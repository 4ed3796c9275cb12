//! Replacing a field's text, and setting selects, dates and sliders.

use std::{cmp::Ordering, time::Duration};

use serde_json::{Value, json};
use tapproof_protocol::{Code, Deadline, Error, Key, Result};
use tapproof_screen::{Motion, Node, Point, Role, Visibility, text::fold};
use tapproof_surface::{Aim, Driver};

use super::{WebDriver, keys::stroke};
use crate::browser::tab::text;

/// The key code that a phone's keyboard reports for all the text that it enters.
const IME: u32 = 229;
/// How long the list of a custom select may take to open.
const LIST_OPENS: Duration = Duration::from_secs(3);

impl WebDriver {
    /// Calls a function of `page/isolated/calls.js` on a node, and turns a refusal into its error.
    fn run_on(&self, node: &Node, function: &str, argument: &Value, deadline: Deadline) -> Result<Value> {
        let gone = || Code::NotEditable.error("the element has left the page");
        let (world, handle) = self.latest.lock().locate(node.handle).ok_or_else(gone)?;
        let result = self.browser.run(&world, function, &json!([handle, argument]), deadline)?;
        match serde_json::from_value(result["code"].clone()) {
            Ok(code) => Err(Error::new(code, text(&result["message"]))),
            Err(_) => Ok(result),
        }
    }

    /// Readies a field, so that what is entered next replaces its text.
    pub(super) fn select_text(&self, node: &Node, text: &str, deadline: Deadline) -> Result<()> {
        self.run_on(node, "selectText", &json!(text.contains(['\n', '\r'])), deadline).map(drop)
    }

    pub(super) fn commit_text(&self, text: &str, deadline: Deadline) -> Result<()> {
        if text.is_empty() {
            return self.press(Key::Delete, deadline);
        }
        let [down, up] = stroke("Unidentified", IME, "");
        self.input(&[down, ("Input.insertText", json!({ "text": text })), up], deadline)
    }

    pub(super) fn set_value(&self, node: &Node, at: Point, value: &str, deadline: Deadline) -> Result<()> {
        if self.run_on(node, "pickValue", &json!(value), deadline)? == "set" {
            return Ok(());
        }
        match (node.role, value.trim().parse()) {
            (Role::Slider, Ok(amount)) => self.step_slider(node, amount, deadline),
            (Role::Select, _) => self.choose_option(at, value, deadline),
            _ => Err(Code::Unsupported.error(format!("a {} has no value to set", node.role))),
        }
    }

    /// Presses keys, as ARIA has every slider understand: pages while they help, then single steps.
    /// The surface reads the result back, so a value between two steps is reported there.
    fn step_slider(&self, node: &Node, wanted: f64, deadline: Deadline) -> Result<()> {
        let amount = || {
            Ok::<_, Error>(self.run_on(node, "amount", &Value::Null, deadline)?.as_f64().unwrap_or(f64::NAN))
        };
        let mut now = amount()?;
        for (up, down) in [(Key::PageUp, Key::PageDown), (Key::Right, Key::Left), (Key::Up, Key::Down)] {
            // A page key that the slider ignores scrolls the page, so it is kept for long ways.
            let reach = if up == Key::PageUp { 50.0 } else { 0.0 };
            let side = wanted.partial_cmp(&now);
            while (wanted - now).abs() > reach && wanted.partial_cmp(&now) == side {
                self.press(if side == Some(Ordering::Greater) { up } else { down }, deadline)?;
                let before = std::mem::replace(&mut now, amount()?);
                if before.total_cmp(&now).is_eq() {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Opens a select that the page draws itself, and taps the option.
    fn choose_option(&self, at: Point, label: &str, deadline: Deadline) -> Result<()> {
        self.tap(at, 1, deadline)?;
        let patience = deadline.within(LIST_OPENS);
        while !patience.passed() {
            let screen = self.read(deadline)?;
            let wanted = |node: &&Node| {
                node.role == Role::Option
                    && node.visibility != Visibility::Behind
                    && fold(&node.label) == fold(label)
            };
            if let Some(option) =
                screen.nodes().iter().find(wanted).filter(|_| screen.motion == Motion::Still)
            {
                match self.hit_test(option, deadline)? {
                    Aim::At(at) => match self.tap(at, 1, deadline) {
                        // Passed on, this would have the whole action repeated, with the list already open.
                        Err(error) if error.code == Code::ElementMoving => {}
                        tapped => return tapped,
                    },
                    Aim::Offscreen => drop(self.run_on(option, "reveal", &Value::Null, deadline)?),
                    Aim::Covered(_) | Aim::Changed => {}
                }
            }
            self.wait_for_change(patience);
        }
        Err(Code::ElementNotFound.error(format!("the select was opened, and showed no option {label:?}")))
    }
}
