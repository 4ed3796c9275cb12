//! Support for the tests of tapproof: conformance suite and throwaway homes.

pub mod conformance;
mod home;

pub use home::{Ran, TestHome, eventually};
