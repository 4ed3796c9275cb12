//! Which screens are one screen.

use tapproof_map::{Identity, place};

use crate::sketch::screen;

fn same(a: &str, b: &str) -> bool {
    let (a, b) = (Identity::of(&screen(a)), Identity::of(&screen(b)));
    assert_eq!(a.to_string().parse(), Ok(a.clone()));
    assert_eq!(a.matches(&b), b.matches(&a));
    a.matches(&b)
}

const INBOX: &str = "heading Inbox (3)\nbutton Compose\nbutton Search\ntextbox Filter";

#[test]
fn data_clock_keyboard_and_a_renamed_button_leave_a_screen_the_same() {
    for other in [
        format!("{INBOX}\nlist\n  item\n    link Lunch?\n    button Reply"),
        INBOX.replace("(3)", "(120)").replace("Filter", "Filter; value=bob; focused"),
        format!("{INBOX}\ntext 12:01; ambient\nbutton 12:01; ambient"),
        format!("{INBOX}\nbutton q; keyboard\nbutton w; keyboard\nbutton e; keyboard\nbutton r; keyboard"),
        INBOX.replace("Compose", "Write"),
        INBOX.replace("Search", "Search; offscreen"),
    ] {
        assert!(same(INBOX, &other), "{other}");
    }
}

#[test]
fn a_dialog_is_not_the_page_behind_it_nor_another_dialog() {
    let dialog = |title: &str| {
        format!("{}; behind\ndialog {title}\n  button Cancel\n  button OK", INBOX.replace('\n', "; behind\n"))
    };
    assert!(!same(INBOX, &dialog("Inbox (3)")));
    assert!(!same(&dialog("Delete this note?"), &dialog("Sign out?")));
    assert!(same(&dialog("Delete “Milk”?"), &dialog("Delete “Eggs”?")));
}

#[test]
fn another_tab_is_another_screen() {
    let home = "heading Pocket\ntab Home; selected\ntab Shop";
    assert!(!same(home, "heading Pocket\ntab Home\ntab Shop; selected"));
    assert!(same(home, "heading Pocket"), "a keyboard may hide the tabs");
    let bar = "button Feed\nbutton Profile\nbutton Alerts";
    assert!(!same(&format!("heading Feed\n{bar}"), &format!("heading Profile\n{bar}")));
}

#[test]
fn a_title_is_data_only_where_the_screen_has_controls_of_its_own() {
    let note = |title: &str| format!("heading {title}\nbutton Back\nbutton Edit\nbutton Share");
    assert!(same(&note("Groceries"), &note("Ideas")));
    assert!(!same("heading About\nbutton Back", "heading Privacy\nbutton Back"));
}

#[test]
fn steps_of_a_wizard_differ_under_one_title() {
    assert!(!same(
        "heading Sign up\ntextbox Email\ntextbox Phone\nbutton Next",
        "heading Sign up\ntextbox City\ntextbox Street\nbutton Next"
    ));
}

#[test]
fn an_address_counts_without_its_origin_query_and_ids() {
    assert_eq!(place("http://localhost:3000/users/42/edit/?tab=1#top"), "/users/*/edit");
    assert_eq!(place("https://a.test/app/index.html#/todos/6f1c2a90-77aa"), "/app/todos/*");
    assert_eq!(place("https://a.test"), "/");
    let page = |url: &str| format!("at {url}\nheading Edit\nbutton Save");
    assert!(same(&page("http://a.test/users/1"), &page("http://b.test:81/users/2")));
    assert!(!same(&page("http://a.test/users/1"), &page("http://a.test/groups/1")));
}
