//! The runtime's document as a list of nodes, without its noise.

use tapproof_protocol::{Code, Result};
use tapproof_screen::{CoordinateSpace, Keyboard, Node, Rect, Role, Screen, States, Viewport};

use crate::{
    document::{Document, Element, Geometry},
    roles,
};

/// What the driver knows of a node beyond what a screen holds. A node's handle is its index plus one.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// Its frame as the runtime gave it.
    pub frame: Rect,
    pub parent: Option<usize>,
    /// The index after its last descendant.
    pub end: usize,
    /// The part that is on screen and clear.
    pub reach: Option<Rect>,
    /// It was presented over all that comes before it.
    pub modal: bool,
    pub back: bool,
    /// A slider whose value is its position.
    pub percent: bool,
}

#[derive(Clone, Debug)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub facts: Vec<Facts>,
    pub geometry: Geometry,
    pub scale: f64,
    pub pid: u64,
    pub flat: bool,
    partial: bool,
    /// Where the keyboard is, if it is shown.
    pub keyboard: Option<Rect>,
    /// The height of a keyboard that the tree places below the screen.
    pub parked: Option<f64>,
}

impl Tree {
    /// Call [`Tree::cover`] next. `upright` stands in for what the document does not say.
    pub fn new(document: &Document, upright: Viewport) -> Result<Self> {
        let root = document.elements.first().filter(|root| !root.frame.is_empty()).ok_or_else(|| {
            Code::TreeUnreadable.error("the Simulator's accessibility tree is empty").next(
                "Try again in a moment. If it stays empty, restart the app; if that fails, restart the Simulator.",
            )
        })?;

        let (short, long) = (upright.width, upright.height);
        let (width, height) =
            if root.frame.width > root.frame.height { (long, short) } else { (short, long) };
        let geometry = document.screen.filter(|screen| screen.width > 0.0 && screen.height > 0.0);
        let geometry = geometry.unwrap_or(Geometry { width, height, display: None });
        let mut tree = Self {
            nodes: Vec::new(),
            facts: Vec::new(),
            geometry,
            scale: geometry.display.and_then(|display| display.scale).unwrap_or(upright.screenshot_scale),
            pid: root.pid,
            flat: document.is_flat(),
            partial: document.truncated,
            keyboard: None,
            parked: None,
        };
        for root in &document.elements {
            tree.add(root, None, false);
        }
        if document.is_springboard() && geometry.width > geometry.height {
            tree.turn_alert();
        }
        tree.find_keyboard();
        Ok(tree)
    }

    pub fn viewport(&self) -> Viewport {
        let Geometry { width, height, .. } = self.geometry;
        Viewport { width, height, coordinate_space: CoordinateSpace::Points, screenshot_scale: self.scale }
    }

    pub fn screen(&self, app: Option<String>) -> Screen {
        let mut screen = Screen::new(self.nodes.clone(), self.viewport());
        screen.app = app;
        screen.partial = self.partial;
        screen.keyboard = if self.keyboard.is_some() { Keyboard::Shown } else { Keyboard::Hidden };
        screen
    }

    /// The index of a node of this tree's screen.
    pub fn index(&self, node: &Node) -> Option<usize> {
        let index = (node.handle as usize).checked_sub(1)?;
        self.nodes.get(index).filter(|own| own.role == node.role && own.bounds == node.bounds).map(|_| index)
    }

    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.facts[index].parent, |&above| self.facts[above].parent)
    }

    pub fn holds(&self, outer: usize, inner: usize) -> bool {
        (outer..self.facts[outer].end).contains(&inner)
    }

    fn add(&mut self, element: &Element, parent: Option<usize>, presented: bool) {
        let index = self.nodes.len();
        let mut node = roles::node(element, parent.map_or(0, |above| self.nodes[above].depth + 1));
        node.handle = index as u64 + 1;
        if let Some(above) = parent {
            node.states |= self.nodes[above].states & (States::KEYBOARD | States::SYSTEM);
        }
        // The root's label is the app's name, which the screen does not show. Nor does it show the names
        // of bars, or of the shade that dismisses a sheet.
        if parent.is_none() || node.role == Role::Toolbar || element.kind == "UIDimmingView" {
            node.label.clear();
        }
        if presented && element.children.iter().any(|child| child.kind == "UIDimmingView") {
            node.role = Role::Dialog;
            let sheet = element.children.iter().rfind(|child| child.kind != "UIDimmingView");
            node.bounds = sheet.map_or(node.bounds, |sheet| sheet.frame);
        }
        let modal = presented || node.role == Role::Dialog || element.kind == "_UIContextMenuContainerView";
        self.nodes.push(node);
        let percent = roles::percent(element).is_some();
        self.facts.push(Facts { frame: element.frame, parent, modal, percent, ..Facts::default() });
        self.facts[index].back = self.is_back(index, element);
        self.drop_repeats(index);

        // A window's first transition view is the app; each later one was presented over it.
        let mut beneath = false;
        for child in element.children.iter().filter(|child| !is_noise(child)) {
            let layer = matches!(element.kind.as_str(), "Application" | "Window")
                && child.kind == "UITransitionView"
                && child.any(&|inner| !inner.label.is_empty() || inner.has("TextEntry"));
            self.add(child, Some(index), layer && beneath);
            beneath |= layer;
        }
        self.facts[index].end = self.nodes.len();
    }

    /// Safari's button for the previous page has the system button's identifier, but not its trait.
    fn is_back(&self, index: usize, element: &Element) -> bool {
        let in_top_bar = |above: usize| {
            self.nodes[above].role == Role::Toolbar && self.nodes[above].bounds.y < self.geometry.height / 4.0
        };
        let named = matches!(element.identifier.as_str(), "BackButton" | "chevron.backward" | "chevron.left");
        element.has("BackButton")
            || (named && self.nodes[index].role == Role::Button && self.ancestors(index).any(in_top_bar))
    }

    /// Leaves a label or id with the one element that it means.
    fn drop_repeats(&mut self, index: usize) {
        let ancestors: Vec<usize> = self.ancestors(index).collect();
        let (outer, [node, ..]) = self.nodes.split_at_mut(index) else { return };
        for above in ancestors {
            let above = &mut outer[above];
            if above.role == Role::Group {
                if above.label == node.label {
                    above.label.clear();
                }
                above.id.take_if(|id| node.id.as_ref() == Some(id));
            } else if above.role.is_control() {
                node.id.take_if(|id| above.id.as_ref() == Some(id));
                // An icon's label is its symbol's name, and SwiftUI nests a bare switch in a labelled one.
                if !above.label.is_empty() && node.role == Role::Image {
                    node.label.clear();
                } else if above.role == Role::Switch && node.role == Role::Switch {
                    (node.role, node.label) = (Role::Group, String::new());
                    node.states -= States::CHECKED;
                }
            }
        }
    }

    /// A system alert over a landscape app can come in portrait points, which shows in buttons that stand
    /// on end. Its title is above its buttons, which tells the direction.
    fn turn_alert(&mut self) {
        let frames =
            |role| self.nodes.iter().filter(move |node| node.role == role && node.is_app()).map(|n| n.bounds);
        let (Some(title), Some(button)) = (frames(Role::Text).next(), frames(Role::Button).next_back())
        else {
            return;
        };
        if !frames(Role::Button).all(|button| button.height > 2.0 * button.width) {
            return;
        }
        let screen = self.viewport().rect();
        for node in self.nodes.iter_mut().filter(|node| !node.bounds.is_about(screen)) {
            let old = node.bounds;
            let (x, y) = if title.x < button.x {
                (screen.width - old.bottom(), old.x)
            } else {
                (old.y, screen.height - old.right())
            };
            node.bounds = Rect::new(x, y, old.height, old.width);
        }
    }
}

/// Scroll bars, whose values change with every scroll, and leaves that take no room.
fn is_noise(element: &Element) -> bool {
    element.kind == "ScrollBar"
        || element.kind.ends_with("ScrollIndicator")
        || (element.frame.is_empty() && element.children.is_empty())
}
