//! Finding elements by label, role and id.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{
    Node, Role, Screen, Visibility, near,
    text::{Quoted, fold, shorten},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum LabelMatch {
    Exact,
    Prefix,
    Contains,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::Args)]
#[serde(rename_all = "kebab-case")]
pub struct Selector {
    /// The element's label, exact and case-sensitive
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub label: Option<String>,
    /// Loosen --label
    #[arg(long, value_name = "HOW", requires = "label")]
    pub label_match: Option<LabelMatch>,
    /// The element's role, such as button or textbox
    #[arg(long, ignore_case = true, hide_possible_values = true)]
    pub role: Option<Role>,
    /// The element's test id, resource id or accessibility identifier
    #[arg(long, allow_hyphen_values = true)]
    pub id: Option<String>,
    /// Take the one in the same row or card as this text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub near: Option<String>,
}

impl Selector {
    pub fn labelled(label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..Self::default() }
    }

    /// Whether it names no element. `near` alone names none.
    pub fn is_empty(&self) -> bool {
        self.label.is_none() && self.role.is_none() && self.id.is_none()
    }

    /// The elements that match. What lies behind a dialog counts only when nothing else matches.
    pub fn find(&self, screen: &Screen) -> Vec<usize> {
        self.find_among(screen, |_| true)
    }

    /// As [`Self::find`], but among the elements that `suits`, if any of them matches.
    /// A field and its caption often share a label, and only one of them can be filled.
    pub fn find_among(&self, screen: &Screen, suits: impl Fn(&Node) -> bool) -> Vec<usize> {
        let nodes = screen.nodes();
        let mut found = self.matching(screen);
        prefer(&mut found, |index| nodes[index].visibility != Visibility::Behind);
        prefer(&mut found, |index| suits(&nodes[index]));
        self.narrow(screen, &found)
    }

    /// Every element that matches, also behind a dialog.
    pub(crate) fn find_all(&self, screen: &Screen) -> Vec<usize> {
        self.narrow(screen, &self.matching(screen))
    }

    fn matching(&self, screen: &Screen) -> Vec<usize> {
        let label = self.label.as_deref().map(fold);
        let matches = |node: &Node| {
            node.is_app()
                && self.role.is_none_or(|role| role == node.role)
                && self.id.as_deref().is_none_or(|id| has_id(node, id))
                && label.as_deref().is_none_or(|label| match self.label_match.unwrap_or(LabelMatch::Exact) {
                    LabelMatch::Exact => fold(&node.label) == label,
                    LabelMatch::Prefix => fold(&node.label).starts_with(label),
                    LabelMatch::Contains => fold(&node.label).contains(label),
                })
        };
        (0..screen.nodes().len()).filter(|&index| matches(&screen.nodes()[index])).collect()
    }

    fn narrow(&self, screen: &Screen, found: &[usize]) -> Vec<usize> {
        let found = if self.label.is_some() { merge_nested(screen, found) } else { found.to_vec() };
        match &self.near {
            Some(text) => near::beside(screen, &found, text),
            None => found,
        }
    }

    /// The labels most like the one sought, for an error message.
    pub fn nearest_labels(&self, screen: &Screen) -> Vec<String> {
        let plain = |text: &str| fold(&shorten(text, 80)).to_lowercase();
        let wanted = plain(self.label.as_deref().or(self.id.as_deref()).unwrap_or_default());
        let mut scored: Vec<(f64, &str)> = (screen.listed().into_iter().map(|index| &screen.nodes()[index]))
            .filter(|node| !node.label.is_empty())
            .map(|node| {
                let label = plain(&node.label);
                let inside = if label.contains(&wanted) { 0.5 } else { 0.0 };
                (strsim::normalized_levenshtein(&label, &wanted) + inside, node.label.as_str())
            })
            .collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        scored.dedup_by_key(|entry| entry.1);
        scored.into_iter().take(5).map(|(_, label)| shorten(label, 80).into_owned()).collect()
    }

    /// The plainest selector that finds this element and no other, if there is one.
    pub fn for_node(screen: &Screen, index: usize) -> Option<Self> {
        let node = &screen.nodes()[index];
        let label = Some(node.label.clone()).filter(|label| !label.trim().is_empty());
        let named = Self { label, role: Some(node.role), ..Self::default() };
        let unique = |selector: &Self| selector.find(screen) == [index];
        let by_label = named.label.is_some().then(|| named.clone());
        let by_id = node.id.clone().map(|id| Self { id: Some(id), ..Self::default() });
        let by_neighbour = || {
            near::captions(screen, index)
                .map(|text| Self { near: Some(text.into()), ..named.clone() })
                .find(unique)
        };
        let by_role = || Some(named.clone()).filter(unique);
        by_label.filter(unique).or_else(|| by_id.filter(unique)).or_else(by_neighbour).or_else(by_role)
    }
}

/// Android's ids are `package:id/name`, and people write the name alone.
fn has_id(node: &Node, wanted: &str) -> bool {
    node.id
        .as_deref()
        .is_some_and(|id| id == wanted || id.split_once(":id/").is_some_and(|(_, name)| name == wanted))
}

fn prefer(found: &mut Vec<usize>, better: impl Fn(usize) -> bool) {
    if found.iter().any(|&index| better(index)) {
        found.retain(|&index| better(index));
    }
}

/// A button and its own text are one element: of two nested matches the control stays, else the inner one.
fn merge_nested(screen: &Screen, found: &[usize]) -> Vec<usize> {
    let nodes = screen.nodes();
    let mut kept: Vec<usize> = Vec::new();
    let mut end = 0;
    for &index in found {
        if index < end {
            if kept.last().is_some_and(|&outer| nodes[outer].is_control() && !nodes[index].is_control()) {
                continue;
            }
            kept.pop();
        }
        kept.push(index);
        end = screen.subtree(index).end;
    }
    kept
}

/// Words for a message, such as `button "Save" near "Milk"`.
impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.role {
            Some(role) => role.fmt(f)?,
            None => f.write_str("element")?,
        }
        let how = match self.label_match {
            Some(LabelMatch::Prefix) => " starting",
            Some(LabelMatch::Contains) => " containing",
            _ => "",
        };
        [(how, &self.label), (" with id", &self.id), (" near", &self.near)]
            .into_iter()
            .filter_map(|(lead, text)| Some((lead, text.as_deref()?)))
            .try_for_each(|(lead, text)| write!(f, "{lead} {}", Quoted(text)))
    }
}
