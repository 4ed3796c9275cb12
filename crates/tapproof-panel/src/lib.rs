//! The live panel: its page and its server.
