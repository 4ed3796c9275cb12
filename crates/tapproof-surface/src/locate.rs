//! Finding the element that an action addresses, and waiting briefly until a finger can reach it.

use std::{
    fmt::Write,
    sync::Arc,
    time::{Duration, Instant},
};

use tapproof_protocol::{Code, Element, Error, Result};
use tapproof_screen::{
    Motion, Node, Point, Rect, Screen, Selector, States,
    text::{Quoted, shorten},
};

use crate::{Aim, Budget, listing::Listing, session::Session, settle::Watch};

/// How long an element gets to appear, be enabled, come to rest and be uncovered.
const PATIENCE: Duration = Duration::from_secs(2);
/// On a screen that may be moving, how long the element must have kept its place.
const AT_REST: Duration = Duration::from_millis(60);
const CANDIDATES_SHOWN: usize = 10;

/// Which elements suit a verb, when several share a label.
pub(crate) type Suits = fn(&Node) -> bool;

pub(crate) struct Located {
    pub screen: Arc<Screen>,
    pub index: usize,
    pub at: Point,
}

impl Located {
    pub fn node(&self) -> &Node {
        &self.screen.nodes()[self.index]
    }
}

impl Session {
    /// The one element meant on this screen, reachable or not.
    pub fn resolve(&mut self, element: &Element, screen: &Arc<Screen>, suits: Suits) -> Result<usize> {
        if let Some(number) = element.ref_number() {
            return self.refs.resolve(number, screen);
        }
        if let Some(point) = element.at {
            let missing = || Code::ElementNotFound.error(format!("there is no element at {point}"));
            return screen.node_at(on_screen(screen, point)?).ok_or_else(missing);
        }
        match element.selector.find_among(screen, suits)[..] {
            [] => Err(not_found(&element.selector, screen)),
            [index] => Ok(index),
            ref several => Err(self.ambiguous(&element.selector, screen, several)),
        }
    }

    /// `refuse` rejects an element that the verb must never act on, however long it is waited for.
    pub fn locate(
        &mut self,
        element: &Element,
        suits: Suits,
        refuse: impl Fn(&Node) -> Result<()>,
        budget: &Budget,
    ) -> Result<Located> {
        let earlier =
            self.latest.as_ref().filter(|read| self.last_input.as_ref().is_none_or(|i| i.at < read.at));
        let earlier = earlier.map(|read| (read.screen.clone(), read.rested_since));
        let mut resting: Option<(Rect, Instant)> = None;
        let mut watch = Watch::before_input(self, budget)?;
        // Counted from here, since one read may take longer than all the patience.
        let patience = budget.deadline.within(PATIENCE);
        loop {
            let screen = watch.screen.clone();
            let failure = match self.resolve(element, &screen, suits) {
                Ok(index) => {
                    let node = &screen.nodes()[index];
                    refuse(node)?;
                    let seen_there =
                        earlier.as_ref().filter(|(old, _)| resting.is_none() && holds(old, node));
                    let since =
                        resting.filter(|(bounds, _)| bounds.is_about(node.bounds)).map(|(_, since)| since);
                    let since = since.or(seen_there.map(|(_, at)| *at)).unwrap_or_else(Instant::now);
                    resting = Some((node.bounds, since));
                    match self.reach(&screen, node, since, budget)? {
                        Ok(at) => return Ok(Located { screen, index, at }),
                        Err(error) => error,
                    }
                }
                Err(error) => error,
            };
            let is_final = match failure.code {
                Code::AmbiguousElement | Code::ElementOffscreen => watch.is_settled() && element.at.is_none(),
                Code::StaleRef => true,
                _ => false,
            };
            if is_final || patience.passed() {
                return Err(failure);
            }
            let soon = if failure.code == Code::ElementMoving { patience.within(AT_REST) } else { patience };
            watch.next(self, soon, budget)?;
        }
    }

    /// The outer error ends the action; the inner one may pass with time.
    fn reach(&self, screen: &Screen, node: &Node, since: Instant, budget: &Budget) -> Result<Result<Point>> {
        let error = |code: Code, what: &str| Err(code.error(format!("{} {what}", describe(node))));
        if node.is(States::DISABLED) {
            return Ok(error(Code::ElementDisabled, "is disabled"));
        }
        if screen.motion != Motion::Still && since.elapsed() < AT_REST {
            return Ok(error(Code::ElementMoving, "keeps moving"));
        }
        Ok(match self.aim(screen, node, budget)? {
            Aim::At(point) => Ok(point),
            Aim::Offscreen => error(Code::ElementOffscreen, "is off screen"),
            Aim::Covered(by) => error(Code::ElementCovered, &format!("is covered by {by}")),
            Aim::Changed => error(Code::ElementMoving, "keeps changing"),
        })
    }

    /// Where a finger reaches the node. The name of what covers it is cut only once it has been redacted.
    pub fn aim(&self, screen: &Screen, node: &Node, budget: &Budget) -> Result<Aim> {
        Ok(match self.call(|driver| driver.aim(screen, node, budget.for_driver()))? {
            Aim::Covered(by) => Aim::Covered(shorten(&self.privacy.redactor.redact(&by), 60).into()),
            aim => aim,
        })
    }

    /// The screen once it is still, for input that addresses no element.
    pub fn still_screen(&mut self, budget: &Budget) -> Result<Arc<Screen>> {
        let mut watch = Watch::before_input(self, budget)?;
        watch.count_earlier_rest(self);
        watch.until(self, budget.deadline.within(PATIENCE), budget, Watch::is_still)?;
        Ok(watch.screen)
    }

    fn ambiguous(&mut self, selector: &Selector, screen: &Arc<Screen>, found: &[usize]) -> Error {
        let shown = found[..found.len().min(CANDIDATES_SHOWN)].to_vec();
        let candidates = Listing::new(screen.clone(), shown, &mut self.refs);
        let mut message = format!("{selector} matches {} elements:", found.len());
        for entry in candidates.entries() {
            let _ = write!(message, "\n  {}", shorten(&entry.to_string(), 160));
            if let Some(near) = Selector::for_node(screen, entry.index).and_then(|selector| selector.near) {
                let _ = write!(message, " (--near {})", Quoted(&shorten(&near, 80)));
            }
        }
        Code::AmbiguousElement.error(message).with("candidates", candidates.entries().collect::<Vec<_>>())
    }
}

/// Whether an earlier screen had this element in the same place.
fn holds(screen: &Screen, node: &Node) -> bool {
    screen
        .nodes()
        .iter()
        .any(|old| old.bounds.is_about(node.bounds) && (old.role, &old.label) == (node.role, &node.label))
}

pub(crate) fn describe(node: &Node) -> String {
    match (node.label.as_str(), &node.id) {
        ("", Some(id)) => format!("{} with id {}", node.role, Quoted(id)),
        ("", None) => format!("{} at {}", node.role, node.bounds.center()),
        (label, _) => format!("{} {}", node.role, Quoted(&shorten(label, 60))),
    }
}

pub(crate) fn on_screen(screen: &Screen, point: Point) -> Result<Point> {
    let viewport = screen.viewport;
    viewport.rect().contains(point).then_some(point).ok_or_else(|| {
        let message =
            format!("{point} is outside the screen, which is {} by {}", viewport.width, viewport.height);
        Code::ElementOffscreen.error(message).next("Use coordinates from `tapproof app snapshot --json`.")
    })
}

pub(crate) fn not_found(selector: &Selector, screen: &Screen) -> Error {
    let nearest = selector.nearest_labels(screen);
    let quoted: Vec<String> = nearest.iter().map(|label| Quoted(label).to_string()).collect();
    let hint = if nearest.is_empty() {
        String::new()
    } else {
        format!("; the nearest labels are {}", quoted.join(", "))
    };
    Code::ElementNotFound.error(format!("there is no {selector}{hint}")).with("nearest", nearest)
}
