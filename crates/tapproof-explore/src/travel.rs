//! Moving about the app: single steps, and the way back to a screen that has work left.

use tapproof_map::{Element, Layout, Names, Risk, dismisses};
use tapproof_protocol::{Action, Code, Key, KeyboardCommand, Press, Result, ScrollTo, Step, Tap, Trace};
use tapproof_screen::{Keyboard, Screen, Visibility};

use crate::explorer::Explorer;

/// The most steps spent on reaching one screen, before and again after a restart.
const MAX_HOPS: usize = 8;

impl Explorer<'_> {
    pub fn restart(&mut self) -> Result<bool> {
        self.found.actions += 1;
        self.screen = self.guide.start(&self.start.presets, &mut self.found.walk)?;
        match &self.screen {
            Some(screen) => self.app = self.app.take().or_else(|| screen.app.clone()),
            None => self.found.notices.push(format!(
                "What lies behind {} was not explored: it was not reached.",
                self.start.presets.join(", ")
            )),
        }
        Ok(self.screen.is_some())
    }

    pub fn is_inside(&self, screen: &Screen) -> bool {
        !screen.is_blank() && self.found.walk.is_inside(screen)
    }

    /// Which of the known screens is in front.
    pub fn position(&self) -> Option<usize> {
        self.screen.as_ref().filter(|screen| self.is_inside(screen))?;
        self.frontier.find(self.found.walk.here()?.1, self.record())
    }

    /// The address in front, if it names a record. Routes go to particular records, so following
    /// them takes each as a screen of its own.
    pub fn record(&self) -> Option<&str> {
        let named =
            self.plan.reach == crate::Reach::Routes && self.found.walk.here()?.1.place().contains('*');
        self.screen.as_ref()?.location.as_deref().filter(|_| named)
    }

    pub fn perform(&mut self, step: &Step) -> Result<Trace> {
        self.found.actions += 1;
        let trace = self.guide.perform(step)?;
        self.found.walk.step(step, &trace);
        self.screen = trace.after.clone().or(self.screen.take());
        if trace.error.as_ref().is_some_and(|error| error.code == Code::AppCrashed) {
            self.found.notices.push(format!("The app crashed on `{step}`."));
            self.screen = None;
        } else if self.screen.as_ref().is_some_and(|screen| screen.is_busy() || screen.is_blank()) {
            let screen = self.guide.rest()?;
            self.found.walk.see(&screen);
            self.screen = Some(screen);
        }

        Ok(trace)
    }

    /// Brings the element into view, and says whether it is there now.
    pub fn reveal(&mut self, element: &Element, below: bool) -> Result<bool> {
        let selector = element.selector();
        let visibility = |screen: &Option<std::sync::Arc<Screen>>| {
            let screen = screen.as_ref()?;
            selector.find(screen).first().map(|&index| screen.nodes()[index].visibility)
        };
        if visibility(&self.screen) != Some(Visibility::Visible)
            && self.screen.as_ref().is_some_and(|screen| screen.keyboard == Keyboard::Shown)
        {
            self.perform(&Step::Action(Action::Keyboard { command: KeyboardCommand::Hide }))?;
        }
        if visibility(&self.screen)
            .map_or(below, |visibility| matches!(visibility, Visibility::Offscreen | Visibility::Covered))
        {
            self.perform(&Step::Action(Action::ScrollTo(ScrollTo {
                element: selector.clone().into(),
                direction: None,
            })))?;
        }
        Ok(visibility(&self.screen) == Some(Visibility::Visible))
    }

    /// Taps the element if, on the screen as it is now, that is still safe.
    pub fn tap(&mut self, element: &Element) -> Result<Option<Trace>> {
        let selector = element.selector();
        let safe = self.screen.as_ref().is_some_and(|screen| {
            let layout = Layout::of(screen);
            matches!(selector.find(screen)[..], [index] if layout.risk(layout.owner(index)) <= Risk::Button)
        });
        let step = Step::Action(Action::Tap(Tap { element: selector.into(), ..Tap::default() }));
        safe.then(|| self.perform(&step)).transpose()
    }

    /// Goes to a known screen, restarting the app if nothing else leads there.
    pub fn travel(&mut self, goal: usize) -> Result<bool> {
        Ok(self.approach(goal)? || (self.has_budget() && self.restart()? && self.approach(goal)?))
    }

    fn approach(&mut self, goal: usize) -> Result<bool> {
        let mut url = self.frontier.spots[goal].url.clone();
        let mut visited = Vec::new();
        for _ in 0..MAX_HOPS {
            let here = self.position();
            if here == Some(goal) {
                return Ok(true);
            }
            if self.screen.is_none()
                || !self.has_budget()
                || visited.iter().filter(|&&at| at == here).count() > 1
            {
                break;
            }
            visited.push(here);
            let next = here.and_then(|here| self.frontier.first_tap(here, goal));
            if let Some(url) = url.take() {
                self.perform(&Step::OpenUrl { url })?;
            } else if let Some((element, _)) = next {
                if !self.reveal(&element, true)? || self.tap(&element)?.is_none() {
                    break;
                }
            } else if !self.go_back(here)? {
                break;
            }
        }
        Ok(self.position() == Some(goal))
    }

    fn go_back(&mut self, here: Option<usize>) -> Result<bool> {
        let way_out = self.screen.as_ref().filter(|_| here.is_some()).and_then(|screen| {
            let layout = Layout::of(screen);
            let leaves = |&index: &usize| {
                dismisses(&layout.label(layout.speaker(index))) && layout.risk(index) == Risk::Navigates
            };
            layout.controls().find(leaves).map(|index| Names::of(&layout).plain(index).0)
        });
        if let Some(element) = way_out
            && self.reveal(&element, false)?
            && self.tap(&element)?.is_some()
        {
            return Ok(true);
        }
        // On the first screen, Back would leave the app.
        if here.is_some_and(|here| self.frontier.spots[here].depth == 0) {
            return Ok(false);
        }
        let back =
            Action::Press(Press { key: Key::Back, expectation: tapproof_protocol::Expectation::default() });
        Ok(self.perform(&Step::Action(back))?.changed)
    }
}
