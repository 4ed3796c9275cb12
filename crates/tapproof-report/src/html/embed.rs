//! Puts the pictures into the page, within a budget of bytes.
//!
//! Decoding a picture costs far more than copying it. So all go in as they are if they fit;
//! if not, as few as possible are scaled down, and those far.

use std::fmt::Write;
use std::io::Cursor;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use image::{DynamicImage, ImageFormat, ImageReader, imageops};
use jpeg_encoder::{ColorType, Encoder};

use super::pictures::Picture;

/// The markup round one picture, at most.
const MARKUP: usize = 200;
/// Enough for a frame of the film strip when it is enlarged.
const SCALED_DOWN: usize = 24_000;
/// Scaled down, a picture of a case that went wrong gets this many times the bytes of one that passed.
const TROUBLE_WEIGHT: usize = 4;

/// Adds an SVG symbol `pN` for each picture, in at most `room` bytes.
pub(crate) fn embed(page: &mut String, pictures: &[Picture], room: usize) {
    let markup = MARKUP * pictures.len();
    let allowances = allot(pictures, room.saturating_sub(markup) / 4 * 3);
    page.reserve(MARKUP + markup + allowances.iter().sum::<usize>() / 3 * 4);
    let jobs: Vec<_> = pictures.iter().zip(allowances).collect();
    let mut scaled =
        scale_all(&jobs.iter().copied().filter(|(picture, most)| picture.size > *most).collect::<Vec<_>>());
    for (number, (picture, most)) in jobs.into_iter().enumerate() {
        let (format, bytes) = if picture.size > most {
            (ImageFormat::Jpeg, scaled.next().flatten())
        } else {
            (picture.format, std::fs::read(&picture.path).ok())
        };
        let (Some(bytes), Picture { width, height, .. }) = (bytes, picture) else { continue };
        let _ = write!(
            page,
            r#"<symbol id="p{number}" viewBox="0 0 {width} {height}"><image width="{width}" height="{height}" preserveAspectRatio="none" href="data:{};base64,"#,
            format.to_mime_type()
        );
        BASE64_STANDARD.encode_string(bytes, page);
        page.push_str("\"/></symbol>\n");
    }
}

/// The bytes that each picture may take.
fn allot(pictures: &[Picture], mut budget: usize) -> Vec<usize> {
    let weight = |at: usize| if pictures[at].troubled { TROUBLE_WEIGHT } else { 1 };
    let mut order: Vec<_> = (0..pictures.len()).collect();
    let mut weights: usize = order.iter().copied().map(weight).sum();
    let mut allowances = vec![0; pictures.len()];
    // First each gets what it needs when scaled down. What the small ones leave goes to the large ones.
    order.sort_by_key(|&at| pictures[at].size / weight(at));
    for &at in &order {
        allowances[at] = ((budget / weights).min(SCALED_DOWN) * weight(at)).min(pictures[at].size);
        budget -= allowances[at];
        weights -= weight(at);
    }
    // Then the rest keeps as many whole as it can.
    for at in order {
        if let Some(left) = budget.checked_sub(pictures[at].size - allowances[at]) {
            (budget, allowances[at]) = (left, pictures[at].size);
        }
    }
    allowances
}

/// In order, and on all cores.
fn scale_all(jobs: &[(&Picture, usize)]) -> std::vec::IntoIter<Option<Vec<u8>>> {
    let scale = |&(picture, most): &(&Picture, usize)| {
        let bytes = Cursor::new(std::fs::read(&picture.path).ok()?);
        shrink(ImageReader::with_format(bytes, picture.format).decode().ok()?, most)
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let scaled: Vec<_> = std::thread::scope(|scope| {
        let shares = jobs.chunks(jobs.len().div_ceil(threads).max(1));
        let running: Vec<_> =
            shares.map(|jobs| (jobs.len(), scope.spawn(move || jobs.iter().map(scale).collect()))).collect();
        running.into_iter().flat_map(|(count, thread)| thread.join().unwrap_or(vec![None; count])).collect()
    });
    scaled.into_iter()
}

fn shrink(picture: DynamicImage, most: usize) -> Option<Vec<u8>> {
    // About what a screen of text takes at this quality, so that the first try usually fits.
    const BYTES_PER_PIXEL: f64 = 0.07;
    let picture = picture.into_rgb8();
    let area = f64::from(picture.width()) * f64::from(picture.height());
    let mut scale = (most as f64 / BYTES_PER_PIXEL / area).sqrt().min(1.0);
    loop {
        let [width, height] =
            [picture.width(), picture.height()].map(|side| (f64::from(side) * scale) as u16);
        if width.min(height) < 16 {
            return None;
        }
        // Scaling costs twice what encoding does, and a web page's picture usually needs none.
        let small = (scale < 1.0).then(|| imageops::thumbnail(&picture, width.into(), height.into()));
        let mut jpeg = Vec::new();
        Encoder::new(&mut jpeg, 70)
            .encode(small.as_ref().unwrap_or(&picture), width, height, ColorType::Rgb)
            .ok()?;
        if jpeg.len() <= most {
            return Some(jpeg);
        }
        scale *= (most as f64 / jpeg.len() as f64).sqrt() * 0.9;
    }
}
