//! A client of the adb server's socket, in which every read has a deadline.

mod device;
pub mod listing;
mod server;
pub mod shell;
mod stream;

pub use device::Device;
pub use listing::{Listed, State};
pub use server::Server;
pub use stream::{Hangup, Stream, lost};
