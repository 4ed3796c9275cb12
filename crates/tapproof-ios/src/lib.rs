//! The driver for the iOS Simulator: `simctl` for devices and apps, `idb_companion` for the screen.

mod aim;
mod client;
mod companion;
mod cover;
mod crash;
mod doctor;
mod document;
mod driver;
mod fill;
mod front;
mod hid;
mod input;
mod lifecycle;
mod logs;
mod os;
mod picture;
mod placeholder;
mod platform;
mod roles;
mod simctl;
#[cfg(test)]
mod tests;
mod tree;
pub mod wire;

pub use platform::IosPlatform;

/// The screen in a saved accessibility document of the runtime, taken to be from a phone held upright.
pub fn screen_of_document(json: &str) -> Option<tapproof_screen::Screen> {
    let viewport = tapproof_screen::Viewport::pixels(402.0, 874.0);
    let mut tree = tree::Tree::new(&document::Document::parse(json).ok()?, viewport).ok()?;
    tree.cover();
    Some(tree.screen(None))
}
