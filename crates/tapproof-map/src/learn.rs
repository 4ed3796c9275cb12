//! Draws a lesson from a walk.

use std::collections::{HashMap, HashSet};

use tapproof_screen::{Role, States};

use crate::deed::Deed;
use crate::layout::without_numbers;
use crate::lesson::{Control, Learnt, Lesson, extend};
use crate::typed::STAND_IN;
use crate::walk::View;
use crate::{AppMap, Confidence, Element, Layout, Names, Risk, Walk, place};

/// The label of a control that is one of many rows of data.
const ANY_ROW: &str = "⟨row⟩";
/// The most controls that one screen adds to a lesson.
const MAX_CONTROLS: usize = 500;

impl Lesson {
    /// Adds what `walk` shows. `map` is the map as the run found it, from which a failure demotes.
    pub fn learn(&mut self, walk: &Walk, case: Option<&str>, map: Option<&AppMap>) {
        let mut places = HashMap::new();
        let layouts: Vec<Layout> = walk.views.iter().map(|view| Layout::of(&view.screen)).collect();
        let names: Vec<Names> = layouts.iter().map(Names::of).collect();
        for (index, (view, layout)) in walk.views.iter().zip(&layouts).enumerate() {
            let place =
                if view.passing { self.find(&view.identity) } else { Some(self.place(&view.identity)) };
            let Some(place) = place else { continue };
            let learnt = &mut self.screens[place];
            let busy = layout
                .listed
                .iter()
                .filter(|&&index| layout.node(index).is_spinner() && !layout.label(index).is_empty());
            extend(&mut learnt.busy, busy.map(|&index| text(layout, index)));
            if !view.passing {
                learnt.look(view, layout, &names[index]);
                learnt.cases.extend(case.map(str::to_owned));
                places.insert(index, place);
            }
        }
        let leads_to =
            |deed: &Deed| places.get(&deed.to?).copied().filter(|to| Some(to) != places.get(&deed.on));
        // Rows with different labels that open one screen are data, however they are spelt.
        let mut rows: HashMap<_, HashSet<&Element>> = HashMap::new();
        let in_row = |deed: &Deed| deed.node.is_some_and(|node| layouts[deed.on].row(node).is_some());
        for deed in walk.deeds.iter().filter(|deed| in_row(deed) && deed.element.near.is_empty()) {
            rows.entry((places.get(&deed.on), leads_to(deed), &deed.element.role))
                .or_default()
                .insert(&deed.element);
        }
        for deed in &walk.deeds {
            let Some(&on) = places.get(&deed.on) else { continue };
            let to = leads_to(deed);
            let identity = &walk.views[deed.on].identity;
            // Only a failure is rated by what the map said.
            let listed = map.filter(|_| deed.worked.is_none() || deed.node.is_none()).and_then(|map| {
                let entries = map.recognise(identity, &self.screens[on].labels())?.entries();
                entries.into_iter().find(|entry| entry.is(&deed.element))
            });
            let Some(mut control) = operated(deed, &names[deed.on], listed.as_ref()) else { continue };
            let opens_record = to.is_some_and(|to| {
                self.screens[to].identity.place().contains('*') && !identity.place().contains('*')
            });
            let repeats = to.is_some()
                && rows.get(&(Some(&on), to, &deed.element.role)).is_some_and(|labels| labels.len() > 1);
            if in_row(deed) && (opens_record || repeats || control.element.is_placeholder()) {
                let element = &mut control.element;
                let varying =
                    if control.findable == Confidence::Med { &mut element.near } else { &mut element.label };
                let names_it = to.filter(|&to| self.screens[to].identity.title() == without_numbers(varying));
                if let Some(to) = names_it {
                    self.screens[to].titled_by_data = true;
                }
                ANY_ROW.clone_into(varying);
                element.id.clear();
            }
            control.leads_to.extend(to);
            control.traceable = to.is_some_and(|to| self.screens[to].identity.is_named());
            self.screens[on].note(control);
        }
        self.follow_addresses();
    }

    /// A link that was never tapped still says where it goes.
    fn follow_addresses(&mut self) {
        let mut by_place: HashMap<String, Option<usize>> = HashMap::new();
        for (index, learnt) in
            self.screens.iter().enumerate().filter(|(_, learnt)| !learnt.identity.place().is_empty())
        {
            by_place
                .entry(learnt.identity.place().to_owned())
                .and_modify(|only| *only = None)
                .or_insert(Some(index));
        }
        for (index, learnt) in self.screens.iter_mut().enumerate() {
            for control in learnt
                .controls
                .iter_mut()
                .filter(|control| control.operated.is_none() && control.leads_to.is_empty())
            {
                control
                    .leads_to
                    .extend(by_place.get(&control.address).copied().flatten().filter(|&to| to != index));
            }
        }
    }
}

fn operated(deed: &Deed, names: &Names, listed: Option<&crate::Entry>) -> Option<Control> {
    let mut control = match deed.node {
        Some(node) => Control::seen(deed.element.clone(), names.plain(node).1),
        // What was never on this screen is a fault of the case, not knowledge of the app.
        None => Control::seen(listed?.element.clone()?, Confidence::High),
    };
    let before = listed.map_or(control.findable, |entry| entry.rating().confidence);
    control.operated = Some(deed.worked.unwrap_or(before.demoted()));
    control.effect = deed.effect;
    control.way = deed.way;
    Some(control)
}

fn text(layout: &Layout, index: usize) -> Element {
    Element {
        role: layout.node(index).role.to_string(),
        label: without_numbers(&layout.label(index)),
        ..Element::default()
    }
}

impl Learnt {
    /// Notes the elements of one view.
    fn look(&mut self, view: &View, layout: &Layout, names: &Names) {
        if self.picture.is_none() {
            self.picture.clone_from(&view.picture);
        }
        let title =
            layout.title().map(|title| text(layout, title)).filter(|title| !title.label.contains(STAND_IN));
        if self.titled_by_data {
            self.headings.clear();
        } else if self.headings.is_empty() {
            self.headings.extend(title);
        }
        let mut kinds_of_row = HashSet::new();
        let mut unlabelled: HashMap<_, usize> = HashMap::new();
        for index in layout.controls().take(20 * MAX_CONTROLS) {
            let (mut element, findable) = names.plain(index);
            let in_row = layout.row(index).is_some();
            if let Some((x, _)) = element.at {
                // Scrolling moves it, so it is the one known by its column and its place in that.
                let above = unlabelled.entry((element.role.clone(), x)).or_default();
                let column = self.controls.iter().map(|control| &control.element);
                let known = column
                    .filter(|known| {
                        known.role == element.role && known.at.is_some_and(|(known, _)| known == x)
                    })
                    .count();
                *above += 1;
                if known >= if in_row { 1 } else { *above } {
                    continue;
                }
            }
            let numbered = element.label.contains(char::is_numeric) && findable == Confidence::High;
            let data = (in_row && findable == Confidence::High)
                || element.is_placeholder()
                || layout.node(index).is(States::AMBIENT);
            if data && in_row && layout.node(index).role != Role::Tab {
                // A few rows speak for a list; the rest would only outweigh the screen.
                if !kinds_of_row.insert((layout.list(index), element.role.clone())) {
                    continue;
                }
                element = Element { role: element.role, label: ANY_ROW.to_owned(), ..Element::default() };
            }
            let counted =
                |known: &Control| without_numbers(&known.element.label) == without_numbers(&element.label);
            if self.controls.len() < MAX_CONTROLS && !(numbered && self.controls.iter().any(counted)) {
                let beside = if findable == Confidence::Low && !in_row {
                    neighbour(layout, index)
                } else {
                    String::new()
                };
                let href = layout
                    .node(index)
                    .href
                    .as_deref()
                    .filter(|href| !href.contains('?') && !data && findable == Confidence::High);
                let address = href.filter(|_| layout.risk(index) == Risk::Navigates).map_or_default(place);
                self.note(Control { data, beside, address, ..Control::seen(element, findable) });
            }
        }
    }
}

/// The closest fixed text.
fn neighbour(layout: &Layout, index: usize) -> String {
    let centre = layout.node(index).bounds.center();
    let distance = |&other: &usize| {
        let other = layout.node(other).bounds.center();
        ((other.x - centre.x).abs() / 8.0 + (other.y - centre.y).abs()) as u64
    };
    let texts = layout
        .listed
        .iter()
        .copied()
        .filter(|&other| layout.is_fixed(other) && !layout.node(other).label.is_empty());
    texts.min_by_key(distance).map_or_default(|other| layout.label(other))
}
