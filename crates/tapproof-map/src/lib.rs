//! The App Map: screen identity, its file, updates and differences.
