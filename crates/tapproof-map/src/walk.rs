//! One pass through the app, by a case or an exploration: the screens in order, and what was done
//! and checked on each. Lessons, routes and regression evidence are all drawn from it.

use std::sync::Arc;

use tapproof_protocol::{Action, Step, Trace};
use tapproof_screen::{Conditions, Screen, text::Quoted};

use crate::deed::Deed;
use crate::lesson::Effect;
use crate::need::Need;
use crate::outline::Outline;
use crate::quote::quote;
use crate::trail::Stay;
use crate::{Identity, Layout, Typed};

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

pub(crate) const LAUNCH: &str = "launch";
pub(crate) const SCROLL: &str = "scroll";

impl Cause {
    pub fn is_launch(&self) -> bool {
        self.action == LAUNCH
    }

    pub fn is_scroll(&self) -> bool {
        self.action == SCROLL
    }
}

/// What has been done to a form since the last tap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Form {
    #[default]
    Untouched,
    Filled,
    /// Filled in, and then scrolled or rid of the keyboard.
    Uncovered,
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
    /// How long it is known to stay, unless another view follows with the same cause.
    pub stay: Stay,
    pub needs: Vec<Need>,
    pub picture: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Walk {
    pub typed: Typed,
    pub(crate) views: Vec<View>,
    pub(crate) deeds: Vec<Deed>,
    pub(crate) cause: Option<Cause>,
    pub(crate) form: Form,
}

impl Walk {
    /// The app has just started, and shows this.
    pub fn launch(&mut self, screen: &Arc<Screen>) {
        self.elsewhere(LAUNCH.to_owned());
        self.see(screen);
    }

    /// The first screen of the app that it saw.
    pub fn start(&self) -> Option<&Identity> {
        self.views.iter().find(|view| !view.passing).map(|view| &view.identity)
    }

    /// The walk as evidence for cases that start on cleared data. They meet what the app shows only
    /// once, so a launch speaks for theirs only if it showed the screen that one on cleared data did.
    pub fn as_if_cleared(&self, first: Option<&Identity>) -> Self {
        let mut walk = self.clone();
        for view in walk.views.iter_mut().filter(|view| view.cause.as_ref().is_some_and(Cause::is_launch)) {
            if first.is_none_or(|first| !view.identity.matches(first)) {
                view.stay = Stay::Moment;
            }
        }
        walk
    }

    /// What follows was not brought about by the latest step.
    pub fn resume(&mut self) {
        (self.cause, self.form) = (None, Form::Untouched);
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
        let stay = if shown.loading { Stay::Moment } else { Stay::Settled };
        let (shown, cause) = (Arc::clone(shown), self.cause.clone());
        self.views.push(View {
            shown,
            screen,
            identity,
            outline,
            cause,
            passing,
            stay,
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
                self.elsewhere(format!("open-url {}", quote(&self.typed.mask(&address(url)))));
            }
            Step::Relaunch {} => self.elsewhere("relaunch".to_owned()),
            Step::Background {} | Step::Permission { .. } => self.elsewhere(step.to_string()),
            Step::Capture { .. } => {}
        }
        trace.passing.iter().for_each(|screen| self.glimpse(screen));
        trace.after.iter().for_each(|screen| self.see(screen));
        if trace.error.is_some() {
            return;
        }
        conditions.inspect(|conditions| self.check(conditions));
        match step {
            Step::Action(Action::ScrollTo(scroll)) if trace.dispatched => self.reveal(&scroll.element, trace),
            Step::Action(action)
                if action.expectation().is_some_and(|expected| expected.expect_no_change) =>
            {
                self.check_everything();
            }
            _ => {}
        }
    }

    fn elsewhere(&mut self, action: String) {
        self.cause = Some(Cause { action, on: None, stays: false });
        self.form = Form::Untouched;
    }

    /// Whether the screen is the app's, as are the dialogs that the system shows for it.
    pub fn is_inside(&self, screen: &Screen) -> bool {
        let own = || self.views.iter().find_map(|view| view.shown.app.as_ref());
        screen.app.as_ref().is_none_or(|app| own().is_none_or(|own| own == app))
            || Layout::of(screen).is_dialog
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
        if conditions.is_negative() {
            view.stay.watch();
        }
    }

    /// A judge read the whole of the latest screen.
    pub fn check_everything(&mut self) {
        if let Some(view) = self.views.last_mut() {
            view.needs.push(Need::reads(&view.screen));
        }
        self.watch();
    }

    /// The latest screen stayed through a quiet window.
    pub fn watch(&mut self) {
        if let Some(view) = self.views.last_mut() {
            view.stay.watch();
        }
    }

    /// A judge quoted this element, as a screen prints it. It may be on an earlier screen, like a toast.
    pub fn cite(&mut self, line: &str) {
        let quoted = self.views.iter().enumerate().rev().find_map(|(at, view)| {
            let nodes = view.shown.nodes();
            let is_it = |&index: &usize| {
                !nodes[index].label.is_empty() && line.contains(&Quoted(&nodes[index].label).to_string())
            };
            Some((at, view.shown.listed().into_iter().find(is_it)?))
        });
        // All of the latest screen is checked anyway.
        if let Some((at, index)) = quoted.filter(|(at, _)| at + 1 < self.views.len()) {
            let need = Need::rests_on(&Layout::of(&self.views[at].screen), index, false);
            self.views[at].needs.push(need);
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
