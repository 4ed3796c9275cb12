//! What a run writes into the map, and how two maps differ.

use tapproof_map::{AppMap, Lesson, Level};

use crate::sketch::{EDITOR, LIST, SETTINGS, add_note, day, lesson, map_of, walk};

#[test]
fn operated_elements_are_dated_and_seen_ones_unverified_and_no_typed_text_is_kept() {
    let text = map_of(&add_note("Buy oat milk", EDITOR, "Buy oat milk was saved")).to_string();
    assert_eq!(text, crate::file::FORMAT_5);
    assert!(!text.contains("milk") && !text.contains("dentist"));
}

#[test]
fn typed_text_that_comes_back_as_a_title_link_or_address_is_masked() {
    let page = "at http://a.test/notes/buy-oat-milk\nheading BUY OAT MILK\nbutton Edit Buy oat milk\nlink Buy oat m…";
    let text = map_of(&walk(
        EDITOR,
        &[
            ("fill --label Note \"Buy oat milk\"", EDITOR),
            ("tap --label Save", page),
            ("tap --role link", LIST),
        ],
    ))
    .to_string();
    assert!(!text.to_lowercase().contains("oat"), "{text}");
}

#[test]
fn a_run_that_learns_nothing_changes_nothing() {
    let mut map = map_of(&add_note("Milk", EDITOR, "Note saved"));
    assert!(!map.update(&lesson(&add_note("Other data", EDITOR, "Note saved"), Some(&map)), &day(5)));
    assert_eq!(map.version(), 1);
}

#[test]
fn a_failed_operation_demotes_one_level() {
    let mut map = map_of(&walk(LIST, &[("tap --label Settings", SETTINGS)]));
    let without = LIST.replace("button Settings\n", "");
    for level in ["MED", "LOW", "LOW"] {
        let failure = lesson(
            &walk(&without, &[("tap --label Settings", &without), ("tap --label Nonsense", &without)]),
            Some(&map),
        );
        map.update(&failure, &day(6));
        assert!(!map.update(&failure, &day(6)));
        assert!(map.to_string().contains(&format!("[{level}, 2027-01-06] Button \"Settings\"")), "{map}");
    }
    assert!(!map.to_string().contains("Nonsense"));
}

#[test]
fn an_entry_unused_for_seven_days_counts_as_unverified() {
    let map = map_of(&walk(LIST, &[("tap --label Settings", SETTINGS)]));
    assert!(map.runner_text(day(11).date()).contains("[HIGH] Button \"Settings\" → Settings"));
    assert!(map.runner_text(day(12).date()).contains("[HIGH, unverified] Button \"Settings\""));
}

#[test]
fn the_score_follows_the_formula() {
    // Of 4 elements 1 is HIGH and 3 are MED or better; of 2 taps 1 has an effect, in the tree.
    let first = "heading A\nbutton Next\nbutton Twin\nbutton Twin\nbutton\nbutton Dead";
    let tally =
        lesson(&walk(first, &[("tap --label Dead", first), ("tap --label Next", "heading B")]), None).tally();
    assert_eq!(tally.score(), 20 + 23 + 10 + 10);
    assert_eq!(
        [49, 50, 79, 80].map(Level::of),
        [Level::NotReady, Level::Conditional, Level::Conditional, Level::Ready]
    );
    assert_eq!(Lesson::default().tally().score(), 0);
}

#[test]
fn a_full_map_drops_its_stalest_screen_but_never_a_person_s() {
    let page = |number: usize| format!("at http://a.test/{}\nheading Page", "p".repeat(number));
    let mut map = map_of(&walk(&page(1), &[]));
    for number in 2..=20 {
        map.update(&lesson(&walk(&page(number), &[]), None), &day(5));
    }
    let mut map =
        AppMap::parse(&map.to_string().replace(
            "### Page (20) [verified: 2027-01-05]\n",
            "### Page (20) [verified: 2026-01-01]\nOurs.\n",
        ))
        .unwrap();
    for number in 21..=45 {
        map.update(&lesson(&walk(&page(number), &[]), None), &day(6));
    }
    let text = map.to_string();
    assert_eq!((map.screens().count(), text.matches("2027-01-06]").count()), (20, 19));
    assert!(text.contains("Ours.") && text.contains("screens_count: 20"));
}

#[test]
fn the_diff_names_screens_elements_transitions_and_score_but_not_dates() {
    let tour = |list: &str, settings: &str| map_of(&walk(list, &[("tap --label Settings", settings)]));
    let old = tour(LIST, SETTINGS);
    assert_eq!(old.diff(&AppMap::parse(&old.to_string().replace("2027-01-05", "2027-02-01")).unwrap()), []);
    let new = tour(&LIST.replace("Add note", "Write"), "heading Paywall\nbutton");
    assert_eq!(
        old.diff(&new).iter().map(ToString::to_string).collect::<Vec<_>>(),
        [
            "New screen \"Paywall\"",
            "Removed screen \"Settings\"",
            "On \"Notes\": Button \"Add note\" removed",
            "On \"Notes\": Button \"Write\" added",
            "On \"Notes\": tap Button \"Settings\" leads to \"Paywall\" instead of \"Settings\"",
            "Readiness score 100% → 77%",
        ]
    );
}
