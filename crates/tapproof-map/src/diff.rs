//! How one map differs from another. Dates are no difference.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;

use tapproof_screen::text::Quoted;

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
        let mut unpaired: Vec<&MapScreen> = self.screens().collect();
        let mut renamed: HashMap<&str, &str> = HashMap::new();
        let mut by_name = Vec::new();
        for screen in new.screens() {
            match unpaired.iter().position(|old| old.name() == screen.name()) {
                Some(index) => compare(unpaired.remove(index), screen, &mut changes),
                None => by_name.push(screen),
            }
        }
        for screen in by_name {
            let identities =
                unpaired.iter().enumerate().filter_map(|(index, old)| Some((old.identity()?, index)));
            match screen
                .identity()
                .and_then(|identity| identity.closest(identities))
                .map(|index| unpaired.remove(index))
            {
                Some(old) => {
                    renamed.insert(screen.name(), old.name());
                    compare(old, screen, &mut changes);
                }
                None => changes.push(Change::NewScreen(screen.name().to_owned())),
            }
        }
        changes.extend(unpaired.iter().map(|old| Change::RemovedScreen(old.name().to_owned())));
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
    if let (Some(was), Some(now)) = (old.identity(), new.identity())
        && !was.matches(now)
    {
        let title =
            Element { role: "heading".to_owned(), label: was.title().to_owned(), ..Element::default() };
        changes.push(Change::element(old.name(), &title, "now heads another screen"));
    }
}
