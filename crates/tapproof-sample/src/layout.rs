//! Gives every part of the app's page a place on the screen. The tree, the picture and touches
//! all read this one result, so they cannot disagree.

use tapproof_screen::{Point, Rect};

use crate::app::{App, Event, Process, TABS};
use crate::draw::{Font, font_of};
use crate::page::{Dialog, Entry, Id, Kind, Look, Page, Part, Row, Tone};

/// The screen's width in pixels.
pub const WIDTH: f64 = 390.0;
/// The screen's height in pixels.
pub const HEIGHT: f64 = 844.0;
pub(crate) const SCREEN: Rect = Rect::new(0.0, 0.0, WIDTH, HEIGHT);
const HEADER_BOTTOM: f64 = 100.0;
const TABS_HEIGHT: f64 = 72.0;
const KEYBOARD_HEIGHT: f64 = 250.0;
const MARGIN: f64 = 16.0;
const GAP: f64 = 10.0;
const KEY_ROWS: [&[&str]; 4] = [
    &["q", "w", "e", "r", "t", "y", "u", "i", "o", "p"],
    &["a", "s", "d", "f", "g", "h", "j", "k", "l"],
    &["z", "x", "c", "v", "b", "n", "m", "delete"],
    &["@", "space", ".", "return"],
];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Placed {
    pub part: Part,
    pub area: Rect,
    pub depth: u8,
    /// Inside the scrolling list, whose edges may cut it off.
    pub scrolls: bool,
}

/// Parts in drawing order, which is also the tree's order.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Layout {
    pub parts: Vec<Placed>,
    /// Where the scrolling list shows.
    pub window: Rect,
    pub max_scroll: f64,
    pub focus: Option<Id>,
}

impl Layout {
    pub fn of(app: &App) -> Self {
        let mut layout = Self { parts: Vec::new(), window: SCREEN, max_scroll: 0.0, focus: app.run.focus };
        if app.run.process != Process::Foreground {
            layout.put(Part::text(Tone::Title, "Home"), Rect::new(MARGIN, 52.0, 200.0, 35.0), 0);
            layout.put(
                Part::button(Look::Filled, "Pocket", Event::Nothing),
                Rect::new(MARGIN, 120.0, 88.0, 88.0),
                0,
            );
            return layout;
        }
        let Page { title, actions, rows, footer } = app.page();
        let nested = app.run.place.parent().is_some();
        let below = if nested && footer.is_none() { 0.0 } else { TABS_HEIGHT };
        let below = if app.run.keyboard { KEYBOARD_HEIGHT } else { below };
        layout.window = Rect::new(0.0, HEADER_BOTTOM, WIDTH, HEIGHT - HEADER_BOTTOM - below);
        layout.header(title, actions, nested);
        layout.list(rows, app.run.scroll);
        if let Some(footer) = footer {
            layout.put(footer, Rect::new(MARGIN, HEIGHT - 66.0, WIDTH - 2.0 * MARGIN, 48.0), 0);
        }
        if !nested {
            layout.tabs(app);
        }
        if let Some(text) = app.run.toast {
            layout.put(Part::new(Kind::Toast, text), Rect::new(115.0, HEIGHT - 136.0, 160.0, 42.0), 0);
        }
        if app.run.keyboard {
            layout.keyboard();
        }
        if let Some(dialog) = &app.run.dialog {
            layout.dialog(dialog);
        }
        layout
    }

    /// Where the open dialog's parts begin, else 0.
    pub fn front(&self) -> usize {
        self.parts.iter().position(|placed| placed.part.kind == Kind::Dialog).unwrap_or(0)
    }

    /// The topmost part under a finger. A dialog shields everything behind it.
    pub fn hit(&self, point: Point) -> Option<&Placed> {
        self.parts[self.front()..]
            .iter()
            .rfind(|placed| placed.area.contains(point) && (!placed.scrolls || self.window.contains(point)))
    }

    /// Whether any of it is within the list's window.
    pub fn shows(&self, placed: &Placed) -> bool {
        !placed.scrolls || (placed.area.bottom() > self.window.y && placed.area.y < self.window.bottom())
    }

    fn put(&mut self, part: Part, area: Rect, depth: u8) {
        self.parts.push(Placed { part, area, depth, scrolls: false });
    }

    fn header(&mut self, title: String, actions: Vec<Part>, nested: bool) {
        self.put(Part::new(Kind::Bar, ""), Rect::new(0.0, 0.0, WIDTH, HEADER_BOTTOM), 0);
        if nested {
            let back = Part::new(Kind::Icon('‹'), "Back").on_tap(Event::Back).id("back");
            self.put(back, Rect::new(MARGIN, 48.0, 40.0, 40.0), 1);
        }
        let title = Part::text(Tone::Title, title);
        let width = font_of(&title).width(&title.label).ceil();
        self.put(title, Rect::new(if nested { 68.0 } else { MARGIN }, 50.0, width, 35.0), 1);
        self.buttons(actions, WIDTH - MARGIN, 48.0, 1);
    }

    /// Small buttons that end at `right`. Returns where they start.
    fn buttons(&mut self, buttons: Vec<Part>, right: f64, y: f64, depth: u8) -> f64 {
        let left = right - buttons.iter().map(|button| button_width(button) + 6.0).sum::<f64>();
        let mut x = left + 6.0;
        for button in buttons {
            let width = button_width(&button);
            self.put(button, Rect::new(x, y, width, 40.0), depth);
            x += width + 6.0;
        }
        left
    }

    fn list(&mut self, rows: Vec<Row>, scroll: f64) {
        self.put(Part::new(Kind::List, ""), self.window, 0);
        let first = self.parts.len();
        let mut y = HEADER_BOTTOM + 14.0;
        for row in rows {
            y += GAP
                + match row {
                    Row::Single(part) => self.columns(vec![part], y),
                    Row::Columns(parts) => self.columns(parts, y),
                    Row::Card(lines, buttons) => self.card(lines, buttons, y),
                };
        }
        self.max_scroll = (y + MARGIN - self.window.bottom()).max(0.0);
        for placed in &mut self.parts[first..] {
            placed.area.y -= scroll.min(self.max_scroll);
            placed.scrolls = true;
        }
    }

    fn columns(&mut self, parts: Vec<Part>, y: f64) -> f64 {
        let step = ((WIDTH - 2.0 * MARGIN + GAP) / parts.len() as f64).floor();
        let height = parts.iter().map(|part| height_of(part, step - GAP)).fold(0.0, f64::max);
        for (index, part) in parts.into_iter().enumerate() {
            self.put(part, Rect::new(MARGIN + index as f64 * step, y, step - GAP, height), 1);
        }
        height
    }

    fn card(&mut self, lines: Vec<Part>, buttons: Vec<Part>, y: f64) -> f64 {
        let (left, right) = (MARGIN + 14.0, WIDTH - MARGIN - 10.0);
        let width = right - left - buttons.iter().map(|button| button_width(button) + 6.0).sum::<f64>();
        let text_height: f64 = lines.iter().map(|line| height_of(line, width)).sum();
        let height = text_height.max(32.0) + 24.0;
        self.put(Part::new(Kind::Card, ""), Rect::new(MARGIN, y, WIDTH - 2.0 * MARGIN, height), 1);
        self.stack(lines, Rect::new(left, y + ((height - text_height) / 2.0).floor(), width, 0.0), 0.0, 2);
        self.buttons(buttons, right, y + (height / 2.0).floor() - 20.0, 2);
        height
    }

    fn stack(&mut self, parts: Vec<Part>, mut area: Rect, gap: f64, depth: u8) {
        for part in parts {
            area.height = height_of(&part, area.width);
            self.put(part, area, depth);
            area.y += area.height + gap;
        }
    }

    fn tabs(&mut self, app: &App) {
        let (top, width) = (HEIGHT - TABS_HEIGHT, WIDTH / TABS.len() as f64);
        self.put(Part::new(Kind::Bar, ""), Rect::new(0.0, top, WIDTH, TABS_HEIGHT), 0);
        for (index, (place, label, symbol)) in TABS.into_iter().enumerate() {
            let tab = Part::new(Kind::Tab { symbol, selected: place == app.run.place }, label).on_tap(place);
            self.put(tab, Rect::new(index as f64 * width, top, width, TABS_HEIGHT), 1);
        }
    }

    fn keyboard(&mut self) {
        let top = HEIGHT - KEYBOARD_HEIGHT;
        self.put(Part::new(Kind::Keyboard, ""), Rect::new(0.0, top, WIDTH, KEYBOARD_HEIGHT), 0);
        let step = |key: &str| match key {
            "space" => 190.0,
            "delete" | "return" => 76.0,
            _ => 38.0,
        };
        for (row, keys) in KEY_ROWS.into_iter().enumerate() {
            let mut x = (WIDTH + 6.0 - keys.iter().map(|key| step(key)).sum::<f64>()) / 2.0;
            for &key in keys {
                let area = Rect::new(x, top + 12.0 + row as f64 * 54.0, step(key) - 6.0, 44.0);
                self.put(Part::new(Kind::Key, key), area, 1);
                x += step(key);
            }
        }
    }

    fn dialog(&mut self, dialog: &Dialog) {
        let mut parts = vec![Part::text(Tone::Large, &dialog.title)];
        parts.extend((!dialog.message.is_empty()).then(|| Part::text(Tone::Muted, &dialog.message)));
        parts.extend(dialog.buttons.iter().cloned());
        let height = parts.iter().map(|part| height_of(part, 270.0) + GAP).sum::<f64>() + 30.0;
        let top = ((HEIGHT - height) / 2.0).floor();
        self.put(Part::new(Kind::Dialog, ""), Rect::new(40.0, top, 310.0, height), 0);
        self.stack(parts, Rect::new(60.0, top + 22.0, 270.0, 0.0), GAP, 1);
    }
}

/// The stretch along which a slider's thumb moves.
pub(crate) fn track(slider: Rect) -> Rect {
    Rect::new(slider.x + 20.0, slider.y + 46.0, slider.width - 40.0, 6.0)
}

fn button_width(button: &Part) -> f64 {
    match button.kind {
        Kind::Icon(_) => 40.0,
        _ => Font::bold(15).width(&button.label).ceil() + 26.0,
    }
}

fn height_of(part: &Part, width: f64) -> f64 {
    match part.kind {
        Kind::Text(_) => {
            let font = font_of(part);
            font.wrap(&part.label, width).len() as f64 * font.line_height()
        }
        Kind::Field(Entry::Lines) => 110.0,
        Kind::Field(_) | Kind::Select(_) | Kind::Date => 58.0,
        Kind::Slider => 70.0,
        Kind::Spinner => 32.0,
        _ => 48.0,
    }
}
