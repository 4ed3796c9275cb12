//! What to call each screen of a lesson.

use std::collections::{HashMap, HashSet};

use tapproof_screen::text::shorten;

use crate::typed::STAND_IN;
use crate::{AppMap, Element, Identity, Learnt, Lesson, MapScreen, Transition};

const LONGEST: usize = 60;

impl Lesson {
    /// A different name for each screen: the map's where it has the screen.
    pub fn names(&self, map: Option<&AppMap>) -> Vec<String> {
        let screens: Vec<&MapScreen> = map.into_iter().flat_map(AppMap::screens).collect();
        let mut taken = Taken::of(screens.iter().map(|screen| screen.name()));
        let listed = map.map_or_else(|| vec![None; self.screens.len()], |map| map.recognise_all(self));
        let name = |(own, listed): (String, Option<usize>)| {
            listed.map_or_else(|| taken.claim(&own), |at| screens[at].name().to_owned())
        };
        self.own_names().into_iter().zip(listed).map(name).collect()
    }

    /// What a person would call each screen. Two may get one name.
    pub fn own_names(&self) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        let mut entrances: HashMap<usize, (usize, &Element)> = HashMap::new();
        let mut titles = HashSet::new();
        for (index, learnt) in self.screens.iter().enumerate() {
            let entrance = entrances.get(&index).map(|&(from, door)| (names[from].as_str(), door));
            let repeated = !titles.insert(learnt.identity.title());
            let name = match name(learnt, entrance, repeated) {
                _ if !learnt.name.is_empty() => learnt.name.clone(),
                Some(name) => shorten(name.trim(), LONGEST).into_owned(),
                None => if index == 0 { "Start" } else { "Screen" }.to_owned(),
            };
            names.push(name);
            for control in learnt.controls.iter().filter(|control| control.operated.is_some()) {
                for &to in &control.leads_to {
                    entrances.entry(to).or_insert((index, &control.element));
                }
            }
        }
        names
    }
}

/// `entrance` is the name of the first screen that led to it, and what was tapped there. With
/// `repeated`, an earlier screen has its title.
fn name(learnt: &Learnt, entrance: Option<(&str, &Element)>, repeated: bool) -> Option<String> {
    let identity = &learnt.identity;
    let door = entrance.map(|(_, door)| door).filter(|door| !door.is_placeholder() && !door.label.is_empty());
    let path_end = identity.place().rsplit(['/', '.']).find(|part| !part.is_empty() && *part != "*");
    let tab = identity.tab().filter(|tab| !tab.contains(STAND_IN));
    let hint = tab.or(door.map(|door| door.label.as_str())).or(path_end);
    let words =
        identity.title().split_whitespace().filter(|word| !word.contains('#') || word.chars().count() > 3);
    let title = words.collect::<Vec<_>>().join(" ");
    let title = title.split(STAND_IN).next().unwrap_or_default().trim_end_matches([' ', ':', '"', '“', '「']);
    match (entrance, hint) {
        (Some((from, _)), _) if learnt.titled_by_data && !identity.is_dialog() && door.is_none() => {
            Some(format!("{from} item"))
        }
        (_, Some(hint)) if title.is_empty() || (learnt.titled_by_data && door.is_some()) => {
            Some(hint.to_owned())
        }
        (_, Some(hint)) if repeated && hint != title => Some(format!("{title}: {hint}")),
        _ => (!title.is_empty()).then(|| title.to_owned()),
    }
}

/// Whether the name has a word that tapproof would not have given the screen, and so is a person's.
pub(crate) fn is_given(name: &str, identity: &Identity, transitions: &[Transition]) -> bool {
    let ways_in = transitions.iter().filter(|row| row.to == name);
    let ways_in: Vec<String> = ways_in.map(|row| format!("{} {}", row.from, row.plain_action())).collect();
    let own = [identity.title(), identity.tab().unwrap_or_default(), identity.place(), "Start Screen item"];
    let sources = format!("{} {}", own.join(" "), ways_in.join(" "));
    name.split(|c: char| !c.is_alphabetic()).any(|word| !sources.contains(word))
}

/// The names in use, each with the last number that was put after it.
pub(crate) struct Taken(HashMap<String, usize>);

impl Taken {
    pub fn of<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self(names.into_iter().map(|name| (name.to_owned(), 1)).collect())
    }

    /// The name, with a number after it if it is in use.
    pub fn claim(&mut self, name: &str) -> String {
        let mut unused = name.to_owned();
        while self.0.contains_key(&unused) {
            let number = self.0.entry(name.to_owned()).and_modify(|number| *number += 1).or_default();
            unused = format!("{name} ({number})");
        }
        self.0.insert(unused.clone(), 1);
        unused
    }
}
