//! Talks to language models: hosted, local, or behind a command.
