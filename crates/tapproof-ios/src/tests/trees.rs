//! Small trees, each with one of iOS's quirks.

use serde_json::{Value, json};
use tapproof_protocol::Code;
use tapproof_screen::{Node, Point, Rect, Role, States, Visibility};
use tapproof_surface::Aim;

use super::read;
use crate::{crash::Report, logs, placeholder::Placeholders};

fn view(kind: &str, label: &str, [x, y, width, height]: [i32; 4], children: &[Value]) -> Value {
    json!({"type": kind, "label": label, "frame": {"x": x, "y": y, "width": width, "height": height}, "children": children})
}

fn document(root: &Value) -> Value {
    json!({"backend": "axbridge-exclusive", "screen": {"width": 402, "height": 874}, "elements": [root]})
}

const WHOLE: [i32; 4] = [0, 0, 402, 874];

/// A list under both bars, with a button that floats over the tab bar.
pub(super) fn list() -> Value {
    let row = |label, y| view("Button", label, [0, y, 402, 50], &[]);
    let rows = [row("Under top", 60), row("Half", 100), row("Under tabs", 800), row("Below", 900)];
    let top = view("NavigationBar", "", [0, 62, 402, 54], &[view("Button", "Edit", [340, 66, 50, 40], &[])]);
    let page = view("UIView", "", WHOLE, &[top, view("Table", "", WHOLE, &rows)]);
    let tabs = view("UIView", "", WHOLE, &[view("TabBar", "Tab Bar", [0, 791, 402, 83], &[])]);
    document(&view("Other", "App", WHOLE, &[page, tabs, view("Button", "Add", [320, 810, 50, 50], &[])]))
}

#[test]
fn bars_cover_the_list_but_not_their_own_buttons_or_what_floats_over_them() {
    let tree = read(&list().to_string()).unwrap();
    let seen =
        ["Under top", "Under tabs", "Below", "Edit", "Add"].map(|label| tree.labelled(label).visibility);
    let (covered, visible) = (Visibility::Covered, Visibility::Visible);
    assert_eq!(seen, [covered, covered, Visibility::Offscreen, visible, visible]);
    assert_eq!(tree.aim_blind(tree.labelled("Half")), Aim::At(Point::new(201.0, 133.0)));
    let list = tree.nodes.iter().find(|node| node.role == Role::List).unwrap();
    assert_eq!(list.bounds, Rect::new(0.0, 116.0, 402.0, 675.0));
    assert!(!tree.screen(None).shows("App"), "the app's name is not on its screen");
}

#[test]
fn a_toast_that_the_hit_test_finds_is_aimed_round_or_refused() {
    let tree = read(&list().to_string()).unwrap();
    let aim = |frame: [i32; 4]| {
        let under = |at: Point| (f64::from(frame[0])..f64::from(frame[0] + frame[2])).contains(&at.x);
        let toast =
            |at| serde_json::from_value(view("StaticText", "Saved", frame, &[])).ok().filter(|_| under(at));
        tree.aim(tree.index(tree.labelled("Half")).unwrap(), |at| Ok(toast(at))).unwrap()
    };
    assert!(matches!(aim([150, 110, 100, 40]), Aim::At(at) if at.x < 150.0));
    assert_eq!(aim([10, 110, 380, 40]), Aim::Covered("text \"Saved\"".into()));
}

#[test]
fn a_later_presentation_covers_the_app_but_an_empty_one_does_not() {
    let layer = |label| view("UITransitionView", "", WHOLE, &[view("Button", label, [9, 300, 99, 44], &[])]);
    for (later, expected) in [("Close", Visibility::Behind), ("", Visibility::Visible)] {
        let window = view("Application", "", WHOLE, &[layer("Open"), layer(later)]);
        let tree = read(&document(&view("Other", "App", WHOLE, &[window])).to_string()).unwrap();
        assert_eq!(tree.labelled("Open").visibility, expected);
    }
}

#[test]
fn a_toggle_worded_in_an_unknown_way_is_neither_checked_nor_unchecked() {
    let mut toggle = view("Toggle", "Licht", [0, 200, 402, 44], &[]);
    toggle["value"] = "Ein".into();
    let tree = read(&document(&view("Other", "", WHOLE, &[toggle])).to_string()).unwrap();
    assert_eq!(
        (tree.labelled("Licht").checked(), tree.labelled("Licht").value.as_deref()),
        (None, Some("Ein"))
    );
}

#[test]
fn a_fields_text_is_in_doubt_unless_the_simulator_answered_for_it_and_names_placeholders() {
    let field = |label, value: &str, y| {
        let mut field = view("TextField", label, [0, y, 402, 44], &[]);
        field["value"] = value.into();
        field
    };
    let fields = [field("Plain", "Ada", 200), field("City", "Paris", 300), field("Below", "Rome", 900)];
    let form = document(&view("Other", "", WHOLE, &fields)).to_string();
    let shown = |city: &str| {
        let mut tree = read(&form).unwrap();
        let ask = |at: Point, _| Ok(Some(if at.y > 300.0 { city.into() } else { String::new() }));
        Placeholders::default().apply(&mut tree, ask).unwrap();
        let brief = |node: &Node| (node.value.clone().unwrap(), node.is(States::MAYBE_HINT));
        ["Plain", "City", "Below"].map(|label| brief(tree.labelled(label)))
    };
    let (sure, unsure) = (|text: &str| (text.to_owned(), false), |text: &str| (text.to_owned(), true));
    assert_eq!(shown("Paris"), [sure("Ada"), sure(""), unsure("Rome")]);
    assert_eq!(shown("Your city"), [sure("Ada"), sure("Paris"), unsure("Rome")]);
    assert_eq!(shown(""), [unsure("Ada"), unsure("Paris"), unsure("Rome")]);
}

#[test]
fn a_tree_that_was_cut_short_says_so() {
    let mut cut = list();
    cut["truncated"] = true.into();
    assert!(read(&cut.to_string()).unwrap().screen(None).partial);
    assert!(!read(&list().to_string()).unwrap().screen(None).partial);
}

#[test]
fn fifty_levels_are_read_and_thousands_are_refused() {
    let nested = |depth: usize| {
        let open = r#"{"frame": {"x": 0, "y": 0, "width": 9, "height": 9}, "children": ["#;
        format!(r#"{{"elements": [{}{}]}}"#, open.repeat(depth), "]}".repeat(depth))
    };
    assert_eq!(read(&nested(52)).unwrap().nodes.len(), 52);
    assert_eq!(read(&nested(100_000)).unwrap_err().code, Code::TreeUnreadable);
}

pub(super) const REPORT: &str = r#"{"app_name":"A{\"","bug_type":"309"}
{"pid": 9, "procName": "Notes", "exception": {"type": "EXC_CRASH", "signal": "SIGABRT"}, "faultingThread": 0,
 "termination": {"indicator": "Abort trap: 6"}, "threads": [{"frames": [{"imageIndex": 0, "symbol": "abort"}]}],
 "lastExceptionBacktrace": [{"imageIndex": 1, "symbol": "save()", "sourceFile": "Store.swift", "sourceLine": 7},
 {"imageIndex": 5, "imageOffset": 255}], "usedImages": [{"name": "libc"}, {"name": "Notes"}]}"#;

#[test]
fn a_crash_report_gives_the_exceptions_own_trace() {
    let report = Report::parse(REPORT.as_bytes()).unwrap();
    assert_eq!(report.summary(), "Notes crashed: EXC_CRASH (SIGABRT) Abort trap: 6");
    assert_eq!(report.trace(), " 0 Notes save() (Store.swift:7)\n 1 ? + 0xff\n");
}

pub(super) const LOG: &str = r#"Filtering the log data using "processID == 9"
{"timestamp":"1970-01-01 01:00:01.000000+0100","messageType":"Default","subsystem":"","eventMessage":"early"}
{"timestamp":"1970-01-01 01:00:02.500000+0100","messageType":"Default","subsystem":"dev.notes","eventMessage":"saved"}
{"timestamp":"1970-01-01 01:00:03.000000+0100","messageType":"Info","subsystem":"com.apple.UIKit","eventMessage":"noise"}
{"timestamp":"1970-01-01 01:00:04.000000+0100","messageType":"Fault","subsystem":"com.apple.UIKit","eventMessage":"bad"}
{"count":4,"finished":1}"#;

#[test]
fn the_log_keeps_the_apps_lines_and_apples_errors() {
    let lines = logs::parse(LOG, 2000);
    let lines: Vec<_> =
        lines.iter().map(|line| (line.time_ms, line.level.as_str(), line.text.as_str())).collect();
    assert_eq!(lines, [(2500, "info", "saved"), (4000, "error", "bad")]);
    assert_eq!(logs::parse(&format!("{LOG}\n").repeat(900), 0).len(), 1000);
}
