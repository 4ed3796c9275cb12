//! Checks a screenshot: it is in the pixels of the tree, and not the black that stands for a secure window.

use std::io::Cursor;

use image::{ImageFormat, ImageReader, imageops::FilterType};
use tapproof_protocol::{Code, Deadline, Error, Image, Result};

use crate::{adb::Device, windows::Windows};

/// `size` is the display's, as of the latest read.
pub fn check(
    png: Option<Vec<u8>>,
    size: Option<(u32, u32)>,
    device: &Device,
    deadline: Deadline,
) -> Result<Image> {
    let Some(png) = png else {
        refuse_if_hidden(device, deadline)?;
        return Err(Code::RuntimeFailed.error("the device gave no screenshot"));
    };
    let reader = || ImageReader::with_format(Cursor::new(&png), ImageFormat::Png);
    if !png.ends_with(b"IEND\xae\x42\x60\x82") {
        device.present()?;
        return Err(damaged(&"it is cut off"));
    }
    let (width, height) = reader().into_dimensions().map_err(|error| damaged(&error))?;
    // Only a picture that compresses this well can be black, so the others need no decoding.
    if (png.len() as u64) < u64::from(width) * u64::from(height) / 40 {
        let pixels = reader().decode().map_err(|error| damaged(&error))?.into_rgb8();
        // The system's bars stay visible above and below a secure window.
        let mut middle = pixels.rows().skip(height as usize / 8).take(height as usize / 2).flatten();
        if middle.all(|pixel| pixel.0 == [0; 3]) {
            refuse_if_hidden(device, deadline)?;
        }
    }
    // The display may have turned since the read.
    let upright = |(a, b): (u32, u32)| if (a > b) == (width > height) { (a, b) } else { (b, a) };
    match size.map(upright).filter(|&size| size != (width, height)) {
        None => Ok(Image::png(png)),
        // With `wm size` or a lowered resolution, some versions picture the panel and not the display.
        Some((width, height)) => {
            let scaled = reader().decode().map_err(|error| damaged(&error))?.resize_exact(
                width,
                height,
                FilterType::Triangle,
            );
            let mut bytes = Cursor::new(Vec::new());
            scaled.write_to(&mut bytes, ImageFormat::Png).map_err(|error| damaged(&error))?;
            Ok(Image::png(bytes.into_inner()))
        }
    }
}

fn refuse_if_hidden(device: &Device, deadline: Deadline) -> Result<()> {
    let windows = Windows::read(device, deadline)?;
    if !windows.awake {
        return Err(Code::TargetLocked.error("the device's screen is off, so its screenshot is black"));
    }
    windows.visible().find(|window| window.secure).map_or(Ok(()), |window| {
        Err(Code::ScreenProtected
            .error(format!("the window {:?} is secure, so Android blacks out its screenshot", window.title)))
    })
}

fn damaged(why: &impl std::fmt::Display) -> Error {
    Code::RuntimeFailed.error(format!("the device's screenshot is damaged: {why}"))
}
