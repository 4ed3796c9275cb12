//! The demo suite, embedded so that `tapproof demo` needs no files.

use crate::app::PASSWORD;

/// The suite file's path among [`FILES`].
pub const SUITE: &str = "qa-suite.md";

/// The name and value of the secret that the suite declares.
pub const SECRET: (&str, &str) = ("POCKET_PASSWORD", PASSWORD);

macro_rules! embedded {
    ($($path:literal,)*) => { &[$(($path, include_str!(concat!("../demo/", $path)))),*] };
}

/// Each file's path, relative to the suite's folder, and its text.
pub const FILES: &[(&str, &str)] = embedded![
    "qa-suite.md",
    "cases/TC-001-add-note.md",
    "cases/TC-002-unicode-note.md",
    "cases/TC-003-relaunch.md",
    "cases/TC-004-delete-note.md",
    "cases/TC-005-like.md",
    "cases/TC-006-cart-total.md",
    "cases/TC-007-checkout.md",
    "cases/TC-008-sign-in.md",
    "cases/TC-009-empty-password.md",
    "cases/TC-010-sign-up.md",
    "cases/TC-011-phone-number.md",
    "cases/TC-012-preferences.md",
    "cases/TC-013-denied-camera.md",
    "cases/TC-014-deep-link.md",
    "cases/TC-015-streamed-reply.md",
    "cases/TC-016-sync.md",
    "cases/TC-017-long-list.md",
];
