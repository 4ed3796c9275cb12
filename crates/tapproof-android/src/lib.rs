//! The driver for Android emulators and phones. It speaks to the adb server's socket, and operates a device
//! through a resident helper or, where that cannot start, through the stock tools.

mod adb;
mod crashes;
mod driver;
mod helper;
mod lifecycle;
mod logcat;
mod permissions;
mod picture;
mod platform;
mod properties;
mod runtime;
mod select;
mod stock;
#[cfg(test)]
mod tests;
mod tree;
mod windows;

pub use platform::AndroidPlatform;
pub use stock::screen_of_dump;
