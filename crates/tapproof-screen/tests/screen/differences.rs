use proptest::{prelude::*, test_runner::RngSeed};
use tapproof_screen::{Changes, Keyboard};

use crate::screen;

fn between(old: &str, new: &str) -> Changes {
    Changes::between(&screen(old), &screen(new))
}

#[test]
fn a_relabelled_element_is_updated_and_a_new_one_is_added() {
    let changes = between("text|0 items\nbutton|Add", "text|1 item\nbutton|Add\ntext|Milk");
    assert_eq!((changes.updated, changes.added, changes.removed), (vec![(0, 0)], vec![2], vec![]));
}

#[test]
fn handles_tell_which_of_two_like_rows_went() {
    let with_handles = |text: &str, first: u64| {
        let mut tree = screen(text);
        tree.edit(|index, node| node.handle = first + index as u64);
        tree.stable_handles = true;
        tree
    };
    let old = with_handles("checkbox||checked\ncheckbox|", 1);
    let changes = Changes::between(&old, &with_handles("checkbox|", 2));
    assert_eq!((changes.removed, changes.updated), (vec![0], vec![]));
    assert!(Changes::between(&old, &with_handles("checkbox||checked\ncheckbox|", 2)).is_empty());
}

#[test]
fn focus_and_ambient_text_are_no_effect() {
    assert!(between("textbox|Note|value=", "textbox|Note|value=|focused").is_empty());
    assert!(between("text|12:00|ambient\nbutton|Save", "text|12:01|ambient\nbutton|Save").is_empty());
    assert!(between("text|12:00\nbutton|Save", "text|12:01\nbutton|Save").is_effect());
}

#[test]
fn movement_is_an_effect_unless_the_keyboard_caused_it() {
    let (old, mut new) = (screen("button|Save"), screen("group\nbutton|Save"));
    assert!(Changes::between(&old, &new).is_effect());
    new.keyboard = Keyboard::Shown;
    assert!(!Changes::between(&old, &new).is_effect());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_element_is_accounted_for_once(old in "((button|text)\\|[abc]\n){0,12}", new in "((button|text)\\|[abc]\n){0,12}") {
        let changes = between(&old, &new);
        let pairs = || changes.kept.iter().chain(&changes.updated);
        let mut before: Vec<usize> = pairs().map(|pair| pair.0).chain(changes.removed.clone()).collect();
        let mut after: Vec<usize> = pairs().map(|pair| pair.1).chain(changes.added.clone()).collect();
        before.sort_unstable();
        after.sort_unstable();
        prop_assert_eq!((before, after), (screen(&old).listed(), screen(&new).listed()));
        prop_assert_eq!(changes.in_content(), old != new);
    }
}
