//! The machine that tapproof runs on: its state folder, files, clocks and child processes.

mod deadline;
mod file;
mod home;
pub mod os;
pub mod process;

pub use deadline::{Cancel, Deadline};
pub use file::{digest, lock_file, write_atomically};
pub use home::Home;
