//! How each kind of part looks.

use tapproof_screen::Rect;

use super::{ACCENT, BAD, Canvas, Font, GOOD, INK, LINE, MUTED, TINT, WHITE, font_of};
use crate::layout::{Placed, track};
use crate::page::{Entry, Id, Kind, Look, Part, Tone};

const BODY: Font = Font::regular(16);
const CAPTION: Font = Font::regular(12);

impl Canvas {
    pub(super) fn part(&mut self, placed: &Placed, focus: Option<Id>) {
        let (part, area) = (&placed.part, placed.area);
        let middle = (area.x + area.width / 2.0, area.y + area.height / 2.0);
        let end = (area.right() - 24.0, middle.1);
        match part.kind {
            Kind::Text(tone) => self.paragraph(part, area, tone),
            Kind::Button(look) => self.button(part, area, look),
            Kind::Icon(symbol) => {
                self.rounded(area, 20.0, TINT);
                if symbol == '‹' {
                    self.polyline(middle, &[(3.0, -7.0), (-4.0, 0.0), (3.0, 7.0)], ACCENT);
                } else {
                    self.centered(&symbol.to_string(), area, Font::regular(18), ACCENT);
                }
            }
            Kind::Link => {
                self.labelled_row(part, area);
                self.polyline(end, &[(0.0, -5.0), (5.0, 0.0), (0.0, 5.0)], MUTED);
            }
            Kind::Tab { symbol, selected } => {
                let color = if selected { ACCENT } else { MUTED };
                let pill = Rect::new(middle.0 - 28.0, area.y + 9.0, 56.0, 32.0);
                self.rounded(pill, 16.0, if selected { TINT } else { WHITE });
                self.centered(&symbol.to_string(), pill, Font::regular(18), color);
                let caption = Rect::new(area.x, area.y + 43.0, area.width, 18.0);
                self.centered(&part.label, caption, Font { size: 12, bold: selected }, color);
            }
            Kind::Field(entry) => self.field(part, area, entry, part.id == focus),
            Kind::Select(_) | Kind::Date => {
                self.field(part, area, Entry::Line, false);
                self.polyline(end, &[(-5.0, -2.0), (0.0, 3.0), (5.0, -2.0)], MUTED);
            }
            Kind::Switch => {
                self.labelled_row(part, area);
                let (color, offset) = if part.is_on() { (ACCENT, -2.0) } else { (LINE, -22.0) };
                self.rounded(Rect::new(end.0 - 36.0, end.1 - 14.0, 48.0, 28.0), 14.0, color);
                self.disc((end.0 + offset, end.1), 11.0, WHITE);
            }
            Kind::Checkbox => {
                self.labelled_row(part, area);
                let color = if part.is_on() { ACCENT } else { LINE };
                self.rounded(Rect::new(end.0 - 12.0, end.1 - 12.0, 24.0, 24.0), 6.0, color);
                if part.is_on() {
                    self.polyline(end, &[(-5.0, 0.0), (-1.5, 4.0), (5.5, -4.0)], WHITE);
                }
            }
            Kind::Slider => self.slider(part, area),
            Kind::Spinner => {
                for step in 0..8_u8 {
                    let (sin, cos) = (f64::from(step) * std::f64::consts::FRAC_PI_4).sin_cos();
                    let dot = (area.x + 14.0 + cos * 9.0, middle.1 + sin * 9.0);
                    self.disc(dot, 1.0 + f64::from(step) * 0.25, ACCENT);
                }
                self.text(&part.label, (area.x + 36.0, area.y + 5.0), BODY, MUTED);
            }
            Kind::Toast => {
                self.rounded(area, 21.0, INK);
                self.centered(&part.label, area, Font::regular(15), WHITE);
            }
            Kind::List => {}
            Kind::Card => self.rounded(area, 14.0, WHITE),
            Kind::Bar => self.block(area, WHITE),
            Kind::Dialog => {
                self.dim();
                self.rounded(area, 22.0, WHITE);
            }
            Kind::Keyboard => self.block(area, LINE),
            Kind::Key => {
                self.rounded(area, 6.0, WHITE);
                self.centered(
                    &part.label,
                    area,
                    Font::regular(if part.label.len() == 1 { 20 } else { 14 }),
                    INK,
                );
            }
        }
    }

    fn paragraph(&mut self, part: &Part, area: Rect, tone: Tone) {
        let color = match tone {
            Tone::Title | Tone::Large | Tone::Body => INK,
            Tone::Muted => MUTED,
            Tone::Good => GOOD,
            Tone::Bad => BAD,
        };
        let font = font_of(part);
        for (index, line) in font.wrap(&part.label, area.width).into_iter().enumerate() {
            self.text(line, (area.x, area.y + index as f64 * font.line_height()), font, color);
        }
    }

    fn button(&mut self, part: &Part, area: Rect, look: Look) {
        let (fill, ink) = match look {
            _ if !part.enabled => (LINE, MUTED),
            Look::Filled => (ACCENT, WHITE),
            Look::Tinted => (TINT, ACCENT),
            Look::Plain => (WHITE, MUTED),
        };
        self.rounded(area, 12.0, fill);
        self.centered(&part.label, area, Font::bold(15), ink);
    }

    fn labelled_row(&mut self, part: &Part, area: Rect) {
        self.rounded(area, 12.0, WHITE);
        self.text(&part.label, (area.x + 14.0, area.y + 13.0), BODY, INK);
    }

    fn field(&mut self, part: &Part, area: Rect, entry: Entry, focused: bool) {
        self.outlined(area, 12.0, if focused { ACCENT } else { LINE });
        if entry == Entry::Digit {
            return self.centered(&part.value, area, Font::bold(24), INK);
        }
        self.text(&part.label, (area.x + 14.0, area.y + 8.0), CAPTION, if focused { ACCENT } else { MUTED });
        let hidden = entry == Entry::Secret { revealed: false };
        let value = if hidden { "•".repeat(part.value.chars().count()) } else { part.value.clone() };
        let lines = BODY.wrap(&value, area.width - 28.0);
        let room = ((area.height - 30.0) / BODY.line_height()) as usize;
        let mut caret = (area.x + 14.0, area.y + 26.0);
        for (index, line) in lines[lines.len().saturating_sub(room)..].iter().enumerate() {
            let top = area.y + 26.0 + index as f64 * BODY.line_height();
            self.text(line, (area.x + 14.0, top), BODY, INK);
            caret = (area.x + 15.0 + BODY.width(line), top);
        }
        if focused {
            self.rounded(Rect::new(caret.0, caret.1 + 1.0, 2.0, 20.0), 1.0, ACCENT);
        }
    }

    fn slider(&mut self, part: &Part, area: Rect) {
        self.labelled_row(part, area);
        self.text(&part.value, (area.right() - 16.0 - BODY.width(&part.value), area.y + 13.0), BODY, MUTED);
        let track = track(area);
        let filled = track.width * part.value.parse::<f64>().unwrap_or(0.0) / 100.0;
        self.rounded(track, 3.0, LINE);
        self.rounded(Rect { width: filled.max(6.0), ..track }, 3.0, ACCENT);
        self.disc((track.x + filled, track.y + 3.0), 10.0, ACCENT);
    }
}
