//! The driver interface, and the loop that selects, acts, settles and verifies.

mod driver;

pub use driver::{
    Aim, Connection, Driver, FrameSink, Input, Lifecycle, MirrorGuard, Platform, Runtime, TouchPhase,
};
