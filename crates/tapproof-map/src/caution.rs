//! What may be pressed without a person's say: never anything that could change or cost something.

use tapproof_screen::{Node, Role, States};

use crate::layout::Layout;
use crate::vocabulary::{BACK, CANCEL, COMMITTING, OPENING, dismisses, is_readable, sounds_harmful};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    /// A tab, a link, a list row or a way back.
    Navigates,
    /// A labelled button that does not look as if it changed anything.
    Button,
    /// Sends a form or commits a choice.
    Submits,
    /// An input, an unlabelled control, or something destructive, costly or outside the app.
    Untouchable,
}

impl Layout<'_> {
    pub fn risk(&self, index: usize) -> Risk {
        let node = self.node(index);
        let label = self.label(self.speaker(index));
        let own_id = node.id.as_deref().map(|id| id.rsplit('/').next().unwrap_or(id));
        let harmful = [Some(label.as_str()), own_id].into_iter().flatten().any(sounds_harmful);
        if is_input(node)
            || !is_readable(&label)
            || (harmful && node.role != Role::Tab)
            || self.leaves_app(node)
            || self.holds_input(index)
        {
            return Risk::Untouchable;
        }
        let title = self.title().map_or_default(|title| self.label(title));
        if node.role == Role::Tab {
            return Risk::Navigates;
        }
        if dismisses(&label) {
            return if self.only_leaves(index, &label, &title) { Risk::Navigates } else { Risk::Submits };
        }
        let asks = self.is_dialog || title.ends_with(['?', '？']) || sounds_harmful(&title);
        if node.role == Role::Link && self.loads_a_page(node) {
            let agrees = asks && COMMITTING.occur_in(&label);
            return if agrees { Risk::Submits } else { Risk::Navigates };
        }
        let opens = OPENING.occur_in(&label);
        let is_row = self
            .row(index)
            .is_some_and(|row| row == index || node.bounds.width > self.node(row).bounds.width * 0.7);
        // A choice among rows, as of a language, is made by the tap itself.
        let chooses = is_row
            && self.controls().any(|other| {
                self.list(other) == self.list(index)
                    && self.node(other).is(States::SELECTED | States::CHECKED)
            });
        let commits = COMMITTING.occur_in(&label) && !(is_row && node.role != Role::Button);
        let acts_on_row = self.row(index).is_some() && !is_row;
        if node.is(States::SUBMIT)
            || commits
            || chooses
            || (!opens && (asks || acts_on_row || (!is_row && self.follows_field(index))))
        {
            Risk::Submits
        } else if is_row
            && (node.role != Role::Button
                || self.list(index).is_some_and(|list| self.node(list).role == Role::List))
        {
            Risk::Navigates
        } else {
            Risk::Button
        }
    }

    /// In the body of a page, a bare "Close" or "Cancel" may close an account or cancel an order.
    fn only_leaves(&self, index: usize, label: &str, title: &str) -> bool {
        let node = self.node(index);
        let cancels = |text: &str| CANCEL.occur_in(text);
        let in_bar =
            !self.is_web() && !self.scrolls(index) && node.bounds.y < self.screen.viewport.height * 0.13;
        let in_form = cancels(label) && self.controls().any(|other| self.node(other).is_editable());
        let placed = self.is_dialog || in_bar || in_form || BACK.occur_in(label);
        placed && self.row(index).is_none() && !node.is(States::SUBMIT) && !(cancels(label) && cancels(title))
    }

    /// On the web a link without an address is a button in all but looks.
    fn loads_a_page(&self, node: &Node) -> bool {
        !self.is_web()
            || node
                .href
                .as_deref()
                .is_some_and(|href| !href.ends_with('#') && !href.starts_with("javascript:"))
    }

    fn leaves_app(&self, node: &Node) -> bool {
        let Some(href) = node.href.as_deref().filter(|href| !href.starts_with("javascript:")) else {
            return false;
        };
        let path = href.splitn(4, '/').nth(3).unwrap_or_default();
        origin(href) != self.screen.location.as_deref().and_then(origin)
            || origin(href).is_none()
            || sounds_harmful(path)
    }

    /// A tap on a row with a switch in it flips the switch.
    fn holds_input(&self, index: usize) -> bool {
        let toggles = |range: std::ops::Range<usize>| {
            self.screen.nodes()[range].iter().any(|node| node.checked().is_some())
        };
        let plain = !matches!(self.node(index).role, Role::Link | Role::Button);
        toggles(self.screen.subtree(self.row(index).filter(|_| plain).unwrap_or(index)))
    }

    /// A button that comes right after a field sends it, whatever it is called.
    fn follows_field(&self, index: usize) -> bool {
        let before = self.listed[..self.listed.partition_point(|&other| other < index)].iter().rev();
        let mut controls = before.map(|&other| self.node(other)).filter(|node| node.is_control());
        let aside =
            |node: &Node| node.role == Role::Link || dismisses(&node.label) || OPENING.occur_in(&node.label);
        controls.find(|node| is_input(node) || !(aside(node) || node.label.is_empty())).is_some_and(is_input)
    }
}

fn is_input(node: &Node) -> bool {
    node.checked().is_some()
        || matches!(node.role, Role::Textbox | Role::Slider | Role::Select | Role::Option | Role::Date)
}

/// The scheme, host and port of a URL.
pub fn origin(url: &str) -> Option<&str> {
    let host = url.find("://")? + 3;
    Some(&url[..url[host..].find(['/', '?', '#']).map_or(url.len(), |end| host + end)])
}
