//! What one action of a walk says about the element that it addressed.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tapproof_protocol::{Action, Code, Trace};
use tapproof_screen::{Node, Role, Screen};

use crate::lesson::Effect;
use crate::need::Need;
use crate::walk::{Cause, Form, SCROLL};
use crate::{Confidence, Element, Layout, Names, Risk, Walk, dismisses};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Way {
    /// A tap that only navigates, and so may be repeated by anyone.
    #[default]
    Tap,
    /// A tap that sends a form or changes something.
    Submit,
}

impl Way {
    pub const fn verb(self) -> &'static str {
        match self {
            Self::Tap => "tap",
            Self::Submit => "submit",
        }
    }
}

/// An attempt to operate an element.
#[derive(Clone, Debug)]
pub(crate) struct Deed {
    pub on: usize,
    /// The node, unless it was not found.
    pub node: Option<usize>,
    pub element: Element,
    /// How it was addressed, if that worked.
    pub worked: Option<Confidence>,
    pub effect: Option<Effect>,
    pub way: Way,
    /// The view that a tap led to.
    pub to: Option<usize>,
}

impl Walk {
    pub(crate) fn act(&mut self, on: usize, action: &Action, trace: &Trace) {
        let (shown, screen) = (Arc::clone(&self.views[on].shown), Arc::clone(&self.views[on].screen));
        let layout = Layout::of(&screen);
        // What was scrolled to is known by its place on the screen that follows.
        let scrolled = matches!(action, Action::ScrollTo(_)) && trace.dispatched;
        let node = addressed(&shown, trace).filter(|_| !scrolled);
        let selector = action.element().map(|element| &element.selector);
        let named = node.map(|node| Names::of(&layout).exact(layout.owner(node)));
        let fills = matches!(action, Action::Fill(_) | Action::Type(_) | Action::Set(_))
            || node.is_some_and(|node| {
                layout.node(node).checked().is_some() || layout.node(node).role == Role::Textbox
            });
        let way = node.map_or(Way::Tap, |node| self.way(&layout, layout.owner(node)));
        if let (Some(node), Some(target)) = (node, action.element()) {
            let chosen = if let Action::Set(set) = action { set.value.as_deref() } else { None };
            self.views[on].needs.extend(Need::uses(&layout, node, target, chosen, &self.typed));
        } else if let Some(label) =
            selector.and_then(|selector| selector.label.as_deref()).filter(|_| trace.skipped)
        {
            self.views[on].needs.push(Need::lacks(&self.typed.mask(label)));
        }
        let element = named.as_ref().map(|(element, _)| element.clone());
        if !trace.skipped && !matches!(action, Action::ScrollTo(_) | Action::Swipe(_)) {
            self.record(on, node.map(|node| layout.owner(node)), named, action, trace, way);
        }
        if !trace.dispatched {
            return;
        }
        let point = action.element().and_then(|element| element.at).map(|at| (at.x as i32, at.y as i32));
        let element = element.or(point.map(|at| Element { at: Some(at), ..Element::default() }));
        self.note_cause(on, action, &element.map_or_default(|element| format!(" {element}")), way, fills);
        let texts = match action {
            Action::Fill(fill) => [fill.text.as_deref(), fill.expect_value.as_deref()],
            Action::Type(keys) => [Some(keys.text.as_str()), None],
            _ => [None, None],
        };
        let field = node
            .or_else(|| screen.focused())
            .map(|node| layout.label(node))
            .filter(|label| !label.is_empty());
        for text in texts.into_iter().flatten() {
            self.typed.precede(&shown);
            self.typed.add(field.as_deref().unwrap_or("text"), text);
        }
    }

    fn note_cause(&mut self, on: usize, action: &Action, target: &str, way: Way, fills: bool) {
        let (what, stays) = match action {
            Action::Tap(tap) if tap.long || tap.double => {
                (format!("{}{target}", if tap.long { "hold" } else { "double-tap" }), false)
            }
            // That shows nothing of whether the keyboard leaves the button within reach.
            Action::Tap(_) if self.form == Form::Uncovered && !fills => {
                (format!("{}{target}, scrolled to", way.verb()), false)
            }
            Action::Tap(_) => (format!("{}{target}", way.verb()), fills),
            Action::Press(press) => (format!("press {}", press.key), false),
            Action::Swipe(swipe) => {
                (format!("swipe{}{target}", swipe.direction.map_or_default(|to| format!(" {to}"))), false)
            }
            Action::ScrollTo(_) | Action::Keyboard { .. } if self.form == Form::Untouched => {
                (SCROLL.to_owned(), true)
            }
            // What the screen shows is still due to what was filled in.
            Action::ScrollTo(_) | Action::Keyboard { .. } => return self.form = Form::Uncovered,
            // It relies on the app to have focused a field.
            Action::Type(_) if self.form == Form::Untouched => ("type".to_owned(), false),
            Action::Fill(_) | Action::Type(_) | Action::Set(_) => (format!("fill{target}"), true),
        };
        self.cause = Some(Cause { action: what, on: Some(on), stays });
        self.form = if fills { Form::Filled } else { Form::Untouched };
    }

    /// The case scrolled `target` into the latest view, and so needs it to exist.
    pub(crate) fn reveal(&mut self, target: &tapproof_protocol::Element, trace: &Trace) {
        if let Some(view) = self.views.last_mut()
            && let Some(node) = addressed(&view.shown, trace)
        {
            view.needs.extend(Need::uses(&Layout::of(&view.screen), node, target, None, &self.typed));
        }
    }

    fn way(&self, layout: &Layout, node: usize) -> Way {
        let leaves = layout.node(node).role == Role::Link
            || layout.node(node).role == Role::Tab
            || dismisses(&layout.label(node));
        let unlabelled = layout.label(layout.speaker(node)).is_empty();
        let safe = layout.risk(node) <= Risk::Button || (unlabelled && !layout.is_dialog);
        if safe && (leaves || self.form == Form::Untouched) { Way::Tap } else { Way::Submit }
    }

    fn record(
        &mut self,
        on: usize,
        node: Option<usize>,
        named: Option<(Element, Confidence)>,
        action: &Action,
        trace: &Trace,
        way: Way,
    ) {
        let Some(target) = action.element() else { return };
        let code = trace.error.as_ref().map(|error| error.code);
        // A missed expectation says nothing against the element, and the map holds no verdicts.
        let failed = matches!(
            code,
            Some(
                Code::ElementNotFound
                    | Code::AmbiguousElement
                    | Code::ElementCovered
                    | Code::ElementMoving
                    | Code::NoEffect
            )
        );
        if !failed && !trace.dispatched {
            return;
        }
        let (element, findable) =
            named.unwrap_or_else(|| (Element::sought(&target.selector, &self.typed), Confidence::Med));
        let blind = target.at.is_some() && findable > Confidence::Low;
        let worked = (!failed).then_some(if blind { Confidence::Med } else { findable });
        let taps = matches!(action, Action::Tap(tap) if !tap.long && !tap.double);
        let effect = trace.dispatched.then_some(if trace.changed || !taps || element.role == "textbox" {
            Effect::InTree
        } else {
            Effect::None
        });
        let to = (taps && trace.dispatched).then_some(on);
        self.deeds.push(Deed { on, node, element, worked, effect, way, to });
    }
}

fn addressed(screen: &Screen, trace: &Trace) -> Option<usize> {
    let place = |node: &Node| (node.role, node.bounds, node.depth);
    let element = trace.element.as_ref()?;
    screen.nodes().iter().position(|node| place(node) == place(element))
}
