//! Whether a tap that changed nothing in the tree changed the picture.

use tapproof_protocol::Image;
use tapproof_screen::{Node, Point, Screen, States};

/// The share of the picture that must differ. A caret or a focus ring is less.
const NOTICEABLE: f64 = 0.002;

/// Leaves out clocks, the system's bars and the tapped element, which may only look pressed.
pub(crate) fn differ(before: &Image, after: &Image, screen: &Screen, tapped: Option<&Node>) -> bool {
    let decode =
        |picture: &Image| image::load_from_memory(&picture.bytes).ok().map(image::DynamicImage::into_luma8);
    let (Some(before), Some(after)) = (decode(before), decode(after)) else { return false };
    let restless = screen.nodes().iter().filter(|node| node.is(States::AMBIENT | States::SYSTEM));
    let ignored: Vec<_> =
        restless.chain(tapped).map(|node| node.bounds.scaled(screen.viewport.screenshot_scale)).collect();
    let changed = before.enumerate_pixels().zip(after.pixels()).filter(|((x, y, old), new)| {
        old[0].abs_diff(new[0]) > 16
            && !ignored.iter().any(|rect| rect.contains(Point::new((*x).into(), (*y).into())))
    });
    changed.count() as f64 > before.len() as f64 * NOTICEABLE
}
