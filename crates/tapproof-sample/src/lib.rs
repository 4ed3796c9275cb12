//! A simulated phone with one sample app and planted bugs.
