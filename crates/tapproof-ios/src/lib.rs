//! The driver for the iOS Simulator.
