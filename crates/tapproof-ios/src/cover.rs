//! What can be seen and touched. iOS lists what lies under bars, keyboards, sheets and alerts as if clear.

use tapproof_screen::{Rect, Role, States, Visibility};

use crate::tree::Tree;

/// The thinnest strip that a finger is aimed at.
const THINNEST: f64 = 4.0;
/// A bar that begins within this of an edge also shields the status bar or home indicator beyond it.
const SAFE_AREA: f64 = 80.0;

/// A bar, which covers those nodes before `until` that it does not hold.
struct Bar {
    index: usize,
    area: Rect,
    until: usize,
}

impl Tree {
    /// Keys in the tree are not a keyboard on screen: with a hardware keyboard they are parked below it.
    pub(crate) fn find_keyboard(&mut self) {
        let screen = self.viewport().rect();
        let Some(first) = self.nodes.iter().position(|node| node.is(States::KEYBOARD)) else { return };
        let parts = || self.nodes.iter().filter(|node| node.is(States::KEYBOARD) && !node.bounds.is_empty());
        let mut keys =
            parts().filter(|node| node.role == Role::Button && node.bounds.width < screen.width * 0.7);
        let shown = keys.any(|key| key.bounds.y < screen.height - THINNEST);
        if !self.flat {
            let host = self.nodes[first].bounds;
            self.keyboard = host.intersection(screen).filter(|_| shown);
            self.parked = (!shown && parts().any(|node| node.role == Role::Button)).then_some(host.height);
        } else if shown {
            let mut top = parts().map(|key| key.bounds.y).fold(f64::MAX, f64::min);
            // The suggestion bar's buttons lack the keys' trait, and are listed just before them.
            let keys_top = top;
            let suggests = |bounds: Rect| {
                (keys_top - 10.0..=keys_top).contains(&bounds.bottom()) && bounds.height < 50.0
            };
            for node in self.nodes[..first].iter_mut().rev().take_while(|node| suggests(node.bounds)) {
                node.states |= States::KEYBOARD;
                top = top.min(node.bounds.y);
            }
            self.keyboard = Some(Rect::new(0.0, top, screen.width, screen.height - top));
        }
    }

    /// Decides each node's visibility, and the part of it that a finger reaches.
    pub fn cover(&mut self) {
        let screen = self.viewport().rect();
        let bars = self.bars();
        let on_screen = |index: usize| self.nodes[index].bounds.intersection(screen).is_some();
        let front = (0..self.nodes.len()).rfind(|&index| self.facts[index].modal && on_screen(index));
        // The window through which each node's children show.
        let mut windows: Vec<Option<Rect>> = Vec::with_capacity(self.nodes.len());
        for index in 0..self.nodes.len() {
            let node = &self.nodes[index];
            let window = self.facts[index].parent.map_or(Some(screen), |above| windows[above]);
            let shown = window.and_then(|window| window.intersection(node.bounds));
            windows.push(if node.is(States::SCROLLABLE) { shown } else { window });

            let over = bars.iter().filter(|bar| {
                index < bar.until && !self.holds(bar.index, index) && !self.holds(index, bar.index)
            });
            let mut covers = over.map(|bar| bar.area).chain(self.keyboard).filter(|_| node.is_app());
            let reach = shown.and_then(|shown| covers.try_fold(shown, clear_of));
            let behind =
                node.is_app() && front.is_some_and(|front| index < front && !self.holds(index, front));
            self.facts[index].reach = reach.filter(|_| !behind);
            let node = &mut self.nodes[index];
            node.visibility = match (behind, shown, reach) {
                (true, ..) => Visibility::Behind,
                (_, None, _) => Visibility::Offscreen,
                (.., None) => Visibility::Covered,
                _ => Visibility::Visible,
            };
            // Lists run under the bars, where a swipe must not begin.
            if let Some(reach) = reach.filter(|_| node.is(States::SCROLLABLE)) {
                node.bounds = reach;
            }
        }
    }

    fn bars(&mut self) -> Vec<Bar> {
        let screen = self.viewport().rect();
        let mut bars = Vec::new();
        for (index, (node, facts)) in self.nodes.iter_mut().zip(&self.facts).enumerate() {
            let mut area = node.bounds;
            let (at_top, at_bottom) = (area.y <= SAFE_AREA, area.bottom() >= screen.height - SAFE_AREA / 2.0);
            let flat_bar = self.flat
                && node.role == Role::Group
                && facts.end == index + 1
                && area.width >= screen.width - 1.0
                && area.height < screen.height / 4.0
                && (at_top || at_bottom);
            if flat_bar {
                (node.role, node.label) = (Role::Toolbar, String::new());
            }
            if node.role != Role::Toolbar || !node.is_app() || area.intersection(screen).is_none() {
                continue;
            }
            if at_top {
                (area.y, area.height) = (0.0, area.bottom());
            } else if at_bottom {
                area.height = screen.height - area.y;
            }
            // A bar is drawn over its siblings, and under whatever follows its parent.
            let until = facts.parent.map_or(usize::MAX, |above| self.facts[above].end);
            bars.push(Bar { index, area, until });
        }
        bars
    }
}

/// The largest strip of `area` that `cover` leaves.
fn clear_of(area: Rect, cover: Rect) -> Option<Rect> {
    let Some(hidden) = area.intersection(cover) else { return Some(area) };
    let strips = [
        Rect { height: hidden.y - area.y, ..area },
        Rect { y: hidden.bottom(), height: area.bottom() - hidden.bottom(), ..area },
        Rect { width: hidden.x - area.x, ..area },
        Rect { x: hidden.right(), width: area.right() - hidden.right(), ..area },
    ];
    let wide_enough = |strip: &Rect| strip.width >= THINNEST && strip.height >= THINNEST;
    strips.into_iter().filter(wide_enough).max_by(|a, b| a.area().total_cmp(&b.area()))
}
