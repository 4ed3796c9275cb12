//! The largest input that is read. Each is far above real use; past it a file is refused at once.

/// Of a suite, case or route file.
pub const MAX_FILE_BYTES: u64 = 4 << 20;
/// Of lists and mappings inside one another, in YAML and in Markdown.
pub const MAX_DEPTH: usize = 32;
/// Uses of `*alias` in one front matter.
pub const MAX_ALIASES: usize = 1000;
/// Bytes that those aliases may expand to, which is what defuses aliases of aliases.
pub const MAX_ALIAS_BYTES: usize = 4 << 20;
/// In one run.
pub const MAX_CASES: usize = 100_000;
/// Of `retry`.
pub const MAX_RETRIES: u64 = 100;
/// Of `timeout_seconds`: a day.
pub const MAX_TIMEOUT_SECONDS: u64 = 86_400;
