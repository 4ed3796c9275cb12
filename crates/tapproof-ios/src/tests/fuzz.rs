//! Seeded fuzzing: no answer from a tool may panic a parser or make it aim off the screen.

use proptest::{collection::vec, option, prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};
use tapproof_screen::{States, Visibility};
use tapproof_surface::Aim;

use super::{read, trees};
use crate::{crash::Report, logs, simctl};

const KINDS: &[&str] = &[
    "Application",
    "UITransitionView",
    "UIDimmingView",
    "NavigationBar",
    "TabBar",
    "Group",
    "Button",
    "StaticText",
    "TextField",
    "SecureTextField",
    "Switch",
    "Slider",
    "Table",
    "Cell",
    "Key",
    "UIInputSetHostView",
    "Image",
];
const TRAITS: &[&str] = &["Alert", "KeyboardKey", "Toggle", "BackButton", "TextEntry", "StatusBarElement"];

fn element() -> impl Strategy<Value = Value> {
    let edge =
        || option::weighted(0.97, prop_oneof![20 => -100.0..900.0, 1 => select(&[0.0, 1e308, -1e308][..])]);
    let value = prop_oneof![
        Just(Value::Null),
        any::<f32>().prop_map(Value::from),
        "(?s).{0,3}%?".prop_map(Value::from)
    ];
    let leaf = (
        select(KINDS),
        option::of("[ a]"),
        value,
        vec(select(TRAITS), 0..2),
        [edge(), edge(), edge(), edge()],
    );
    let leaf = leaf.prop_map(|(kind, label, value, traits, [x, y, width, height])| {
        let frame = json!({"x": x, "y": y, "width": width, "height": height});
        json!({"type": kind, "label": label, "value": value, "traits": traits, "frame": frame})
    });
    let leaf = leaf.boxed();
    leaf.clone().prop_recursive(4, 40, 5, move |inner| {
        (leaf.clone(), vec(inner, 0..5)).prop_map(|(mut parent, children)| {
            parent["children"] = children.into();
            parent
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_tree_aims_on_screen_at_visible_nodes_and_hides_secure_values(
        children in vec(element(), 1..4),
        backend in select(&["ax", "axbridge"][..]),
        (width, height) in select(&[(402, 874), (874, 402)][..]),
    ) {
        let root = json!({"label": " ", "frame": {"x": 0, "y": 0, "width": width, "height": height}, "children": children});
        let tree = read(&json!({"backend": backend, "elements": [root]}).to_string()).unwrap();
        let screen = tree.screen(None);
        for node in screen.nodes() {
            prop_assert!(!node.is(States::SECURE) || node.value.is_none());
            if let Aim::At(point) = tree.aim_blind(node) {
                prop_assert!(screen.viewport.rect().contains(point), "{point:?} for {node:?}");
                prop_assert_eq!(node.visibility, Visibility::Visible);
            }
        }
    }

    #[test]
    fn mangled_answers_are_read_or_refused(which in 0..4_usize, edits in vec((any::<usize>(), any::<u8>()), 0..4), cut in any::<bool>()) {
        const DEVICES: &str = r#"{"devices": {"x.iOS-27-0": [{"udid": "U", "name": "iPhone", "state": "Booted"}]}}"#;
        let mut bytes = [&trees::list().to_string(), trees::REPORT, trees::LOG, DEVICES][which].as_bytes().to_vec();
        for (at, byte) in edits {
            let at = at % bytes.len();
            bytes[at] = byte;
            bytes.truncate(if cut { at + 1 } else { usize::MAX });
        }
        let text = String::from_utf8_lossy(&bytes);
        prop_assert!(read(&text).map_or_else(|error| !error.next_action.is_empty(), |tree| which == 0 && !tree.nodes.is_empty()));
        prop_assert!(Report::parse(&bytes).is_none_or(|report| which == 1 && report.trace().lines().count() <= 6));
        prop_assert!(logs::parse(&text, 0).len() <= 4 * usize::from(which == 2));
        prop_assert!(simctl::parse_targets(&text).map_or(true, |targets| targets.len() <= 1));
    }
}
