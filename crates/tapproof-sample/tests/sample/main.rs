//! The sample phone through its public face.

mod conformance;
mod phone;
