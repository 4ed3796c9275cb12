//! Measures, wraps and draws text with the fonts built into the binary.

use std::collections::HashMap;
use std::sync::LazyLock;

use parking_lot::Mutex;
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::OutlinePen;
use skrifa::{FontRef, GlyphId, MetadataProvider};
use tiny_skia::{FillRule, LineJoin, PathBuilder, Pixmap, PixmapPaint, Rect, Stroke, Transform};

use super::{Rgb, paint};

/// Glyphs are cached at this many horizontal offsets within a pixel, which keeps spacing even.
const SUBPIXELS: f64 = 3.0;
const CACHED_GLYPHS: usize = 20_000;
/// The size at which the fonts are read. It is large because scaled outlines are rounded.
const EM: f32 = 1000.0;

static FACES: LazyLock<[FontRef<'static>; 2]> = LazyLock::new(|| {
    [epaint_default_fonts::UBUNTU_LIGHT, epaint_default_fonts::NOTO_EMOJI_REGULAR]
        .map(|bytes| FontRef::new(bytes).expect("the built-in fonts are valid"))
});

/// Layout measures every label on every read, so the common characters skip the font's tables.
static ASCII_WIDTHS: LazyLock<[f64; 128]> =
    LazyLock::new(|| std::array::from_fn(|code| width_in_font(char::from(code as u8))));

type GlyphKey = (char, Font, Rgb, u64, u8);
static GLYPHS: LazyLock<Mutex<HashMap<GlyphKey, Option<Pixmap>>>> = LazyLock::new(Mutex::default);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Font {
    pub size: u8,
    pub bold: bool,
}

impl Font {
    pub const fn regular(size: u8) -> Self {
        Self { size, bold: false }
    }

    pub const fn bold(size: u8) -> Self {
        Self { size, bold: true }
    }

    pub fn line_height(self) -> f64 {
        (f64::from(self.size) * 1.35).round()
    }

    pub fn width(self, text: &str) -> f64 {
        text.chars().map(|c| self.advance(c)).sum()
    }

    /// Breaks `text` at newlines, and at spaces or else anywhere to fit `width`.
    pub fn wrap(self, text: &str, width: f64) -> Vec<&str> {
        let mut lines = Vec::new();
        for paragraph in text.split('\n') {
            let (mut start, mut space, mut used) = (0, None, 0.0);
            for (index, c) in paragraph.char_indices() {
                if used + self.advance(c) > width + 0.5 && index > start {
                    let end = space.take().unwrap_or(index);
                    lines.push(&paragraph[start..end]);
                    start = end;
                    used = self.width(&paragraph[start..index]);
                }
                used += self.advance(c);
                if c == ' ' {
                    space = Some(index + 1);
                }
            }
            lines.push(&paragraph[start..]);
        }
        lines
    }

    /// Draws one line whose box starts at `x`, `top`, in layout units.
    pub fn draw(self, canvas: &mut Pixmap, scale: f64, text: &str, (mut x, top): (f64, f64), color: Rgb) {
        let size = f64::from(self.size) * scale;
        let baseline = (top + self.line_height() / 2.0) * scale + size * 0.35;
        let mut glyphs = GLYPHS.lock();
        if glyphs.len() > CACHED_GLYPHS {
            glyphs.clear();
        }
        for c in text.chars() {
            let offset = ((x * scale).fract() * SUBPIXELS) as u8;
            let glyph = glyphs.entry((c, self, color, scale.to_bits(), offset)).or_insert_with(|| {
                self.rasterize(c, size as f32, (f64::from(offset) / SUBPIXELS) as f32, color)
            });
            if let Some(glyph) = glyph {
                let (left, top) = ((x * scale) as i32 - 2, baseline.round() as i32 - size as i32);
                canvas.draw_pixmap(
                    left,
                    top,
                    glyph.as_ref(),
                    &PixmapPaint::default(),
                    Transform::identity(),
                    None,
                );
            }
            x += self.advance(c);
        }
    }

    fn advance(self, c: char) -> f64 {
        let em = ASCII_WIDTHS.get(c as usize).copied().unwrap_or_else(|| width_in_font(c));
        (em + if self.bold { 0.035 } else { 0.01 }) * f64::from(self.size)
    }

    fn rasterize(self, c: char, size: f32, offset: f32, color: Rgb) -> Option<Pixmap> {
        let mut image = Pixmap::new((width_in_font(c) as f32 * size) as u32 + 7, (size * 1.35) as u32 + 2)?;
        let origin = Transform::from_translate(2.0 + offset, size.floor());
        let path = if let Some((face, id)) = glyph(c) {
            let mut outline = Outline(PathBuilder::new());
            face.outline_glyphs().get(id)?.draw(Size::new(EM), &mut outline).ok()?;
            let unit = size / EM;
            let path = outline.0.finish()?.transform(Transform::from_scale(unit, -unit))?;
            image.fill_path(&path, &paint(color), FillRule::Winding, origin, None);
            path
        } else {
            PathBuilder::from_rect(Rect::from_xywh(size * 0.1, size * -0.72, size * 0.7, size * 0.76)?)
        };
        // The font has one light weight; a stroke round the outline gives the others.
        let width = size * if self.bold { 0.06 } else { 0.016 };
        let stroke = Stroke { width, line_join: LineJoin::Round, ..Stroke::default() };
        image.fill_path(&path.stroke(&stroke, 1.0)?, &paint(color), FillRule::Winding, origin, None);
        Some(image)
    }
}

fn glyph(c: char) -> Option<(&'static FontRef<'static>, GlyphId)> {
    FACES.iter().find_map(|face| Some((face, face.charmap().map(c)?)))
}

/// In ems. A character that the fonts lack is drawn as a box.
fn width_in_font(c: char) -> f64 {
    glyph(c).map_or(0.9, |(face, id)| {
        let advance = face.glyph_metrics(Size::new(EM), LocationRef::default()).advance_width(id);
        f64::from(advance.unwrap_or(0.0)) / f64::from(EM)
    })
}

struct Outline(PathBuilder);

impl OutlinePen for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}
