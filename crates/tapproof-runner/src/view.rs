//! A screen as the model reads it: a bounded list of lines, each with a ref.

use std::fmt::Write as _;

use tapproof_model::Variables;
use tapproof_screen::text::shorten;
use tapproof_screen::{Keyboard, Node, Role, Screen, Selector, Visibility};

const MOST_LINES: usize = 150;
const MOST_OFFSCREEN_LINES: usize = 40;
const MOST_TEXT: usize = 200;

pub(crate) struct View {
    /// Without generated ids, so that neither the model nor a route comes to rely on one.
    screen: Screen,
    shown: Vec<usize>,
    left_out: usize,
}

impl View {
    pub(crate) fn of(screen: &Screen) -> Self {
        let mut screen = screen.clone();
        screen.edit(|_, node| node.id = node.id.take().filter(|id| !looks_generated(id)));
        let listed = screen.listed();
        let (offscreen, mut shown): (Vec<usize>, Vec<usize>) =
            listed.iter().partition(|&&index| screen.nodes()[index].visibility == Visibility::Offscreen);
        shown.extend(offscreen.into_iter().take(MOST_OFFSCREEN_LINES));
        shown.truncate(MOST_LINES);
        shown.sort_unstable();
        Self { left_out: listed.len() - shown.len(), screen, shown }
    }

    pub(crate) fn text(&self, variables: &Variables) -> String {
        let mut text = String::new();
        for (number, &index) in (1..).zip(&self.shown) {
            let _ = writeln!(text, "@e{number} {}", line(&self.screen.nodes()[index], variables));
        }
        if self.left_out > 0 {
            let _ = writeln!(text, "({} more elements are not listed; address them by label)", self.left_out);
        }
        if self.screen.keyboard == Keyboard::Shown {
            text.push_str("(the keyboard is shown)\n");
        }
        text
    }

    /// Whether the tree says too little to operate the screen by.
    pub(crate) fn needs_picture(&self) -> bool {
        let controls =
            self.shown.iter().map(|&index| &self.screen.nodes()[index]).filter(|node| node.is_control());
        // A row's bare checkbox is told by the text beside it.
        let (bare, named): (Vec<_>, Vec<_>) = controls
            .partition(|node| node.label.is_empty() && node.id.is_none() && node.role != Role::Checkbox);
        self.screen.is_blank() || bare.len() > named.len()
    }

    /// The element with this ref, and a selector that will find it again in another run.
    pub(crate) fn resolve(&self, number: u64) -> Option<(&Node, Option<Selector>)> {
        let &index = self.shown.get(usize::try_from(number).ok()?.checked_sub(1)?)?;
        Some((&self.screen.nodes()[index], Selector::for_node(&self.screen, index)))
    }
}

pub(crate) fn line(node: &Node, variables: &Variables) -> String {
    let brief = |text: &str| shorten(&variables.by_name(text), MOST_TEXT).into_owned();
    Node {
        label: brief(&node.label),
        value: node.value.as_deref().map(brief),
        id: node.id.as_deref().map(brief),
        options: node.options.iter().map(|option| brief(option)).collect(),
        ..node.clone()
    }
    .to_string()
}

/// Counters, hashes and the ids that UI frameworks make up. Mistaking a lasting id for one costs
/// little, since a label or a neighbour then finds the element.
pub(crate) fn looks_generated(id: &str) -> bool {
    const FRAMEWORKS: [&str; 9] =
        [":r", "«r", "_r_", "ember", "mui-", "radix-", "headlessui-", "mat-", "ext-"];
    let name = id.rsplit(":id/").next().unwrap_or(id);
    let digits = |text: &str| text.bytes().filter(u8::is_ascii_digit).count();
    let is_random = |part: &str| {
        let switches =
            part.as_bytes().array_windows().filter(|[a, b]| a.is_ascii_digit() != b.is_ascii_digit());
        digits(part) >= 3 || switches.count() >= 3
    };
    name.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random)
        || FRAMEWORKS
            .iter()
            .any(|prefix| name.starts_with(prefix) && (digits(name) > 0 || name.ends_with([':', '»', '_'])))
}
