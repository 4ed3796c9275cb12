//! The accessibility tree of a layout.

use tapproof_screen::{Keyboard, Motion, Node, Role, Screen, States, Viewport, Visibility};

use crate::app::{App, Event, Process};
use crate::bugs::Quirk;
use crate::layout::{HEIGHT, Layout, Placed, WIDTH};
use crate::page::{Entry, Kind, Part, Tone};
use crate::{APP_ID, LAUNCHER_ID};

pub(crate) fn screen(app: &App) -> Screen {
    let layout = Layout::of(app);
    let front = layout.front();
    let keyboard = layout.parts.iter().find(|placed| placed.part.kind == Kind::Keyboard);
    let nodes = layout.parts.iter().enumerate().map(|(index, placed)| {
        let mut node = node(placed);
        if placed.part.id.is_some() && placed.part.id == layout.focus {
            node.states |= States::FOCUSED;
        }
        if app.has(Quirk::NoLabels) && matches!(node.role, Role::Button | Role::Textbox) && node.is_app() {
            (node.label, node.id) = (String::new(), None);
        }
        let center = placed.area.center();
        node.visibility = if index < front {
            Visibility::Behind
        } else if node.is_app() && keyboard.is_some_and(|keyboard| keyboard.area.contains(center)) {
            Visibility::Covered
        } else if placed.scrolls && !layout.window.contains(center) {
            Visibility::Offscreen
        } else {
            Visibility::Visible
        };
        node
    });
    let mut screen = Screen::new(nodes.collect(), Viewport::pixels(WIDTH, HEIGHT));
    screen.app = Some(if app.run.process == Process::Foreground { APP_ID } else { LAUNCHER_ID }.into());
    screen.keyboard = if keyboard.is_some() { Keyboard::Shown } else { Keyboard::Hidden };
    screen.motion = Motion::Still;
    screen.loading = app.is_loading();
    screen
}

fn node(Placed { part, area, depth, .. }: &Placed) -> Node {
    let (role, states) = role_of(part);
    let mut node = Node::new(role, &part.label, *area, (*depth).into());
    node.states = states;
    node.states.set(States::DISABLED, !part.enabled);
    node.states.set(States::CHECKED, role.is_toggle() && part.is_on());
    node.id = part.id.map(String::from);
    node.value =
        matches!(role, Role::Textbox | Role::Slider | Role::Select | Role::Date).then(|| part.value.clone());
    if let Kind::Select(options) = part.kind {
        node.options = options.iter().map(|&option| option.into()).collect();
    }
    node
}

fn role_of(part: &Part) -> (Role, States) {
    let plain = |role| (role, States::empty());
    match part.kind {
        Kind::Text(Tone::Title) => plain(Role::Heading),
        Kind::Text(_) => plain(Role::Text),
        Kind::Button(_) if matches!(part.tap, Some(Event::Set(..))) => plain(Role::Option),
        Kind::Button(_) | Kind::Icon(_) => plain(Role::Button),
        Kind::Link => plain(Role::Link),
        Kind::Tab { selected: true, .. } => (Role::Tab, States::SELECTED),
        Kind::Tab { .. } => plain(Role::Tab),
        Kind::Field(Entry::Lines) => (Role::Textbox, States::MULTILINE),
        // As on a real phone, a revealed password is an ordinary field to the platform.
        Kind::Field(Entry::Secret { revealed: false }) => (Role::Textbox, States::SECURE),
        Kind::Field(_) => plain(Role::Textbox),
        Kind::Switch => plain(Role::Switch),
        Kind::Checkbox => plain(Role::Checkbox),
        Kind::Slider => plain(Role::Slider),
        Kind::Select(_) => plain(Role::Select),
        Kind::Date => plain(Role::Date),
        Kind::Spinner => plain(Role::Progress),
        Kind::Toast => plain(Role::Alert),
        Kind::List => (Role::List, States::SCROLLABLE),
        Kind::Card => plain(Role::Item),
        Kind::Bar => plain(Role::Toolbar),
        Kind::Dialog => plain(Role::Dialog),
        Kind::Keyboard => (Role::Group, States::KEYBOARD),
        Kind::Key => (Role::Button, States::KEYBOARD),
    }
}
