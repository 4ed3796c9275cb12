//! The driver for mobile web pages in Chromium.
//!
//! `launch` starts a browser, `browser` keeps its tabs over the `DevTools` protocol, and `driver` reads and
//! operates the tab in front. The scripts in `page/` run in every document and build the tree.

mod browser;
mod driver;
mod launch;
mod lifecycle;
mod platform;

pub use platform::WebPlatform;
