//! Describes an element to a person, with the command that addresses it.

use serde::Serialize;
use tapproof_protocol::{Action, Element, Fill, Query, Set, Step, Tap, Wait, words};
use tapproof_screen::{
    Conditions, Node, Rect, Role, Screen, Selector, States, Visibility, text::fold, text::shorten,
};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Inspected {
    /// Its place among the visible elements, from which the arrow keys go on.
    place: usize,
    role: Role,
    label: String,
    bounds: Rect,
    command: String,
    setting: Option<Setting>,
}

/// What a select, date or slider holds and offers.
#[derive(Clone, Debug, PartialEq, Serialize)]
struct Setting {
    value: String,
    options: Vec<String>,
}

/// The elements that a person can see, in reading order.
pub(crate) fn visible(screen: &Screen) -> Vec<usize> {
    screen
        .listed()
        .into_iter()
        .filter(|&index| screen.nodes()[index].visibility == Visibility::Visible)
        .collect()
}

pub(crate) fn describe(screen: &Screen, index: usize) -> Inspected {
    let node = &screen.nodes()[index];
    let element = address(screen, index);
    let setting = matches!(node.role, Role::Select | Role::Date | Role::Slider)
        .then(|| Setting { value: node.value.clone().unwrap_or_default(), options: node.options.clone() });
    let step = if setting.is_some() {
        Step::Action(Action::Set(Set { element, value: Some("VALUE".into()) }))
    } else if node.is_editable() && !node.is(States::SECURE) {
        Step::Action(Action::Fill(Fill { element, text: Some("TEXT".into()), ..Fill::default() }))
    } else if node.is_control() || element.at.is_some() {
        Step::Action(Action::Tap(Tap { element, ..Tap::default() }))
    } else {
        expect(Conditions { element: element.selector, ..Conditions::default() })
    };
    // A step's own quoting would let a shell run a label such as `$(…)`.
    let words = words::split(&step.to_string()).unwrap_or_default();
    let line = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
    Inspected {
        place: visible(screen).binary_search(&index).unwrap_or(0),
        role: node.role,
        label: label_of(node),
        bounds: node.bounds,
        command: format!("tapproof app {line}"),
        setting,
    }
}

pub(crate) fn label_of(node: &Node) -> String {
    shorten(&node.label, 300).into()
}

/// The element by label or id if one finds it alone, else by coordinates.
pub(crate) fn address(screen: &Screen, index: usize) -> Element {
    let node = &screen.nodes()[index];
    let selector = Selector::for_node(screen, index).filter(|_| !node.is(States::REDACTED)).map(|selector| {
        let one_line = |text: Option<String>| text.map(|text| fold(&text).into_owned());
        Selector { label: one_line(selector.label), near: one_line(selector.near), ..selector }
    });
    // Pasted into a terminal, a control character acts even between quotes.
    let printable = |selector: &Selector| {
        ![&selector.label, &selector.near, &selector.id]
            .into_iter()
            .flatten()
            .any(|text| text.contains(char::is_control))
    };
    selector
        .filter(printable)
        .map_or_else(|| Element { at: Some(node.bounds.center()), ..Element::default() }, Element::from)
}

pub(crate) fn expect(conditions: Conditions) -> Step {
    Step::Query(Query::Expect(Wait { conditions, ..Wait::default() }))
}
