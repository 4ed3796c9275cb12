//! Support for the tests of tapproof: conformance suite and throwaway homes.

mod apps;
pub mod conformance;
mod disk;
mod home;
mod json_server;

pub use apps::ExampleApps;
pub use disk::SmallDisk;
pub use home::{Ran, TestHome, eventually};
pub use json_server::{JsonResponse, JsonServer};
