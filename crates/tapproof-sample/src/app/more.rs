//! The More tab: preferences, a permission, a sync that can fail late, and a ticking clock.

use super::{App, Place};
use crate::bugs::Quirk;
use crate::page::{Dialog, Kind, Look, Page, Part, Tone};

pub(super) const SIZES: &[&str] = &["Small", "Medium", "Large"];
pub(super) const TICK_MS: u64 = 200;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Act {
    Apply,
    Scan,
    Permit(bool),
    Sync,
    SyncFailed,
    Lap,
    Unplug,
}

impl App {
    pub(super) fn more_page(&self) -> Page {
        Page::new("More")
            .row(Part::link("Preferences", Place::Preferences).id("preferences"))
            .row(Part::link("Scanner", Place::Scanner).id("scanner"))
            .row(Part::link("Stopwatch", Place::Stopwatch).id("stopwatch"))
            .row(Part::button(Look::Tinted, "Sync now", Act::Sync).id("sync"))
            .rows(self.has(Quirk::LooseCable).then(|| Part::button(Look::Tinted, "Unplug", Act::Unplug)))
            .rows(self.run.synced.then(|| Part::text(Tone::Good, "Sync started")))
            .rows(self.notice())
    }

    pub(super) fn preferences_page(&self) -> Page {
        Page::new("Preferences")
            .row(self.control(Kind::Switch, "Reminders", "reminders"))
            .row(self.control(Kind::Slider, "Volume", "volume"))
            .row(self.control(Kind::Select(SIZES), "Text size", "size"))
            .row(self.control(Kind::Date, "Start date", "date"))
            .row(Part::button(Look::Filled, "Apply", Act::Apply).id("apply"))
            .rows(self.notice())
    }

    pub(super) fn scanner_page(&self) -> Page {
        Page::new("Scanner")
            .row(Part::text(Tone::Muted, "Scan a receipt to add it to your notes."))
            .row(Part::button(Look::Filled, "Scan receipt", Act::Scan).id("scan"))
            .rows(self.notice())
    }

    pub(super) fn stopwatch_page(&self) -> Page {
        let tenths = self.ticks() * TICK_MS / 100;
        let time = format!("{:02}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10);
        Page::new("Stopwatch")
            .row(Part::text(Tone::Large, time).id("clock"))
            .row(Part::text(Tone::Muted, format!("Laps: {}", self.run.laps)).id("laps"))
            .row(Part::button(Look::Filled, "Lap", Act::Lap).id("lap"))
            .row(Part::button(Look::Tinted, "Nothing", super::Event::Nothing))
    }

    pub(super) fn on_more(&mut self, act: &Act) {
        match *act {
            Act::Apply => {
                let volume = if self.has(Quirk::IgnoredSlider) { "50" } else { self.value("volume") };
                let [reminders, size, date] = ["reminders", "size", "date"].map(|id| self.value(id));
                let summary = format!("Reminders {reminders}, volume {volume}, {size} text, from {date}");
                self.say(Tone::Good, &summary);
            }
            Act::Scan => match self.camera {
                None => {
                    let buttons = [
                        Part::button(Look::Filled, "Allow", Act::Permit(true)),
                        Part::button(Look::Plain, "Don't allow", Act::Permit(false)),
                    ];
                    let prompt =
                        Dialog::new("Use the camera?", "Pocket would like to take pictures.", buttons);
                    self.run.dialog = Some(prompt);
                }
                Some(false) if !self.has(Quirk::IgnoredDenial) => self.say(Tone::Bad, "Camera access is off"),
                Some(_) => self.say(Tone::Good, "Camera ready"),
            },
            Act::Permit(allowed) => {
                self.camera = Some(allowed);
                self.on_more(&Act::Scan);
            }
            Act::Sync => {
                self.run.synced = true;
                // A plain timer: nothing tells a driver that this is still to come.
                if self.has(Quirk::LateError) {
                    self.after(300, Act::SyncFailed);
                }
            }
            Act::SyncFailed => {
                self.log(true, "Sync failed");
                self.say(Tone::Bad, "Sync failed");
            }
            Act::Unplug => self.unplugged = true,
            Act::Lap => self.run.laps += 1,
        }
    }
}
