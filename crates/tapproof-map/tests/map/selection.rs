//! Which cases a change touches.

use tapproof_map::{Evidence, Impact, Trail, Walk};

use crate::sketch::{EDITOR, LIST, SETTINGS, add_note, lesson, map_of, walk};

/// The trail as a route file gives it back.
fn stored(walk: &Walk) -> Trail {
    let lines = Trail::of(walk).write();
    let trail = Trail::read(lines.iter().map(|(screen, facts)| (screen.as_str(), facts.as_slice()))).unwrap();
    assert_eq!(trail, Trail::of(walk));
    trail
}

fn impact(case: &Walk, seen: &[Walk]) -> Impact {
    let trail = stored(case);
    let mut evidence = Evidence::new([&trail]);
    for walk in seen {
        evidence.add(walk);
    }
    evidence.assess(&trail, None).impact
}

fn open_settings(list: &str, settings: &str) -> Walk {
    walk(list, &[("tap --label Settings", settings)])
}

fn check_about() -> Walk {
    walk(LIST, &[("tap --label Settings", SETTINGS), ("expect --text About --not-text Error", SETTINGS)])
}

#[test]
fn a_case_is_cleared_only_when_its_whole_route_was_seen_unchanged() {
    assert_eq!(
        impact(&check_about(), &[open_settings(&LIST.replace("dentist", "vet"), SETTINGS)]),
        Impact::Cleared
    );
    assert_eq!(impact(&check_about(), &[walk(LIST, &[])]), Impact::Unseen);
    assert_eq!(
        impact(&check_about(), &[walk(LIST, &[]), walk(SETTINGS, &[])]),
        Impact::Unseen,
        "not reached as the case does"
    );
}

#[test]
fn every_way_of_breaking_what_a_case_uses_or_checks_selects_it() {
    for broken in [
        "button Options",
        "button Settings; disabled",
        "button Settings; covered",
        "button Settings; offscreen",
        "button Settings\nbutton Settings",
        "text Settings",
    ] {
        assert_eq!(
            impact(&check_about(), &[walk(&LIST.replace("button Settings", broken), &[])]),
            Impact::High,
            "{broken}"
        );
    }
    for settings in [&SETTINGS.replace("About", "Info"), EDITOR, LIST] {
        assert_eq!(impact(&check_about(), &[open_settings(LIST, settings)]), Impact::High, "{settings}");
    }
    assert_ne!(
        impact(&check_about(), &[open_settings(LIST, &format!("{SETTINGS}\ntext An Error occurred"))]),
        Impact::Cleared
    );
}

#[test]
fn crossing_a_changed_screen_is_medium() {
    assert_eq!(
        impact(&check_about(), &[open_settings(&LIST.replace("Add note", "Write"), SETTINGS)]),
        Impact::Medium
    );
}

#[test]
fn what_lies_behind_a_form_is_cleared_only_by_a_case_that_sent_it() {
    let case = add_note("Milk", EDITOR, "Note saved");
    assert_eq!(
        impact(&case, &[walk(LIST, &[("tap --label \"Add note\"", EDITOR), ("tap --label Back", LIST)])]),
        Impact::Unseen
    );
    assert_eq!(impact(&case, &[add_note("東京", EDITOR, "Note saved")]), Impact::Cleared);
    assert_ne!(impact(&case, &[add_note("東京", EDITOR, "Note stored")]), Impact::Cleared);
    assert_eq!(
        impact(&case, &[add_note("東京", &EDITOR.replace("Note;", "Note; readonly;"), "Note saved")]),
        Impact::High
    );
}

#[test]
fn a_route_holds_neither_typed_text_nor_what_a_case_expects_to_be_absent() {
    let text = format!(
        "{:?}{:?}",
        Trail::of(&add_note("Oat milk", EDITOR, "Note saved")).write(),
        Trail::of(&check_about()).write()
    );
    assert!(!text.contains("milk") && !text.contains("Error"), "{text}");
    assert!(
        text.contains("uses Button \\\"Save\\\"") && text.contains("checks Text \\\"Note saved\\\""),
        "{text}"
    );
}

#[test]
fn a_trail_with_an_unknown_fact_vouches_for_nothing() {
    assert_eq!(Trail::read([("page \"A\"", &["smells fine".to_owned()][..])]), None);
}

#[test]
fn analysis_sees_past_the_caps_of_the_map() {
    let wide = (b'a'..=b'z').fold("heading Wide".to_owned(), |sketch, letter| {
        format!("{sketch}\nbutton Open {}", char::from(letter))
    });
    let case = walk(&wide, &[("expect --label \"Open z\"", &wide)]);
    let (map, trail) = (map_of(&case), stored(&case));
    assert!(!map.to_string().contains("Open z"));
    let now = walk(&wide.replace("Open z", "Shut z"), &[]);
    let mut evidence = Evidence::new([&trail]);
    evidence.add(&now);
    assert_eq!(evidence.assess(&trail, Some(&map)).impact, Impact::High);
    let changes: Vec<String> =
        tapproof_map::drift(&[(&evidence, vec![&trail])], Some(&map), &lesson(&now, None))
            .iter()
            .map(ToString::to_string)
            .collect();
    assert_eq!(changes, ["On \"Wide\": Button \"Open z\" removed", "On \"Wide\": Button \"Shut z\" added"]);
}

#[test]
fn two_maps_alone_give_the_impact_too() {
    let old = map_of(&open_settings(LIST, SETTINGS));
    let against = |settings: &str| {
        stored(&check_about()).assess(&old, &old.diff(&map_of(&open_settings(LIST, settings)))).impact
    };
    assert_eq!(against(SETTINGS), Impact::Cleared);
    assert_eq!(against(&format!("{SETTINGS}\nlink Help")), Impact::Medium);
    assert_eq!(against(&SETTINGS.replace("About", "Info")), Impact::High);
}
