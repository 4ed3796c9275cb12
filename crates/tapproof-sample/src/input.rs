//! What touches, keys and text do to the app.

use std::time::{Duration, Instant};

use tapproof_protocol::{Code, Key, Result};
use tapproof_screen::{Point, text::Quoted};
use tapproof_surface::{Input, TouchPhase};

use crate::app::{App, Event, Process};
use crate::layout::{Layout, Placed, track};
use crate::page::{Dialog, Entry, Id, Kind, Look, Part};

/// A finger that moves further than this is dragging, not tapping.
const SLOP: f64 = 8.0;
const HOLD: Duration = Duration::from_millis(500);
const OFFERED_DATES: &[&str] = &["2030-01-01", "2030-06-15", "2030-12-24"];

/// A finger that is on the screen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Finger {
    down: Point,
    since: Instant,
    /// Where it last moved the content to, once it is dragging.
    dragged: Option<Point>,
}

impl App {
    pub fn take(&mut self, input: &Input<'_>, finger: &mut Option<Finger>) -> Result<()> {
        match *input {
            Input::Tap(at) => self.tap(at, false),
            Input::LongPress(at) => self.tap(at, true),
            Input::DoubleTap(at) => (0..2).for_each(|_| self.tap(at, false)),
            Input::Swipe { from, to, fling } => {
                self.drag(from, to, (from.y - to.y) * if fling { 1.5 } else { 1.0 });
            }
            Input::Key(key) => self.press(key),
            Input::SetText { at, text, .. } => return self.set_text(at, text),
            Input::Type(text) => text.chars().for_each(|c| self.type_character(c)),
            Input::SetValue { at, value, .. } => return self.set_value(at, value),
            Input::HideKeyboard => self.run.keyboard = false,
            Input::Touch(phase, at) => self.touch(phase, at, finger),
        }
        Ok(())
    }

    pub fn set_text(&mut self, at: Point, text: &str) -> Result<()> {
        let Some(Part { kind: Kind::Field(_), id: Some(id), .. }) = self.part_at(at) else {
            return Err(Code::NotEditable.error(format!("there is no text field at {at}")));
        };
        self.focus(id);
        self.store(id, text);
        Ok(())
    }

    pub fn set_value(&mut self, at: Point, value: &str) -> Result<()> {
        let refuse =
            |takes: &str| Err(Code::InvalidValue.error(format!("it takes {takes}, not {}", Quoted(value))));
        let Some(Part { kind: kind @ (Kind::Slider | Kind::Select(_) | Kind::Date), id: Some(id), .. }) =
            self.part_at(at)
        else {
            return Err(Code::NotEditable.error(format!("there is no slider, select or date at {at}")));
        };
        match kind {
            Kind::Slider => match value.parse::<f64>() {
                Ok(number) if (0.0..=100.0).contains(&number) => self.store(id, &format!("{number:.0}")),
                _ => return refuse("a number from 0 to 100"),
            },
            Kind::Select(options) if !options.contains(&value) => return refuse(&options.join(", ")),
            Kind::Date if jiff::civil::Date::strptime("%F", value).is_err() => {
                return refuse("a date as YYYY-MM-DD");
            }
            _ => self.store(id, value),
        }
        Ok(())
    }

    fn part_at(&self, at: Point) -> Option<Part> {
        Layout::of(self).hit(at).map(|placed| placed.part.clone())
    }

    fn touch(&mut self, phase: TouchPhase, at: Point, finger: &mut Option<Finger>) {
        match (phase, finger.take()) {
            (TouchPhase::Down, _) => {
                *finger = Some(Finger { down: at, since: Instant::now(), dragged: None });
            }
            (TouchPhase::Cancel, _) | (_, None) => {}
            (_, Some(mut held)) => {
                if held.dragged.is_some() || (at.x - held.down.x).hypot(at.y - held.down.y) > SLOP {
                    self.drag(held.down, at, held.dragged.unwrap_or(held.down).y - at.y);
                    held.dragged = Some(at);
                }
                if phase == TouchPhase::Move {
                    *finger = Some(held);
                } else if held.dragged.is_none() {
                    self.tap(held.down, held.since.elapsed() >= HOLD);
                }
            }
        }
    }

    fn drag(&mut self, from: Point, to: Point, scroll: f64) {
        let layout = Layout::of(self);
        match layout.hit(from) {
            Some(slider)
                if slider.part.kind == Kind::Slider && (to.x - from.x).abs() > (to.y - from.y).abs() =>
            {
                self.slide(slider, to);
            }
            _ if layout.front() == 0 && layout.window.contains(from) => {
                self.run.scroll =
                    (self.run.scroll.min(layout.max_scroll) + scroll).round().clamp(0.0, layout.max_scroll);
            }
            _ => {}
        }
    }

    fn slide(&mut self, slider: &Placed, to: Point) {
        let track = track(slider.area);
        let percent = ((to.x - track.x) / track.width).clamp(0.0, 1.0) * 100.0;
        self.store(slider.part.id.unwrap_or_default(), &format!("{percent:.0}"));
    }

    fn tap(&mut self, at: Point, held: bool) {
        let layout = Layout::of(self);
        let Some(placed) = layout.hit(at).filter(|placed| placed.part.enabled) else { return };
        let (part, id) = (&placed.part, placed.part.id.unwrap_or_default());
        match part.kind {
            Kind::Button(_) if self.run.process != Process::Foreground => self.resume(),
            Kind::Field(_) => self.focus(id),
            Kind::Switch | Kind::Checkbox => self.store(id, if part.is_on() { "off" } else { "on" }),
            Kind::Slider => self.slide(placed, at),
            Kind::Select(options) => self.offer(&part.label, id, options),
            Kind::Date => self.offer(&part.label, id, OFFERED_DATES),
            Kind::Key => match part.label.as_str() {
                "delete" => self.press(Key::Delete),
                "return" => self.press(Key::Enter),
                "space" => self.press(Key::Space),
                letter => letter.chars().for_each(|c| self.type_character(c)),
            },
            _ => {
                if let Some(event) = part.hold.as_ref().filter(|_| held).or(part.tap.as_ref()) {
                    self.run.dialog = None;
                    self.handle(event.clone());
                }
            }
        }
    }

    fn offer(&mut self, title: &str, id: Id, options: &[&str]) {
        let buttons =
            options.iter().map(|&option| Part::button(Look::Tinted, option, Event::Set(id, option.into())));
        self.run.dialog = Some(Dialog::new(title, "", buttons));
    }

    fn press(&mut self, key: Key) {
        match key {
            Key::Back | Key::Escape if self.run.dialog.is_some() => self.run.dialog = None,
            Key::Back | Key::Escape if self.run.keyboard => self.run.keyboard = false,
            Key::Back if self.run.process == Process::Foreground => self.handle(Event::Back),
            Key::Home => self.leave(),
            Key::AppSwitch => self.resume(),
            Key::Enter => self.type_character('\n'),
            Key::Space => self.type_character(' '),
            Key::Delete => self.edit(|text| _ = text.pop()),
            Key::Tab => {
                let mut rest =
                    self.controls().skip_while(|part| self.run.focus.is_some() && part.id != self.run.focus);
                let next = rest.find(|part| matches!(part.kind, Kind::Field(_)) && part.id != self.run.focus);
                if let Some(id) = next.and_then(|part| part.id) {
                    self.focus(id);
                }
            }
            _ => {}
        }
    }

    fn controls(&self) -> impl Iterator<Item = Part> + use<> {
        Layout::of(self).parts.into_iter().map(|placed| placed.part).filter(|part| part.id.is_some())
    }

    /// In a field of one line, a newline presses the form's main button.
    fn type_character(&mut self, c: char) {
        let multiline = |part: Part| part.id == self.run.focus && part.kind == Kind::Field(Entry::Lines);
        if c != '\n' || self.controls().any(multiline) {
            self.edit(|text| text.push(c));
        } else if self.run.focus.is_some()
            && let Some(main) =
                self.controls().find(|part| part.kind == Kind::Button(Look::Filled) && part.enabled)
        {
            self.handle(main.tap.unwrap_or(Event::Nothing));
        }
    }

    fn edit(&mut self, change: impl FnOnce(&mut String)) {
        if let Some(id) = self.run.focus {
            let mut text = self.value(id).to_owned();
            change(&mut text);
            self.store(id, &text);
        }
    }
}
