//! Lays the App Map out as a tree that grows down from the first screen: each screen hangs from the
//! one by which it is reached soonest. The other transitions are drawn faintly across it.

use std::collections::{BTreeMap, HashMap, VecDeque};

use tapproof_record::{MapChange, MapReport, MapScreen};

use super::pictures::Pictures;

pub(crate) const THUMB_WIDTH: f64 = 84.0;
pub(crate) const THUMB_HEIGHT: f64 = 182.0;
const COLUMN: f64 = 116.0;
const ROW: f64 = 306.0;
const MARGIN: f64 = 18.0;
/// The two lines of text under a thumbnail.
const CAPTION: f64 = 40.0;

pub(crate) struct Chart<'a> {
    pub width: f64,
    pub height: f64,
    pub boxes: Vec<Box<'a>>,
}

pub(crate) struct Box<'a> {
    pub screen: &'a MapScreen,
    /// The top left corner of the thumbnail.
    pub x: f64,
    pub y: f64,
    pub picture: Option<usize>,
    /// The action that leads here from the screen above.
    pub reached_by: Option<&'a str>,
    /// Those that start here.
    pub arrows: Vec<Arrow>,
}

pub(crate) struct Arrow {
    pub path: String,
    /// Part of the tree.
    pub main: bool,
    pub change: MapChange,
}

impl<'a> Chart<'a> {
    pub fn new(map: &'a MapReport, pictures: &Pictures) -> Self {
        let index: HashMap<_, _> =
            map.screens.iter().enumerate().map(|(at, screen)| (&screen.id, at)).collect();
        // One arrow for each pair of screens, in the colour of a change if it has one.
        let mut exits = vec![BTreeMap::new(); map.screens.len()];
        for transition in &map.transitions {
            if let (Some(&from), Some(&to)) = (index.get(&transition.from), index.get(&transition.to))
                && from != to
            {
                let drawn = exits[from].entry(to).or_insert(transition);
                if drawn.change == MapChange::None && transition.change != MapChange::None {
                    *drawn = transition;
                }
            }
        }
        let slots = tree(&exits.iter().map(|exits| exits.keys().copied().collect()).collect::<Vec<_>>());
        let corner = |at: usize| {
            (
                MARGIN + (COLUMN - THUMB_WIDTH) / 2.0 + slots[at].column * COLUMN,
                MARGIN + slots[at].depth as f64 * ROW,
            )
        };
        let place = |(at, screen): (usize, &'a MapScreen)| {
            let (x, y) = corner(at);
            let arrows = exits[at].iter().map(|(&to, transition)| Arrow {
                path: curve(corner(at), corner(to)),
                main: slots[to].parent == Some(at),
                change: transition.change,
            });
            let reached_by = slots[at].parent.map(|parent| exits[parent][&at].action.as_str());
            let picture = pictures.get(screen.screenshot.as_deref()).map(|(number, _)| number);
            Box { screen, x, y, picture, reached_by, arrows: arrows.collect() }
        };
        let boxes: Vec<_> = map.screens.iter().enumerate().map(place).collect();
        let furthest = |of: fn(&Box) -> f64| boxes.iter().map(of).fold(0.0, f64::max);
        let width = furthest(|placed| placed.x) + f64::midpoint(COLUMN, THUMB_WIDTH) + MARGIN;
        Self { width, height: furthest(|placed| placed.y) + THUMB_HEIGHT + CAPTION + 2.0 * MARGIN, boxes }
    }
}

#[derive(Clone, Copy, Default)]
struct Slot {
    parent: Option<usize>,
    depth: usize,
    column: f64,
}

fn tree(exits: &[Vec<usize>]) -> Vec<Slot> {
    let mut slots = vec![Slot::default(); exits.len()];
    let mut children = vec![Vec::new(); exits.len()];
    let mut seen = vec![false; exits.len()];
    let (mut roots, mut order) = (Vec::new(), Vec::new());
    for root in 0..exits.len() {
        if std::mem::replace(&mut seen[root], true) {
            continue;
        }
        roots.push(root);
        let mut queue = VecDeque::from([root]);
        while let Some(at) = queue.pop_front() {
            order.push(at);
            for &next in &exits[at] {
                if !std::mem::replace(&mut seen[next], true) {
                    slots[next] = Slot { parent: Some(at), depth: slots[at].depth + 1, column: 0.0 };
                    children[at].push(next);
                    queue.push_back(next);
                }
            }
        }
    }
    // Each screen is centred over the columns that its descendants take.
    let mut spans = vec![1.0_f64; exits.len()];
    for &at in order.iter().rev() {
        spans[at] = children[at].iter().map(|&child| spans[child]).sum::<f64>().max(1.0);
    }
    let mut lefts = vec![0.0; exits.len()];
    for parent in std::iter::once(None).chain(order.into_iter().map(Some)) {
        let mut left = parent.map_or(0.0, |parent: usize| lefts[parent]);
        for &at in parent.map_or(&roots, |parent| &children[parent]) {
            lefts[at] = left;
            slots[at].column = left + (spans[at] - 1.0) / 2.0;
            left += spans[at];
        }
    }
    slots
}

/// An SVG path between two thumbnails, given their corners.
fn curve((from_x, from_y): (f64, f64), (to_x, to_y): (f64, f64)) -> String {
    let (start_x, end_x) = (from_x + THUMB_WIDTH / 2.0, to_x + THUMB_WIDTH / 2.0);
    let below = |y: f64| y + THUMB_HEIGHT + CAPTION;
    let (start, end, bend) = match to_y.total_cmp(&from_y) {
        // The arrow ends above the name of its action.
        std::cmp::Ordering::Greater => ((start_x, below(from_y)), (end_x, to_y - 22.0), (40.0, -40.0)),
        std::cmp::Ordering::Less => ((start_x + 30.0, from_y), (end_x + 30.0, below(to_y)), (-50.0, 50.0)),
        std::cmp::Ordering::Equal => {
            ((start_x - 12.0, below(from_y)), (end_x + 12.0, below(to_y)), (40.0, 40.0))
        }
    };
    let ((x1, y1), (x2, y2)) = (start, end);
    format!("M{x1:.0} {y1:.0}C{x1:.0} {:.0} {x2:.0} {:.0} {x2:.0} {y2:.0}", y1 + bend.0, y2 + bend.1)
}
