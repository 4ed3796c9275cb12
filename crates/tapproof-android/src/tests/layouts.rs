//! Arrangements of views that the captures lack.

use serde_json::{Value, json};
use tapproof_protocol::Code;
use tapproof_screen::{Point, Visibility};

use crate::{
    stock::dump,
    tree::{self, Reading, raw::Flags},
};

const PLAIN: Flags = Flags::ENABLED.union(Flags::VISIBLE);
const TAPPABLE: Flags = PLAIN.union(Flags::CLICKABLE);
const WHOLE: [i32; 4] = [0, 0, 1000, 2000];

fn view(depth: u16, class: &str, text: &str, flags: Flags, bounds: [i32; 4]) -> Value {
    json!({"depth": depth, "class": class, "text": text, "flags": flags.bits(), "bounds": bounds})
}

fn with(mut view: Value, key: &str, value: impl Into<Value>) -> Value {
    view[key] = value.into();
    view
}

fn read_windows(windows: &[Value]) -> tapproof_protocol::Result<Reading> {
    tree::interpret(
        &serde_json::from_value(json!({"width": 1000, "height": 2000, "awake": true, "windows": windows}))
            .unwrap(),
    )
}

/// The app's window. A view's handle is its position, from 1.
fn app(views: impl IntoIterator<Item = Value>) -> Value {
    let views = [view(0, "FrameLayout", "", PLAIN, WHOLE)].into_iter().chain(views);
    let views: Vec<Value> = views.enumerate().map(|(index, view)| with(view, "handle", index)).collect();
    json!({"kind": 1, "active": true, "package": "app", "bounds": WHOLE, "nodes": views})
}

fn read(views: impl IntoIterator<Item = Value>) -> Reading {
    read_windows(&[app(views)]).unwrap()
}

#[test]
fn a_row_of_settings_is_one_switch_named_by_its_title() {
    let reading = read([
        view(1, "LinearLayout", "", TAPPABLE, [0, 0, 1000, 200]),
        view(2, "TextView", "Airplane mode", PLAIN, [0, 0, 800, 100]),
        view(2, "TextView", "Turns off radios", PLAIN, [0, 100, 800, 200]),
        view(2, "Switch", "ON", PLAIN | Flags::CHECKABLE | Flags::CHECKED, [800, 50, 1000, 150]),
    ]);
    assert_eq!(reading.screen.to_string(), "switch \"Airplane mode\" checked\ntext \"Turns off radios\"\n");
}

#[test]
fn a_tap_avoids_a_floating_button_and_a_rows_own_button() {
    let reading = read([
        view(1, "LinearLayout", "First", TAPPABLE, [0, 0, 1000, 200]),
        view(2, "Button", "Delete", TAPPABLE, [400, 0, 600, 200]),
        view(1, "LinearLayout", "Second", TAPPABLE, [0, 200, 1000, 400]),
        view(1, "Button", "Under", TAPPABLE, [450, 400, 550, 500]),
        view(1, "ImageButton", "Add", TAPPABLE, [400, 200, 600, 500]),
    ]);
    assert_eq!((reading.aims[&1], reading.aims[&3]), (Point::new(350.0, 100.0), Point::new(350.0, 300.0)));
    assert!(reading.screen.to_string().ends_with("button \"Under\" covered\nbutton \"Add\"\n"));
}

#[test]
fn the_drawing_order_says_which_of_two_pages_is_in_front() {
    let page = |title, order: i32| {
        [
            with(view(1, "FrameLayout", "", TAPPABLE, WHOLE), "order", order),
            view(2, "Button", title, TAPPABLE, [0, 0, 200, 100]),
        ]
    };
    assert_eq!(read([page("Front", 2), page("Back", 1)].concat()).screen.to_string(), "button \"Front\"\n");
}

#[test]
fn only_what_scrolling_can_reveal_is_kept_of_the_invisible() {
    let screen = read([
        view(1, "ScrollView", "", PLAIN, [0, 0, 1000, 1000]),
        view(2, "TextView", "Faded", Flags::ENABLED, [0, 0, 1000, 100]),
        view(2, "TextView", "Below", Flags::ENABLED, [0, 1500, 1000, 1000]),
        view(2, "ViewPager", "", PLAIN, [0, 100, 1000, 900]),
        view(3, "TextView", "Next page", Flags::ENABLED, [1000, 100, 1000, 900]),
    ])
    .screen;
    assert_eq!(screen.to_string(), "text \"Below\" offscreen\n");
}

#[test]
fn a_floating_keyboard_covers_only_its_keys() {
    let nodes = [
        view(0, "FrameLayout", "", PLAIN, [0, 1000, 1000, 2000]),
        view(1, "View", "q", TAPPABLE, [0, 1500, 400, 2000]),
    ];
    let keyboard = json!({"kind": 2, "bounds": [0, 1000, 1000, 2000], "nodes": nodes});
    let buttons = [
        view(1, "Button", "Left", Flags::ENABLED, [0, 1600, 300, 1700]),
        view(1, "Button", "Right", TAPPABLE, [600, 1600, 900, 1700]),
    ];
    assert_eq!(
        read_windows(&[keyboard, app(buttons)]).unwrap().screen.to_string(),
        "button \"Left\" covered\nbutton \"Right\"\n"
    );
}

#[test]
fn a_status_bar_alone_is_no_screen() {
    let bar = [0, 0, 1000, 60];
    let bar = json!({"kind": 3, "package": "com.android.systemui", "bounds": bar, "nodes": [view(0, "TextView", "9:41", PLAIN, bar)]});
    assert_eq!(read_windows(std::slice::from_ref(&bar)).unwrap_err().code, Code::TreeUnreadable);
    let screen =
        read_windows(&[bar, app([view(1, "TextView", "Hello", PLAIN, [0, 100, 200, 200])])]).unwrap().screen;
    assert_eq!(screen.to_string(), "text \"Hello\"\n");
}

#[test]
fn web_content_takes_chromiums_roles_and_its_own_visibility() {
    let screen = read([
        view(1, "WebView", "", PLAIN, WHOLE),
        with(
            view(2, "View", "Terms", Flags::ENABLED | Flags::CLICKABLE, [0, 0, 200, 100]),
            "chromeRole",
            "link",
        ),
        view(2, "Button", "Scrolled under it", TAPPABLE, [0, 0, 400, 100]),
    ])
    .screen;
    assert_eq!(screen.to_string(), "link \"Terms\"\nbutton \"Scrolled under it\"\n");
}

#[test]
fn a_fields_error_and_a_described_buttons_text_count_as_shown() {
    let screen = read([
        with(view(1, "EditText", "ada", TAPPABLE, [0, 0, 1000, 100]), "error", "No @ sign"),
        with(view(1, "Button", "3 items", TAPPABLE, [0, 100, 1000, 200]), "description", "Cart"),
    ])
    .screen;
    assert!(screen.shows("No @ sign") && screen.shows("3 items") && !screen.shows("ada"), "{screen}");
}

#[test]
fn thousands_of_adjacent_buttons_do_not_cover_each_other() {
    let cell = |index: i32| {
        view(
            1,
            "Button",
            "x",
            TAPPABLE,
            [index % 100 * 10, index / 100 * 4, index % 100 * 10 + 10, index / 100 * 4 + 4],
        )
    };
    let screen = read((0..4999).map(cell)).screen;
    assert_eq!(screen.nodes().iter().filter(|node| node.visibility == Visibility::Visible).count(), 5000);
}

#[test]
fn dumps_with_control_characters_are_read_and_damaged_ones_named() {
    let dump = |text: &str| {
        format!(
            "<hierarchy rotation='0'><node text='{text}' enabled='true' bounds='[0,0][9,9]'/></hierarchy>"
        )
    };
    let text = |xml: &str| super::read_dump(xml, (9, 9)).map(|reading| reading.screen.to_string());
    assert_eq!(text(&dump("a\u{1b}[2J&#7;&#10;b")).unwrap(), "text \"a\\u{1b}[2J\\u{7}\\nb\"\n");
    assert_eq!(text(&dump("&#55357;&#56832; &#0;&#55357;")).unwrap(), "text \"😀 \u{fffd}\u{fffd}\"\n");
    let whole = dump("Save");
    for end in 0..whole.len() {
        assert_eq!(text(&whole[..end]).unwrap_err().code, Code::TreeUnreadable, "{}", &whole[..end]);
    }
    assert_eq!(
        dump::parse(&format!("<hierarchy>{}", "<node>".repeat(502))).unwrap_err().code,
        Code::TooLarge
    );
}

#[test]
fn an_overlay_with_nothing_to_tap_covers_nothing() {
    let dimmer = json!({"kind": 4, "package": "dimmer", "bounds": WHOLE, "nodes": [view(0, "View", "", PLAIN, WHOLE)]});
    let screen =
        read_windows(&[dimmer, app([view(1, "Button", "Save", TAPPABLE, [0, 0, 200, 100])])]).unwrap().screen;
    assert_eq!(screen.to_string(), "button \"Save\"\n");
}
