//! Visits an app's screens and tries what is safe to try, within a budget.

use std::sync::Arc;
use std::time::Duration;

use tapproof_map::{Crossings, Element, Layout, Passage, Walk, origin, sounds_harmful};
use tapproof_protocol::{Action, Deadline, Direction, Image, Result, Step, Swipe, Trace};
use tapproof_screen::{Role, Screen, States};

use crate::Adviser;
use crate::frontier::Frontier;
use crate::pictures::differ;

/// Screens further from the start than this are not among the main ones.
const MAX_DEPTH: usize = 6;
const MAX_SWIPES: usize = 2;

/// The app, as an exploration handles it.
pub trait Guide {
    /// Starts the app afresh, keeping its data, and reaches the presets. Every screen goes into
    /// `walk`. Returns the screen that it ends on, or `None` if the presets were not reached.
    fn start(&mut self, presets: &[String], walk: &mut Walk) -> Result<Option<Arc<Screen>>>;
    /// Performs a step whose text is literal. A refusal or a crash is in the trace.
    fn perform(&mut self, step: &Step) -> Result<Trace>;
    /// The screen, once loading has ended.
    fn rest(&mut self) -> Result<Arc<Screen>>;
    /// The screen, once the quiet window in which a late error would show has passed.
    fn watch(&mut self) -> Result<Arc<Screen>>;
    fn picture(&mut self) -> Option<Image>;
    /// Stores a picture for the report, and returns its path there.
    fn keep(&mut self, picture: &Image) -> Option<String>;
    fn progress(&mut self, screens: usize, actions: usize);
}

/// How much an exploration may touch. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// The navigation of passing cases, and links that are new on their screens.
    Routes,
    /// Tabs, links, list rows and back.
    Links,
    /// Labelled buttons.
    Buttons,
    /// Forms, filled in by a model. This changes data.
    Forms,
}

/// A state of the app to explore from.
#[derive(Clone, Debug, Default)]
pub struct Start {
    pub presets: Vec<String>,
    pub passages: Vec<Passage>,
}

pub struct Plan<'a> {
    pub reach: Reach,
    pub starts: Vec<Start>,
    /// The routes that the app is to be compared with.
    pub crossings: Crossings<'a>,
    pub max_actions: usize,
    pub max_time: Duration,
    pub adviser: Option<&'a Adviser>,
}

#[derive(Debug, Default)]
pub struct Exploration {
    pub walk: Walk,
    pub actions: usize,
    /// The budget ran out with something left to try.
    pub cut_short: bool,
    /// What went wrong on the way, such as a crash.
    pub notices: Vec<String>,
}

pub(crate) struct Explorer<'a> {
    pub guide: &'a mut dyn Guide,
    pub plan: &'a Plan<'a>,
    pub start: &'a Start,
    pub found: Exploration,
    pub frontier: Frontier,
    pub screen: Option<Arc<Screen>>,
    /// The app that is explored.
    pub app: Option<String>,
    deadline: Deadline,
}

pub fn explore(guide: &mut dyn Guide, plan: &Plan) -> Result<Exploration> {
    let Some(start) = plan.starts.first() else { return Ok(Exploration::default()) };
    let (found, frontier, screen, app) = Default::default();
    let mut explorer = Explorer {
        guide,
        plan,
        start,
        found,
        frontier,
        screen,
        app,
        deadline: Deadline::after(plan.max_time),
    };
    for start in &plan.starts {
        explorer.start = start;
        explorer.frontier.forget_ways();
        if explorer.has_budget() && explorer.restart()? {
            explorer.linger()?;
            explorer.roam(0)?;
            explorer.open_links()?;
        }
    }
    Ok(explorer.found)
}

impl Explorer<'_> {
    pub fn has_budget(&mut self) -> bool {
        self.found.cut_short |= self.found.actions >= self.plan.max_actions || self.deadline.passed();
        !self.found.cut_short
    }

    /// Where a case expects something to stay away, waits for it as long as the case would.
    fn linger(&mut self) -> Result<()> {
        if self.screen.is_some() && self.plan.crossings.ask_to_watch(&self.found.walk) {
            let screen = self.guide.watch()?;
            self.found.walk.see(&screen);
            self.found.walk.watch();
            self.screen = Some(screen);
        }
        Ok(())
    }

    fn open_links(&mut self) -> Result<()> {
        for passage in &self.start.passages {
            let Passage::Open(url) = passage else { continue };
            let site = self.app.as_deref().and_then(origin).filter(|_| url.starts_with('/'));
            let url = format!("{}{url}", site.unwrap_or_default());
            let foreign = url.starts_with("http") && site.is_none();
            if !foreign
                && !sounds_harmful(&url[site.map_or(0, str::len)..])
                && !url.contains('⟨')
                && self.has_budget()
            {
                self.perform(&Step::OpenUrl { url })?;
                self.linger()?;
                self.roam(1)?;
            }
        }
        Ok(())
    }

    /// Tries everything that can be reached from the screen in front.
    fn roam(&mut self, depth: usize) -> Result<()> {
        let mut here = self.arrive(depth, None);
        while let Some(at) = self.choose(here)? {
            if !self.has_budget() {
                break;
            }
            if here == Some(at) || self.travel(at)? {
                here = self.try_next(at)?;
            } else {
                self.frontier.spots[at].pending.clear();
                here = self.position();
            }
        }
        Ok(())
    }

    /// The screen to work on: this one while it has work, else the one nearest the start.
    fn choose(&mut self, here: Option<usize>) -> Result<Option<usize>> {
        if let Some(here) = here {
            while !self.frontier.has_own_work(here)
                && self.position() == Some(here)
                && self.look_further(here)?
            {}
        }
        let mut busy: Vec<usize> = (0..self.frontier.spots.len()).collect();
        busy.retain(|&at| self.frontier.has_work(at));
        let nearest = busy.iter().copied().min_by_key(|&at| self.frontier.spots[at].depth);
        // Going on from where a tap led saves a way back, but must not starve the main screens.
        let near = |&at: &usize| {
            nearest.is_some_and(|nearest| {
                self.frontier.spots[at].depth <= self.frontier.spots[nearest].depth + 2
            })
        };
        Ok(self.position().filter(|at| busy.contains(at) && near(at)).or(nearest))
    }

    /// Scrolls for more, or lets a model send the screen's form. Says whether it did either.
    fn look_further(&mut self, at: usize) -> Result<bool> {
        let Some(screen) = self.screen.clone().filter(|_| self.plan.reach > Reach::Routes) else {
            return Ok(false);
        };
        let layout = Layout::of(&screen);
        let spot = &mut self.frontier.spots[at];
        let depth = spot.depth;
        // A swipe that starts on a slider or a wheel would move it.
        let draggable =
            screen.nodes().iter().any(|node| matches!(node.role, Role::Slider | Role::Select | Role::Date));
        let scrolls = screen.nodes().iter().any(|node| node.is(States::SCROLLABLE));
        let has_form = layout.controls().any(|index| layout.node(index).is_editable());
        let steps = if scrolls && !draggable && !has_form && !layout.is_web() && spot.swipes < MAX_SWIPES {
            spot.swipes += 1;
            vec![Action::Swipe(Swipe { direction: Some(Direction::Up), ..Swipe::default() })]
        } else if let Some(adviser) =
            self.plan.adviser.filter(|_| self.plan.reach == Reach::Forms && has_form && !spot.form_tried)
        {
            spot.form_tried = true;
            adviser.fill(&layout).unwrap_or_else(|error| {
                self.found.notices.push(format!("A form was left alone: {error}"));
                Vec::new()
            })
        } else {
            return Ok(false);
        };
        for action in steps {
            if !self.has_budget() || self.position() != Some(at) {
                break;
            }
            let trace = self.perform(&Step::Action(action))?;
            if !trace.changed {
                self.frontier.spots[at].swipes = MAX_SWIPES;
            }
            self.arrive(depth + 1, None);
        }
        Ok(!self.found.cut_short)
    }

    /// Tries the screen's next control, and returns where that led.
    fn try_next(&mut self, at: usize) -> Result<Option<usize>> {
        let candidate = self.frontier.spots[at].pending.remove(0);
        if !self.reveal(&candidate.element, candidate.below)? {
            return Ok(self.position());
        }
        // Links load pages, which the tree always shows.
        let scored = self.plan.reach > Reach::Routes && candidate.element.role != "link";
        let before = scored.then(|| self.guide.picture()).flatten();
        let Some(trace) = self.tap(&candidate.element)? else { return Ok(self.position()) };
        if trace.dispatched
            && !trace.changed
            && let (Some(before), Some(screen)) = (before, &trace.after)
            && self
                .guide
                .picture()
                .is_some_and(|after| differ(&before, &after, screen, trace.element.as_ref()))
        {
            self.found.walk.only_in_picture();
        }
        self.linger()?;
        let to = self.arrive(
            self.frontier.spots[at].depth + usize::from(candidate.element.role != "tab"),
            Some(&candidate.element),
        );
        self.frontier.note_exit(at, &candidate, to.unwrap_or(at));
        Ok(to)
    }

    /// Takes in the screen in front, unless it is outside the app.
    fn arrive(&mut self, depth: usize, tapped: Option<&Element>) -> Option<usize> {
        let screen = self.screen.clone().filter(|screen| self.is_inside(screen))?;
        let (masked, identity) =
            self.found.walk.here().map(|(masked, identity)| (Arc::clone(masked), identity.clone()))?;
        let layout = Layout::of(&masked);
        let at = self.position().unwrap_or_else(|| {
            let unpictured = self.frontier.find(&identity, None).is_none();
            if unpictured
                && let Some(path) = self.guide.picture().and_then(|picture| self.guide.keep(&picture))
            {
                self.found.walk.picture(&path);
            }
            let at = self.frontier.add(
                &identity,
                screen.location.clone().filter(|_| layout.is_web() && !layout.is_dialog),
                depth,
            );
            self.frontier.spots[at].opened_by = self.record().and(tapped).cloned();
            at
        });
        if self.frontier.spots[at].depth < MAX_DEPTH || self.plan.reach == Reach::Routes {
            self.frontier.survey(at, &layout, self.plan, &self.start.passages);
        }
        self.guide.progress(self.frontier.spots.len(), self.found.actions);
        Some(at)
    }
}
