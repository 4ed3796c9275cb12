//! Explores an app, scores its readiness and drafts cases.
