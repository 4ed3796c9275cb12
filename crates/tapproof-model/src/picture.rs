//! Screenshots as a model is sent them.

use image::codecs::jpeg::JpegEncoder;

/// Anthropic's limit, the lowest, is 5 MB of base64. A phone's PNG of a photograph can be larger.
const MOST_BYTES: usize = 3_500_000;

pub(crate) fn extension(image: &[u8]) -> &'static str {
    if image.starts_with(&[0xff, 0xd8]) { "jpeg" } else { "png" }
}

/// It keeps its size in pixels, since a runner reads coordinates from it.
pub(crate) fn within_limit(image: &[u8]) -> Vec<u8> {
    let compressed = || {
        let (pixels, mut jpeg) = (image::load_from_memory(image).ok()?.into_rgb8(), Vec::new());
        JpegEncoder::new_with_quality(&mut jpeg, 80).encode_image(&pixels).ok().map(|()| jpeg)
    };
    (image.len() > MOST_BYTES).then(compressed).flatten().unwrap_or_else(|| image.to_vec())
}
