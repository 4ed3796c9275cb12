//! How one map differs from another. Dates are no difference.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::fmt;

use tapproof_screen::text::Quoted;

use crate::identity::Catalog;
use crate::{AppMap, Element, MapScreen};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    NewScreen(String),
    RemovedScreen(String),
    Element {
        screen: String,
        element: Element,
        /// Such as "added" or "HIGH → MED".
        what: String,
    },
    /// `old` or `new` is empty for a transition that is new or gone.
    Transition {
        from: String,
        action: String,
        old: String,
        new: String,
    },
    Score {
        old: u8,
        new: u8,
    },
}

impl Change {
    /// The screen that it is a change of.
    pub fn screen(&self) -> Option<&str> {
        match self {
            Self::NewScreen(screen)
            | Self::RemovedScreen(screen)
            | Self::Element { screen, .. }
            | Self::Transition { from: screen, .. } => Some(screen),
            Self::Score { .. } => None,
        }
    }

    pub(crate) fn element(screen: &str, element: &Element, what: impl Into<String>) -> Self {
        Self::Element { screen: screen.to_owned(), element: element.clone(), what: what.into() }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NewScreen(name) => write!(f, "New screen {}", Quoted(name)),
            Self::RemovedScreen(name) => write!(f, "Removed screen {}", Quoted(name)),
            Self::Element { screen, element, what } => write!(f, "On {}: {element:#} {what}", Quoted(screen)),
            Self::Transition { from, action, old, new } => {
                write!(f, "On {}: {action} ", Quoted(from))?;
                match (old.as_str(), new.as_str()) {
                    ("", new) => write!(f, "now leads to {}", Quoted(new)),
                    (old, "") => write!(f, "no longer leads to {}", Quoted(old)),
                    (old, new) => write!(f, "leads to {} instead of {}", Quoted(new), Quoted(old)),
                }
            }
            Self::Score { old, new } => write!(f, "Readiness score {old}% → {new}%"),
        }
    }
}

impl AppMap {
    /// What differs in `new`. A screen that both maps have goes by its name in this one.
    pub fn diff(&self, new: &Self) -> Vec<Change> {
        let mut changes = Vec::new();
        let mut unpaired: Vec<Option<&MapScreen>> = self.screens().map(Some).collect();
        let mut by_name: HashMap<&str, VecDeque<usize>> = HashMap::new();
        for (at, screen) in self.screens().enumerate() {
            by_name.entry(screen.name()).or_default().push_back(at);
        }
        let mut nameless = Vec::new();
        for screen in new.screens() {
            match by_name.get_mut(screen.name()).and_then(|places| unpaired[places.pop_front()?].take()) {
                Some(old) => compare(old, screen, &mut changes),
                None => nameless.push(screen),
            }
        }
        let mut catalog = Catalog::default();
        let mut having: HashMap<usize, Vec<usize>> = HashMap::new();
        for (at, identity) in
            unpaired.iter().enumerate().filter_map(|(at, old)| Some((at, (*old)?.identity()?)))
        {
            having.entry(catalog.add(identity)).or_default().push(at);
        }
        let mut renamed: HashMap<&str, &str> = HashMap::new();
        for screen in nameless {
            let closest = screen.identity().and_then(|identity| {
                let places = catalog.matching(identity).flat_map(|number| &having[&number]);
                identity.closest(places.filter_map(|&at| Some((unpaired[at]?.identity()?, at))))
            });
            match closest.and_then(|at| unpaired[at].take()) {
                Some(old) => {
                    renamed.insert(screen.name(), old.name());
                    compare(old, screen, &mut changes);
                }
                None => changes.push(Change::NewScreen(screen.name().to_owned())),
            }
        }
        changes.extend(unpaired.iter().flatten().map(|old| Change::RemovedScreen(old.name().to_owned())));
        let mut moves: BTreeMap<_, (String, [BTreeSet<String>; 2])> = BTreeMap::new();
        for (side, map) in [self, new].into_iter().enumerate() {
            for mut row in map.transitions() {
                for name in [&mut row.from, &mut row.to].into_iter().filter(|_| side == 1) {
                    *name = renamed.get(name.as_str()).map_or_else(|| name.clone(), |&old| old.to_owned());
                }
                moves.entry(row.start()).or_insert_with(|| (row.action, Default::default())).1[side]
                    .insert(row.to);
            }
        }
        for ((from, _), (action, [old, new])) in moves {
            let only = |a: &BTreeSet<String>, b| a.difference(b).cloned().collect::<Vec<_>>();
            let (old, new) = (only(&old, &new), only(&new, &old));
            changes.extend((0..old.len().max(new.len())).map(|index| {
                let [old, new] = [&old, &new].map(|names| names.get(index).cloned().unwrap_or_default());
                Change::Transition { from: from.clone(), action: action.clone(), old, new }
            }));
        }
        if let (Some(old), Some(new)) = (self.score(), new.score())
            && old != new
        {
            changes.push(Change::Score { old, new });
        }
        changes.sort();
        changes
    }
}

fn compare(old: &MapScreen, new: &MapScreen, changes: &mut Vec<Change>) {
    let elements = |screen: &MapScreen| -> Vec<_> {
        let in_words = |entry: &crate::Entry| Element { label: entry.text(), ..Element::default() };
        screen
            .entries()
            .iter()
            .map(|entry| (entry.element.clone().unwrap_or_else(|| in_words(entry)), entry.rating()))
            .collect()
    };
    let mut added = elements(new);
    for (element, was) in elements(old) {
        let same = added.iter().position(|(other, _)| *other == element);
        let what = match same
            .or_else(|| added.iter().position(|(other, _)| other.is(&element)))
            .map(|index| added.remove(index))
        {
            None => "removed".to_owned(),
            Some((now, _)) if (&now.role, &now.id) != (&element.role, &element.id) => {
                format!("is now {now:#}")
            }
            // Being operated for the first time changes the map, not the app.
            Some((_, now))
                if now.confidence < was.confidence
                    || (now.confidence > was.confidence && was.verified.is_some()) =>
            {
                format!("{} → {}", was.confidence, now.confidence)
            }
            Some(_) => continue,
        };
        changes.push(Change::element(old.name(), &element, what));
    }
    changes.extend(added.iter().map(|(element, _)| Change::element(old.name(), element, "added")));
    let observed = [old, new].map(MapScreen::observed);
    for (side, what) in ["removed", "added"].into_iter().enumerate() {
        let only =
            observed[side].iter().filter(|element| !observed[1 - side].iter().any(|other| other.is(element)));
        changes.extend(only.map(|element| Change::element(old.name(), element, what)));
    }
    if let (Some(was), Some(now)) = (old.identity(), new.identity())
        && !was.matches(now)
    {
        changes.push(Change::element(old.name(), &Element::heading(was.title()), "now heads another screen"));
    }
}
