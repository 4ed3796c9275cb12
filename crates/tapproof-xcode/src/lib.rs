//! Finds, builds and locates the app of an Xcode scheme.
