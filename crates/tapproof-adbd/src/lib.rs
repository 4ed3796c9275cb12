//! A test device: the device's side of the adb protocol, and as much of Android's shell as tapproof uses, over
//! the sample phone. Tests reach it only through a real adb server.

mod apps;
mod commands;
mod device;
mod helper;
mod logcat;
mod peer;
mod server;
mod shell;
mod sync;
mod transport;
mod views;

pub use device::{Device, Fault, Model};
pub use server::AdbServer;
