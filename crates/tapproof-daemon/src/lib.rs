//! The background process that holds tasks, claims and connections.
