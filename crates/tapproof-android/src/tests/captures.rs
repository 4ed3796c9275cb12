//! Output of real devices, from `TAPPROOF_CAPTURES`.

use std::{fs, path::PathBuf};

use tapproof_screen::{Rect, Screen, Visibility};

use crate::{
    adb::{State, listing},
    stock::dump,
    tree::raw::Flags,
    windows::Windows,
};

fn folder() -> PathBuf {
    PathBuf::from(std::env::var_os("TAPPROOF_CAPTURES").expect("TAPPROOF_CAPTURES names the captures"))
        .join("android")
}

fn text(name: &str) -> String {
    fs::read_to_string(folder().join(name)).unwrap()
}

fn names(matches: impl Fn(&str) -> bool) -> Vec<String> {
    let names =
        fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<String> = names.filter(|name| matches(name)).collect();
    names.sort();
    names
}

fn screen(name: &str) -> Screen {
    crate::screen_of_dump(&text(name)).unwrap()
}

/// `--nocapture` shows each snapshot.
#[test]
#[ignore = "needs the captures"]
fn every_dump_lists_each_thing_that_takes_taps_and_all_its_text() {
    let names = names(|name| name.rsplit('.').next() == Some("xml"));
    assert!(names.len() >= 40, "{names:?}");
    for name in names {
        let (screen, window) = (screen(&name), dump::parse(&text(&name)).unwrap().window);
        println!("## {name}\n{screen}");
        let listed: Vec<_> = screen.listed().into_iter().map(|index| &screen.nodes()[index]).collect();
        for raw in window.nodes.iter().filter(|raw| !raw.bounds.is_empty()) {
            let is_own =
                |node: &&&tapproof_screen::Node| node.handle.cast_signed() == raw.handle && node.is_control();
            let wraps = |node: &&tapproof_screen::Node| {
                node.is_control()
                    && node
                        .bounds
                        .intersection(raw.bounds)
                        .is_some_and(|part| part == node.bounds && part.area() >= raw.bounds.area() * 0.75)
            };
            let backdrop = raw.bounds.area() >= window.bounds.area() * 0.6 || raw.is(Flags::SCROLLABLE);
            if raw.is(Flags::CLICKABLE) && !backdrop {
                assert!(
                    listed.iter().filter(is_own).count() == 1 || listed.iter().any(wraps),
                    "{name} lacks {raw:?}"
                );
            }
            if raw.text.contains(char::is_alphanumeric) && !raw.is(Flags::PASSWORD) {
                let words = tapproof_screen::text::fold(&raw.text);
                let says = |text: &str| tapproof_screen::text::fold(text).contains(&*words);
                assert!(
                    listed.iter().any(|node| says(&node.label) || node.value.as_deref().is_some_and(says)),
                    "{name} lacks {raw:?}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs the captures"]
fn each_toolkits_controls_get_their_role_and_label() {
    for (name, line) in [
        ("compose-dialog-empty-field", "dialog\ntext \"Add Clipboard Item\"\ntextbox \"Content\" "),
        ("compose-dialog-empty-field", "\nbutton \"Cancel\"\nbutton \"Add\"\n"),
        ("compose-dialog-filled-field", "textbox \"Content\" value=\"Helloi\""),
        ("compose-dialog-sliders", "slider \"Bubble Size\""),
        ("compose-card-with-actions", "button \"Copy\"\nbutton \"Delete\""),
        ("mixed-views-compose-bottom-nav", "button \"Saved Homes\" selected"),
        ("flutter-tabs-merged-labels", "tab \"Explorer\" selected\ntab \"Terminal\""),
        ("flutter-file-list", "button \".dart_tool\""),
        ("views-huawei-launcher-chinese", "button \"拨号\" button \"联系人\""),
        ("compose-form-focused-field", "button \"Voice input\" textbox value="),
        ("react-native-rows-icon-glyphs", "button \"লগ আউট\""),
        ("react-native-login-bengali-password", "textbox \"পাসওয়ার্ড\" secure"),
        ("react-native-settings-filled-password", "value=•••• "),
        ("views-form-hints-seekbar", "textbox \"192.168.1.42\" id="),
        ("views-form-hints-seekbar", "textbox \"PC port\" value=\"5201\""),
        ("views-permission-dialog", "dialog\ntext \"Allow Antigravity Remote"),
        ("webview-settings-french", "button \"Sign out\" id=\"settings-logout\" offscreen"),
    ] {
        let snapshot = screen(&format!("{name}.xml")).to_string();
        let fold = |text| tapproof_screen::text::fold(text).into_owned();
        assert!(fold(&snapshot).contains(&fold(line)), "{name} lacks {line:?}:\n{snapshot}");
    }
}

#[test]
#[ignore = "needs the captures"]
fn a_page_that_has_not_arrived_is_loading_and_scrolled_text_lies_above() {
    assert!(screen("webview-empty-tree.xml").loading && screen("chrome-toolbar-no-page-content.xml").loading);
    assert!(!screen("webview-settings-french.xml").loading);
    let settings = screen("react-native-settings-filled-password.xml");
    let gone = settings.nodes().iter().find(|node| node.label == "Optional: local QR").unwrap();
    assert!(gone.visibility == Visibility::Offscreen && gone.bounds.y < 354.0, "{gone:?}");
    assert!(dump::parse(&text("views-landscape-korean-app-grid.xml")).unwrap().sideways);
}

#[test]
#[ignore = "needs the captures"]
fn every_window_dump_shows_settings_and_no_keyboard() {
    let names = names(|name| name.starts_with("dumpsys-window"));
    assert_eq!(names.len(), 6);
    for name in names {
        let windows = Windows::parse(&text(&name));
        assert_eq!(windows.all.len(), text(&name).matches("  Window #").count(), "{name}");
        let shown = |title: &str| windows.visible().find(|window| window.title.starts_with(title));
        assert!(
            shown("com.android.settings/").is_some_and(|app| app.bounds.width >= 1080.0 && !app.secure),
            "{name}: {windows:?}"
        );
        assert!(shown("InputMethod").is_none() && windows.awake && !windows.keyguard, "{name}");
        let secured = text(&name)
            .replace("fl=#81810100", "fl=#81812100")
            .replace("fl=LAYOUT_IN_SCREEN", "fl=LAYOUT_IN_SCREEN SECURE");
        assert!(Windows::parse(&secured).visible().any(|window| window.secure), "{name}");
    }
    let windows = Windows::parse(&text("dumpsys-window-windows-api28.txt"));
    assert_eq!(windows.all[0].bounds, Rect::new(0.0, 189.0, 1080.0, 2211.0));
}

#[test]
#[ignore = "needs the captures"]
fn the_device_list_and_the_display_size_are_read() {
    let listed = listing::parse(&text("adb-devices-l-two-emulators.txt"));
    let brief: Vec<_> =
        listed.iter().map(|device| (&*device.serial, &device.state, device.transport)).collect();
    assert_eq!(brief, [("emulator-5554", &State::Ready, 1), ("emulator-5556", &State::Ready, 10)]);
    assert_eq!(dump::parse_size(&text("wm-size-override.txt")), Some((720, 1600)));
}
