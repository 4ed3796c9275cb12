//! Screens and walks written as short text.

use std::sync::Arc;

use jiff::ZonedDateTime;
use tapproof_map::{AppMap, Language, Lesson, Walk};
use tapproof_protocol::{Action, Step, Trace};
use tapproof_screen::{Keyboard, Node, Rect, Role, Screen, States, Viewport, Visibility};

/// A node a line, as `role label; flag; flag`, nested by two spaces. A line `at URL` gives the location,
/// and a line `keyboard` shows that.
pub fn screen(sketch: &str) -> Arc<Screen> {
    let (mut location, mut keyboard) = (None, Keyboard::Hidden);
    let mut nodes = Vec::new();
    for line in sketch.lines().filter(|line| !line.trim().is_empty()) {
        let mut parts = line.trim().split("; ");
        let head = parts.next().unwrap();
        let (role, label) = head.split_once(' ').unwrap_or((head, ""));
        if role == "at" {
            location = Some(label.to_owned());
            continue;
        }
        if role == "keyboard" {
            keyboard = Keyboard::Shown;
            continue;
        }
        let depth = u16::try_from((line.len() - line.trim_start().len()) / 2).unwrap();
        let bounds = Rect::new(10.0, 30.0 * nodes.len() as f64, 200.0, 28.0);
        let mut node = Node::new(Role::named(role).unwrap(), label, bounds, depth);
        for flag in parts {
            match flag.split_once('=') {
                Some(("id", id)) => node.id = Some(id.to_owned()),
                Some(("value", value)) => node.value = Some(value.to_owned()),
                Some(("href", href)) => node.href = Some(href.to_owned()),
                _ if flag == "behind" => node.visibility = Visibility::Behind,
                _ if flag == "covered" => node.visibility = Visibility::Covered,
                _ if flag == "offscreen" => node.visibility = Visibility::Offscreen,
                _ => node.states |= States::from_name(&flag.to_uppercase()).unwrap(),
            }
        }
        nodes.push(node);
    }
    let mut screen = Screen::new(nodes, Viewport::pixels(390.0, 844.0));
    (screen.location, screen.keyboard) = (location, keyboard);
    Arc::new(screen)
}

/// Launches on `first`, then performs each step, which leads to the screen beside it.
pub fn walk(first: &str, steps: &[(&str, &str)]) -> Walk {
    let mut walk = Walk::default();
    let mut before = screen(first);
    walk.launch(&before);
    for (step, after) in steps {
        let step: Step = step.parse().unwrap();
        let after = screen(after);
        let mut trace =
            Trace { before: Some(Arc::clone(&before)), after: Some(Arc::clone(&after)), ..Trace::default() };
        if let Step::Action(action) = &step {
            let on = if matches!(action, Action::ScrollTo(_)) { &after } else { &before };
            let found = action
                .element()
                .and_then(|element| element.selector.find_among(on, Node::is_control).first().copied());
            trace.element = found.map(|index| on.nodes()[index].clone());
            trace.dispatched = found.is_some() || action.element().is_none();
            trace.changed = before != after;
            trace.error =
                (!trace.dispatched).then(|| tapproof_protocol::Code::ElementNotFound.error("not found"));
        }
        walk.step(&step, &trace);
        before = after;
    }
    walk
}

pub fn day(day: u8) -> ZonedDateTime {
    format!("2027-01-{day:02}T09:00:00+00:00[UTC]").parse().unwrap()
}

pub fn lesson(walk: &Walk, map: Option<&AppMap>) -> Lesson {
    let mut lesson = Lesson::default();
    lesson.learn(walk, Some("TC-1"), map);
    lesson
}

pub fn map_of(walk: &Walk) -> AppMap {
    let mut map = AppMap::new("Notes", None, Language::English);
    map.update(&lesson(walk, None), &day(5));
    map
}

pub const LIST: &str =
    "heading Notes\nbutton Add note\nbutton Settings\nlist\n  item\n    text Call the dentist";
pub const EDITOR: &str = "heading New note\nbutton Back\ntextbox Note; value=\nbutton Save; id=save";
pub const SETTINGS: &str = "heading Settings\nbutton Back\nswitch Reminders\nlink About";

/// Adds a note with this text. `editor` and `toast` are what the app shows on the way.
pub fn add_note(text: &str, editor: &str, toast: &str) -> Walk {
    let filled = editor.replace("value=", &format!("value={text}"));
    let saved = format!("{LIST}\n  item\n    text {text}\ntext {toast}");
    let (fill, expect) =
        (format!("fill --label Note \"{text}\""), format!("expect --text \"{text}\" --text saved"));
    walk(
        LIST,
        &[
            ("tap --label \"Add note\"", editor),
            (&fill, &filled),
            ("tap --label Save", &saved),
            (&expect, &saved),
        ],
    )
}
