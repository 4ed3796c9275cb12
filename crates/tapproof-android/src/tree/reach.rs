//! Which nodes are in view, which are covered, and where a finger reaches those that are covered in part.

use std::collections::HashMap;

use tapproof_screen::{Point, Rect, Role, Visibility};

use super::{outline::Outline, raw::Flags};

/// Marks what has been scrolled away, and drops what is hidden for good. `above` are the windows on top.
pub fn place(outline: &mut Outline<'_>, screen: Rect, above: &[Rect]) {
    // For each node: what its scrolling ancestors leave in view, whether they can reveal more, and whether it
    // is web content.
    let mut frames: Vec<(Rect, bool, bool)> = Vec::with_capacity(outline.raws.len());
    for (index, raw) in outline.raws.iter().enumerate() {
        let (frame, scrolls, web) =
            outline.parents[index].map_or((screen, false, false), |parent| frames[parent]);
        let node = &mut outline.nodes[index];
        match raw.bounds.intersection(frame) {
            // Android calls a node invisible when another window covers it, and web content at times for no reason.
            Some(part)
                if raw.is(Flags::VISIBLE) || web || above.iter().any(|top| top.contains(part.center())) =>
            {
                node.bounds = part;
            }
            None if scrolls => {
                node.visibility = Visibility::Offscreen;
                node.bounds = outside(raw.bounds, frame);
            }
            _ => outline.dropped[index] = true,
        }
        frames.push(match raw.widget() {
            "WebView" => (raw.bounds.intersection(frame).unwrap_or_default(), true, true),
            // Another page is not a scroll away: its text must not count as shown.
            widget if widget.contains("ViewPager") => (frame, false, web),
            widget if widget.ends_with("ScrollView") => {
                (raw.bounds.intersection(frame).unwrap_or_default(), true, web)
            }
            _ => (frame, scrolls, web),
        });
    }
}

/// Bounds whose position tells which way a clipped node lies.
fn outside(clipped: Rect, frame: Rect) -> Rect {
    let start =
        |start: f64, size: f64, edge: f64| if size < 0.0 && start <= edge { start + size } else { start };
    let (x, y) = (start(clipped.x, clipped.width, frame.x), start(clipped.y, clipped.height, frame.y));
    Rect::new(x, y, clipped.width.max(0.0), clipped.height.max(0.0))
}

/// Marks covered nodes, and notes by handle where to tap those whose middle would hit something else.
pub fn cover(outline: &mut Outline<'_>, above: &[Rect], aims: &mut HashMap<u64, Point>) {
    let in_view =
        |&index: &usize| !outline.dropped[index] && outline.nodes[index].visibility == Visibility::Visible;
    let shown: Vec<usize> = outline.all().filter(in_view).collect();
    let takers =
        Bands::new(outline, shown.iter().copied().filter(|&index| outline.raws[index].is(Flags::CLICKABLE)));
    for index in shown {
        let bounds = outline.nodes[index].bounds;
        if outline.nodes[index].label.is_empty() && !outline.nodes[index].is_control() {
            continue;
        }
        let (mut covers, mut nuisances, mut behind) = (above.to_vec(), Vec::new(), false);
        for other in takers.meeting(bounds).filter(|&other| other != index) {
            let rect = outline.nodes[other].bounds;
            match rect.intersection(bounds).map(|_| stacking(outline, index, other)) {
                Some(Stacking::Above { surely }) => {
                    behind |= surely && rect.area() >= outline.bounds.area() * 0.9;
                    covers.push(rect);
                }
                Some(Stacking::Unclear) => nuisances.push(rect),
                Some(Stacking::Below) | None => {}
            }
        }
        nuisances.extend(&covers);
        let node = &mut outline.nodes[index];
        match free_point(bounds, &nuisances).or_else(|| free_point(bounds, &covers)) {
            None if behind => node.visibility = Visibility::Behind,
            None => node.visibility = Visibility::Covered,
            Some(point) if point != bounds.center() => drop(aims.insert(node.handle, point)),
            Some(_) => {}
        }
    }
}

enum Stacking {
    Above {
        surely: bool,
    },
    Below,
    /// Best avoided, but no reason to refuse a tap.
    Unclear,
}

/// How `other` lies in relation to the node.
fn stacking(outline: &Outline<'_>, index: usize, other: usize) -> Stacking {
    if outline.descendants(other).contains(&index) {
        return Stacking::Below;
    }
    if outline.descendants(index).contains(&other) {
        return Stacking::Unclear;
    }
    let branch = |of: usize, apart_from: usize| {
        outline
            .ancestors(of)
            .take_while(|&above| !outline.descendants(above).contains(&apart_from))
            .last()
            .unwrap_or(of)
    };
    let (ours, theirs) = (branch(index, other), branch(other, index));
    let (our_order, their_order) = (outline.raws[ours].order, outline.raws[theirs].order);
    if our_order > 0 && their_order > 0 && our_order != their_order {
        if their_order > our_order { Stacking::Above { surely: true } } else { Stacking::Below }
    } else if outline.ancestors(ours).any(|above| outline.nodes[above].role == Role::Webview) {
        // The order of a document says nothing about its z-index.
        Stacking::Unclear
    } else if theirs > ours && is_plate(outline, other) {
        Stacking::Unclear
    } else if theirs > ours {
        Stacking::Above { surely: false }
    } else {
        Stacking::Below
    }
}

/// A small, empty view. Listed after its neighbours, it is more often their background than a cover.
fn is_plate(outline: &Outline<'_>, index: usize) -> bool {
    let node = &outline.nodes[index];
    node.label.is_empty()
        && outline.descendants(index).is_empty()
        && node.bounds.area() < outline.bounds.area() / 2.0
}

/// The point of a grid over `bounds` that is nearest the middle and in none of the obstacles.
fn free_point(bounds: Rect, obstacles: &[Rect]) -> Option<Point> {
    const STEPS: [f64; 7] = [0.0, -0.15, 0.15, -0.3, 0.3, -0.42, 0.42];
    let middle = bounds.center();
    let grid = STEPS.iter().flat_map(|y| STEPS.iter().map(move |x| (x, y)));
    grid.map(|(x, y)| Point::new(middle.x + x * bounds.width, middle.y + y * bounds.height))
        .find(|&point| !obstacles.iter().any(|obstacle| obstacle.contains(point)))
}

/// Nodes by the horizontal bands of the window that they touch, so that each is compared with its neighbours
/// and not with all.
struct Bands {
    window: Rect,
    bands: Vec<Vec<(usize, usize)>>,
}

impl Bands {
    const COUNT: usize = 128;

    fn new(outline: &Outline<'_>, indices: impl Iterator<Item = usize>) -> Self {
        let mut all = Self { window: outline.bounds, bands: vec![Vec::new(); Self::COUNT] };
        for index in indices {
            let (first, last) = all.span(outline.nodes[index].bounds);
            all.bands[first..=last].iter_mut().for_each(|band| band.push((index, first)));
        }
        all
    }

    fn span(&self, rect: Rect) -> (usize, usize) {
        let band = |y: f64| {
            (((y - self.window.y) / self.window.height.max(1.0) * Self::COUNT as f64) as usize)
                .min(Self::COUNT - 1)
        };
        (band(rect.y), band(rect.bottom()))
    }

    /// Each node that shares a band with `rect`, once.
    fn meeting(&self, rect: Rect) -> impl Iterator<Item = usize> {
        let (first, last) = self.span(rect);
        (first..=last).flat_map(move |band| {
            self.bands[band]
                .iter()
                .filter(move |&&(_, start)| band == start.max(first))
                .map(|&(index, _)| index)
        })
    }
}
