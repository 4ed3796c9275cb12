//! Swiping until an element is on screen.

use std::sync::Arc;

use tapproof_protocol::{Code, Direction, Gesture, Result, ScrollTo};
use tapproof_screen::{Changes, Keyboard, Point, Rect, Screen, States, Visibility};

use crate::{Aim, Input, act::Act, follow::same_element, locate::describe};

/// The share of an area that one swipe crosses. The margins keep clear of bars and the system's edge gestures.
const REACH: f64 = 0.6;
/// Shorter than this, a swipe may be taken for a tap.
const SHORTEST: f64 = 0.15;

impl Act<'_> {
    pub fn scroll_to(&mut self, scroll: &ScrollTo) -> Result<()> {
        let start = self.still_screen()?;
        let by_ref = scroll.element.reference.is_some();
        let origin = by_ref.then(|| self.session.resolve(&scroll.element, &start, |_| true)).transpose()?;
        let mut searches = scroll.direction.map_or(vec![Direction::Down, Direction::Up], |only| vec![only]);
        let mut screen: Arc<Screen> = start.clone();
        let mut stuck = false;
        loop {
            let found = match origin {
                Some(index) => same_element(&start, index, &screen)
                    .ok_or_else(|| Code::StaleRef.error("the element has gone")),
                None => self.session.resolve(&scroll.element, &screen, |_| true),
            };
            let out_of_time = self.budget.deadline.passed();
            let (from, to) = match found {
                Ok(index) => {
                    let node = &screen.nodes()[index];
                    self.trace.element = Some(node.clone());
                    let failure = match self.session.aim(&screen, node, self.budget)? {
                        Aim::At(_) => break,
                        Aim::Changed if node.visibility == Visibility::Visible => break,
                        Aim::Covered(by) => {
                            Code::ElementCovered.error(format!("{} is covered by {by}", describe(node)))
                        }
                        _ => (Code::ElementOffscreen
                            .error(format!("swiping does not bring {} on screen", describe(node))))
                        .next("Swipe within the list that holds it."),
                    };
                    if stuck || out_of_time || node.visibility == Visibility::Behind {
                        return Err(failure);
                    }
                    toward(&screen, index)
                }
                Err(error) if error.code == Code::ElementNotFound => {
                    searches.pop_if(|_| stuck);
                    match searches.last().filter(|_| !out_of_time) {
                        Some(&direction) => stroke(main_list(&screen, direction), direction, f64::INFINITY),
                        None if !searches.is_empty() => {
                            return Err(error
                                .next("The time ran out before the content ended. Run it again to go on."));
                        }
                        None => {
                            return Err(error.next(
                                "It is not in this content. Check the label, or try --direction left.",
                            ));
                        }
                    }
                }
                Err(error) => return Err(error),
            };
            let mut watch =
                self.send(&Input::Swipe { from, to, fling: false }, Some(Gesture::Swipe { from, to }))?;
            watch.settle(self.session, self.budget)?;
            self.record(&watch, &start);
            stuck = Changes::between(&screen, &watch.screen).is_empty();
            screen = watch.screen;
        }
        if !self.trace.dispatched {
            self.skip();
        }
        Ok(())
    }
}

/// The part of the screen above the keyboard.
pub(crate) fn open_area(screen: &Screen) -> Rect {
    let whole = screen.viewport.rect();
    let keys = screen.nodes().iter().filter(|node| node.is(States::KEYBOARD) && !node.bounds.is_empty());
    let top = keys.map(|node| node.bounds.y).filter(|&y| y > whole.height / 4.0).min_by(f64::total_cmp);
    match (screen.keyboard, top) {
        (Keyboard::Shown, Some(top)) => Rect { height: top.min(whole.height), ..whole },
        _ => whole,
    }
}

/// A swipe through the middle of the area, of about `distance` if that fits.
pub(crate) fn stroke(area: Rect, direction: Direction, distance: f64) -> (Point, Point) {
    let (x, y, span) = match direction {
        Direction::Up => (0.0, -1.0, area.height),
        Direction::Down => (0.0, 1.0, area.height),
        Direction::Left => (-1.0, 0.0, area.width),
        Direction::Right => (1.0, 0.0, area.width),
    };
    let half = distance.clamp(span * SHORTEST, span * REACH) / 2.0;
    let middle = area.center();
    (
        Point::new(middle.x - x * half, middle.y - y * half),
        Point::new(middle.x + x * half, middle.y + y * half),
    )
}

/// The visible part of the scrollable element that spans most in this direction.
fn main_list(screen: &Screen, direction: Direction) -> Rect {
    let open = open_area(screen);
    let lists = screen
        .nodes()
        .iter()
        .filter(|node| node.is(States::SCROLLABLE) && node.visibility != Visibility::Behind);
    let areas = lists.filter_map(|node| node.bounds.intersection(open));
    match direction {
        Direction::Up | Direction::Down => areas.max_by(|a, b| a.area().total_cmp(&b.area())),
        Direction::Left | Direction::Right => {
            areas.max_by(|a, b| (a.width / a.height).total_cmp(&(b.width / b.height)))
        }
    }
    .unwrap_or(open)
}

/// A swipe that brings the node nearer to the middle of the innermost list that is on screen and hides it.
fn toward(screen: &Screen, index: usize) -> (Point, Point) {
    let (open, parents) = (open_area(screen), screen.parents());
    let mut goal = screen.nodes()[index].bounds.center();
    let mut area = open;
    for list in std::iter::successors(parents[index], |&at| parents[at]).map(|at| &screen.nodes()[at]) {
        match list
            .bounds
            .intersection(open)
            .filter(|part| part.area() > list.bounds.area().min(open.area()) / 2.0)
        {
            _ if !list.is(States::SCROLLABLE) || list.bounds.contains(goal) => {}
            Some(part) => {
                area = part;
                break;
            }
            None => goal = list.bounds.center(),
        }
    }
    let (dx, dy) = (goal.x - area.center().x, goal.y - area.center().y);
    match (dx.abs() > area.width / 2.0 && dy.abs() <= area.height / 2.0, dx > 0.0, dy > 0.0) {
        (true, true, _) => stroke(area, Direction::Left, dx),
        (true, false, _) => stroke(area, Direction::Right, -dx),
        (false, _, true) => stroke(area, Direction::Up, dy),
        (false, _, false) => stroke(area, Direction::Down, -dy),
    }
}
