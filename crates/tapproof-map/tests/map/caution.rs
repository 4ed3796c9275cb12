//! What an exploration may press.

use tapproof_map::{Layout, Risk};

use crate::sketch::screen;

/// The risk of the last control.
fn risk(sketch: &str) -> Risk {
    let screen = screen(sketch);
    let layout = Layout::of(&screen);
    layout.risk(layout.controls().last().unwrap())
}

#[test]
fn nothing_destructive_costly_or_unreadable_is_touched() {
    let labels = "Delete|Remove all|DELETE|Clear completed|Pay now|Send|Sign out|Log Out|Cancel order|Empty trash|削除|ノートを削除する|\
        ログアウト|ﾛｸﾞｱｳﾄ|購入する|送信|退会|注文をキャンセル|すべてDelete|Löschen|Удалить|删除|삭제|×|🗑|X";
    for label in labels.split('|') {
        for role in ["button", "link", "menuitem"] {
            assert_eq!(risk(&format!("{role} {label}")), Risk::Untouchable, "{role} {label}");
        }
    }
    for sketch in [
        "button",
        "button Tidy; id=deleteAll",
        "switch Reminders",
        "button Bold; checkable",
        "list\n  item Wi-Fi; clickable\n    switch",
    ] {
        assert_eq!(risk(sketch), Risk::Untouchable, "{sketch}");
    }
}

#[test]
fn what_commits_is_known_by_its_word_its_state_or_its_place() {
    for sketch in [
        "button Save",
        "button 保存",
        "button Proceed",
        "button Onward; submit",
        "textbox Name\nbutton Cancel\nbutton Onward",
        "dialog Start over?\n  button Why not",
        "heading Are you certain?\nbutton Absolutely",
        "heading Subscription\ntext Monthly\ntext Active\ntext Renews soon\nbutton Cancel",
        "dialog Cancel this order?\n  button Cancel",
        "list\n  item\n    text Coffee\n    button Add",
    ] {
        // A row's own button is narrower than the row.
        let mut screen = (*screen(sketch)).clone();
        screen.edit(|_, node| node.bounds.width /= f64::from(node.depth + 1));
        let layout = Layout::of(&screen);
        assert_eq!(layout.risk(layout.controls().last().unwrap()), Risk::Submits, "{sketch}");
    }
}

#[test]
fn tabs_links_rows_and_ways_back_navigate() {
    for sketch in [
        "tab Archive",
        "link Profile",
        "list\n  item Lunch; clickable",
        "dialog Sure?\n  button Cancel",
        "button 戻る",
    ] {
        assert_eq!(risk(sketch), Risk::Navigates, "{sketch}");
    }
    assert_eq!(risk("button Add note"), Risk::Button);
}

#[test]
fn a_web_link_is_judged_by_its_address_too() {
    let link = |href: &str| risk(&format!("at http://a.test/\nlink Profile; href={href}"));
    assert_eq!(link("http://a.test/profile"), Risk::Navigates);
    assert_eq!(link("http://a.test/#"), Risk::Button);
    for href in [
        "http://b.test/profile",
        "http://a.test:81/",
        "mailto:a@a.test",
        "http://a.test/account/logout",
        "http://a.test/x?action=delete",
    ] {
        assert_eq!(link(href), Risk::Untouchable, "{href}");
    }
}
