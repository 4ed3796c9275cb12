//! Tests of the parsers, against bytes that our Rust code did not write.

mod captures;
mod fuzz;
mod layouts;
mod recordings;

use crate::{
    stock::dump,
    tree::{self, Reading, raw::Display},
};

/// The screen of a dump, on a display of this size.
fn read_dump(xml: &str, (width, height): (u32, u32)) -> tapproof_protocol::Result<Reading> {
    let windows = vec![dump::parse(xml)?.window];
    tree::interpret(&Display { width, height, awake: true, windows, ..Display::default() })
}
