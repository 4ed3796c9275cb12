//! What a target shows at one moment.

use std::{fmt, ops::Range};

use serde::{Deserialize, Serialize};

use crate::{Node, Point, Role, States, Viewport, Visibility, text::fold};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Keyboard {
    Shown,
    #[default]
    Hidden,
    #[value(skip)]
    Unknown,
}

/// What the platform itself says about movement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Motion {
    /// The app has taken all input, and no transition, scroll, frame or short timer that input began is left.
    /// Endless animations and clocks do not count.
    Still,
    Moving,
    /// The platform cannot tell, so reads are compared over a quiet time.
    #[default]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Screen {
    nodes: Vec<Node>,
    pub viewport: Viewport,
    /// The foreground package, bundle id or web origin.
    pub app: Option<String>,
    /// Where in the app this is, if the platform names it: the URL on the web.
    pub location: Option<String>,
    pub keyboard: Keyboard,
    pub motion: Motion,
    /// A navigation or request that input began has not ended. Sockets and standing polls are not loading.
    pub loading: bool,
    /// The platform cut the tree short, so it proves no absence and no count.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// Whether a [`Node::handle`] names the same element in every read, and never another.
    #[serde(skip)]
    pub stable_handles: bool,
}

impl Screen {
    /// The most nodes that a driver may give; past it, it fails with `too_large`.
    pub const MAX_NODES: usize = 200_000;
    /// The deepest nesting that a driver may give.
    pub const MAX_DEPTH: u16 = 1_000;

    /// Builds a screen from nodes in pre-order. Secure fields lose their values here.
    pub fn new(nodes: Vec<Node>, viewport: Viewport) -> Self {
        let mut screen = Self {
            nodes,
            viewport,
            app: None,
            location: None,
            keyboard: Keyboard::Hidden,
            motion: Motion::Unknown,
            loading: false,
            partial: false,
            stable_handles: false,
        };
        screen.edit(|_, _| {});
        screen
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Changes each node in place. No edit can leave a value in a secure field.
    pub fn edit(&mut self, mut change: impl FnMut(usize, &mut Node)) {
        for (index, node) in self.nodes.iter_mut().enumerate() {
            change(index, node);
            if node.is(States::SECURE) {
                node.conceal();
            }
        }
    }

    /// The node and all below it.
    pub fn subtree(&self, index: usize) -> Range<usize> {
        let depth = self.nodes[index].depth;
        index..index + 1 + self.nodes[index + 1..].iter().take_while(|node| node.depth > depth).count()
    }

    /// The parent of each node.
    pub fn parents(&self) -> Vec<Option<usize>> {
        let mut open: Vec<usize> = Vec::new();
        let parent = |(index, node): (usize, &Node)| {
            while open.pop_if(|above| self.nodes[*above].depth >= node.depth).is_some() {}
            let parent = open.last().copied();
            open.push(index);
            parent
        };
        self.nodes.iter().enumerate().map(parent).collect()
    }

    /// The elements that matter, in order: controls and text, each once. Bare containers, the keyboard,
    /// the status bar and what lies behind a dialog are left out.
    pub fn listed(&self) -> Vec<usize> {
        let mut speakers: Vec<&Node> = Vec::new();
        let mut listed = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            while speakers.pop_if(|above| above.depth >= node.depth).is_some() {}
            if !node.is_app() || node.visibility == Visibility::Behind {
                continue;
            }
            let said =
                || speakers.last().is_some_and(|above| fold(&above.label).contains(&*fold(&node.label)));
            let matters = node.is_control()
                || matches!(node.role, Role::Dialog | Role::Progress)
                || node.value.as_deref().is_some_and(|value| !value.is_empty())
                || (!node.label.trim().is_empty() && !said());
            if matters {
                listed.push(index);
                if node.is_control()
                    || matches!(node.role, Role::Heading | Role::Text | Role::Cell | Role::Alert)
                {
                    speakers.push(node);
                }
            }
        }
        listed
    }

    /// Whether the tree holds nothing of an app. Such a tree proves no absence.
    pub fn is_blank(&self) -> bool {
        !self.nodes.iter().any(|node| node.is_app() && (node.is_control() || !node.label.trim().is_empty()))
    }

    /// Each piece of text in the app, with its node. What stands in an editable field is not among them.
    pub fn texts(&self) -> impl Iterator<Item = (usize, &str)> {
        let mut field: Option<u16> = None;
        self.nodes
            .iter()
            .enumerate()
            .filter(move |(_, node)| {
                field = field.filter(|&depth| node.depth > depth);
                let inside = field.is_some() && !node.is_control();
                if node.is_editable() {
                    field.get_or_insert(node.depth);
                }
                node.is_app() && !inside
            })
            .flat_map(|(index, node)| {
                let value = node.value.as_deref().filter(|_| !node.is_editable());
                [Some(node.label.as_str()), value].into_iter().flatten().map(move |text| (index, text))
            })
            .filter(|(_, text)| !text.is_empty())
    }

    /// The nodes whose text holds `wanted`, also those behind a dialog.
    pub fn holding(&self, wanted: &str) -> impl Iterator<Item = usize> {
        let wanted = fold(wanted).into_owned();
        self.texts().filter(move |(_, text)| fold(text).contains(&wanted)).map(|(index, _)| index)
    }

    /// Whether the app shows this text, on screen or a scroll away.
    pub fn shows(&self, wanted: &str) -> bool {
        self.holding(wanted).any(|index| self.nodes[index].visibility != Visibility::Behind)
    }

    /// The element that a touch here would reach, as far as the tree tells: the smallest control, else the
    /// smallest other element that matters.
    pub fn node_at(&self, point: Point) -> Option<usize> {
        let under = |&index: &usize| {
            self.nodes[index].visibility == Visibility::Visible && self.nodes[index].bounds.contains(point)
        };
        let rank = |&index: &usize| (!self.nodes[index].is_control(), self.nodes[index].bounds.area() as u64);
        self.listed().into_iter().rev().filter(under).min_by_key(rank)
    }

    pub fn focused(&self) -> Option<usize> {
        self.nodes.iter().rposition(|node| node.is(States::FOCUSED) && node.is_app())
    }

    pub fn has_spinner(&self) -> bool {
        self.nodes
            .iter()
            .any(|node| node.is_spinner() && node.is_app() && node.visibility == Visibility::Visible)
    }

    pub fn is_busy(&self) -> bool {
        self.loading || self.has_spinner()
    }

    /// Busy, and not just with a spinner that the earlier screen had too.
    pub fn is_busy_since(&self, earlier: &Self) -> bool {
        self.loading || (self.has_spinner() && !earlier.has_spinner())
    }
}

/// A line per element that matters, without refs.
impl fmt::Display for Screen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.listed().into_iter().try_for_each(|index| writeln!(f, "{}", self.nodes[index]))
    }
}
