//! Support for the tests of tapproof: conformance suite and throwaway homes.

mod home;

pub use home::{Ran, TestHome, eventually};
