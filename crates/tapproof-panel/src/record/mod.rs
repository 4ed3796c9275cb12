//! Turns what a person does into the exact steps of a case. Each method takes the screen as it was just
//! before the input.

mod draft;
mod entry;

use std::sync::Arc;

use tapproof_protocol::{
    Action, Code, Direction, Element, Key, Press, Result, ScrollTo, Set, Step, Swipe, Tap,
};
use tapproof_screen::{Conditions, Point, Role, Screen, States, Visibility, text::fold};

pub use draft::Draft;

use crate::inspect::{address, expect};

#[derive(Debug, Default)]
pub struct Recorder {
    steps: Vec<Step>,
    expected: Vec<Step>,
    /// The last step gives a control a value, and the app may not have shown the final one yet.
    open: bool,
    /// The last step tapped this field. It stands in for the focus where the platform reports none.
    field: Option<Element>,
    /// The last input was a plain tap, which is the last step.
    tapped: bool,
    /// The screen before the vertical swipes at the end of `steps`, and where they begin.
    scrolled: Option<(Arc<Screen>, usize)>,
}

impl Recorder {
    pub fn tap(&mut self, screen: &Screen, at: Point, long: bool) {
        let key = screen.nodes().iter().rfind(|node| node.is(States::KEYBOARD) && node.bounds.contains(at));
        if let Some(key) = key {
            self.tapped = false;
            return self.soft_key(screen, &key.label);
        }
        self.read_back(screen);
        let index = screen.node_at(at).filter(|&index| screen.nodes()[index].role != Role::Dialog);
        let element = index.map(|index| address(screen, index)).filter(|element| element.at.is_none());
        let element = element.unwrap_or_else(|| Element { at: Some(whole(at)), ..Element::default() });
        self.scroll_to(&element);
        match index.map(|index| screen.nodes()[index].role) {
            Some(Role::Slider) if element.at.is_none() => self.slide(screen, element),
            role => {
                self.push(Action::Tap(Tap { element: element.clone(), long, ..Tap::default() }));
                self.field = (role == Some(Role::Textbox)).then_some(element);
                self.tapped = !long;
            }
        }
    }

    /// Whether another tap, at once and in the same place, would make the last step a double tap.
    pub fn may_double(&self) -> bool {
        self.tapped && self.expected.is_empty()
    }

    /// Makes the last step a double tap, if it [may](Self::may_double) become one.
    pub fn double(&mut self) {
        if self.may_double()
            && let Some(Step::Action(Action::Tap(tap))) = self.steps.last_mut()
        {
            (tap.double, self.tapped) = (true, false);
        }
    }

    pub fn drag(&mut self, screen: &Arc<Screen>, from: Point, to: Point) {
        self.read_back(screen);
        let (across, down) = (to.x - from.x, to.y - from.y);
        if down.abs() >= across.abs() {
            let (scrolled, direction) =
                (self.scrolled.take(), if down < 0.0 { Direction::Up } else { Direction::Down });
            self.push(Action::Swipe(Swipe { direction: Some(direction), ..Swipe::default() }));
            self.scrolled = scrolled.or_else(|| Some((screen.clone(), self.steps.len() - 1)));
            return;
        }
        let index = screen.node_at(from);
        let element = index.map(|index| address(screen, index)).filter(|element| element.at.is_none());
        match element {
            Some(element) if index.is_some_and(|index| screen.nodes()[index].role == Role::Slider) => {
                self.slide(screen, element);
            }
            _ => self.push(Action::Swipe(Swipe {
                direction: Some(if across < 0.0 { Direction::Left } else { Direction::Right }),
                element: element.unwrap_or_default(),
                ..Swipe::default()
            })),
        }
    }

    pub fn key(&mut self, screen: &Screen, key: Key) {
        let edited = match key {
            Key::Delete => self.edit(screen, |text| _ = text.pop()),
            Key::Space => self.edit(screen, |text| text.push(' ')),
            Key::Enter if self.in_lines(screen) => self.edit(screen, |text| text.push('\n')),
            _ => false,
        };
        if !edited {
            self.read_back(screen);
            self.push(Action::Press(Press { key, expectation: tapproof_protocol::Expectation::default() }));
        }
    }

    pub fn set(&mut self, screen: &Screen, index: usize, value: &str) {
        self.read_back(screen);
        let element = address(screen, index);
        self.scroll_to(&element);
        self.push(Action::Set(Set { element, value: Some(value.into()) }));
    }

    /// Expects the element at this point to be as it is now.
    pub fn expect(&mut self, screen: &Screen, at: Point) -> Result<()> {
        self.read_back(screen);
        let refuse =
            |why: &str| Code::BadUsage.error(why).next("Choose a text or a control that shows the result.");
        let index = screen.node_at(at).ok_or_else(|| refuse("there is no element here"))?;
        let (node, element) = (&screen.nodes()[index], address(screen, index).selector);
        if node.is(States::SECURE | States::REDACTED) {
            return Err(refuse("a secret cannot be an expected result"));
        }
        let conditions = match (node.checked(), &node.value) {
            (None, None) if !node.label.trim().is_empty() => {
                Conditions::texts(&[fold(&node.label).into()], &[])
            }
            _ if element.is_empty() => return Err(refuse("no label or id finds this element")),
            (Some(checked), _) => {
                Conditions { element, checked, unchecked: !checked, ..Conditions::default() }
            }
            (None, value) => Conditions { element, value: value.clone(), ..Conditions::default() },
        };
        let step = expect(conditions);
        if !self.expected.contains(&step) {
            self.expected.push(step);
        }
        (self.open, self.scrolled) = (false, None);
        Ok(())
    }

    /// Takes out a line, counting the steps first and then the expected results.
    pub fn remove(&mut self, line: usize) {
        self.close_step();
        if line < self.steps.len() {
            self.steps.remove(line);
        } else if line - self.steps.len() < self.expected.len() {
            self.expected.remove(line - self.steps.len());
        }
    }

    fn slide(&mut self, screen: &Screen, element: Element) {
        self.push(Action::Set(Set { element, value: Some(String::new()) }));
        self.open = true;
        self.read_back(screen);
    }

    /// How far a swipe goes differs between devices, so swipes that brought an element into view become a search.
    fn scroll_to(&mut self, element: &Element) {
        let Some((before, first)) = self.scrolled.take().filter(|_| element.at.is_none()) else { return };
        if !element
            .selector
            .find(&before)
            .iter()
            .any(|&index| before.nodes()[index].visibility == Visibility::Visible)
        {
            self.steps.truncate(first);
            self.push(Action::ScrollTo(ScrollTo { element: element.clone(), direction: None }));
        }
    }

    /// Expected results are about the last screen, so those chosen before this step are checked in place.
    fn push(&mut self, action: Action) {
        self.steps.append(&mut self.expected);
        self.steps.push(Step::Action(action));
        self.close_step();
    }

    /// No later input joins the last step.
    fn close_step(&mut self) {
        (self.open, self.field, self.tapped, self.scrolled) = (false, None, false, None);
    }
}

fn whole(at: Point) -> Point {
    Point::new(at.x.round(), at.y.round())
}
