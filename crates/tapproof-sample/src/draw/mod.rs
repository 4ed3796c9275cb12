//! Draws a layout as a picture.

mod parts;
mod type_face;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use tapproof_screen::Rect;
use tiny_skia::{FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Stroke, Transform};

pub(crate) use type_face::Font;

use crate::layout::{HEIGHT, Layout, SCREEN, WIDTH};
use crate::page::{Kind, Part, Tone};

pub(crate) type Rgb = u32;

const PAGE: Rgb = 0x00f3_f4f9;
const WHITE: Rgb = 0x00ff_ffff;
const INK: Rgb = 0x0017_1a2b;
const MUTED: Rgb = 0x0063_6980;
const LINE: Rgb = 0x00d9_dce8;
const ACCENT: Rgb = 0x004f_46e5;
const TINT: Rgb = 0x00e4_e3fc;
const GOOD: Rgb = 0x0012_7a4b;
const BAD: Rgb = 0x00c6_2b3c;

pub(crate) fn font_of(part: &Part) -> Font {
    match part.kind {
        Kind::Text(Tone::Title) => Font::bold(26),
        Kind::Text(Tone::Large) => Font::bold(21),
        Kind::Text(Tone::Muted) => Font::regular(14),
        _ => Font::regular(16),
    }
}

/// The screen, with `scale` pixels to each unit of the layout.
pub(crate) fn picture(layout: &Layout, scale: f64) -> Pixmap {
    let size = |length: f64| (length * scale).round().max(1.0) as u32;
    let pixmap = Pixmap::new(size(WIDTH), size(HEIGHT)).expect("the size is not zero");
    let mut canvas = Canvas { pixmap, scale };
    canvas.block(SCREEN, PAGE);
    // Rows go first, so that the bars hide what has scrolled under them.
    for placed in layout.parts.iter().filter(|placed| placed.scrolls && layout.shows(placed)) {
        canvas.part(placed, layout.focus);
    }
    canvas.block(Rect::new(0.0, layout.window.bottom(), WIDTH, HEIGHT - layout.window.bottom()), PAGE);
    for placed in layout.parts.iter().filter(|placed| !placed.scrolls) {
        canvas.part(placed, layout.focus);
    }
    canvas.status_bar();
    canvas.pixmap
}

pub(crate) fn png(layout: &Layout, scale: f64) -> Vec<u8> {
    let (picture, mut bytes) = (picture(layout, scale), Vec::new());
    PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Up)
        .write_image(picture.data(), picture.width(), picture.height(), ExtendedColorType::Rgba8)
        .expect("writing to memory cannot fail");
    bytes
}

struct Canvas {
    pixmap: Pixmap,
    scale: f64,
}

impl Canvas {
    fn transform(&self) -> Transform {
        Transform::from_scale(self.scale as f32, self.scale as f32)
    }

    fn fill_rect(&mut self, area: Rect, paint: &Paint) {
        let [x, y, width, height] =
            [area.x, area.y, area.width, area.height].map(|length| (length * self.scale) as f32);
        if let Some(rect) = tiny_skia::Rect::from_xywh(x, y, width, height) {
            self.pixmap.fill_rect(rect, paint, Transform::identity(), None);
        }
    }

    fn block(&mut self, area: Rect, color: Rgb) {
        self.fill_rect(area, &Paint { anti_alias: false, ..paint(color) });
    }

    fn dim(&mut self) {
        let mut shade = Paint { anti_alias: false, ..Paint::default() };
        shade.set_color_rgba8(16, 18, 36, 110);
        self.fill_rect(SCREEN, &shade);
    }

    fn rounded(&mut self, area: Rect, radius: f64, color: Rgb) {
        if let Some(path) = rounded_path(area, radius) {
            self.pixmap.fill_path(&path, &paint(color), FillRule::Winding, self.transform(), None);
        }
    }

    fn outlined(&mut self, area: Rect, radius: f64, edge: Rgb) {
        self.rounded(area, radius, edge);
        self.rounded(
            Rect::new(area.x + 1.5, area.y + 1.5, area.width - 3.0, area.height - 3.0),
            radius - 1.5,
            WHITE,
        );
    }

    fn disc(&mut self, (x, y): (f64, f64), radius: f64, color: Rgb) {
        self.rounded(Rect::new(x - radius, y - radius, 2.0 * radius, 2.0 * radius), radius, color);
    }

    /// A line through `points`, which are offsets from `origin`.
    fn polyline(&mut self, origin: (f64, f64), points: &[(f64, f64)], color: Rgb) {
        let mut path = PathBuilder::new();
        for (x, y) in points {
            let step = if path.is_empty() { PathBuilder::move_to } else { PathBuilder::line_to };
            step(&mut path, (origin.0 + x) as f32, (origin.1 + y) as f32);
        }
        let stroke =
            Stroke { width: 2.2, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
        if let Some(path) = path.finish() {
            self.pixmap.stroke_path(&path, &paint(color), &stroke, self.transform(), None);
        }
    }

    fn text(&mut self, text: &str, at: (f64, f64), font: Font, color: Rgb) {
        font.draw(&mut self.pixmap, self.scale, text, at, color);
    }

    fn centered(&mut self, text: &str, area: Rect, font: Font, color: Rgb) {
        let x = area.x + (area.width - font.width(text)) / 2.0;
        self.text(text, (x, area.y + (area.height - font.line_height()) / 2.0), font, color);
    }

    fn status_bar(&mut self) {
        self.text("Simulated", (24.0, 11.0), Font::bold(12), INK);
        for bar in [0.0, 1.0, 2.0, 3.0] {
            self.rounded(Rect::new(316.0 + bar * 5.0, 20.0 - bar * 2.0, 3.0, 4.0 + bar * 2.0), 1.0, INK);
        }
        self.rounded(Rect::new(342.0, 13.0, 22.0, 11.0), 3.0, INK);
        self.rounded(Rect::new(365.0, 16.5, 2.0, 4.0), 1.0, INK);
    }
}

fn paint(color: Rgb) -> Paint<'static> {
    let [_, red, green, blue] = color.to_be_bytes();
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, 255);
    paint
}

fn rounded_path(area: Rect, radius: f64) -> Option<Path> {
    let [left, top, right, bottom, radius] =
        [area.x, area.y, area.right(), area.bottom(), radius].map(|n| n as f32);
    // With its handles this far from the corner, a cubic curve is very nearly a quarter circle.
    let handle = radius * 0.448;
    let mut path = PathBuilder::new();
    path.move_to(left + radius, top);
    path.line_to(right - radius, top);
    path.cubic_to(right - handle, top, right, top + handle, right, top + radius);
    path.line_to(right, bottom - radius);
    path.cubic_to(right, bottom - handle, right - handle, bottom, right - radius, bottom);
    path.line_to(left + radius, bottom);
    path.cubic_to(left + handle, bottom, left, bottom - handle, left, bottom - radius);
    path.line_to(left, top + radius);
    path.cubic_to(left, top + handle, left + handle, top, left + radius, top);
    path.close();
    path.finish()
}
