//! The screens found so far, the ways between them, and what is left to try on each.

use std::collections::{HashMap, HashSet, VecDeque};

use tapproof_map::{Confidence, Element, Identity, Layout, Names, Passage, Risk, dismisses, place};
use tapproof_screen::{Role, States, Visibility};

use crate::{Plan, Reach};

/// The most controls tried on one screen, and the most rows of one list.
const MAX_PER_SCREEN: usize = 40;
const MAX_PER_LIST: usize = 25;

#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub element: Element,
    /// Its list, for a row.
    list: Option<usize>,
    /// Where its address points, for a link.
    address: Option<String>,
    /// A passing case took it.
    wanted: bool,
    /// It is a scroll away.
    pub below: bool,
}

impl Candidate {
    fn leaves(&self) -> bool {
        dismisses(&self.element.label) || self.element.role == "tab"
    }
}

#[derive(Debug, Default)]
pub(crate) struct Spot {
    pub identity: Identity,
    pub url: Option<String>,
    pub depth: usize,
    /// The row that opened it, where it is one record's screen among many.
    pub opened_by: Option<Element>,
    pub swipes: usize,
    pub form_tried: bool,
    pub pending: Vec<Candidate>,
    offered: HashSet<Element>,
    tabs: HashSet<Element>,
    exits: Vec<(Element, usize)>,
    /// For each list, where its rows have led.
    row_ends: HashMap<usize, Vec<usize>>,
}

#[derive(Debug, Default)]
pub(crate) struct Frontier {
    pub spots: Vec<Spot>,
    /// A tab leads to the same screen from wherever it shows, so it is tried once.
    tabs: HashMap<Element, usize>,
    addresses: HashSet<String>,
}

impl Frontier {
    /// With a `record`, only the screen at that address counts.
    pub fn find(&self, identity: &Identity, record: Option<&str>) -> Option<usize> {
        let spots = self
            .spots
            .iter()
            .enumerate()
            .filter(|(_, spot)| record.is_none() || spot.url.as_deref() == record);
        identity.closest(spots.map(|(index, spot)| (&spot.identity, index)))
    }

    pub fn add(&mut self, identity: &Identity, url: Option<String>, depth: usize) -> usize {
        self.addresses.extend(url.as_deref().map(place));
        self.spots.push(Spot { identity: identity.clone(), url, depth, ..Spot::default() });
        self.spots.len() - 1
    }

    /// Notes what may be tried on the screen as it is now.
    pub fn survey(&mut self, at: usize, layout: &Layout, plan: &Plan, passages: &[Passage]) {
        let spot = &mut self.spots[at];
        let names = Names::of(layout);
        let wanted: Vec<&Element> = (passages.iter())
            .filter_map(|passage| match passage {
                Passage::Tap { on, after, element } if on.matches(&spot.identity) => {
                    (after.is_none() || spot.opened_by.is_none() || *after == spot.opened_by)
                        .then_some(element)
                }
                _ => None,
            })
            .collect();
        let is_new = plan.crossings.new_on(&spot.identity);
        let mut per_list: HashMap<Option<usize>, usize> = HashMap::new();
        let here = layout.screen.location.as_deref();
        for index in layout.controls() {
            let node = layout.node(index);
            let (bare, confidence) = names.plain(index);
            let maybe_wanted = wanted.iter().any(|element| element.label == bare.label);
            let list = layout.list(index);
            let count = per_list.entry(list).or_default();
            *count += 1;
            let enough = list.is_some() && *count > MAX_PER_LIST;
            if confidence == Confidence::Low
                || node.is(States::DISABLED)
                || bare.is_placeholder()
                || (enough && !maybe_wanted)
            {
                continue;
            }
            if node.role == Role::Tab {
                spot.tabs.insert(bare.clone());
                if node.is(States::SELECTED) {
                    self.tabs.entry(bare.clone()).or_insert(at);
                }
            }
            let (element, _) = names.exact(index);
            let is_wanted = wanted.contains(&&element);
            let most = match plan.reach {
                _ if is_wanted => Risk::Button,
                Reach::Routes if list.is_some() || !is_new(&bare) => continue,
                Reach::Routes | Reach::Links => Risk::Navigates,
                Reach::Buttons | Reach::Forms => Risk::Button,
            };
            let goes_nowhere = node.is(States::SELECTED)
                || (node.href.is_some()
                    && node.href.as_deref().and_then(|href| href.split('#').next())
                        == here.and_then(|url| url.split('#').next())
                    && node.href.as_deref().map(place) == here.map(place));
            let alone = confidence == Confidence::High || !element.near.is_empty();
            // A counter in a label does not make the control a new one.
            let key = if list.is_some() {
                element.clone()
            } else {
                Element { label: element.label.replace(char::is_numeric, ""), ..element.clone() }
            };
            let room = is_wanted || (!goes_nowhere && spot.offered.len() < MAX_PER_SCREEN);
            if alone && room && !spot.offered.contains(&key) && layout.risk(index) <= most {
                spot.offered.insert(key);
                let address = node
                    .href
                    .as_deref()
                    .filter(|href| !href.ends_with('#') && !href.starts_with("javascript:"))
                    .map(place);
                let below = node.visibility != Visibility::Visible || spot.swipes > 0;
                spot.pending.push(Candidate { element, list, address, wanted: is_wanted, below });
            }
        }
        // What leaves the screen for good is tried last.
        spot.pending.sort_by_key(|candidate| (candidate.leaves(), candidate.element.role != "tab"));
    }

    /// A new sign-in may change what every screen holds.
    pub fn forget_ways(&mut self) {
        for spot in &mut self.spots {
            spot.pending.clear();
            spot.offered.clear();
        }
        self.addresses.clear();
    }

    /// Drops what has become pointless to try, and says whether anything is left on that screen.
    pub fn has_work(&mut self, at: usize) -> bool {
        let Self { spots, tabs, addresses } = self;
        let Spot { pending, row_ends, exits, .. } = &mut spots[at];
        pending.retain(|candidate| {
            let ends = candidate.list.and_then(|list| row_ends.get(&list)).map_or(&[][..], Vec::as_slice);
            let sampled = candidate.address.is_none()
                && ends.iter().enumerate().any(|(index, end)| ends[..index].contains(end));
            let known = tabs.contains_key(&candidate.element)
                || exits.iter().any(|(element, _)| *element == candidate.element)
                || candidate.address.as_ref().is_some_and(|address| addresses.contains(address));
            candidate.wanted || !(sampled || known)
        });
        !pending.is_empty()
    }

    /// Whether anything is left but the ways out of the screen.
    pub fn has_own_work(&mut self, at: usize) -> bool {
        self.has_work(at) && !self.spots[at].pending.iter().all(Candidate::leaves)
    }

    pub fn note_exit(&mut self, from: usize, candidate: &Candidate, to: usize) {
        self.addresses.extend(candidate.address.clone());
        let spot = &mut self.spots[from];
        if let Some(list) = candidate.list {
            spot.row_ends.entry(list).or_default().push(to);
        }
        if candidate.element.role == "tab" {
            self.tabs.insert(candidate.element.clone(), to);
        } else if from != to && !dismisses(&candidate.element.label) {
            spot.exits.push((candidate.element.clone(), to));
        }
    }

    /// The first tap of the shortest known way, and where it should lead.
    pub fn first_tap(&self, from: usize, goal: usize) -> Option<(Element, usize)> {
        let mut first: HashMap<usize, (&Element, usize)> = HashMap::new();
        let mut queue = VecDeque::from([from]);
        while let Some(at) = queue.pop_front() {
            let spot = &self.spots[at];
            let mut tabs: Vec<_> =
                spot.tabs.iter().filter_map(|tab| Some((tab, *self.tabs.get(tab)?))).collect();
            tabs.sort();
            for (element, to) in spot.exits.iter().map(|(element, to)| (element, *to)).chain(tabs) {
                if to != from && !first.contains_key(&to) {
                    first.insert(to, first.get(&at).copied().unwrap_or((element, to)));
                    queue.push_back(to);
                }
            }
        }
        first.get(&goal).map(|&(element, to)| (element.clone(), to))
    }
}
