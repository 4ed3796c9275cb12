//! Conditions on a screen, as `wait`, `expect` and presets' checks state them.

use serde::{Deserialize, Serialize};

use crate::{
    Keyboard, Node, Screen, Selector, States, Visibility,
    text::{Quoted, fold, shorten},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ConnectionState {
    Online,
    /// The target is there, but its runtime does not answer.
    Stale,
    Offline,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::Args)]
#[serde(rename_all = "kebab-case")]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag of the command line")]
pub struct Conditions {
    /// The app shows this text (repeatable)
    #[arg(long, allow_hyphen_values = true)]
    pub text: Vec<String>,
    /// The app does not show this text (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub not_text: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub element: Selector,
    /// The element holds exactly this value
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub value: Option<String>,
    /// The element is checked
    #[arg(long, conflicts_with = "unchecked")]
    pub checked: bool,
    /// The element can be checked and is not
    #[arg(long)]
    pub unchecked: bool,
    /// The element is enabled
    #[arg(long, conflicts_with = "disabled")]
    pub enabled: bool,
    /// The element is disabled
    #[arg(long)]
    pub disabled: bool,
    /// Exactly this many elements match
    #[arg(long, value_name = "N", conflicts_with = "gone")]
    pub count: Option<usize>,
    /// No element matches
    #[arg(long)]
    pub gone: bool,
    /// The connection is in this state
    #[arg(long, value_name = "STATE")]
    pub connection: Option<ConnectionState>,
    /// This package, bundle id or origin is in the foreground
    #[arg(long, value_name = "NAME")]
    pub package: Option<String>,
    /// The keyboard is in this state
    #[arg(long, value_name = "STATE")]
    pub keyboard: Option<Keyboard>,
    /// The text of the element, or of the screen, has not changed for this long
    #[arg(long, value_name = "MS")]
    pub stable: Option<u64>,
}

impl Conditions {
    /// The miss that is the platform's doing and not the app's.
    pub const PARTIAL: &str = "the platform gave only part of the tree, which proves no absence";

    pub fn texts(shown: &[String], absent: &[String]) -> Self {
        Self { text: shown.to_vec(), not_text: absent.to_vec(), ..Self::default() }
    }

    /// Why these conditions could never fail, or mean nothing. Check again once variables are expanded.
    pub fn flaw(&self) -> Option<&'static str> {
        let mut texts = self.text.iter().chain(&self.not_text).chain(&self.element.near);
        let Selector { role, id, label, label_match, .. } = &self.element;
        // With a role or an id, an exact empty label picks the unlabelled one.
        let loose_label = label.iter().filter(|_| label_match.is_some() || (role.is_none() && id.is_none()));
        let qualified = self.checked || self.unchecked || self.enabled || self.disabled || self.gone;
        if *self == Self::default() {
            Some("name at least one condition, such as --text TEXT or --label TEXT")
        } else if texts.any(|text| text.trim().is_empty())
            || loose_label.into_iter().any(|l| l.trim().is_empty())
        {
            Some("an empty text matches every screen; give the text to look for")
        } else if !self.names_an_element()
            && (qualified || self.count.is_some() || self.element.near.is_some())
        {
            Some("name the element with --label, --role or --id")
        } else {
            None
        }
    }

    /// Whether any part claims an absence.
    pub fn is_negative(&self) -> bool {
        !self.not_text.is_empty() || self.wants_none()
    }

    /// Whether no part claims anything else.
    pub fn is_only_negative(&self) -> bool {
        let of_state = self.package.is_some()
            || self.keyboard.is_some()
            || self.stable.is_some()
            || self.connection.is_some();
        self.text.is_empty() && !of_state && (self.wants_none() || !self.names_an_element())
    }

    /// Each absence that it claims, by itself.
    pub fn absences(&self) -> Vec<Self> {
        let texts = self.not_text.iter().map(|text| Self::texts(&[], std::slice::from_ref(text)));
        let element = self.wants_none().then(|| Self { not_text: Vec::new(), ..self.clone() });
        texts.chain(element).collect()
    }

    /// Whether the screen has something that is claimed to be absent. A screen that merely proves no absence
    /// does not.
    pub fn is_contradicted(&self, screen: &Screen) -> bool {
        self.not_text.iter().any(|text| screen.holding(text).next().is_some())
            || (self.wants_none() && !self.elements(screen).is_empty())
    }

    /// Whether all hold on this screen, which is taken to be fresh. `stable` needs time, so it is the surface's
    /// to check.
    pub fn hold(&self, screen: &Screen) -> bool {
        self.misses(screen).is_empty()
    }

    /// What the screen shows instead, for each condition that does not hold.
    pub fn misses(&self, screen: &Screen) -> Vec<String> {
        let absent = self.text.iter().filter(|text| !screen.shows(text));
        let mut misses: Vec<String> = absent.map(|text| format!("{} is not shown", Quoted(text))).collect();
        if self.is_negative() && screen.is_blank() {
            misses.push("the screen is empty, which proves no absence".into());
        }
        if screen.partial && (self.is_negative() || self.count.is_some()) {
            misses.push(Self::PARTIAL.into());
        }
        let present = self.not_text.iter().filter(|text| screen.holding(text).next().is_some());
        misses.extend(present.map(|text| format!("{} is shown", Quoted(text))));
        misses.extend(self.element_miss(screen));
        if self.package.is_some() && self.package != screen.app {
            misses.push(format!(
                "the foreground app is {}",
                Quoted(screen.app.as_deref().unwrap_or("unknown"))
            ));
        }
        if self.keyboard.is_some_and(|wanted| wanted != screen.keyboard) {
            misses.push(format!("the keyboard is {:?}", screen.keyboard).to_lowercase());
        }
        if self.connection.is_some_and(|wanted| wanted != ConnectionState::Online) {
            misses.push("the connection is online".into());
        }
        misses
    }

    /// The nodes that bear on these conditions: those that meet the positive ones, and those that break the
    /// negative ones.
    pub fn evidence(&self, screen: &Screen) -> Vec<usize> {
        let mut nodes: Vec<usize> =
            self.text.iter().chain(&self.not_text).flat_map(|t| screen.holding(t)).collect();
        if self.names_an_element() {
            nodes.extend(self.elements(screen));
        }
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    fn names_an_element(&self) -> bool {
        !self.element.is_empty() || self.value.is_some()
    }

    fn wants_none(&self) -> bool {
        self.gone || self.count == Some(0)
    }

    /// The elements in the stated state. What is behind a dialog is not shown, but it is not gone either.
    fn elements(&self, screen: &Screen) -> Vec<usize> {
        let nodes = screen.nodes();
        let mut found = self.element.find_all(screen);
        found.retain(|&index| self.wants_none() || nodes[index].visibility != Visibility::Behind);
        // A caption is always enabled, and must not speak for the control that shares its label.
        if !self.wants_none() && self.enabled && found.iter().any(|&index| nodes[index].is_control()) {
            found.retain(|&index| nodes[index].is_control());
        }
        found.retain(|&index| self.in_state(&nodes[index]));
        found
    }

    fn in_state(&self, node: &Node) -> bool {
        let has_value = |wanted: &str| match &node.value {
            // The field holds this text or none, so neither can be confirmed or ruled out.
            Some(value) if node.is(States::MAYBE_HINT) => {
                self.wants_none() && (value == wanted || wanted.is_empty())
            }
            Some(value) => value == wanted || (!node.is_editable() && fold(value) == fold(wanted)),
            // A secure field's value is unknown, so it can be neither confirmed nor ruled out.
            None if node.is(States::FILLED) => self.wants_none(),
            None => wanted.is_empty() && node.role == crate::Role::Textbox,
        };
        self.value.as_deref().is_none_or(has_value)
            && (!self.checked || node.checked() == Some(true))
            && (!self.unchecked || node.checked() == Some(false))
            && (!self.enabled || !node.is(States::DISABLED))
            && (!self.disabled || node.is(States::DISABLED))
    }

    fn element_miss(&self, screen: &Screen) -> Option<String> {
        if !self.names_an_element() {
            return None;
        }
        let count = self.elements(screen).len();
        let describe = |index: usize| shorten(&screen.nodes()[index].to_string(), 200).into_owned();
        match if self.gone { Some(0) } else { self.count } {
            Some(wanted) if wanted == count => None,
            Some(0) => Some(format!("{} is still there", self.element)),
            Some(wanted) => Some(format!("{} matches {count} times, not {wanted}", self.element)),
            None if count > 0 => None,
            None if self.element.is_empty() => Some(format!(
                "no element has the value {}",
                Quoted(self.value.as_deref().unwrap_or_default())
            )),
            None => Some(match self.element.find_among(screen, Node::is_control).first() {
                Some(&index) => format!("found {}", describe(index)),
                None => format!("there is no {}", self.element),
            }),
        }
    }
}
