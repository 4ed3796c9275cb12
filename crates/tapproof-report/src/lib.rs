//! Writes a run as Markdown, HTML, JSON and JUnit.
