//! How each control of a screen can be named, and how reliable that name is.

use std::collections::HashMap;

use tapproof_screen::{Role, Selector, States, text::fold};

use crate::layout::Layout;
use crate::{Confidence, Element};

pub struct Names<'a> {
    layout: &'a Layout<'a>,
    by_label: HashMap<(Role, String), usize>,
    by_id: HashMap<&'a str, usize>,
}

impl<'a> Names<'a> {
    pub fn of(layout: &'a Layout<'a>) -> Self {
        let mut names = Self { layout, by_label: HashMap::new(), by_id: HashMap::new() };
        for &index in &layout.listed {
            let node = layout.node(index);
            *names.by_label.entry((node.role, layout.label(index))).or_default() += 1;
            if let Some(id) = &node.id {
                *names.by_id.entry(id).or_default() += 1;
            }
        }
        names
    }

    /// The control's name, and whether that finds it alone.
    pub fn plain(&self, index: usize) -> (Element, Confidence) {
        let node = self.layout.node(index);
        let speaker = self.layout.speaker(index);
        let role = self.layout.node(speaker).role;
        let label = if self.layout.node(speaker).is(States::AMBIENT) {
            String::new()
        } else {
            self.layout.label(speaker)
        };
        let unique_label =
            !label.is_empty() && self.by_label.get(&(role, label.clone())).is_none_or(|&count| count == 1);
        let id = node.id.as_deref().filter(|id| self.by_id.get(id) == Some(&1) && !is_generated(id));
        let id = id.map_or_default(|id| id.split_once(":id/").map_or(id, |(_, name)| name));
        let confidence = match () {
            () if unique_label || !id.is_empty() => Confidence::High,
            () if !label.is_empty() => Confidence::Med,
            () => Confidence::Low,
        };
        let centre = node.bounds.center();
        let at = (confidence == Confidence::Low).then(|| (centre.x.round() as i32, centre.y.round() as i32));
        (Element { role: role.to_string(), label, id: id.to_owned(), near: String::new(), at }, confidence)
    }

    /// As [`Self::plain`], with the neighbouring text that tells it from its look-alikes.
    pub fn exact(&self, index: usize) -> (Element, Confidence) {
        let (mut element, confidence) = self.plain(index);
        if confidence == Confidence::Med {
            let selector = Selector::for_node(self.layout.screen, self.layout.speaker(index));
            element.near =
                selector.and_then(|selector| selector.near).map_or_default(|near| fold(&near).into_owned());
        }
        (element, confidence)
    }
}

/// Ids with counters or hashes in them differ from one launch or build to the next.
fn is_generated(id: &str) -> bool {
    id.bytes().filter(u8::is_ascii_digit).count() > 1 || id.starts_with([':', '«', '_'])
}

impl Element {
    /// The element that a selector asks for.
    pub(crate) fn sought(selector: &Selector, typed: &crate::Typed) -> Self {
        let text = |text: &Option<String>| text.as_deref().map_or_default(|text| typed.mask(text));
        let role = selector.role.map_or_default(|role| role.to_string());
        Self {
            role,
            label: text(&selector.label),
            id: text(&selector.id),
            near: fold(&text(&selector.near)).into_owned(),
            at: None,
        }
    }

    /// The selector that finds it; empty for one that only coordinates find.
    pub fn selector(&self) -> Selector {
        let given = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        let cut = self
            .label
            .strip_suffix('…')
            .filter(|start| start.chars().count() + 8 > crate::layout::LONGEST_LABEL);
        // The id belongs to the control, and the label may belong to a text inside it.
        if self.at.is_some()
            || (!self.id.is_empty()
                && (self.label.is_empty() || Role::named(&self.role).is_none_or(|role| !role.is_control())))
        {
            return Selector { id: given(&self.id), ..Selector::default() };
        }
        Selector {
            label: cut.map(str::to_owned).or_else(|| given(&self.label)),
            label_match: cut.map(|_| tapproof_screen::LabelMatch::Prefix),
            role: Role::named(&self.role),
            id: given(&self.id),
            near: given(&self.near),
        }
    }

    /// Whether its name stands in for typed text or for any row, and so finds nothing.
    pub fn is_placeholder(&self) -> bool {
        [&self.label, &self.near].iter().any(|text| text.contains(crate::typed::STAND_IN))
    }
}
