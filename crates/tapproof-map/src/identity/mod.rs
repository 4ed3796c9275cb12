//! Which screen this is, whatever its data, scroll position, clock or keyboard.

mod catalog;

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tapproof_screen::{Role, Screen, States};

pub(crate) use self::catalog::Catalog;
use crate::layout::{Layout, without_numbers};
use crate::quote::{digest, quote, unquote};

/// The most marks kept. They are the lowest digests, so like screens keep like ones.
const MAX_MARKS: usize = 24;

/// Controls that many screens share, and which so tell none apart.
const EVERYWHERE: [&str; 14] = [
    "back",
    "navigate up",
    "cancel",
    "close",
    "done",
    "ok",
    "menu",
    "more options",
    "戻る",
    "上へ移動",
    "キャンセル",
    "閉じる",
    "完了",
    "メニュー",
];

/// Written as `page "Notes" at "/notes" tab "Home" marks 1a2b 3c4d`. Compare with [`Self::matches`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Identity {
    dialog: bool,
    title: String,
    /// The URL's path with ids as `*`, or the platform's name for the screen.
    place: String,
    /// The selected tabs.
    tabs: Vec<String>,
    /// Digests of the labels of the controls outside rows.
    marks: BTreeSet<u16>,
}

impl Identity {
    pub fn of(screen: &Screen) -> Self {
        Self::of_layout(&Layout::of(screen))
    }

    pub(crate) fn of_layout(layout: &Layout) -> Self {
        let name = |index| without_numbers(&layout.label(layout.speaker(index)));
        let is_tab = |&index: &usize| {
            let node = layout.node(index);
            // Toolkits without a tab role mark the current item of a bar as selected.
            let in_bar = matches!(node.role, Role::Button | Role::Group | Role::Text | Role::Image)
                && layout.is_fixed(index)
                && !layout.scrolls(index);
            (node.role == Role::Tab && node.is(States::SELECTED | States::CHECKED))
                || (in_bar && node.is(States::SELECTED))
        };
        let selected = (0..layout.screen.nodes().len())
            .filter(is_tab)
            .filter(|&index| layout.listed.binary_search(&layout.speaker(index)).is_ok());
        let mut tabs: Vec<String> = selected.map(name).filter(|tab| !tab.is_empty()).collect();
        tabs.dedup();
        tabs.truncate(4);
        let furniture =
            layout.controls().filter(|&index| layout.is_fixed(index) && layout.node(index).role != Role::Tab);
        let labels = furniture.map(|index| match name(index) {
            label if label.is_empty() => {
                without_numbers(layout.node(index).id.as_deref().unwrap_or_default())
            }
            label => label,
        });
        let telling =
            labels.filter(|label| !label.is_empty() && !EVERYWHERE.contains(&label.to_lowercase().as_str()));
        let marks: BTreeSet<u16> = telling.map(|label| mark(&label)).collect();
        let location = layout.screen.location.as_deref().filter(|_| !layout.is_dialog);
        Self {
            dialog: layout.is_dialog,
            title: layout.title().map_or_default(name),
            place: location.map_or_default(place),
            tabs,
            marks: marks.into_iter().take(MAX_MARKS).collect(),
        }
    }

    /// The title, with numbers as `#`. Empty if the screen has none.
    pub fn title(&self) -> &str {
        &self.title
    }

    pub fn is_dialog(&self) -> bool {
        self.dialog
    }

    pub fn place(&self) -> &str {
        &self.place
    }

    pub(crate) fn tab(&self) -> Option<&str> {
        self.tabs.first().map(String::as_str)
    }

    /// Whether something on the screen says which it is.
    pub(crate) fn is_named(&self) -> bool {
        !self.title.is_empty() || !self.tabs.is_empty()
    }

    /// Replaces each text for which `stand_in` has one.
    pub(crate) fn withhold<'a>(&mut self, stand_in: impl Fn(&str) -> Option<&'a str>) {
        for text in self.tabs.iter_mut().chain([&mut self.title]) {
            stand_in(text).inspect(|stand_in| (*stand_in).clone_into(text));
        }
        let parts: Vec<&str> =
            self.place.split('/').map(|part| stand_in(part).map_or(part, |_| "*")).collect();
        self.place = parts.join("/");
    }

    /// Whether both are one screen. It survives a renamed control, so it is not transitive.
    pub fn matches(&self, other: &Self) -> bool {
        self.likeness(other).is_some()
    }

    /// Of the things whose identity matches this one, the one that does best; of equals, the first.
    pub fn closest<'a, T>(&self, among: impl IntoIterator<Item = (&'a Self, T)>) -> Option<T> {
        let matching = among.into_iter().filter_map(|(other, thing)| Some((self.likeness(other)?, thing)));
        matching.min_by(|(a, _), (b, _)| b.total_cmp(a)).map(|(_, thing)| thing)
    }

    /// A rule added here needs a clue in the [`Catalog`].
    fn likeness(&self, other: &Self) -> Option<f64> {
        // A keyboard may hide a tab bar, so only tabs that both show can disagree.
        let within = |a: &[String], b: &[String]| a.iter().all(|tab| b.contains(tab));
        if self.dialog != other.dialog
            || !(within(&self.tabs, &other.tabs) || within(&other.tabs, &self.tabs))
        {
            return None;
        }
        let placed_apart = self.place != other.place && !self.place.is_empty() && !other.place.is_empty();
        if placed_apart && parent(&self.place).is_none_or(|own| parent(&other.place) != Some(own)) {
            return None;
        }
        let shared = self.marks.intersection(&other.marks).count();
        let fewest = self.marks.len().min(other.marks.len());
        let all = self.marks.len() + other.marks.len() - shared;
        let alike = if all == 0 { 1.0 } else { shared as f64 / all as f64 };
        let overlap = fewest < 2 || shared * 3 > fewest;
        let same_title = self.title == other.title;
        let same = if placed_apart {
            !same_title && shared >= 2 && shared == all
        } else if same_title && self.tabs == other.tabs && !self.tabs.is_empty() {
            true
        } else if same_title && !self.title.is_empty() {
            overlap
        } else if same_title {
            alike >= 0.5 || (overlap && self.place.len() > 1 && self.place.starts_with('/'))
        } else if self.dialog {
            // `Delete "Milk"?` is `Delete "Eggs"?`, but two buttons alone do not make it `Sign out?`.
            alike >= 0.8 && share_wording(&self.title, &other.title)
        } else if self.place.contains('*') && self.place == other.place {
            overlap
        } else {
            // The title is data, as on a note's own page, if all else is equal and no control is
            // named after it, as the items of a navigation bar are.
            let in_bar = [self, other].iter().all(|screen| screen.marks.contains(&mark(&screen.title)));
            alike >= 0.8 && shared >= 2 && !in_bar
        };
        let equal = [same_title, self.place == other.place, self.tabs == other.tabs];
        same.then(|| alike + equal.into_iter().filter(|&equal| equal).count() as f64)
    }
}

fn mark(label: &str) -> u16 {
    let digest = digest(label.as_bytes());
    (digest ^ (digest >> 16)) as u16
}

/// Whether two titles open with the same word or two, and end alike.
fn share_wording(a: &str, b: &str) -> bool {
    let start =
        a.chars().zip(b.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum::<usize>();
    let unquoted =
        |title: &str| title.split(['"', '“', '”', '「', '」', '‘', '’']).step_by(2).collect::<String>();
    let frame = unquoted(a);
    (frame == unquoted(b) && !frame.is_empty())
        || (start >= 7 && a[..start].split_whitespace().count() == 1 && a.chars().last() == b.chars().last())
}

/// What paths such as `/notes/milk` and `/notes/eggs` have in common.
fn parent(place: &str) -> Option<&str> {
    place.rsplit_once('/').map(|(parent, _)| parent).filter(|parent| !parent.is_empty())
}

/// The part of a location that names a screen: no origin, which differs between machines, and no query or id.
pub fn place(location: &str) -> String {
    let Some((_, address)) = location.split_once("://") else { return location.to_owned() };
    let (page, fragment) = address.split_once('#').unwrap_or((address, ""));
    let route = fragment.trim_start_matches('!').strip_prefix('/').unwrap_or_default();
    let parts = |path: &str| -> Vec<String> {
        let parts = path.split(['?', ';']).next().unwrap_or_default().split('/');
        parts.map(|part| if is_id(part) { "*" } else { part }.to_owned()).collect()
    };
    let mut parts = [&parts(page)[1..], &parts(route)].concat();
    parts.retain(|part| !part.is_empty() && part != "index.html");
    format!("/{}", parts.join("/"))
}

fn is_id(part: &str) -> bool {
    let digits = part.bytes().filter(u8::is_ascii_digit).count();
    part.contains(['%', '@', '⟨'])
        || (digits > 0 && (digits == part.len() || digits >= 3 || part.len() >= 20))
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", if self.dialog { "dialog" } else { "page" }, quote(&self.title))?;
        if !self.place.is_empty() {
            write!(f, " at {}", quote(&self.place).replace("/\\*", "/*"))?;
        }
        self.tabs.iter().try_for_each(|tab| write!(f, " tab {}", quote(tab)))?;
        if !self.marks.is_empty() {
            f.write_str(" marks")?;
        }
        self.marks.iter().try_for_each(|mark| write!(f, " {mark:04x}"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this is not the identity of a screen")]
pub struct NotAnIdentity;

impl FromStr for Identity {
    type Err = NotAnIdentity;

    fn from_str(text: &str) -> Result<Self, NotAnIdentity> {
        let (kind, rest) = text
            .trim()
            .split_once(' ')
            .filter(|(kind, _)| matches!(*kind, "page" | "dialog"))
            .ok_or(NotAnIdentity)?;
        let (title, mut rest) = unquote(rest).ok_or(NotAnIdentity)?;
        let mut identity = Self { dialog: kind == "dialog", title, ..Self::default() };
        if let Some(quoted) = rest.strip_prefix(" at ") {
            (identity.place, rest) = unquote(quoted).ok_or(NotAnIdentity)?;
        }
        while let Some((tab, after)) = rest.strip_prefix(" tab ").and_then(unquote) {
            identity.tabs.push(tab);
            rest = after;
        }
        let marks = rest.strip_prefix(" marks").unwrap_or(rest).split_whitespace();
        identity.marks = marks
            .map(|mark| u16::from_str_radix(mark, 16))
            .collect::<Result<_, _>>()
            .map_err(|_| NotAnIdentity)?;
        Ok(identity)
    }
}

impl From<Identity> for String {
    fn from(identity: Identity) -> Self {
        identity.to_string()
    }
}

impl TryFrom<String> for Identity {
    type Error = NotAnIdentity;

    fn try_from(text: String) -> Result<Self, NotAnIdentity> {
        text.parse()
    }
}
