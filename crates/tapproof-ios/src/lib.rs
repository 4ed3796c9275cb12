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
