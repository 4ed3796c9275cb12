//! The verbs, requests, replies and errors of tapproof, and the client of its daemon.
