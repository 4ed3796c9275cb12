//! A simulated phone with one sample app, Pocket, in which bugs can be planted by name.

mod app;
mod bugs;
pub mod demo;
mod draw;
mod driver;
mod input;
mod layout;
mod page;
mod phone;
mod platform;
mod tree;

pub use app::PASSWORD;
pub use bugs::{BUGS, Planted, planted};
pub use layout::{HEIGHT, WIDTH};
pub use phone::Phone;
pub use platform::SamplePlatform;

/// The sample app's package name and bundle id.
pub const APP_ID: &str = "dev.tapproof.pocket";
/// What is in front when the sample app is not.
pub const LAUNCHER_ID: &str = "dev.tapproof.launcher";
