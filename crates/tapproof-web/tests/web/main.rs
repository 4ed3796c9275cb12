//! The web driver against a real Chromium.

mod conformance;
mod controls;
mod life;
mod page;
#[cfg(unix)]
mod processes;
mod shortcuts;
mod signals;
mod site;
mod tree;
