//! Whatever an app shows stays text in every format.

use pulldown_cmark::{Event, Options, Parser};
use serde_json::Value;
use tapproof_record::Report;
use tapproof_report::{html, junit, markdown, summary};

const PIECES: &[&str] = &[
    "<script>",
    "</style>",
    "</title>",
    "\"",
    "'",
    "&amp;",
    "]]>",
    "<!--",
    "|",
    "`",
    "```",
    "*a*",
    "_a_",
    "~~a~~",
    "[a](b)",
    "![a](b)",
    "# ",
    "- ",
    "1. ",
    "> ",
    "===",
    "---",
    "\n",
    "\n\n",
    "\r",
    "\\",
    "$a$",
    "    ",
    "\u{1b}[2J",
    "\0",
    "\u{202e}",
    "\u{ffff}",
    "東京🗼",
];

/// The stored report with every free text replaced.
fn saying(text: &str) -> Report {
    const FREE: [&str; 21] = [
        "suite",
        "model",
        "notices",
        "title",
        "priority",
        "file",
        "reason",
        "old",
        "expected",
        "observed",
        "quote",
        "step",
        "outcome",
        "summary",
        "log",
        "warnings",
        "rerun",
        "name",
        "action",
        "changes",
        "suggestions",
    ];
    fn replace(value: &mut Value, free: bool, text: &str) {
        match value {
            Value::String(old) if free && !old.is_empty() => text.clone_into(old),
            Value::Array(values) => values.iter_mut().for_each(|value| replace(value, free, text)),
            Value::Object(map) => {
                map.iter_mut().for_each(|(key, value)| replace(value, FREE.contains(&&**key), text));
            }
            _ => {}
        }
    }
    let mut value = serde_json::to_value(crate::stored()).unwrap();
    replace(&mut value, false, text);
    serde_json::from_value(value).unwrap()
}

/// The structure of each format, without its text.
fn shapes(report: &Report) -> [Vec<String>; 4] {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
    let text = markdown(report);
    let markup = Parser::new_ext(&text, options).filter(|event| match event {
        Event::InlineHtml(tag) => &**tag != "<br>",
        other => !matches!(other, Event::Text(_)),
    });
    let page = html(report, "nowhere".as_ref());
    let tags = page
        .split('<')
        .filter(|tag| !tag.trim_start_matches('/').starts_with("var>"))
        .map(|tag| format!("{} {}", tag.split([' ', '>']).next().unwrap(), tag.matches('"').count()));
    let xml = junit(report);
    assert!(!xml.contains(|c: char| c == '\u{ffff}' || (c.is_control() && !"\n\t".contains(c))), "{xml:?}");
    let mut reader = quick_xml::Reader::from_str(&xml);
    let events = std::iter::repeat_with(|| reader.read_event().unwrap())
        .take_while(|e| *e != quick_xml::events::Event::Eof);
    let elements = events.filter_map(|event| match event {
        quick_xml::events::Event::Start(tag) | quick_xml::events::Event::Empty(tag) => {
            Some(format!("{:?} {}", tag.name(), tag.attributes().map(Result::unwrap).count()))
        }
        _ => None,
    });
    let printed = summary(report);
    let lines =
        printed.lines().map(|line| line.contains(|c: char| c.is_control() || c == '\u{202e}').to_string());
    [markup.map(|event| format!("{event:?}")).collect(), tags.collect(), elements.collect(), lines.collect()]
}

#[test]
fn no_text_changes_the_structure_of_any_format() {
    let plain = shapes(&saying("plain"));
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..200 {
        let pieces: String =
            (0..random.usize(1..5)).map(|_| random.choice(PIECES).copied().unwrap()).collect();
        let text = pieces + "z";
        assert_eq!(shapes(&saying(&text)), plain, "{text:?}");
    }
}

#[test]
fn markdown_shows_the_text_as_it_was() {
    let said = "1. a|b *c* `d` <e> [f](g) \\ &amp; 東京";
    let text = markdown(&saying(said));
    let events = pulldown_cmark::TextMergeStream::new(Parser::new_ext(&text, Options::ENABLE_TABLES));
    assert!(events.filter(|event| *event == Event::Text(said.into())).count() > 10, "{text}");
}
