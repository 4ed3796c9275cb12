//! Tests of the parsers, against bytes that our Rust code did not write.

mod captures;
mod fuzz;
mod layouts;
mod recordings;

use crate::{
    stock::dump,
    tree::{self, Reading, raw::Display},
};

/// The screen of a dump, on a display of this size.
fn read_dump(xml: &str, (width, height): (u32, u32)) -> tapproof_protocol::Result<Reading> {
    let windows = vec![dump::parse(xml)?.window];
    tree::interpret(&Display { width, height, awake: true, windows, ..Display::default() })
}

#[test]
fn a_toast_is_its_own_apps_text_and_a_lost_window_leaves_the_tree_partial() {
    let xml = r#"<hierarchy rotation="0"><node package="dev.notes" text="Notes" bounds="[0,0][100,100]"/></hierarchy>"#;
    let read = |toast_package: &str, lost_window| {
        let (windows, toast) = (vec![dump::parse(xml).unwrap().window], Some("Saved".into()));
        let toast_package = Some(toast_package.into());
        let display = Display {
            width: 100,
            height: 100,
            awake: true,
            windows,
            toast,
            toast_package,
            lost_window,
            ..Display::default()
        };
        let screen = tree::interpret(&display).unwrap().screen;
        (screen.shows("Saved"), screen.partial)
    };
    assert_eq!([read("dev.notes", false), read("dev.mail", true)], [(true, false), (false, true)]);
}
