//! Pictures of a tab.

use std::{
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tapproof_protocol::{Deadline, Image, ImageFormat};
use tapproof_surface::{Exposure, developed};

use super::{
    Browser,
    frames::{self, draw},
    tab::World,
    wire::{Failure, Wire},
};

/// A picture of a tab as it is now.
pub fn take(
    wire: &Arc<Wire>,
    session: &str,
    format: ImageFormat,
    deadline: Deadline,
) -> Result<Image, Failure> {
    /// The first frames of a new document may have nothing to copy yet.
    const TRIES: usize = 5;
    let quickly = quickly(format);
    for _ in 0..TRIES {
        let data = match draw(wire, session, &json!({ "screenshot": quickly }), deadline)? {
            Some(mut frame) => frame["screenshotData"].take(),
            None => wire.call(session, "Page.captureScreenshot", &quickly, deadline)?["data"].take(),
        };
        wire.frames.drawn();
        if let Some(image) = decode(&data, format) {
            return Ok(image);
        }
    }
    Err(Failure::Refused("the page has not been drawn yet".into()))
}

/// Takes a JPEG, and returns once the page has painted it, while the browser goes on to draw and encode it.
/// `None` if this frame gives no picture.
pub fn expose(browser: &Arc<Browser>, world: World, deadline: Deadline) -> Option<Exposure> {
    /// The page misses the frame if that overtakes the question.
    const PAINTING: Duration = Duration::from_millis(50);
    let (browser, (tell, painted)) = (Arc::clone(browser), mpsc::channel());
    let drawing = thread::spawn(move || {
        let wire = &browser.wire;
        // With the lock held, the next frame that the page sees is this one.
        let _drawing = wire.frames.reserve(deadline)?;
        let page = browser.begin(&world, "nextFrame", &json!([]));
        let frame = frames::begin(wire, &world.session, &json!({ "screenshot": quickly(ImageFormat::Jpeg) }));
        wire.frames.drawn();
        if page.finish(deadline.within(PAINTING)).is_ok() {
            let _ = tell.send(());
        }
        let drawn = frames::finish(wire, &world.session, frame.despite_dialogs(), deadline)?;
        decode(&drawn["screenshotData"], ImageFormat::Jpeg).ok_or(Failure::Interrupted)
    });
    let develop = || Ok(drawing.join().map_err(|_| Failure::Interrupted)??);
    match painted.recv() {
        Ok(()) => Some(Box::new(develop)),
        Err(_) => develop().ok().map(developed),
    }
}

fn quickly(format: ImageFormat) -> Value {
    json!({ "format": format, "optimizeForSpeed": true })
}

fn decode(data: &Value, format: ImageFormat) -> Option<Image> {
    Some(Image { format, bytes: BASE64_STANDARD.decode(data.as_str()?).ok()? })
}
