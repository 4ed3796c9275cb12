//! What a run writes into the map, and how two maps differ.

use tapproof_map::{AppMap, Entered, Lesson, Level};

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

#[test]
fn typed_text_is_masked_in_another_letter_case_in_any_script() {
    let steps = [("fill --label Note Привет", EDITOR), ("tap --label Save", "heading ПРИВЕТ\nbutton Edit")];
    assert!(!map_of(&walk(EDITOR, &steps)).to_string().contains("ПРИВЕТ"));
}

#[test]
fn what_another_case_or_run_entered_is_withheld_and_the_app_s_words_are_not() {
    let mut entered = Entered::default();
    for step in [
        "fill --label Name \"Alice Smith\"",
        "fill --label Team \"Crew bcd3fgh4jk\"",
        "set --label Due 2031-04-09",
        "fill --label Search Preferences",
        "set --label Language Japanese",
    ] {
        entered.note(&step.parse().unwrap());
    }
    let home = "at http://a.test/home\nheading Home\nbutton Hello, ALICE SMITH\nbutton Leave; id=leave-alice-smith\n\
        button Due 2031-04-09\nlink Crew zx27wvt9sr\nbutton Preferences\nbutton Japanese";
    let team = "at http://a.test/teams/alice-smith\nheading Crew zx27wvt9sr\nbutton Invite";
    let mut lesson = lesson(&walk(home, &[("tap --role link", team)]), None);
    lesson.withhold(&entered);
    let mut map = AppMap::new("App", None, tapproof_map::Language::English);
    map.update(&lesson, &day(5));
    let text = map.to_string();
    assert!(["alice", "crew", "2031"].iter().all(|typed| !text.to_lowercase().contains(typed)), "{text}");
    assert!(
        ["Preferences", "Japanese", "Leave", "Invite", "⟨Team⟩"].iter().all(|own| text.contains(own)),
        "{text}"
    );
}

#[test]
fn a_remark_beside_a_date_or_figure_survives_and_no_date_turns_back() {
    let visit = walk(LIST, &[("tap --label Settings", SETTINGS)]);
    let edited = (map_of(&visit).to_string())
        .replace("[HIGH, 2027-01-05]", "[HIGH, 2027/1/5、slow on tablets]")
        .replace("Notes [verified: 2027-01-05]", "Notes [verified: 2027-01-05 by hand]")
        .replace("**Operability**: 100%", "**Operability**: 2 buttons lag");
    let mut map = AppMap::parse(&edited).unwrap();
    assert!(map.update(&lesson(&visit, None), &day(9)));
    let text = map.to_string();
    assert_eq!(text.matches("[HIGH, 2027-01-09, slow on tablets]").count(), 2, "{text}");
    assert!(
        text.contains("[verified: 2027-01-09, by hand]") && text.contains("100% 2 buttons lag"),
        "{text}"
    );
    assert!(!map.update(&lesson(&visit, None), &day(6)));
}

#[test]
fn a_screen_that_a_person_touched_in_any_way_is_not_dropped() {
    let old = map_of(&walk(LIST, &[("tap --label Settings", SETTINGS)])).to_string();
    let survives = |text: String| {
        let (mut map, mut lesson) = (AppMap::parse(&text).unwrap(), Lesson::default());
        lesson.gone = map.screens().map(|screen| screen.name().to_owned()).collect();
        map.update(&lesson, &day(9));
        map.screens().count()
    };
    assert_eq!(survives(old.clone()), 0);
    for (ours, theirs) in [
        ("### Notes", "### My notebook"),
        ("Full screen", "A sheet"),
        ("[verified: 2027-01-05]", "[verified: 2027-01-05, on a tablet]"),
        ("[MED, unverified]", "[MED, needs a network]"),
        ("### Settings", "### Notes\nOurs.\n\n### Settings"),
    ] {
        assert!(survives(old.replacen(ours, theirs, 1)) > 0, "{theirs}");
    }
}

#[test]
fn a_renamed_screen_keeps_its_name_and_has_each_transition_once() {
    let visit = walk(LIST, &[("tap --label Settings", SETTINGS)]);
    let mut map = AppMap::parse(&map_of(&visit).to_string().replace("### Notes", "### Notebook")).unwrap();
    map.update(&lesson(&visit, None), &day(6));
    let rows: Vec<_> = map.transitions().into_iter().map(|row| row.from).collect();
    assert_eq!(rows, ["Notebook"]);
}

#[test]
fn the_diff_covers_the_elements_to_observe() {
    let old = AppMap::parse(crate::file::FORMAT_3).unwrap();
    let new =
        AppMap::parse(&crate::file::FORMAT_3.replace("StaticText \"今月の支出\"", "StaticText \"合計\""))
            .unwrap();
    assert_eq!(old.diff(&new).len(), 2);
}

#[test]
fn look_alikes_are_one_issue() {
    let rows =
        "heading Shop\nlist\n  item\n    text Tea\n    button Add\n  item\n    text Milk\n    button Add";
    let text = map_of(&walk(rows, &[("tap --label Add --near Tea", rows)])).to_string();
    assert_eq!(text.matches("shares its label").count(), 1, "{text}");
}

#[test]
fn the_runner_is_told_what_a_person_wrote_about_errors() {
    let text = map_of(&walk(LIST, &[("tap --label Settings", SETTINGS)])).to_string();
    let remark = "- **On error**: a red banner\n  - Retry works\n- **Operable elements**";
    let map = AppMap::parse(&text.replacen("- **Operable elements**", remark, 1)).unwrap();
    assert!(map.runner_text(day(5).date()).contains("- On error: a red banner; Retry works"));
}
