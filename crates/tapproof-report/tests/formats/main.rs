//! Each format, read back as its consumers would read it.

mod pictures;
mod text;
mod verdicts;

use std::path::Path;

use tapproof_record::Report;

/// A report as the first release stored it. Every later release must open it.
fn stored() -> Report {
    Report::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/fixtures/format-1")).unwrap()
}
