//! Screenshots and the mirror. The runtime's pictures stay portrait when the app turns.

use std::{io::Cursor, sync::Arc, thread, time::Duration};

use image::{ImageReader, metadata::Orientation};
use parking_lot::Mutex;
use tapproof_protocol::{Cancel, Code, Deadline, Image, ImageFormat, Result};
use tapproof_surface::{FrameSink, MirrorGuard};

use crate::{
    client::{Client, if_readable},
    companion::{NAME, UPGRADE},
    document::Geometry,
    wire::{InfoRequest, ScreenshotRequest, ScreenshotResponse},
};

const BETWEEN_FRAMES: Duration = Duration::from_millis(60);

#[derive(Clone)]
pub struct Camera {
    client: Client,
    backend: i32,
    geometry: Arc<Mutex<Option<Geometry>>>,
}

struct Mirroring(Cancel);

impl Drop for Mirroring {
    fn drop(&mut self) {
        self.0.raise();
    }
}

impl Camera {
    pub fn new(client: Client, backend: i32) -> Self {
        Self { client, backend, geometry: Arc::default() }
    }

    pub fn saw(&self, geometry: Geometry) {
        *self.geometry.lock() = Some(geometry);
    }

    pub fn screenshot(&self, deadline: Deadline) -> Result<Image> {
        // Only a tree tells how the app is turned now.
        let document = if_readable(self.client.document(InfoRequest::tree(self.backend), deadline))?;
        if let Some(geometry) = document.and_then(|document| document.screen) {
            self.saw(geometry);
        }
        self.upright(self.take(ScreenshotRequest::default(), deadline)?)
    }

    /// Polls small pictures. A video stream would be smoother, but goes on encoding if its reader is killed.
    pub fn mirror(&self, sink: FrameSink) -> MirrorGuard {
        let (camera, stop) = (self.clone(), Cancel::default());
        let guard = Mirroring(stop.clone());
        thread::spawn(move || {
            let mut last = None;
            while !stop.is_raised() && camera.client.alive().is_ok() {
                let frame = camera.take(ScreenshotRequest::FRAME, Deadline::after_ms(5000)).ok();
                if frame.is_some() && frame != last {
                    last.clone_from(&frame);
                    if let Some(frame) =
                        frame.and_then(|frame| camera.upright(frame).ok()).filter(|_| !stop.is_raised())
                    {
                        sink(frame);
                    }
                }
                thread::sleep(BETWEEN_FRAMES);
            }
        });
        Box::new(guard)
    }

    fn take(&self, request: ScreenshotRequest, deadline: Deadline) -> Result<Image> {
        let ScreenshotResponse { image, format } = self.client.call("screenshot", request, deadline)?;
        Ok(if format == "jpeg" { Image::jpeg(image) } else { Image::png(image) })
    }

    fn upright(&self, picture: Image) -> Result<Image> {
        let broken = |error| Code::RuntimeFailed.error(format!("{NAME} sent a broken picture: {error}"));
        let format = if picture.format == ImageFormat::Png {
            image::ImageFormat::Png
        } else {
            image::ImageFormat::Jpeg
        };
        let reader = || ImageReader::with_format(Cursor::new(&picture.bytes), format);
        let (width, height) = reader().into_dimensions().map_err(broken)?;
        let Some(screen) = *self.geometry.lock() else { return Ok(picture) };
        // Later runtimes may turn it themselves, so the picture's own shape decides.
        let on_its_side = (width > height) != (screen.width > screen.height);
        let turn = match (screen.display.map(|display| display.rotation as i32), on_its_side) {
            (Some(90), true) => Orientation::Rotate90,
            (Some(270), true) => Orientation::Rotate270,
            (Some(180), false) => Orientation::Rotate180,
            (_, false) => return Ok(picture),
            // A guess could put the blanks that hide secrets in the wrong place.
            (_, true) => {
                return Err(Code::Unsupported
                    .error(format!("{NAME} does not say how the screen is turned"))
                    .next(UPGRADE));
            }
        };
        let mut pixels = reader().decode().map_err(broken)?;
        pixels.apply_orientation(turn);
        let mut bytes = Vec::new();
        pixels.write_to(Cursor::new(&mut bytes), format).map_err(broken)?;
        Ok(Image { format: picture.format, bytes })
    }
}
