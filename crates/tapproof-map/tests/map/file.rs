//! Reading the file: every format, both languages, and what is refused.

use tapproof_map::{AppMap, Cause, Confidence, Language, MAX_BYTES};

use crate::sketch::{LIST, day, lesson, screen, walk};

pub const FORMAT_1: &str = include_str!("../fixtures/format-1.md");
pub const FORMAT_3: &str = include_str!("../fixtures/format-3-japanese.md");
/// Written by the first release. Later releases must open it; never regenerate it.
pub const FORMAT_5: &str = include_str!("../fixtures/format-5.md");

fn refusal(text: &str) -> (usize, Cause) {
    let error = AppMap::parse(text).unwrap_err();
    (error.line, error.cause)
}

#[test]
fn the_first_release_s_map_opens() {
    let map = AppMap::parse(FORMAT_5).unwrap();
    assert_eq!((map.format_version(), map.version(), map.score()), (5, 1, Some(100)));
    assert_eq!(map.name_of(&screen(LIST)), Some("Notes"));
    let path = map.path(&screen(LIST), "new note").unwrap();
    assert_eq!(path[0].action.to_string(), "tap --label \"Add note\" --role button");
    assert_eq!(map.path_between("New note", "Notes"), None, "saving is no way to travel");
}

#[test]
fn a_japanese_map_of_format_3_is_read_and_written_back_as_5() {
    let mut map = AppMap::parse(FORMAT_3).unwrap();
    assert_eq!((map.language(), map.format_version(), map.transitions().len()), (Language::Japanese, 3, 2));
    let (home, entry) =
        ("heading 今月の支出\nbutton 追加; id=plus\nbutton 検索", "heading 入力\ntextbox 金額\nbutton 保存");
    assert!(map.update(&lesson(&walk(home, &[("tap --label 追加", entry)]), Some(&map)), &day(5)));
    let text = map.to_string();
    assert_eq!(map.screens().map(tapproof_map::MapScreen::name).collect::<Vec<_>>(), ["home", "entry"]);
    for kept in [
        "app: 家計簿   # 社内名",
        "owner: qa",
        "version: 7\nformat_version: 5",
        "この地図はチームで編集しています。",
        "- **識別**: 「今月の支出」が表示されている `page \"今月の支出\"",
        "  - [HIGH, 2027-01-05] Button \"追加\" (id=\"plus\") — 入力画面を開く → entry\n    - 初回だけ説明が出る",
        "  - [LOW] Button \"gearshape\" — 座標必須",
        "  - [MED, unverified] Button \"検索\"",
        "| From | Action | To | 信頼度 |",
        "| home | tap \"追加\" | entry | [HIGH, 2027-01-05] |\n| home | tap gearshape (座標 338,75) | settings |",
        "## これは見出しではない",
        "- **要素識別性**: 100%",
    ] {
        assert!(text.contains(kept), "{kept}\n{text}");
    }
}

#[test]
fn a_map_of_format_1_has_bare_bullets() {
    let mut map = AppMap::parse(FORMAT_1).unwrap();
    assert_eq!(map.format_version(), 1);
    assert_eq!(map.screens().next().unwrap().entries()[0].rating().confidence, Confidence::High);
    map.update(&lesson(&walk(LIST, &[]), None), &day(5));
    let text = map.to_string();
    assert_eq!((map.screens().count(), text.matches("Add note").count()), (1, 1), "{text}");
    assert!(text.contains("The first screen.\n* [high] Button \"Add note\" → Editor"), "{text}");
}

#[test]
fn line_endings_and_a_byte_order_mark_are_kept() {
    for ending in ["\r\n", "\r"] {
        let saved = format!("\u{feff}{}", FORMAT_5.replace('\n', ending));
        let mut map = AppMap::parse(&saved).unwrap();
        assert_eq!(map.to_string(), saved);
        assert_eq!(map.diff(&AppMap::parse(FORMAT_5).unwrap()), []);
        map.update(&lesson(&walk("heading Help", &[]), None), &day(6));
        assert!(!map.to_string().replace(ending, "").contains(['\r', '\n']));
    }
}

#[test]
fn a_bad_map_is_refused_with_its_line() {
    assert_eq!(
        refusal("---\napp: A\n---\n\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n"),
        (5, Cause::Conflict)
    );
    assert_eq!(refusal("---\n<<<<<<< HEAD\nversion: 2\n=======\n"), (2, Cause::Conflict));
    assert_eq!(refusal("---\napp: A\nformat_version: 6\n---\n"), (3, Cause::NewerFormat(6)));
    assert_eq!(refusal("---\napp: A\n---\n\n```\n## Screens\n"), (5, Cause::Unclosed));
    assert_eq!(refusal(&"#".repeat(MAX_BYTES + 1)), (1, Cause::TooLarge));
    for (text, line) in [
        ("# App Map\n", 1),
        ("---\napp: A\n## Screens\n", 1),
        ("---\napp: A\nversion: two\n---\n", 3),
        ("---\napp: A\nscheme: a: b\n---\n", 3),
        ("---\nversion: 1\nversion: 2\n---\n", 3),
    ] {
        assert!(matches!(refusal(text), (at, Cause::Header(_)) if at == line), "{text}: {:?}", refusal(text));
    }
}
