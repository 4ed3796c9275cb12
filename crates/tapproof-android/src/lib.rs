//! The driver for Android emulators and phones.
