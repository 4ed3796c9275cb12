//! Writes a run as Markdown, HTML, JSON and `junit.xml`, and as text for a terminal.
//!
//! A report quotes apps, cases and models. Each format escapes that text in one place, so it stays text.

mod html;
mod junit;
mod markdown;
mod terminal;
mod wording;

use std::path::Path;

use tapproof_protocol::{Error, Result};
use tapproof_record::Report;

pub use html::html;
pub use junit::junit;
pub use markdown::markdown;
pub use terminal::{interim, summary};

/// Writes `report.json`, `junit.xml`, `report.md` and `report.html` into the run's folder, from which
/// the report's pictures are read. Each file is replaced in one step.
pub fn write(report: &Report, run: &Path) -> Result<()> {
    let store = |name: &str, text: String| {
        let path = run.join(name);
        tapproof_host::write_atomically(&path, text).map_err(|error| Error::io(&path, &error))
    };
    let files = [
        ("junit.xml", junit(report)),
        ("report.md", markdown(report)),
        ("report.html", html(report, run)),
        // Last, since its presence tells other commands that the run is over.
        (Report::FILE, json(report)),
    ];
    // A disk too full for the pictures may still hold the verdicts, so each file is tried.
    files.map(|(name, text)| store(name, text)).into_iter().collect()
}

/// The text of `report.json`.
pub fn json(report: &Report) -> String {
    serde_json::to_string_pretty(report).expect("a report is plain data") + "\n"
}
