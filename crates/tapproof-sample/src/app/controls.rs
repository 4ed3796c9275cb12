//! The values of fields and pickers, and the focus.

use super::App;
use super::account::{DIGITS, format_phone};
use crate::bugs::Quirk;
use crate::page::{Id, Kind, Part};

impl App {
    pub fn value(&self, id: &str) -> &str {
        match (self.run.values.get(id), id) {
            (Some(value), _) => value,
            (None, "reminders" | "show-password" | "wifi" | "agree") => "off",
            (None, "volume") => "50",
            (None, "size") => "Medium",
            (None, "date") => "2030-01-01",
            (None, _) => "",
        }
    }

    pub(super) fn control(&self, kind: Kind, label: &str, id: Id) -> Part {
        Part { value: self.value(id).into(), ..Part::new(kind, label).id(id) }
    }

    /// Gives a control its new value, after the app's own formatting.
    pub fn store(&mut self, id: Id, value: &str) {
        let value = match id {
            "phone" if !self.has(Quirk::UnformattedPhone) => format_phone(value),
            id if DIGITS.contains(&id) => value.chars().rfind(char::is_ascii_digit).into_iter().collect(),
            _ => value.to_owned(),
        };
        if !value.is_empty()
            && self.run.focus == Some(id)
            && let Some(&next) = DIGITS.iter().skip_while(|&&digit| digit != id).nth(1)
        {
            self.run.focus = Some(next);
        }
        self.run.values.insert(id, value);
    }

    pub fn focus(&mut self, id: Id) {
        self.run.focus = Some(id);
        self.run.keyboard = true;
    }

    pub fn blur(&mut self) {
        self.run.focus = None;
        self.run.keyboard = false;
    }
}
