//! Which parts of a screen are its fixed furniture, and which are rows of data.

use std::cell::OnceCell;
use std::collections::HashMap;

use tapproof_screen::text::{fold, shorten};
use tapproof_screen::{Node, Role, Screen, States, Visibility};

/// Labels are cut here: past it they are content, not a name.
pub(crate) const LONGEST_LABEL: usize = 120;

/// The layer of a screen that is in front: the dialog if there is one, else the page.
pub struct Layout<'a> {
    pub screen: &'a Screen,
    /// The elements of that layer that matter, in order.
    pub listed: Vec<usize>,
    pub is_dialog: bool,
    dialog: Option<usize>,
    parents: Vec<Option<usize>>,
    /// For each node, the innermost row that it is part of.
    rows: Vec<Option<usize>>,
    scrolls: Vec<bool>,
    title: OnceCell<Option<usize>>,
}

impl<'a> Layout<'a> {
    pub fn of(screen: &'a Screen) -> Self {
        let nodes = screen.nodes();
        let parents = screen.parents();
        let in_front = |node: &Node| node.is_app() && node.visibility != Visibility::Behind;
        let dialog = nodes.iter().rposition(|node| node.role == Role::Dialog && in_front(node));
        // Some platforms list a dialog's content beside it rather than inside it.
        let layer = dialog.map(|dialog| screen.subtree(dialog)).filter(|layer| layer.len() > 1);
        let mut listed = screen.listed();
        listed.retain(|index| layer.as_ref().is_none_or(|layer| layer.contains(index)));
        let mut alike: HashMap<_, usize> = HashMap::new();
        for (node, parent) in nodes.iter().zip(&parents) {
            *alike.entry(shape(node, *parent)).or_default() += 1;
        }
        let mut rows = vec![None; nodes.len()];
        let mut scrolls = vec![false; nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            let parent = parents[index].filter(|_| Some(index) != dialog);
            let repeats = alike[&shape(node, parents[index])];
            let wide = node.bounds.width > screen.viewport.width * 0.6;
            // Toolkits also call a scrolling form a list, so being in one does not make a row.
            let listed = parent.is_some_and(|parent| {
                nodes[parent].role == Role::List || nodes[parent].is(States::SCROLLABLE)
            });
            let in_list = parent.is_some_and(|parent| nodes[parent].role == Role::List);
            let stacked = match node.role {
                Role::Cell | Role::Option => true,
                Role::Button | Role::Link => (wide || in_list) && repeats >= 5,
                Role::Group | Role::Text | Role::Image if node.is_control() => {
                    in_list || (wide && repeats >= if listed { 2 } else { 5 })
                }
                Role::Group => in_list && repeats >= 2,
                _ => false,
            };
            let inherited = parent.and_then(|parent| rows[parent]);
            let declared = |node: &Node| matches!(node.role, Role::Item | Role::Row);
            let is_row = declared(node) || (inherited.is_none() && stacked);
            let inherited = inherited.filter(|&row| !node.is_editable() || declared(&nodes[row]));
            rows[index] = if is_row { Some(index) } else { inherited };
            scrolls[index] =
                parent.is_some_and(|parent| scrolls[parent] || nodes[parent].is(States::SCROLLABLE));
        }
        let covered = nodes.iter().any(|node| node.is_app() && node.visibility == Visibility::Behind);
        let is_dialog = dialog.is_some() || covered || is_bare_alert(screen, &listed);
        Self { screen, listed, is_dialog, dialog, parents, rows, scrolls, title: OnceCell::new() }
    }

    pub fn node(&self, index: usize) -> &'a Node {
        &self.screen.nodes()[index]
    }

    pub fn controls(&self) -> impl Iterator<Item = usize> {
        self.listed.iter().copied().filter(|&index| self.node(index).is_control())
    }

    /// The row that the node is part of.
    pub fn row(&self, index: usize) -> Option<usize> {
        self.rows[index]
    }

    /// The container of the node's row.
    pub fn list(&self, index: usize) -> Option<usize> {
        self.parents[self.rows[index]?]
    }

    pub fn is_web(&self) -> bool {
        self.screen
            .location
            .as_deref()
            .is_some_and(|location| location.starts_with("http") || location.starts_with("file:"))
    }

    pub(crate) fn scrolls(&self, index: usize) -> bool {
        self.scrolls[index]
    }

    /// Whether the node is there whatever data the screen shows.
    pub(crate) fn is_fixed(&self, index: usize) -> bool {
        self.rows[index].is_none() && !self.node(index).is(States::AMBIENT)
    }

    /// The node's label as it is compared and stored.
    pub fn label(&self, index: usize) -> String {
        fold(&shorten(&self.node(index).label, LONGEST_LABEL)).into_owned()
    }

    /// The node that carries a control's name: itself, or for an unlabelled container its first text.
    pub fn speaker(&self, index: usize) -> usize {
        let node = self.node(index);
        if !node.label.trim().is_empty() || node.role == Role::Textbox {
            return index;
        }
        let inside =
            self.screen.nodes()[index + 1..].iter().take(24).take_while(|inner| inner.depth > node.depth);
        let mut texts = inside.enumerate().take_while(|(_, inner)| !inner.is_control());
        texts
            .find(|(_, inner)| !inner.label.trim().is_empty())
            .map_or(index, |(offset, _)| index + 1 + offset)
    }

    /// The control that a node speaks for: the inverse of [`Self::speaker`].
    pub fn owner(&self, index: usize) -> usize {
        let mut around = std::iter::successors(Some(index), |&inner| self.parents[inner]);
        around
            .find(|&outer| self.node(outer).is_control())
            .filter(|&control| self.speaker(control) == index)
            .unwrap_or(index)
    }

    /// The text that a person would call the screen by.
    pub fn title(&self) -> Option<usize> {
        *self.title.get_or_init(|| self.find_title())
    }

    fn find_title(&self) -> Option<usize> {
        let texts = || {
            let named = |&index: &usize| {
                self.is_fixed(index) && self.node(index).label.chars().any(char::is_alphabetic)
            };
            self.listed.iter().copied().filter(named)
        };
        let heading = |&index: &usize| self.node(index).role == Role::Heading;
        let plain = |&index: &usize| self.node(index).role == Role::Text && !self.node(index).is_control();
        if self.is_dialog {
            return texts()
                .find(|index| Some(*index) == self.dialog || heading(index))
                .or_else(|| texts().find(plain));
        }
        let in_bar = |&index: &usize| {
            let bounds = self.node(index).bounds;
            !self.scrolls[index] && bounds.y >= 0.0 && bounds.y < self.screen.viewport.height * 0.13
        };
        // A web page keeps its first heading in the tree however far it is scrolled. Elsewhere
        // only what does not scroll is sure to stay.
        let web = self.is_web();
        texts()
            .find(|index| heading(index) && (web || in_bar(index)))
            .or_else(|| {
                texts()
                    .filter(|_| !web)
                    .find(|index| plain(index) && in_bar(index) && !self.in_control(*index))
            })
            .or_else(|| texts().find(heading))
    }

    fn in_control(&self, index: usize) -> bool {
        let small = |node: &Node| node.bounds.height < self.screen.viewport.height / 4.0;
        self.parents[index]
            .map(|parent| self.node(parent))
            .is_some_and(|parent| parent.is_control() && small(parent))
    }
}

/// iOS may list an alert's contents and nothing else: some text and buttons in the middle of the screen.
fn is_bare_alert(screen: &Screen, listed: &[usize]) -> bool {
    let nodes = || listed.iter().map(|&index| &screen.nodes()[index]);
    let height = screen.viewport.height;
    let central = |node: &Node| node.bounds.y > height * 0.2 && node.bounds.bottom() < height * 0.8;
    screen.location.is_none()
        && nodes().all(|node| central(node) && (node.role == Role::Button || !node.is_control()))
        && nodes().any(|node| node.role == Role::Button)
        && nodes().any(|node| node.role == Role::Text)
}

/// What siblings share when they are rows of one list.
fn shape(node: &Node, parent: Option<usize>) -> (Option<usize>, Role, bool, i64, i64) {
    (parent, node.role, node.is_control(), node.bounds.x as i64, node.bounds.width as i64)
}

/// The text with each number as `#`, since counts, prices and dates are data.
pub(crate) fn without_numbers(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if !c.is_numeric() {
            out.push(c);
        } else if !out.ends_with('#') {
            out.push('#');
        }
    }
    out
}
