//! The screens that the driver conformance suite operates. Only a link or a launch variable opens them.

use super::more::{self, SIZES};
use super::{App, Event, Place};
use crate::page::{Dialog, Entry, Kind, Look, Page, Part, Row, Tone};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Act {
    Count,
    Say(String),
    Load,
    Ask,
    Remember,
    Log,
    Crash,
}

impl App {
    pub(super) fn lab_page(&self) -> Page {
        let button = |label, act: Act| Part::button(Look::Tinted, label, act);
        let say = |text: &str| Act::Say(text.into());
        let row = |name: &str| {
            Row::Card(
                vec![Part::text(Tone::Body, name)],
                vec![button("Pick", say(&format!("Picked {name}")))],
            )
        };
        let count = Part { hold: Some(say("Held").into()), ..button("Count", Act::Count).id("count") };
        Page::new("Lab")
            .row(Part::text(Tone::Body, format!("Taps: {}", self.run.laps)))
            .row(Part::text(Tone::Body, format!("Remembered: {}", self.stored.remembered)))
            .row(Row::Columns(vec![
                count,
                Part::button(Look::Tinted, "Nothing", Event::Nothing),
                button("Locked", say("Unlocked")).enabled(false),
            ]))
            .row(Row::Columns(vec![
                button("Load", Act::Load),
                button("Ask", Act::Ask),
                button("Log", Act::Log),
            ]))
            .row(Row::Columns(vec![
                button("Remember", Act::Remember),
                Part::button(Look::Tinted, "Camera", more::Act::Scan),
                button("Crash", Act::Crash),
            ]))
            .rows(["Apple", "Pear"].map(row))
            .row(Part::link("Fields", Place::LabFields))
            .row(Part::link("Pickers", Place::LabPickers))
            .row(Part::link("Rows", Place::LabRows))
            .row(Part::text(Tone::Muted, format!("Launched with: {}", self.launched_with)))
            .rows(self.notice())
    }

    pub(super) fn lab_fields_page(&self) -> Page {
        let field = |entry, label, id| self.control(Kind::Field(entry), label, id);
        Page::new("Lab fields")
            .row(Row::Columns(vec![field(Entry::Line, "Name", "name"), field(Entry::Line, "Phone", "phone")]))
            .row(field(Entry::Lines, "Story", "story"))
            .row(field(Entry::Secret { revealed: false }, "Password", "password"))
            .row(self.digit_boxes())
            .row(Part::text(
                Tone::Muted,
                format!("Password length: {}", self.value("password").chars().count()),
            ))
            .rows(self.notice())
            .footer(Part::button(Look::Tinted, "Bottom", Act::Say("Bottom tapped".into())))
    }

    pub(super) fn lab_pickers_page(&self) -> Page {
        let values = ["wifi", "agree", "volume", "size", "date"].map(|id| format!("{id}={}", self.value(id)));
        Page::new("Lab pickers")
            .row(self.control(Kind::Switch, "Wi-Fi", "wifi"))
            .row(self.control(Kind::Checkbox, "Agree", "agree"))
            .row(self.control(Kind::Slider, "Volume", "volume"))
            .row(self.control(Kind::Select(SIZES), "Size", "size"))
            .row(self.control(Kind::Date, "Day", "date"))
            .row(Part::text(Tone::Muted, values.join(" ")))
    }

    pub(super) fn lab_rows_page(&self) -> Page {
        let rows =
            (1..=60).map(|n| Part::button(Look::Tinted, format!("Row {n}"), Act::Say(format!("Chose {n}"))));
        Page::new("Lab rows").rows(rows).rows(self.notice())
    }

    pub(super) fn on_lab(&mut self, act: Act) {
        match act {
            Act::Count => self.run.laps += 1,
            Act::Say(text) => self.say(Tone::Good, &text),
            Act::Load => self.work("Loading", 300, Act::Say("Arrived".into())),
            Act::Ask => {
                let confirm = Part::button(Look::Filled, "Confirm", Act::Say("Confirmed".into()));
                self.run.dialog = Some(Dialog::new("Are you sure?", "", [confirm]));
            }
            Act::Remember => self.stored.remembered += 1,
            Act::Log => {
                self.log(false, "Hello from the lab");
                self.say(Tone::Good, "Logged");
            }
            Act::Crash => self.crash("IllegalStateException in Lab.crash"),
        }
    }
}
