//! Screen identity on what real devices showed.

use std::{env, fs, path::Path};

use tapproof_map::Identity;
use tapproof_screen::Screen;

/// Captures of one screen in several states. Every other pair is two screens.
const SAME: [&[&str]; 5] = [
    &["compose-dialog-empty-field", "compose-dialog-filled-field"],
    &["compose-empty-state-fab", "compose-card-with-actions"],
    &["compose-chat-empty-field", "compose-chat-generating", "compose-chat-chinese-multiline-field"],
    &["tree-ax-controls-ios27", "tree-ax-controls-keyboard-shown-ios27"],
    &["tree-ax-settings-root-ios27", "tree-ax-settings-rows-under-navigation-bar-ios26"],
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
fn states_of_one_screen_match_and_no_others_do() {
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
                let same = SAME.iter().any(|states| states.contains(name) && states.contains(other_name));
                if identity.matches(other) != same {
                    wrong.push(format!(
                        "{name} and {other_name} should {}match",
                        if same { "" } else { "not " }
                    ));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
