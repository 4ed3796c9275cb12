//! The Android platform against the test device, through the real adb server.

mod conformance;
mod faults;
mod lifecycle;
mod real_adb;
mod rig;
mod targets;
