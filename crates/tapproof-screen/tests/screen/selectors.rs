use proptest::{prelude::*, test_runner::RngSeed};
use tapproof_screen::{Node, Point, Selector};

use crate::{flags, screen};

fn find(tree: &str, selector: &str) -> Vec<usize> {
    flags::<Selector>(selector).find(&screen(tree))
}

#[test]
fn labels_match_exactly_unless_loosened() {
    let tree = "button|Save\nbutton|Save as\nbutton|save\nbutton|Autosave";
    assert_eq!(find(tree, "--label|Save"), [0]);
    assert_eq!(find(tree, "--label|Save|--label-match|prefix"), [0, 1]);
    assert_eq!(find(tree, "--label|save|--label-match|contains"), [2, 3]);
}

#[test]
fn canonically_equivalent_labels_are_equal_but_compatible_ones_are_not() {
    assert_eq!(find("button|カ\u{3099}イト\u{3099}\nbutton|Cafe\u{301}", "--label|ガイド"), [0]);
    assert_eq!(find("button|Caf\u{e9}", "--label|Cafe\u{301}"), [0]);
    assert_eq!(find("button|ＯＫ", "--label|OK"), [0; 0]);
}

#[test]
fn a_button_and_its_own_text_are_one_element() {
    assert_eq!(find("button|Save\n text|Save\n image|Save", "--label|Save"), [0]);
    assert_eq!(find("group|Save\n button|Save", "--label|Save"), [1]);
    assert_eq!(screen("button|Save\n text|Save\ngroup\n text|Saved").listed(), [0, 3]);
}

#[test]
fn a_dialogs_button_wins_over_the_one_behind_it() {
    assert_eq!(find("button|Delete|behind\ndialog\n button|Delete", "--label|Delete"), [2]);
}

#[test]
fn a_field_wins_over_its_caption_only_for_a_verb_that_needs_a_field() {
    let (form, email) = (screen("text|Email\ntextbox|Email|value="), Selector::labelled("Email"));
    assert_eq!(email.find(&form), [0, 1]);
    assert_eq!(email.find_among(&form, Node::is_editable), [1]);
}

#[test]
fn an_android_id_matches_without_its_package() {
    assert_eq!(find("button||id=com.example:id/save\nbutton||id=autosave", "--id|save"), [0]);
}

#[test]
fn near_picks_the_same_row_or_card() {
    let flat = "text|Milk\nbutton|Delete|beside\ntext|Milk chocolate\nbutton|Delete|beside";
    assert_eq!(find(flat, "--label|Delete|--near|Milk"), [1]);
    assert_eq!(find(flat, "--label|Delete|--near|chocolate"), [3]);
    let cards =
        "list\n group\n  text|Milk\n  group\n   button|Delete\n group\n  text|Tea\n  group\n   button|Delete";
    assert_eq!(find(cards, "--label|Delete|--near|Tea"), [8]);
}

#[test]
fn near_never_borrows_a_button_from_another_row() {
    for rows in [
        "list\n item\n  text|Milk\n item\n  text|Tea\n  button|Delete",
        "group\n group\n  text|Milk\n group\n  text|Tea\n  button|Delete",
    ] {
        assert_eq!(find(rows, "--label|Delete|--near|Milk"), [0; 0], "{rows}");
    }
}

#[test]
fn the_nearest_label_comes_first() {
    let nearest =
        Selector::labelled("sign in").nearest_labels(&screen("button|Help\nbutton|Sign In\ntext|Welcome"));
    assert_eq!(nearest[0], "Sign In");
}

#[test]
fn a_point_finds_the_control_and_not_its_text() {
    assert_eq!(screen("button|Save\ntext|Hi").node_at(Point::new(5.0, 45.0)), Some(0));
    assert_eq!(screen("button|Save").node_at(Point::new(300.0, 45.0)), None);
}

#[test]
fn app_text_cannot_pose_as_another_line_or_drive_a_terminal() {
    let mut tree = screen("text|x");
    tree.edit(|_, node| node.label = "a\"\n@e9 button \u{1b}[2J\u{202e}".into());
    assert_eq!(tree.to_string(), "text \"a\\\"\\n@e9 button \\u{1b}[2J\\u{202e}\"\n");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_selector_made_for_a_node_finds_it_alone(lines in prop::collection::vec(" {0,3}(button|text|item|group)\\|[ab]{0,2}(\\|beside)?", 1..20)) {
        let tree = screen(&lines.join("\n"));
        for index in 0..tree.nodes().len() {
            if let Some(selector) = Selector::for_node(&tree, index) {
                prop_assert_eq!(selector.find(&tree), [index]);
            }
        }
    }
}
