//! What a run learnt of the app, screen by screen. It is stored with a frozen run, and applied to
//! whatever the map says by then.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::identity::Catalog;
use crate::score::Tally;
use crate::{Confidence, Element, Identity, Language, Way};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", from = "Stored")]
pub struct Lesson {
    /// Only this crate adds one, or changes an identity.
    pub screens: Vec<Learnt>,
    /// The names of screens in the map that nothing leads to any more.
    pub gone: Vec<String>,
    /// Numbers the screens as `screens` does.
    #[serde(skip)]
    catalog: Catalog,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stored {
    screens: Vec<Learnt>,
    gone: Vec<String>,
}

impl From<Stored> for Lesson {
    fn from(Stored { screens, gone }: Stored) -> Self {
        let mut lesson = Self::default();
        lesson.absorb(Self { screens, gone, ..Self::default() });
        lesson
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Learnt {
    pub identity: Identity,
    /// A model's name for it.
    pub name: String,
    pub description: String,
    /// Its title differs with the data that it shows.
    pub titled_by_data: bool,
    pub controls: Vec<Control>,
    pub headings: Vec<Element>,
    /// Progress indicators.
    pub busy: Vec<Element>,
    /// Elements of the map that it no longer has.
    pub gone: Vec<Element>,
    pub pitfalls: Vec<String>,
    /// The cases that crossed it.
    pub cases: BTreeSet<String>,
    /// A full exploration went through it.
    pub surveyed: bool,
    pub picture: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Control {
    pub element: Element,
    /// Whether a label or id finds it alone.
    pub findable: Confidence,
    /// Its rating, if it was operated.
    pub operated: Option<Confidence>,
    pub effect: Option<Effect>,
    pub way: Way,
    /// Indices of screens in the lesson.
    pub leads_to: Vec<usize>,
    /// Where it leads, something says which screen that is.
    pub traceable: bool,
    /// It stands for rows of data, so it counts toward the score but is not listed.
    pub data: bool,
    /// Nearby text, by which a developer finds an unlabelled control.
    pub beside: String,
    /// The place that a link's address names.
    #[serde(skip)]
    pub address: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Effect {
    None,
    InPicture,
    InTree,
}

/// What keeps an element from being tested reliably.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Unlabelled,
    Ambiguous,
    Unreliable,
    NoEffect,
    NotInTree,
}

impl Fault {
    pub fn text(self, language: Language) -> &'static str {
        let (english, japanese) = match self {
            Self::Unlabelled => ("has no label or id", "ラベルも ID もない"),
            Self::Ambiguous => ("shares its label with another element", "ラベルが他の要素と重複している"),
            Self::Unreliable => ("could not be operated by its label", "ラベルで操作できなかった"),
            Self::NoEffect => ("does nothing visible when tapped", "タップしても変化が見えない"),
            Self::NotInTree => (
                "changes the picture but not the accessibility tree",
                "変化がアクセシビリティツリーに現れない",
            ),
        };
        if language == Language::Japanese { japanese } else { english }
    }
}

impl Control {
    pub fn seen(element: Element, findable: Confidence) -> Self {
        let (operated, effect, way, leads_to, beside, address) = Default::default();
        Self {
            element,
            findable,
            operated,
            effect,
            way,
            leads_to,
            traceable: false,
            data: false,
            beside,
            address,
        }
    }

    pub fn confidence(&self) -> Confidence {
        self.operated.unwrap_or(self.findable)
    }

    pub fn fault(&self) -> Option<Fault> {
        match (self.findable, self.effect) {
            (Confidence::Low, _) => Some(Fault::Unlabelled),
            (Confidence::Med, _) => Some(Fault::Ambiguous),
            (_, Some(Effect::None)) => Some(Fault::NoEffect),
            (_, Some(Effect::InPicture)) => Some(Fault::NotInTree),
            _ => (self.confidence() < Confidence::High).then_some(Fault::Unreliable),
        }
    }
}

impl Learnt {
    pub fn control(&self, element: &Element) -> Option<&Control> {
        self.controls.iter().find(|control| control.element.is(element))
    }

    pub(crate) fn labels(&self) -> Vec<&str> {
        let elements = self.controls.iter().map(|control| &control.element).chain(&self.headings);
        elements.map(|element| element.label.as_str()).collect()
    }

    pub(crate) fn tally(&self) -> Tally {
        self.controls.iter().map(Tally::of).sum()
    }

    /// Adds what is known of one control.
    pub(crate) fn note(&mut self, new: Control) {
        let Some(old) = self.controls.iter_mut().find(|old| old.element == new.element) else {
            return self.controls.push(new);
        };
        if new.operated.is_some() {
            // One failure counts for more than any number of successes.
            old.operated = old.operated.into_iter().chain(new.operated).min();
            old.way = if old.way == Way::Submit { old.way } else { new.way };
        }
        old.findable = old.findable.min(new.findable);
        old.effect = old.effect.max(new.effect);
        if old.address != new.address && new.operated.is_none() {
            old.address.clear();
        }
        old.traceable |= new.traceable;
        old.data &= new.data;
        extend(&mut old.leads_to, new.leads_to);
    }
}

pub(crate) fn extend<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

impl Lesson {
    pub fn find(&self, identity: &Identity) -> Option<usize> {
        self.catalog.closest(identity)
    }

    /// The index of the screen, which is added if it is new.
    pub(crate) fn place(&mut self, identity: &Identity) -> usize {
        let index = self.find(identity).unwrap_or_else(|| {
            self.screens.push(Learnt { identity: identity.clone(), ..Learnt::default() });
            self.catalog.add(identity)
        });
        let known = &mut self.screens[index];
        let titles = [known.identity.title(), identity.title()];
        known.titled_by_data |= identity.title().contains(crate::typed::STAND_IN)
            || (titles[0] != titles[1] && !titles.contains(&""));
        index
    }

    /// Adds what another run, such as another shard, learnt.
    pub fn absorb(&mut self, other: Self) {
        let places: Vec<usize> = other.screens.iter().map(|learnt| self.place(&learnt.identity)).collect();
        for (new, &index) in other.screens.into_iter().zip(&places) {
            let old = &mut self.screens[index];
            for mut control in new.controls {
                control.leads_to =
                    control.leads_to.iter().filter_map(|&to| places.get(to).copied()).collect();
                old.note(control);
            }
            for (old, new) in [(&mut old.name, new.name), (&mut old.description, new.description)] {
                if old.is_empty() {
                    *old = new;
                }
            }
            old.titled_by_data |= new.titled_by_data;
            old.surveyed |= new.surveyed;
            old.picture = old.picture.take().or(new.picture);
            extend(&mut old.headings, new.headings);
            extend(&mut old.busy, new.busy);
            extend(&mut old.gone, new.gone);
            extend(&mut old.pitfalls, new.pitfalls);
            old.cases.extend(new.cases);
        }
        extend(&mut self.gone, other.gone);
    }

    pub fn tally(&self) -> Tally {
        self.screens.iter().map(Learnt::tally).sum()
    }
}
