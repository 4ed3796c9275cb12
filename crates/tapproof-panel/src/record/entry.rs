//! Folds keystrokes into one `fill` a field. What goes into a secure field is never kept.

use tapproof_protocol::{Action, Element, Fill, Key, Set, Step, Tap, Type};
use tapproof_screen::{Node, Screen, States};

use super::Recorder;
use crate::inspect::address;

impl Recorder {
    pub fn text(&mut self, screen: &Screen, typed: &str) {
        if self.edit(screen, |text| text.push_str(typed)) {
            return;
        }
        if let Some(Step::Action(Action::Type(keys))) =
            self.steps.last_mut().filter(|_| self.expected.is_empty())
        {
            keys.text.push_str(typed);
        } else {
            self.push(Action::Type(Type { text: typed.into(), ..Type::default() }));
        }
    }

    /// Whether [`Self::read_back`] has anything to read.
    pub fn awaits_value(&self) -> bool {
        self.open
    }

    /// Takes the last step's value from the screen, which knows about formatting, carets and capitals.
    pub fn read_back(&mut self, screen: &Screen) {
        if self.open
            && let Some(Step::Action(Action::Fill(Fill { element, text: Some(text), .. }) | Action::Set(Set { element, value: Some(text) }))) =
                self.steps.last_mut()
            && let Some(value) = find(screen, element).and_then(|index| screen.nodes()[index].value.as_ref())
            // An app may clear a field that it has taken, as one-time-code boxes do.
            && !value.is_empty()
        {
            text.clone_from(value);
        }
    }

    pub(super) fn soft_key(&mut self, screen: &Screen, label: &str) {
        match label.to_lowercase().as_str() {
            "delete" | "backspace" => self.key(screen, Key::Delete),
            "space" => self.key(screen, Key::Space),
            "return" | "enter" | "done" | "go" | "search" | "send" | "next" => self.key(screen, Key::Enter),
            _ if label.chars().count() == 1 => self.text(screen, label),
            // A key with no telling name: reading the field back shows what it did.
            _ => _ = self.edit(screen, |_| {}),
        }
    }

    pub(super) fn in_lines(&self, screen: &Screen) -> bool {
        self.typing_into(screen).is_some_and(|index| screen.nodes()[index].is(States::MULTILINE))
    }

    /// Applies a keystroke to the field that takes it. False if there is none.
    pub(super) fn edit(&mut self, screen: &Screen, change: impl FnOnce(&mut String)) -> bool {
        let Some(index) = self.typing_into(screen) else { return false };
        let (node, element) = (&screen.nodes()[index], address(screen, index));
        let secret = node.is(States::SECURE).then(|| secret_name(node));
        let goes_on = matches!(self.steps.last(), Some(Step::Action(Action::Fill(fill))) if fill.element == element && fill.secret == secret);
        if !(self.open && goes_on) {
            self.read_back(screen);
            let only_focused = |step: &mut Step| matches!(step, Step::Action(Action::Tap(Tap { element: tapped, long: false, .. })) if *tapped == element);
            if self.expected.is_empty() {
                self.steps.pop_if(only_focused);
            }
            let text = secret.is_none().then(|| node.value.clone().unwrap_or_default());
            self.push(Action::Fill(Fill { element: element.clone(), text, secret, ..Fill::default() }));
            (self.open, self.field) = (true, Some(element));
        }
        if let Some(Step::Action(Action::Fill(Fill { text: Some(text), .. }))) = self.steps.last_mut() {
            change(text);
        }
        true
    }

    /// The focused field, else the one just tapped. In doubt it is a secure one, so that no password is kept.
    fn typing_into(&self, screen: &Screen) -> Option<usize> {
        let editable = |&index: &usize| screen.nodes()[index].is_editable();
        let tapped = || find(screen, self.field.as_ref()?).filter(editable);
        let secure = || screen.nodes().iter().position(|node| node.is(States::SECURE));
        match screen.focused() {
            Some(focused) if screen.nodes()[focused].is_control() => Some(focused).filter(editable),
            _ => tapped().or_else(secure),
        }
    }
}

fn find(screen: &Screen, element: &Element) -> Option<usize> {
    match element.at {
        Some(at) => screen.node_at(at),
        None => element.selector.find(screen).first().copied(),
    }
}

/// A variable's name made of the field's label, such as `NEW_PASSWORD`.
fn secret_name(field: &Node) -> String {
    let words: Vec<_> = field
        .label
        .split(|c: char| !c.is_ascii_alphabetic())
        .filter(|word| !word.is_empty())
        .take(3)
        .collect();
    if words.is_empty() { "PASSWORD".into() } else { words.join("_").to_ascii_uppercase() }
}
