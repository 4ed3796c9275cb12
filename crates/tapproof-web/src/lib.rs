//! The driver for mobile web pages in Chromium.
