//! One pass through the app, by a case or an exploration: the screens in order, and what was done
//! and checked on each. Lessons, routes and regression evidence are all drawn from it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tapproof_protocol::{Action, Code, Step, Trace};
use tapproof_screen::{Conditions, Role, Screen};

use crate::caution::{Risk, dismisses};
use crate::lesson::Effect;
use crate::need::{Need, Outline};
use crate::quote::quote;
use crate::{Confidence, Element, Identity, Layout, Names, Typed};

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

/// The last thing done before a screen showed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Cause {
    /// Such as `tap Button "Save"`.
    pub action: String,
    /// The view that it was done on, unless it could be done anywhere.
    pub on: Option<usize>,
    /// It filled in or scrolled the screen rather than going anywhere.
    pub stays: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct View {
    pub shown: Arc<Screen>,
    /// `shown`, with stand-ins for typed text.
    pub screen: Arc<Screen>,
    pub identity: Identity,
    pub outline: Outline,
    pub cause: Option<Cause>,
    /// It is no screen of the map: it came and went like a spinner, or belongs to another app.
    pub passing: bool,
    pub needs: Vec<Need>,
    pub picture: Option<String>,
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

#[derive(Clone, Debug, Default)]
pub struct Walk {
    pub typed: Typed,
    pub(crate) views: Vec<View>,
    pub(crate) deeds: Vec<Deed>,
    cause: Option<Cause>,
    /// Something was filled in since the last tap.
    filled: bool,
}

impl Walk {
    /// The app has just started, and shows this.
    pub fn launch(&mut self, screen: &Arc<Screen>) {
        self.cause = Some(Cause { action: "launch".to_owned(), on: None, stays: false });
        self.filled = false;
        self.see(screen);
    }

    /// What follows was not brought about by the latest step.
    pub fn resume(&mut self) {
        (self.cause, self.filled) = (None, false);
    }

    /// The app shows this now.
    pub fn see(&mut self, screen: &Arc<Screen>) {
        self.view(screen, screen.loading || screen.is_blank());
    }

    /// The app showed this for a moment.
    pub fn glimpse(&mut self, screen: &Arc<Screen>) {
        self.view(screen, true);
    }

    /// The latest screen's picture, as a path for the report.
    pub fn picture(&mut self, path: &str) {
        if let Some(view) = self.views.last_mut() {
            view.picture.get_or_insert_with(|| path.to_owned());
        }
    }

    /// The latest screen, with stand-ins for typed text, and its identity.
    pub fn here(&self) -> Option<(&Arc<Screen>, &Identity)> {
        self.views.last().map(|view| (&view.screen, &view.identity))
    }

    fn view(&mut self, shown: &Arc<Screen>, passing: bool) -> usize {
        let passing = passing || !self.is_inside(shown);
        if let Some(last) =
            self.views.last_mut().filter(|last| last.cause == self.cause && last.shown == *shown)
        {
            last.passing &= passing;
            return self.views.len() - 1;
        }
        let screen =
            if self.typed.is_empty() { Arc::clone(shown) } else { Arc::new(self.typed.mask_screen(shown)) };
        let layout = Layout::of(&screen);
        let (identity, outline) = (Identity::of_layout(&layout), Outline::of(&layout));
        let (shown, cause) = (Arc::clone(shown), self.cause.clone());
        self.views.push(View {
            shown,
            screen,
            identity,
            outline,
            cause,
            passing,
            needs: Vec::new(),
            picture: None,
        });
        let index = self.views.len() - 1;
        // Where a tap leads is known only once the loading that it began has ended.
        if let Some(deed) = self.deeds.last_mut().filter(|deed| deed.to.is_some() && !passing)
            && self.cause.as_ref().is_some_and(|cause| cause.on == Some(deed.on) && !cause.stays)
        {
            deed.to = Some(index);
        }
        index
    }

    /// A step, with its variables expanded, and what came of it.
    pub fn step(&mut self, step: &Step, trace: &Trace) {
        let on =
            trace.before.as_ref().map(|screen| self.view(screen, screen.loading && trace.element.is_none()));
        let mut conditions = None;
        match step {
            Step::Action(action) => {
                conditions = action.expectation().and_then(tapproof_protocol::Expectation::conditions);
                if let Some(on) = on {
                    self.act(on, action, trace);
                }
            }
            Step::Query(query) => conditions = query.wait().map(|wait| wait.conditions.clone()),
            Step::OpenUrl { url } => {
                self.elsewhere(format!("open-url {}", quote(&self.typed.mask(&address(url)))))
            }
            Step::Relaunch {} => self.elsewhere("relaunch".to_owned()),
            Step::Background {} | Step::Permission { .. } => self.elsewhere(step.to_string()),
            Step::Capture { .. } => {}
        }
        trace.passing.iter().for_each(|screen| self.glimpse(screen));
        trace.after.iter().for_each(|screen| self.see(screen));
        if let Some(conditions) = conditions.filter(|_| trace.error.is_none()) {
            self.check(&conditions);
        }
    }

    fn elsewhere(&mut self, action: String) {
        self.cause = Some(Cause { action, on: None, stays: false });
        self.filled = false;
    }

    fn act(&mut self, on: usize, action: &Action, trace: &Trace) {
        let (shown, screen) = (Arc::clone(&self.views[on].shown), Arc::clone(&self.views[on].screen));
        let layout = Layout::of(&screen);
        let node = trace.element.as_ref().and_then(|element| {
            let same = |node: &tapproof_screen::Node| {
                (node.role, node.bounds, node.depth) == (element.role, element.bounds, element.depth)
            };
            shown.nodes().iter().position(same)
        });
        let selector = action.element().map(|element| &element.selector);
        let named = node.map(|node| Names::of(&layout).exact(layout.owner(node)));
        let fills = matches!(action, Action::Fill(_) | Action::Type(_) | Action::Set(_))
            || node.is_some_and(|node| {
                layout.node(node).checked().is_some() || layout.node(node).role == Role::Textbox
            });
        let way = node.map_or(Way::Tap, |node| self.way(&layout, layout.owner(node)));
        if let (Some(node), Some(target)) = (node, action.element()) {
            let chosen = if let Action::Set(set) = action { set.value.as_deref() } else { None };
            let need = Need::uses(&layout, node, target, chosen, &self.typed);
            self.views[on].needs.push(need);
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
        let target = element.as_ref().map_or_default(|element| format!(" {element}"));
        let (what, stays) = match action {
            Action::Tap(tap) if tap.long || tap.double => {
                (format!("{}{target}", if tap.long { "hold" } else { "double-tap" }), false)
            }
            Action::Tap(_) => (format!("{}{target}", way.verb()), fills),
            Action::Press(press) => (format!("press {}", press.key), false),
            Action::Swipe(swipe) => {
                (format!("swipe{}{target}", swipe.direction.map_or_default(|to| format!(" {to}"))), false)
            }
            Action::ScrollTo(_) | Action::Keyboard { .. } => ("scroll".to_owned(), true),
            Action::Fill(_) | Action::Type(_) | Action::Set(_) => (format!("fill{target}"), true),
        };
        self.cause = Some(Cause { action: what, on: Some(on), stays });
        self.filled = fills || (self.filled && stays);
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

    fn way(&self, layout: &Layout, node: usize) -> Way {
        let leaves = layout.node(node).role == Role::Link
            || layout.node(node).role == Role::Tab
            || dismisses(&layout.label(node));
        let unlabelled = layout.label(layout.speaker(node)).is_empty();
        let safe = layout.risk(node) <= Risk::Button || (unlabelled && !layout.is_dialog);
        if safe && (leaves || !self.filled) { Way::Tap } else { Way::Submit }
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

    /// Whether the screen is the app's, as are the dialogs that the system shows for it.
    pub fn is_inside(&self, screen: &Screen) -> bool {
        let own = self.views.iter().find_map(|view| view.shown.app.as_ref());
        screen.app.is_none() || own.is_none() || screen.app.as_ref() == own || Layout::of(screen).is_dialog
    }

    /// The latest action changed the picture although not the tree.
    pub fn only_in_picture(&mut self) {
        if let Some(deed) = self.deeds.last_mut() {
            deed.effect = Some(Effect::InPicture);
        }
    }

    /// The case checked these conditions, on the latest screen on which they held.
    pub fn check(&mut self, conditions: &Conditions) {
        let held = self.views.iter().rposition(|view| conditions.hold(&view.shown));
        let Some(view) = held.or(self.views.len().checked_sub(1)).map(|index| &mut self.views[index]) else {
            return;
        };
        let needs = Need::checks(&view.shown, &view.screen, conditions, &self.typed);
        view.needs.extend(needs);
    }

    /// A judge read the whole of the latest screen.
    pub fn check_everything(&mut self) {
        if let Some(view) = self.views.last_mut() {
            view.needs.push(Need::reads(&view.screen));
        }
    }
}

/// A URL without its origin, which differs between machines.
fn address(url: &str) -> String {
    match crate::origin(url).filter(|_| url.starts_with("http")) {
        Some(origin) => url[origin.len()..].to_owned(),
        None => url.to_owned(),
    }
}
