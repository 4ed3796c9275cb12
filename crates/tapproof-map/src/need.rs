//! What a case needs of a screen, as its route stores it: one fact a line, with typed text and
//! field values left out.

use std::collections::BTreeSet;
use std::fmt;

use tapproof_screen::text::fold;
use tapproof_screen::{Conditions, Node, Point, Role, Screen, States, Visibility};

use crate::layout::{Layout, without_numbers};
use crate::quote::digest;
use crate::{Element, Typed};

/// The controls that a screen has whatever its data, each with whether it is disabled.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Outline(pub BTreeSet<(Element, bool)>);

pub(crate) const UNLABELLED: &str = "⟨unlabelled⟩";

impl Outline {
    pub fn of(layout: &Layout) -> Self {
        let part = |index: usize| {
            let speaker = layout.speaker(index);
            let label = Some(without_numbers(&layout.label(speaker))).filter(|label| !label.is_empty());
            let role = layout.node(speaker).role.to_string();
            let element =
                Element { role, label: label.unwrap_or_else(|| UNLABELLED.to_owned()), ..Element::default() };
            (element, layout.node(index).is(States::DISABLED))
        };
        let fixed = |&index: &usize| layout.is_fixed(index) && layout.is_fixed(layout.speaker(index));
        Self(layout.controls().filter(fixed).map(part).collect())
    }

    pub fn read(mut text: &str) -> Option<Self> {
        let mut outline = Self::default();
        while !text.is_empty() {
            let (element, rest) = Element::read(text)?;
            let after = rest.strip_prefix(" disabled");
            outline.0.insert((element, after.is_some()));
            text = after.unwrap_or(rest).trim_start_matches(", ");
        }
        Some(outline)
    }
}

impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self
            .0
            .iter()
            .map(|(element, disabled)| format!("{element}{}", if *disabled { " disabled" } else { "" }));
        f.write_str(&parts.collect::<Vec<_>>().join(", "))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    /// The case operates it.
    Uses {
        element: Element,
        /// How many elements had its label.
        twins: usize,
        /// The digest of the option that the case chose.
        option: Option<u32>,
        /// The case brought it into view first.
        scrolled: bool,
    },
    /// The case's expectation rests on it. The digest covers its whole text, its value and its state.
    Checks { element: Element, state: u32 },
    /// The case expects a text of this length and digest to be absent.
    Lacks { length: usize, text: u32 },
    /// The case counted elements, or a judge read the screen: the digest of all that it says.
    Reads(u32),
}

impl Need {
    pub fn uses(
        layout: &Layout,
        index: usize,
        target: &tapproof_protocol::Element,
        chosen: Option<&str>,
        typed: &Typed,
    ) -> Self {
        let node = layout.node(index);
        let element = Element {
            role: node.role.to_string(),
            label: layout.label(index),
            at: target.at.map(|at| (at.x as i32, at.y as i32)),
            ..Element::sought(&target.selector, typed)
        };
        let centre = node.bounds.center();
        let nameless = element.label.is_empty() && element.id.is_empty() && element.at.is_none();
        let element = if nameless {
            Element { at: Some((centre.x as i32, centre.y as i32)), ..element }
        } else {
            element
        };
        let option =
            chosen.filter(|_| !node.options.is_empty()).map(|option| digest(fold(option).as_bytes()));
        Self::Uses { twins: twins(layout.screen, &element), element, option, scrolled: false }
    }

    pub fn lacks(text: &str) -> Self {
        let text = fold(text);
        Self::Lacks { length: text.len().max(1), text: digest(text.as_bytes()) }
    }

    pub fn reads(screen: &Screen) -> Self {
        let nodes = screen.listed().into_iter().map(|index| &screen.nodes()[index]);
        let states =
            nodes.filter(|node| !node.is(States::AMBIENT)).flat_map(|node| state(node).to_le_bytes());
        Self::Reads(digest(&states.collect::<Vec<u8>>()))
    }

    /// What it takes for `conditions` to hold as they did on `shown`, of which `screen` is the masked copy.
    pub fn checks(shown: &Screen, screen: &Screen, conditions: &Conditions, typed: &Typed) -> Vec<Self> {
        let layout = Layout::of(screen);
        let in_front = |&index: &usize| shown.nodes()[index].visibility != Visibility::Behind;
        let of_element = Conditions { text: Vec::new(), not_text: Vec::new(), ..conditions.clone() };
        let mut witnesses: Vec<Vec<usize>> =
            conditions.text.iter().map(|text| shown.holding(text).collect()).collect();
        let mut needs: Vec<Self> =
            conditions.not_text.iter().map(|text| Self::lacks(&typed.mask(text))).collect();
        let selector = &conditions.element;
        match &selector.label {
            Some(label) if conditions.gone => needs.push(Self::lacks(&typed.mask(label))),
            _ if conditions.gone || conditions.count.is_some() || selector.near.is_some() => {
                needs.push(Self::reads(screen));
            }
            _ if !selector.is_empty() || conditions.value.is_some() => {
                witnesses.push(of_element.evidence(shown));
            }
            _ => {}
        }
        for witnesses in witnesses {
            // Any one of them satisfies the case, and the shortest says least that is beside the point.
            let witness =
                witnesses.into_iter().filter(in_front).min_by_key(|&index| screen.nodes()[index].label.len());
            needs.push(witness.map_or_else(
                || Self::reads(screen),
                |index| {
                    let node = layout.node(index);
                    let label = Some(layout.label(index))
                        .filter(|label| !label.is_empty())
                        .unwrap_or_else(|| UNLABELLED.to_owned());
                    let id = node.id.clone().filter(|_| selector.id.is_some()).unwrap_or_default();
                    Self::Checks {
                        element: Element { role: node.role.to_string(), label, id, ..Element::default() },
                        state: state(node),
                    }
                },
            ));
        }
        needs
    }

    pub fn element(&self) -> Option<&Element> {
        match self {
            Self::Uses { element, .. } | Self::Checks { element, .. } => Some(element),
            Self::Lacks { .. } | Self::Reads(_) => None,
        }
    }

    pub fn is_met(&self, screen: &Screen) -> bool {
        let nodes = screen.nodes();
        match self {
            Self::Uses { element, twins: before, option, scrolled } => {
                let found = match element.at {
                    Some((x, y)) => screen.node_at(Point::new(x.into(), y.into())).into_iter().collect(),
                    None => element.selector().find(screen),
                };
                let usable = |node: &Node| {
                    node.role.to_string() == element.role
                        && (element.label.ends_with('…') || fold(&node.label) == element.label)
                        && !node.is(States::DISABLED | States::READONLY)
                        && (node.visibility == Visibility::Visible
                            || (*scrolled && node.visibility != Visibility::Behind))
                        && option.is_none_or(|option| {
                            node.options.iter().any(|text| digest(fold(text).as_bytes()) == option)
                        })
                };
                let alone = !element.near.is_empty() || twins(screen, element) <= *before;
                alone && matches!(found[..], [index] if usable(&nodes[index]))
            }
            Self::Checks { element, state: expected } => nodes.iter().any(|node| {
                node.visibility != Visibility::Behind
                    && state(node) == *expected
                    && (element.id.is_empty() || node.id.as_ref() == Some(&element.id))
            }),
            Self::Lacks { length, text } => {
                let holds = |(_, shown): (usize, &str)| {
                    fold(shown).as_bytes().windows(*length).any(|part| digest(part) == *text)
                };
                !screen.is_blank() && !screen.partial && !screen.texts().any(holds)
            }
            Self::Reads(_) => Self::reads(screen) == *self,
        }
    }

    pub fn read(line: &str) -> Option<Self> {
        let hex = |text: &str| u32::from_str_radix(text.trim(), 16).ok();
        let (verb, rest) = line.split_once(' ')?;
        match verb {
            "uses" => {
                let (element, rest) = Element::read(rest)?;
                let detail = |name: &str| rest.split(", ").find_map(|part| part.strip_prefix(name));
                let twins = detail("one of ").map_or(Some(1), |count| count.parse().ok())?;
                let option = detail("option ").map_or(Some(None), |option| hex(option).map(Some))?;
                Some(Self::Uses { element, twins, option, scrolled: detail("scrolled to").is_some() })
            }
            "checks" => {
                let (element, rest) = Element::read(rest)?;
                Some(Self::Checks { element, state: hex(rest.strip_prefix(", state ")?)? })
            }
            "lacks" => {
                let (length, text) = rest.strip_prefix("text ")?.split_once(':')?;
                Some(Self::Lacks {
                    length: length.parse().ok().filter(|&length| length > 0)?,
                    text: hex(text)?,
                })
            }
            "reads" => hex(rest.strip_prefix("everything, state ")?).map(Self::Reads),
            _ => None,
        }
    }
}

/// How many elements share the label, or the role if there is no label. At least 1.
fn twins(screen: &Screen, element: &Element) -> usize {
    let alike = |node: &&Node| {
        let same = if element.label.is_empty() {
            node.role.to_string() == element.role
        } else {
            fold(&node.label) == element.label
        };
        same && node.visibility != Visibility::Behind
    };
    screen.nodes().iter().filter(alike).count().max(1)
}

fn state(node: &Node) -> u32 {
    let telling = States::CHECKED | States::DISABLED | States::SELECTED | States::FILLED;
    let value = node.value.as_deref().filter(|_| node.role != Role::Link).unwrap_or_default();
    digest(
        format!("{}\0{}\0{value}\0{}", node.role, fold(&node.label), (node.states & telling).bits())
            .as_bytes(),
    )
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Uses { element, twins, option, scrolled } => {
                write!(f, "uses {element}")?;
                if *twins > 1 {
                    write!(f, ", one of {twins}")?;
                }
                option.iter().try_for_each(|option| write!(f, ", option {option:08x}"))?;
                f.write_str(if *scrolled { ", scrolled to" } else { "" })
            }
            Self::Checks { element, state } => write!(f, "checks {element}, state {state:08x}"),
            Self::Lacks { length, text } => write!(f, "lacks text {length}:{text:08x}"),
            Self::Reads(state) => write!(f, "reads everything, state {state:08x}"),
        }
    }
}
