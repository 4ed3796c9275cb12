//! Support for the tests of tapproof: conformance suite and throwaway homes.

mod apps;
pub mod conformance;
mod home;
mod json_server;

pub use apps::ExampleApps;
pub use home::{Ran, TestHome, eventually};
pub use json_server::{JsonResponse, JsonServer};
