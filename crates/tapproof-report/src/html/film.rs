//! A screenshot with a gesture or evidence drawn on it, as SVG. Only numbers go into the markup.

use tapproof_protocol::Gesture;
use tapproof_record::{CaseReport, Frame, ItemVerdict};
use tapproof_screen::{Point, Rect};

use super::pictures::Pictures;

/// The screen before a step, with what the finger did.
pub(crate) fn step(pictures: &Pictures, case: &CaseReport, frame: &Frame) -> Option<String> {
    shot(pictures, case, frame.screenshot.as_deref(), |unit| {
        frame.gesture.map_or_default(|g| gesture(g, unit))
    })
}

/// The last screen, with the evidence outlined in the colour of its item's verdict.
pub(crate) fn last(pictures: &Pictures, case: &CaseReport) -> Option<String> {
    shot(pictures, case, case.screenshot.as_deref(), |unit| {
        let boxes = case.items.iter().flat_map(|item| {
            let class = match item.verdict {
                ItemVerdict::Pass => "pass",
                ItemVerdict::Fail => "fail",
                ItemVerdict::Unclear => "inconclusive",
            };
            item.evidence.iter().filter_map(move |evidence| Some(outline(evidence.bounds?, class, unit)))
        });
        boxes.collect()
    })
}

/// `marks` gets a hundredth of the screen's shorter side, so that they look alike on every target.
fn shot(
    pictures: &Pictures,
    case: &CaseReport,
    path: Option<&str>,
    marks: impl FnOnce(f64) -> String,
) -> Option<String> {
    let (number, picture) = pictures.get(path)?;
    let pixels = (f64::from(picture.width), f64::from(picture.height));
    // After a rotation the case's viewport no longer fits this picture, and marks would mislead.
    let viewport = case.viewport.map(|viewport| (viewport.width, viewport.height));
    let viewport = viewport.filter(|(width, height)| (width / height - pixels.0 / pixels.1).abs() < 0.05);
    let marks = viewport.map_or_default(|(width, height)| marks(width.min(height) / 100.0));
    let (width, height) = viewport.unwrap_or(pixels);
    Some(format!(
        r##"<svg class="shot" viewBox="0 0 {width:.0} {height:.0}" role="img" aria-label="Screenshot"><use href="#p{number}"/>{marks}</svg>"##
    ))
}

fn gesture(gesture: Gesture, unit: f64) -> String {
    let ring = |at: Point, class: &str, radius: f64| {
        format!(r#"<circle class="{class}" cx="{:.0}" cy="{:.0}" r="{:.0}"/>"#, at.x, at.y, radius * unit)
    };
    match gesture {
        Gesture::Tap { at } => ring(at, "touch", 7.0),
        Gesture::DoubleTap { at } => ring(at, "touch", 5.0) + &ring(at, "touch", 9.0),
        Gesture::LongPress { at } => ring(at, "touch", 6.0) + &ring(at, "touch held", 11.0),
        Gesture::Swipe { from, to } => {
            let angle = (from.y - to.y).atan2(from.x - to.x);
            let barb = |turn: f64| {
                let (sin, cos) = (angle + turn).sin_cos();
                format!("{:.0} {:.0}", to.x + cos * 8.0 * unit, to.y + sin * 8.0 * unit)
            };
            let tip = format!("{:.0} {:.0}", to.x, to.y);
            let path = format!("M{:.0} {:.0}L{tip}M{}L{tip}L{}", from.x, from.y, barb(0.5), barb(-0.5));
            format!(r#"{}<path class="swipe" d="{path}"/>"#, ring(from, "touch", 4.0))
        }
        Gesture::Enter { at } => ring(at, "touch", 3.5),
        Gesture::Key { .. } => String::new(),
    }
}

fn outline(bounds: Rect, class: &str, unit: f64) -> String {
    let Rect { x, y, width, height } = bounds;
    let (x, y, width, height) = (x - unit, y - unit, width + 2.0 * unit, height + 2.0 * unit);
    format!(
        r#"<rect class="{class}" x="{x:.0}" y="{y:.0}" width="{width:.0}" height="{height:.0}" rx="{:.0}"/>"#,
        2.0 * unit
    )
}
