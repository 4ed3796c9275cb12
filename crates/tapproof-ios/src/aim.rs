//! Where a finger reaches a node. The tree proposes points and the Simulator's hit test has the last word.

use tapproof_protocol::Result;
use tapproof_screen::{Point, Rect, Role, States, Visibility};
use tapproof_surface::Aim;

use crate::{document::Element, roles, tree::Tree};

/// A switch's frame is often its whole row, of which only the end responds.
const WIDEST_SWITCH: f64 = 100.0;
const SWITCH_INSET: f64 = 31.0;

impl Tree {
    /// `hit_test` gives the element at a point, or `None` if the Simulator cannot say.
    pub fn aim(
        &self,
        index: usize,
        mut hit_test: impl FnMut(Point) -> Result<Option<Element>>,
    ) -> Result<Aim> {
        let node = &self.nodes[index];
        let Some(reach) = self.facts[index].reach else {
            let centre = node.bounds.center();
            return Ok(match node.visibility {
                Visibility::Behind => Aim::Covered("an alert or sheet".into()),
                Visibility::Offscreen => Aim::Offscreen,
                _ if self.keyboard.is_some_and(|keys| keys.y <= centre.y) => {
                    Aim::Covered("the keyboard".into())
                }
                // A floating button is listed no differently from a row under the bar.
                _ if self.viewport().rect().contains(centre)
                    && hit_test(centre)?.is_some_and(|hit| self.is_part_of(index, &hit)) =>
                {
                    Aim::At(centre)
                }
                _ => Aim::Covered("a bar".into()),
            });
        };
        let mut blocker = None;
        for point in self.points(index, reach) {
            match hit_test(point)? {
                Some(hit) if self.blocks(index, &hit) => blocker = blocker.or(Some(hit)),
                _ => return Ok(Aim::At(point)),
            }
        }
        Ok(Aim::Covered(blocker.as_ref().map_or_else(|| "a bar or the keyboard".into(), name)))
    }

    fn points(&self, index: usize, reach: Rect) -> Vec<Point> {
        let bounds = self.nodes[index].bounds;
        if self.nodes[index].role == Role::Switch && bounds.width > WIDEST_SWITCH {
            // Its own knob, where listed, is right in both directions of writing.
            let mut parts =
                self.nodes[index + 1..self.facts[index].end].iter().filter(|part| part.role == Role::Group);
            let knob = parts.find(|part| (45.0..70.0).contains(&part.bounds.width));
            let x = knob.map_or(bounds.right() - SWITCH_INSET, |knob| knob.bounds.center().x);
            return [Point::new(x, reach.center().y)]
                .into_iter()
                .filter(|&point| reach.contains(point))
                .collect();
        }
        let at = |(x, y): (f64, f64)| Point::new(reach.x + reach.width * x, reach.y + reach.height * y);
        // No higher point is tried: it could be in the status bar, where a tap scrolls to the top.
        [(0.5, 0.5), (0.5, 0.85), (0.15, 0.5), (0.85, 0.5)].map(at).into()
    }

    fn is_part_of(&self, index: usize, hit: &Element) -> bool {
        (index..self.facts[index].end).any(|part| self.is(part, hit))
    }

    fn is(&self, index: usize, hit: &Element) -> bool {
        let (node, found) = (&self.nodes[index], roles::node(hit, 0));
        let placed = self.facts[index].frame.is_about(hit.frame) || node.bounds.is_about(hit.frame);
        // A field's label may be its placeholder, and repeated labels were dropped.
        placed && (node.label == found.label || node.label.is_empty() || found.label.is_empty())
    }

    fn blocks(&self, index: usize, hit: &Element) -> bool {
        if self.is_part_of(index, hit) || self.ancestors(index).any(|above| self.is(above, hit)) {
            return false;
        }
        let (node, found) = (&self.nodes[index], roles::node(hit, 0));
        if found.is_control() || !found.is_app() {
            return true;
        }
        // Apps draw hints over their text views, and the texts of one row overlap.
        let decorates =
            node.bounds.contains(hit.frame.center()) && (node.role == Role::Textbox || !node.is_control());
        !found.label.is_empty() && !decorates
    }
}

fn name(hit: &Element) -> String {
    let mut node = roles::node(hit, 0);
    node.value = None;
    match node.states {
        states if states.contains(States::KEYBOARD) => "the keyboard".into(),
        states if states.contains(States::SYSTEM) => "the status bar".into(),
        _ => node.to_string(),
    }
}
