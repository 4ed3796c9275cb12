//! Which cases a change touches.

use tapproof_map::{Candidate, Evidence, Impact, Trail, Triage, Walk};

use crate::sketch::{EDITOR, LIST, SETTINGS, add_note, lesson, map_of, screen, walk};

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

/// Whether the case is cleared by a walk like its own, and not by `broken`.
fn tells_apart(case: &Walk, broken: Walk) -> bool {
    impact(case, std::slice::from_ref(case)) == Impact::Cleared && impact(case, &[broken]) != Impact::Cleared
}

/// As an exploration does where a case expects an absence.
fn open_settings(list: &str, settings: &str) -> Walk {
    let mut walk = walk(list, &[("tap --label Settings", settings)]);
    walk.watch();
    walk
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

#[test]
fn what_is_expected_after_filling_in_or_scrolling_must_be_seen_after_that() {
    let shop = "heading Shop\ntextbox Search; value=\nlist\n  item\n    text Coffee";
    let filled = shop.replace("value=", "value=cof");
    let (search, expect) = (("fill --label Search cof", filled.as_str()), "expect --text Coffee");
    assert!(tells_apart(&walk(shop, &[search, (expect, &filled)]), walk(shop, &[])));
    assert!(tells_apart(
        &walk(shop, &[search, ("keyboard hide", &filled), (expect, &filled)]),
        walk(shop, &[])
    ));

    let (top, end) = ("heading Shop\ntext Coffee", "heading Shop\ntext Tea");
    let case = walk(top, &[("scroll-to --label Tea", end), ("expect --text Shop", end)]);
    assert!(tells_apart(&case, walk(top, &[])), "what it scrolls to may be gone");
    let (page, scrolled) = (format!("{top}\ntext Tea; offscreen"), format!("{top}; offscreen\ntext Tea"));
    let case = walk(&page, &[("scroll-to --label Tea", &scrolled), ("expect --text Tea", &scrolled)]);
    assert_eq!(impact(&case, &[walk(&page, &[])]), Impact::Cleared, "a page holds all of itself");
}

#[test]
fn a_case_that_hides_the_keyboard_does_not_vouch_for_one_that_does_not() {
    let covered = EDITOR.replace("id=save", "id=save; covered");
    let (open, save) = (("tap --label \"Add note\"", EDITOR), ("tap --label Save", LIST));
    let careful = walk(LIST, &[open, ("fill --label Note Milk", &covered), ("keyboard hide", EDITOR), save]);
    assert!(tells_apart(&walk(LIST, &[open, ("fill --label Note Milk", EDITOR), save]), careful));
}

#[test]
fn typing_with_no_field_chosen_relies_on_the_focus() {
    let save = ("tap --label Save", LIST);
    let filling = walk(EDITOR, &[("fill --label Note Milk", EDITOR), save]);
    assert!(tells_apart(&walk(EDITOR, &[("type Milk", EDITOR), save]), filling));
}

#[test]
fn a_second_element_that_a_loose_selector_fits_selects_the_case() {
    let menu = "heading Menu\nlist\n  item\n    link Orders; id=open";
    for selector in
        ["--label Ord --label-match prefix", "--label der --label-match contains", "--id open", "--role link"]
    {
        let case = walk(menu, &[(&format!("tap {selector}"), SETTINGS)]);
        let longer = format!("{menu}\n  item\n    link Order history; id=open");
        assert!(tells_apart(&case, walk(&longer, &[("tap --label Orders", SETTINGS)])), "{selector}");
    }
}

#[test]
fn the_keyboard_ids_and_an_unchanged_screen_are_expectations_too() {
    let typing = format!("{EDITOR}\nkeyboard");
    let tap = |after| ("tap --label Note", after);
    let case = walk(EDITOR, &[tap(typing.as_str()), ("expect --keyboard shown", &typing)]);
    assert!(tells_apart(&case, walk(EDITOR, &[tap(EDITOR)])));

    let rows = "heading Rows\ntext One; id=row\ntext Two; id=row";
    let renamed = rows.replace("=row", "=line");
    let mut case = walk(LIST, &[("tap --label Settings", rows), ("expect --id row --count 2", rows)]);
    case.watch();
    assert!(tells_apart(&case, open_settings(LIST, &renamed)));

    let case = walk(LIST, &[("tap --label Settings --expect-no-change", LIST)]);
    assert!(tells_apart(&case, open_settings(LIST, &format!("{LIST}\ntext Oops"))));
}

#[test]
fn a_case_that_ends_in_another_app_needs_to_get_there() {
    let leave = |app: &str| {
        let in_app = |sketch: &str, app: &str| {
            let mut screen = std::sync::Arc::unwrap_or_clone(screen(sketch));
            screen.app = Some(app.to_owned());
            std::sync::Arc::new(screen)
        };
        let mut walk = Walk::default();
        walk.launch(&in_app(LIST, "notes"));
        walk.see(&in_app("heading Help", app));
        walk.check(&tapproof_screen::Conditions { package: Some(app.to_owned()), ..Default::default() });
        walk
    };
    assert!(tells_apart(&leave("browser"), leave("store")));
}

#[test]
fn a_toast_that_a_judge_quoted_must_be_seen_again() {
    let judged = |toast: &str| {
        let mut walk = walk(EDITOR, &[("tap --label Save", &format!("{LIST}\ntext {toast}"))]);
        walk.see(&screen(LIST));
        walk.check_everything();
        walk.cite(&format!("text \"{toast}\""));
        walk
    };
    assert!(tells_apart(&judged("Note saved"), judged("Could not save")));
}

#[test]
fn a_change_that_one_case_meets_puts_the_others_that_it_touches_first() {
    let note = || add_note("Milk", EDITOR, "Note saved");
    let cases = [note(), check_about(), note(), walk(LIST, &[])];
    let candidate = |walk| Candidate { trail: Some(stored(walk)), ..Candidate::default() };
    let mut triage = Triage::new(cases.iter().map(candidate).collect(), 1, None);
    assert_eq!(triage.next(&[0, 1, 2, 3]), Some(0));
    triage.witness(0, &walk(LIST, &[("tap --label \"Add note\"", &EDITOR.replace("Save", "Done"))]));
    assert_eq!(triage.next(&[1, 2, 3]), Some(1));
    triage.witness(1, &check_about());
    assert_eq!((triage.next(&[3]), triage.assess(0).impact), (None, Impact::High));
}

#[test]
fn a_route_with_non_breaking_spaces_reads_the_same() {
    let facts = ["uses\u{a0}Button \"Add\u{a0}note\"".to_owned(), "uses Button \"Add note\"".to_owned()];
    let plain = Trail::read([("page \"A\"", &facts[1..])]).unwrap();
    assert_eq!(Trail::read([("page\u{a0}\"A\"", &facts[..1])]), Some(plain));
}

#[test]
fn what_an_app_shows_only_once_stands_in_the_way_of_every_case_that_clears_its_data() {
    let (case, first) = (check_about(), walk("dialog Welcome\n  button Got it", &[]));
    let later = open_settings(LIST, SETTINGS);
    assert_eq!(impact(&case, &[later.as_if_cleared(later.start())]), Impact::Cleared);
    assert_eq!(impact(&case, &[later.as_if_cleared(None)]), Impact::Unseen);
    assert_ne!(impact(&case, &[later.as_if_cleared(first.start()), first]), Impact::Cleared);
}

#[test]
fn an_absence_in_mid_route_needs_its_screen_watched_too() {
    let (there, back) = (("tap --label Settings", SETTINGS), ("press back", LIST));
    let case = walk(LIST, &[there, ("expect --not-text Error", SETTINGS), back]);
    let hurried = walk(LIST, &[there, back]);
    assert_ne!(impact(&case, std::slice::from_ref(&hurried)), Impact::Cleared);
    assert_eq!(impact(&case, &[hurried, open_settings(LIST, SETTINGS)]), Impact::Cleared);
}
