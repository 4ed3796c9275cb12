//! Screenshots as they leave the surface: blanking secrets, and labelling elements with their refs.

use std::io::Cursor;

use image::{Rgb, RgbImage};
use tapproof_protocol::{Code, Image, ImageFormat, Result};
use tapproof_screen::{Rect, Screen, States, Visibility};

use crate::{Budget, Driver, Exposure, Listing, session::Session};

const BLANK: Rgb<u8> = Rgb([60, 60, 67]);
const INK: Rgb<u8> = Rgb([214, 31, 105]);
const PAPER: Rgb<u8> = Rgb([255, 255, 255]);

/// The digits, as five rows of three dots.
const GLYPHS: [u16; 10] =
    [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717];

impl Session {
    /// Takes a picture by `shoot`, to be given with secrets blanked, and with refs drawn if asked.
    pub fn expose(
        &mut self,
        shoot: impl FnOnce(&dyn Driver) -> Result<Exposure>,
        annotate: bool,
        budget: &Budget,
    ) -> Result<Exposure> {
        let guarded = annotate || self.privacy.is_guarding();
        // A secret may appear or move while the picture is taken, so the trees on both sides of it count.
        let before = guarded.then(|| self.read(budget)).transpose()?;
        let exposure = self.call(|driver| shoot(driver))?;
        let after = guarded.then(|| self.read(budget)).transpose()?;
        let areas: Vec<_> = before.iter().chain(&after).flat_map(|screen| secret_areas(screen)).collect();
        let refs = after
            .filter(|_| annotate)
            .map(|screen| Listing::new(screen.clone(), screen.listed(), &mut self.refs));
        Ok(Box::new(move || finish(exposure()?, &areas, refs.as_ref())))
    }
}

/// The places on the screen that show a secret or a revealed password, as shares of its width.
pub(crate) fn secret_areas(screen: &Screen) -> impl Iterator<Item = Rect> {
    let shown = screen.nodes().iter().filter(|node| node.is(States::REDACTED) || node.is(States::FILLED));
    shown
        .filter_map(|node| node.bounds.intersection(screen.viewport.rect()))
        .map(|area| area.scaled(1.0 / screen.viewport.width))
}

/// Blanks the areas and draws the refs. With nothing to draw, the picture is not even decoded.
pub(crate) fn finish(image: Image, areas: &[Rect], refs: Option<&Listing>) -> Result<Image> {
    if areas.is_empty() && refs.is_none() {
        return Ok(image);
    }
    let mut canvas = image::load_from_memory(&image.bytes).map_err(broken)?.into_rgb8();
    let width = f64::from(canvas.width());
    for area in areas {
        paint(&mut canvas, area.scaled(width), BLANK);
    }
    if let Some(listing) = refs {
        let screen = listing.screen.viewport;
        for entry in listing.entries().filter(|entry| entry.node.visibility == Visibility::Visible) {
            if let Some((area, number)) = entry.node.bounds.intersection(screen.rect()).zip(entry.number) {
                label(&mut canvas, area.scaled(width / screen.width), number);
            }
        }
    }
    let mut bytes = Vec::new();
    canvas.write_to(&mut Cursor::new(&mut bytes), codec(&image)).map_err(broken)?;
    Ok(Image { bytes, ..image })
}

fn label(canvas: &mut RgbImage, area: Rect, number: u64) {
    let dot = (f64::from(canvas.width().min(canvas.height())) / 200.0).round().max(2.0);
    let line = dot / 2.0;
    for edge in [
        Rect { height: line, ..area },
        Rect { width: line, ..area },
        Rect { y: area.bottom() - line, height: line, ..area },
        Rect { x: area.right() - line, width: line, ..area },
    ] {
        paint(canvas, edge, INK);
    }
    let name = number.to_string();
    let size = dot * (4.0 * name.len() as f64 + 1.0);
    let tag = Rect::new(
        (area.right() - size).floor().max(0.0),
        (area.y - dot * 4.0).floor().max(0.0),
        size,
        dot * 7.0,
    );
    paint(canvas, tag, INK);
    for (place, character) in (0..).zip(name.chars()) {
        let glyph = GLYPHS[character.to_digit(10).unwrap_or(0) as usize];
        for cell in (0..15).filter(|cell| glyph >> (14 - cell) & 1 == 1) {
            let (x, y) = (f64::from(1 + place * 4 + cell % 3), f64::from(1 + cell / 3));
            paint(canvas, Rect::new(tag.x + x * dot, tag.y + y * dot, dot, dot), PAPER);
        }
    }
}

fn paint(canvas: &mut RgbImage, area: Rect, colour: Rgb<u8>) {
    for y in area.y as u32..(area.bottom().ceil() as u32).min(canvas.height()) {
        for x in area.x as u32..(area.right().ceil() as u32).min(canvas.width()) {
            canvas.put_pixel(x, y, colour);
        }
    }
}

/// The width and height in pixels.
pub fn picture_size(image: &Image) -> Result<(u32, u32)> {
    let size = image::ImageReader::with_format(Cursor::new(&image.bytes), codec(image)).into_dimensions();
    size.map_err(broken)
}

fn codec(image: &Image) -> image::ImageFormat {
    if image.format == ImageFormat::Png { image::ImageFormat::Png } else { image::ImageFormat::Jpeg }
}

#[expect(clippy::needless_pass_by_value, reason = "it is given to `map_err`")]
fn broken(error: image::ImageError) -> tapproof_protocol::Error {
    Code::RuntimeFailed.error(format!("the screenshot is no valid picture: {error}"))
}
