//! One suite for every driver. It operates the four Lab screens of the sample app, or a copy of them, through
//! `Surface` and `Lifecycle`, and judges each input by what the app itself then shows.

mod entry;
mod lab;
mod life;
mod sight;
mod touch;

use std::panic::{AssertUnwindSafe, catch_unwind};

use tapproof_protocol::{App, Capability};
use tapproof_surface::Connection;

use lab::Lab;

/// A driver to check.
pub struct Subject<'a> {
    pub connection: Connection,
    pub app: App,
    /// What turns a screen's path, such as `lab/rows`, into a link that opens it.
    pub links: String,
    /// The checks that cannot apply to this platform, by name.
    pub except: &'a [&'a str],
}

/// A check's name, the screen it starts on, the capability it needs, and the check.
type Check = (&'static str, &'static str, Capability, fn(&Lab));

const CHECKS: &[Check] = &[
    ("tree", "lab", Capability::Tree, sight::tree),
    ("screenshot", "lab", Capability::Screenshot, sight::screenshot),
    ("mirror", "lab", Capability::Mirror, sight::mirror),
    ("late change", "lab", Capability::Tap, sight::late_change),
    ("logs", "lab", Capability::Logs, sight::logs),
    ("tap", "lab", Capability::Tap, touch::tap),
    ("long press", "lab", Capability::Tap, touch::long_press),
    ("double tap", "lab", Capability::DoubleTap, touch::double_tap),
    ("raw touch", "lab", Capability::RawTouch, touch::raw_touch),
    ("refusals", "lab", Capability::Tap, touch::refusals),
    ("dialog", "lab", Capability::Tap, touch::dialog),
    ("scroll", "lab/rows", Capability::Swipe, touch::scroll),
    ("back", "lab", Capability::Keys, touch::back),
    ("fill", "lab/fields", Capability::Text, entry::fill),
    ("unicode", "lab/fields", Capability::UnicodeText, entry::unicode),
    ("formatted field", "lab/fields", Capability::Text, entry::formatted_field),
    ("secure field", "lab/fields", Capability::Text, entry::secure_field),
    ("type", "lab/fields", Capability::Text, entry::typing),
    ("keyboard", "lab/fields", Capability::KeyboardState, entry::keyboard),
    ("toggles", "lab/pickers", Capability::Tap, entry::toggles),
    ("slider", "lab/pickers", Capability::SetValue, entry::slider),
    ("select", "lab/pickers", Capability::SetValue, entry::select),
    ("date", "lab/pickers", Capability::SetValue, entry::date),
    ("relaunch", "lab", Capability::Tap, life::relaunch),
    ("launch variables", "lab", Capability::Tree, life::launch_variables),
    ("link", "lab", Capability::Tree, life::link),
    ("background", "lab", Capability::Tap, life::background),
    ("permission", "lab", Capability::Tap, life::permission),
    ("crash", "lab", Capability::Tap, life::crash),
];

/// Runs each check that the driver claims the capability for, and panics with the names of those that failed.
/// `TAPPROOF_CHECK=NAME` runs one alone.
pub fn run(subject: Subject<'_>) {
    let Subject { connection, app, links, except } = subject;
    let only = std::env::var("TAPPROOF_CHECK").ok();
    for name in except.iter().copied().chain(only.as_deref()) {
        assert!(CHECKS.iter().any(|check| check.0 == name), "there is no check named {name:?}");
    }
    let capabilities = connection.driver.runtime().capabilities;
    let mut failed = Vec::new();
    for &(name, screen, needs, check) in
        CHECKS.iter().filter(|check| only.as_ref().is_none_or(|only| only == check.0))
    {
        if except.contains(&name) || !capabilities.contains(&needs) {
            eprintln!("conformance: {name} does not apply");
            continue;
        }
        eprintln!("conformance: {name}");
        if catch_unwind(AssertUnwindSafe(|| check(&Lab::open(&connection, &app, &links, screen)))).is_err() {
            failed.push(name);
        }
    }
    assert!(failed.is_empty(), "these conformance checks failed: {failed:?}");
}
