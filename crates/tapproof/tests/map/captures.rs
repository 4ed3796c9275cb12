//! Screen identity on what real devices showed.

use std::{env, fs, path::Path};

use tapproof_map::Identity;
use tapproof_screen::Screen;

/// Captures of one screen in several states. Every other pair is two screens.
const SAME: [&[&str]; 7] = [
    &["tree-ax-system-alert-location-ios26", "tree-ax-system-alert-ipad-landscape-ios26"],
    &["tree-ax-safari-page-ios27", "tree-ax-safari-landscape-left-ios26"],
    &["compose-dialog-empty-field", "compose-dialog-filled-field"],
    &["compose-empty-state-fab", "compose-card-with-actions"],
    &["compose-chat-empty-field", "compose-chat-generating", "compose-chat-chinese-multiline-field"],
    &["tree-ax-controls-ios27", "tree-ax-controls-keyboard-shown-ios27"],
    &["tree-ax-settings-root-ios27", "tree-ax-settings-rows-under-navigation-bar-ios26"],
];

/// The pairs that identity gets wrong. The manual lists them.
const KNOWN_WRONG: [&str; 6] = [
    // A chat titled after its first message has too few controls to show that the title is data.
    "compose-chat-chinese-multiline-field compose-chat-empty-field",
    "compose-chat-chinese-multiline-field compose-chat-generating",
    "compose-chat-empty-field compose-chat-generating",
    // Neither has a title or a control outside rows.
    "flutter-drawer-menu webview-loading-chinese",
    // Turned on its side, Safari has other controls, and it has no title.
    "tree-ax-safari-landscape-left-ios26 tree-ax-safari-page-ios27",
    // The drawer's tree holds the home screen under it.
    "views-launcher-app-drawer views-launcher-home",
];

fn screens(platform: &str, read: fn(&str) -> Option<Screen>) -> Vec<(String, Screen)> {
    let folder = env::var_os("TAPPROOF_CAPTURES").expect("TAPPROOF_CAPTURES names the captures");
    let files = fs::read_dir(Path::new(&folder).join(platform)).unwrap().map(|file| file.unwrap().path());
    let named = files.filter_map(|path| {
        Some((path.file_stem()?.to_str()?.to_owned(), read(&fs::read_to_string(&path).ok()?)?))
    });
    named.filter(|(_, screen)| !screen.is_blank()).collect()
}

#[test]
#[ignore = "needs the captures"]
fn states_of_one_screen_match_and_others_do_not() {
    let mut wrong = Vec::new();
    for screens in [
        screens("android", tapproof_android::screen_of_dump),
        screens("ios", tapproof_ios::screen_of_document),
    ] {
        assert!(screens.len() >= 20);
        let identities: Vec<_> =
            screens.iter().map(|(name, screen)| (name.as_str(), Identity::of(screen))).collect();
        println!("{} screens", identities.len());
        for (at, (name, identity)) in identities.iter().enumerate() {
            println!("{name}: {identity}");
            assert_eq!(identity.to_string().parse().as_ref(), Ok(identity));
            for (other_name, other) in &identities[..at] {
                assert_eq!(identity.matches(other), other.matches(identity));
                let same = SAME.iter().any(|states| states.contains(name) && states.contains(other_name));
                if identity.matches(other) != same {
                    wrong.push(format!("{} {}", name.min(other_name), name.max(other_name)));
                }
            }
        }
    }
    wrong.sort();
    assert_eq!(wrong, KNOWN_WRONG);
}
