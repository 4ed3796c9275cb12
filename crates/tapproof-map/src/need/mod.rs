//! What a case needs of a screen, with typed text and field values left out.

mod text;

use std::collections::HashSet;

use tapproof_screen::text::fold;
use tapproof_screen::{
    Conditions, Keyboard, LabelMatch, Node, Point, Role, Screen, Selector, States, Visibility,
};

use crate::layout::Layout;
use crate::outline::UNLABELLED;
use crate::quote::digest;
use crate::{Element, Typed};

/// The label of a selector that has none.
const ANY_LABEL: &str = "⟨any⟩";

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
    /// The case picks an element by this id, role or part of a label, so no second one may fit.
    Picks {
        sought: Element,
        by: Option<LabelMatch>,
    },
    /// The case's expectation rests on it. The digest covers its whole text, its value and its state.
    Checks {
        element: Element,
        state: u32,
    },
    /// The case expects a text of this length and digest to be absent.
    Lacks {
        length: usize,
        text: u32,
    },
    /// The case counted elements, or a judge read the screen: the digest of all that it says.
    Reads(u32),
    /// The case expects this app in front.
    App(String),
    Keyboard(Keyboard),
}

impl Need {
    pub fn uses(
        layout: &Layout,
        index: usize,
        target: &tapproof_protocol::Element,
        chosen: Option<&str>,
        typed: &Typed,
    ) -> impl Iterator<Item = Self> + use<> {
        let selector = &target.selector;
        let loose = !selector.is_empty() && (selector.label.is_none() || selector.label_match.is_some());
        let picks = loose.then(|| {
            let mut sought = Element::sought(selector, typed);
            sought.label =
                selector.label.as_ref().map_or(ANY_LABEL.into(), |_| fold(&sought.label)).into_owned();
            Self::Picks { sought, by: selector.label_match.filter(|&by| by != LabelMatch::Exact) }
        });
        let node = layout.node(index);
        let element = Element {
            role: node.role.to_string(),
            label: layout.label(index),
            at: target.at.map(|at| (at.x as i32, at.y as i32)),
            ..Element::sought(selector, typed)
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
        std::iter::once(Self::Uses {
            twins: twins(layout.screen, &element),
            element,
            option,
            scrolled: false,
        })
        .chain(picks)
    }

    pub fn lacks(text: &str) -> Self {
        let text = fold(text);
        Self::Lacks { length: text.len().max(1), text: digest(text.as_bytes()) }
    }

    pub fn reads(screen: &Screen) -> Self {
        Self::Reads(whole_state(screen))
    }

    /// The node as it is now. Its id counts only `by_id`.
    pub fn rests_on(layout: &Layout, index: usize, by_id: bool) -> Self {
        let node = layout.node(index);
        let label = Some(layout.label(index)).filter(|label| !label.is_empty());
        let element = Element {
            role: node.role.to_string(),
            label: label.unwrap_or_else(|| UNLABELLED.to_owned()),
            id: node.id.clone().filter(|_| by_id).unwrap_or_default(),
            ..Element::default()
        };
        Self::Checks { element, state: state(node) }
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
        let counts = conditions.gone || conditions.count.is_some() || selector.near.is_some();
        match &selector.label {
            Some(label) if conditions.gone => needs.push(Self::lacks(&typed.mask(label))),
            _ if counts => needs.push(Self::reads(screen)),
            _ => {}
        }
        let found = of_element.evidence(shown);
        // What the screen says does not cover ids.
        let names_one = !selector.is_empty() || conditions.value.is_some();
        if if counts { selector.id.is_some() && !found.is_empty() } else { names_one } {
            witnesses.push(found);
        }
        for witnesses in witnesses {
            // Any one of them satisfies the case, and the shortest says least that is beside the point.
            let witness =
                witnesses.into_iter().filter(in_front).min_by_key(|&index| screen.nodes()[index].label.len());
            needs.push(witness.map_or_else(
                || Self::reads(screen),
                |index| Self::rests_on(&layout, index, selector.id.is_some()),
            ));
        }
        needs.extend(conditions.package.clone().map(Self::App));
        needs.extend(conditions.keyboard.map(Self::Keyboard));
        needs
    }

    /// The same need, of a case that first brings the element into view.
    pub fn after_scrolling(&self) -> Self {
        let mut need = self.clone();
        if let Self::Uses { scrolled, .. } = &mut need {
            *scrolled = true;
        }
        need
    }

    /// Whether it comes of an expectation rather than of an action.
    pub fn is_check(&self) -> bool {
        !matches!(self, Self::Uses { .. } | Self::Picks { .. })
    }

    /// Whether something that appears can break it.
    pub fn denies(&self) -> bool {
        matches!(self, Self::Lacks { .. } | Self::Reads(_))
    }

    pub fn element(&self) -> Option<&Element> {
        match self {
            Self::Uses { element, .. } | Self::Checks { element, .. } => Some(element),
            _ => None,
        }
    }

    /// What is among the [`Self::digests`] of each screen that meets it.
    pub fn digest(&self) -> Option<u32> {
        match self {
            Self::Checks { state, .. } | Self::Reads(state) => Some(*state),
            _ => None,
        }
    }

    pub fn digests(screen: &Screen) -> HashSet<u32> {
        screen.nodes().iter().map(state).chain([whole_state(screen)]).collect()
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
            Self::Picks { sought, by } => {
                let given =
                    |text: &String| Some(text.clone()).filter(|text| !text.is_empty() && text != ANY_LABEL);
                let [label, id, near] = [&sought.label, &sought.id, &sought.near].map(given);
                let selector =
                    Selector { label, label_match: *by, role: Role::named(&sought.role), id, near };
                selector.find_among(screen, Node::is_control).len() <= 1
            }
            Self::Checks { element, state: expected } => nodes.iter().any(|node| {
                node.is_app()
                    && node.visibility != Visibility::Behind
                    && state(node) == *expected
                    && (element.id.is_empty() || node.id.as_ref() == Some(&element.id))
            }),
            Self::Lacks { length, text } => {
                let holds = |(_, shown): (usize, &str)| {
                    fold(shown).as_bytes().windows(*length).any(|part| digest(part) == *text)
                };
                !screen.is_blank() && !screen.partial && !screen.texts().any(holds)
            }
            Self::Reads(state) => whole_state(screen) == *state,
            Self::App(app) => screen.app.as_ref() == Some(app),
            Self::Keyboard(keyboard) => screen.keyboard == *keyboard,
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

fn whole_state(screen: &Screen) -> u32 {
    let nodes = screen.listed().into_iter().map(|index| &screen.nodes()[index]);
    let states = nodes.filter(|node| !node.is(States::AMBIENT)).flat_map(|node| state(node).to_le_bytes());
    digest(&states.collect::<Vec<u8>>())
}
