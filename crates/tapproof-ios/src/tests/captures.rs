//! What real Simulators answered.

use std::fs;

use serde_json::Value;
use tapproof_protocol::Code;
use tapproof_screen::{Keyboard, Point, Role, Selector, States, Visibility};
use tapproof_surface::Aim;

use super::read;
use crate::{simctl::parse_targets, tree::Tree};

/// The name and text of each capture whose name begins so.
fn all(prefix: &str) -> Vec<(String, String)> {
    let folder = std::env::var("TAPPROOF_CAPTURES").expect("TAPPROOF_CAPTURES names the captures");
    let files = fs::read_dir(format!("{folder}/ios")).unwrap().map(Result::unwrap);
    let named =
        files.map(|file| (file.file_name().into_string().unwrap(), fs::read_to_string(file.path()).unwrap()));
    let mut found: Vec<_> = named.filter(|(name, _)| name.starts_with(prefix)).collect();
    found.sort();
    assert!(!found.is_empty(), "no capture is named {prefix}…");
    found
}

fn tree(name: &str) -> Tree {
    read(&all(&format!("tree-{name}"))[0].1).unwrap()
}

/// With `--nocapture` it prints each snapshot.
#[test]
#[ignore = "needs the captures"]
fn every_tree_parses_without_noise() {
    for (name, json) in all("tree-ax") {
        let screen = read(&json).unwrap_or_else(|error| panic!("{name}: {error}")).screen(None);
        let text = screen.to_string();
        println!("## {name}, keyboard {:?}\n{text}", screen.keyboard);
        assert!(!screen.is_blank(), "{name}");
        for noise in
            ["scroll bar", "Padding", "\u{fffc}", "\u{200e}", "dismiss popup", "Tab Bar", "\"q\"", "\"Q\""]
        {
            assert!(!text.contains(noise), "{name} shows {noise:?}");
        }
    }
}

#[test]
#[ignore = "needs the captures"]
fn the_format_of_old_runtimes_is_refused_with_the_way_to_upgrade() {
    for (name, json) in all("tree-legacy") {
        let error = read(&json).unwrap_err();
        assert!(error.code == Code::RuntimeFailed && error.next_action.contains("brew upgrade"), "{name}");
    }
}

#[test]
#[ignore = "needs the captures"]
fn device_lists_give_only_ios_devices() {
    for (name, json) in all("simctl-devices") {
        let targets = parse_targets(&json).unwrap();
        assert!(!targets.is_empty(), "{name}");
        assert!(
            targets.iter().all(|target| target.name.starts_with("iP") && target.name.contains("(iOS ")),
            "{targets:?}"
        );
    }
}

#[test]
#[ignore = "needs the captures"]
fn controls_have_their_roles_states_and_values() {
    let controls = tree("ax-controls-ios27");
    let by_id = |id: &str| controls.nodes.iter().find(|node| node.id.as_deref() == Some(id)).unwrap();
    assert_eq!((by_id("on").checked(), by_id("off").checked()), (Some(true), Some(false)));
    assert_eq!(by_id("level").value.as_deref(), Some("25"));
    assert!(by_id("disabled").is(States::DISABLED));
    assert_eq!(controls.aim_blind(by_id("on")), Aim::At(Point::new(355.0, by_id("on").bounds.center().y)));
    assert!(controls.screen(None).to_string().contains("textbox value=•••• id=\"secret\" secure"));
    let form = tree("ax-swiftui-form").screen(None);
    assert!(form.nodes().iter().any(|node| node.is(States::SECURE) && !node.is(States::FILLED)), "{form}");
}

#[test]
#[ignore = "needs the captures"]
fn what_is_behind_an_alert_or_sheet_is_covered() {
    for (name, behind, front) in
        [("axbridge-app-alert", "Back", "Delete"), ("axbridge-sheet", "Share", "Save")]
    {
        let tree = tree(name);
        assert!(matches!(tree.aim_blind(tree.labelled(behind)), Aim::Covered(_)), "{name}");
        assert!(matches!(tree.aim_blind(tree.labelled(front)), Aim::At(_)), "{name}");
        assert!(!tree.screen(None).shows(behind), "{name}");
    }
    let sheet = tree("axbridge-sheet");
    assert_eq!(sheet.labelled("Playing").role, Role::Tab);
    assert_eq!(sheet.labelled("🍂 Mellow").visibility, Visibility::Offscreen);
    assert_eq!(sheet.labelled("Note").value.as_deref(), Some(""));
}

#[test]
#[ignore = "needs the captures"]
fn wrappers_and_icons_do_not_repeat_an_id() {
    for (name, id) in [("axbridge-app-alert", "chevron.backward"), ("axbridge-sheet", "play.circle.fill")] {
        let selector = Selector { id: Some(id.into()), ..Selector::default() };
        assert_eq!(selector.find(&tree(name).screen(None)).len(), 1, "{name}");
    }
}

#[test]
#[ignore = "needs the captures"]
fn a_keyboard_counts_only_when_it_is_on_screen() {
    let parked = tree("axbridge-login");
    assert_eq!((parked.screen(None).keyboard, parked.parked), (Keyboard::Hidden, Some(311.0)));
    assert_eq!(parked.labelled("Show the password you typed").checked(), Some(false));
    let shown = tree("ax-controls-keyboard");
    assert_eq!(shown.screen(None).keyboard, Keyboard::Shown);
    assert!(shown.labelled("Show alert").is_app());
    assert!(!tree("ax-uikit-form").labelled("Passwords").is_app());
}

#[test]
#[ignore = "needs the captures"]
fn rows_under_a_bar_are_covered() {
    let rows = tree("ax-floating");
    assert_eq!(rows.aim_blind(rows.labelled("Row 12")), Aim::Covered("a bar".into()));
    assert_eq!(rows.labelled("Row 11").visibility, Visibility::Visible);

    // This navigation bar is not in the tree, and only the hit test knows of it.
    let (settings, points) = (tree("ax-settings-rows"), &all("points-ax-settings-rows")[0].1);
    let points: Value = serde_json::from_str(points).unwrap();
    for (start, point, cover) in
        [("Ready for", "201,84", "heading \"Settings\""), ("Apple Account", "201,11.5", "the status bar")]
    {
        let row = settings.nodes.iter().position(|node| node.label.starts_with(start)).unwrap();
        let aim = settings.aim(row, |_| Ok(serde_json::from_value(points[point].clone()).ok()));
        assert_eq!(aim.unwrap(), Aim::Covered(cover.into()));
    }
}

#[test]
#[ignore = "needs the captures"]
fn the_back_button_is_the_navigation_bars_and_never_safaris() {
    let back = |name| {
        let tree = tree(name);
        tree.facts.iter().position(|facts| facts.back).map(|index| tree.nodes[index].label.clone())
    };
    assert_eq!(back("ax-settings-general").as_deref(), Some("Settings"));
    assert_eq!(back("axbridge-app-alert").as_deref(), Some("Back"));
    assert_eq!(back("ax-safari-page"), None);
}

#[test]
#[ignore = "needs the captures"]
fn a_system_alert_over_a_turned_app_is_put_in_the_middle_of_the_screen() {
    for name in ["ax-system-alert-landscape", "ax-system-alert-ipad", "ax-system-alert-location"] {
        let alert = tree(name);
        let (title, screen) = (alert.nodes[1].bounds, alert.viewport().rect());
        assert!(
            (title.center().x - screen.center().x).abs() < 1.0 && title.width > title.height,
            "{name}: {title:?}"
        );
        assert!(title.bottom() < alert.labelled("Don’t Allow").bounds.y, "{name}");
    }
}
