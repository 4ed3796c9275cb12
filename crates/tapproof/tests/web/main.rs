//! The binary on real web apps in a real Chromium.

mod examples;
mod faults;
#[cfg(unix)]
mod orphans;
