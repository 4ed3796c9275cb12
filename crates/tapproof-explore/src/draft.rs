//! Cases for a person to finish: from a description, from a screen, and from what no case covers.

use tapproof_map::{AppMap, Confidence, Crossings, Element, Layout, MapScreen, Names};
use tapproof_protocol::{Code, Query, Result, Step, Wait};
use tapproof_screen::text::fold;
use tapproof_screen::{Conditions, Screen};
use tapproof_suite::{Case, Item, Language};

use crate::Adviser;

/// How many of a screen's elements a draft expects.
const EXPECTED: usize = 3;

/// What drafts are written against.
pub struct Setting<'a> {
    pub map: Option<&'a AppMap>,
    /// Where a case can start: each list of presets, with the name of the screen that follows it.
    pub entrances: Vec<(Vec<String>, String)>,
    pub language: Language,
}

impl Setting<'_> {
    fn say(&self, english: String, japanese: String) -> String {
        if self.language == Language::Japanese { japanese } else { english }
    }

    /// Without a model, the description is the steps, and the expected result is left to its author.
    pub fn from_description(
        &self,
        description: &str,
        adviser: Option<&Adviser>,
        map_text: &str,
    ) -> Result<Vec<Case>> {
        let language = Language::of(description);
        let case = |title: &str, steps: &[String], expected: &[String]| {
            let items = |texts: &[String]| {
                texts
                    .iter()
                    .map(|text| Item::prose(fold(&text.replace('`', "'"))))
                    .filter(|item| !item.text.is_empty())
                    .collect()
            };
            let title = tapproof_screen::text::shorten(&fold(title), 80).into_owned();
            Case { title, steps: items(steps), expected: items(expected), language, ..Case::default() }
        };
        let Some(adviser) = adviser else {
            let steps: Vec<String> = description
                .split_inclusive(['\n', '。'])
                .flat_map(|line| line.split_inclusive(". "))
                .map(str::to_owned)
                .collect();
            return Ok(vec![case(description, &steps, &[])]);
        };
        let outlines = adviser
            .outline(description, map_text)
            .map_err(|error| Code::ModelFailed.error(error.to_string()))?;
        let cases =
            outlines.iter().take(5).map(|outline| case(&outline.title, &outline.steps, &outline.expected));
        let cases: Vec<Case> =
            cases.filter(|case| !case.steps.is_empty() && !case.expected.is_empty()).collect();
        if cases.is_empty() {
            return Err(
                Code::ModelFailed.error("the model drafted no case that has steps and an expected result")
            );
        }
        Ok(cases)
    }

    pub fn from_screen(&self, screen: &Screen) -> Result<Case> {
        let layout = Layout::of(screen);
        let names = Names::of(&layout);
        let title = layout.title().map(|title| layout.label(title));
        let name = self.map.and_then(|map| map.name_of(screen)).map(str::to_owned).or(title.clone());
        let fixed =
            layout.controls().filter(|&index| layout.row(index).is_none()).map(|index| names.plain(index));
        let elements: Vec<Element> =
            fixed.filter(|(_, found)| *found == Confidence::High).map(|(element, _)| element).collect();
        let name = name.unwrap_or_else(|| self.say("this screen".to_owned(), "この画面".to_owned()));
        self.case(&name, title.as_deref(), &elements).ok_or_else(|| {
            Code::TreeUnreadable
                .error("the screen has no title or labelled control that a case could check")
                .next("Open another screen, or run `tapproof qa readiness` to see what to label.")
        })
    }

    /// A case for each screen of the map that no route crosses.
    pub fn from_gaps(&self, crossings: &Crossings) -> Vec<Case> {
        let crossed =
            |screen: &&MapScreen| screen.identity().is_some_and(|identity| crossings.cover(identity));
        let gaps = self.map.into_iter().flat_map(AppMap::screens).filter(|screen| !crossed(screen));
        gaps.filter_map(|screen| {
            let elements: Vec<Element> = screen
                .entries()
                .into_iter()
                .filter(|entry| entry.rating().confidence > Confidence::Low)
                .filter_map(|entry| entry.element)
                .collect();
            // A title with a number or typed text in it is not shown as the map has it.
            let title = screen
                .identity()
                .map(tapproof_map::Identity::title)
                .filter(|title| !title.is_empty() && !title.contains(['#', '⟨']));
            self.case(screen.name(), title, &elements)
        })
        .collect()
    }

    fn case(&self, name: &str, title: Option<&str>, elements: &[Element]) -> Option<Case> {
        let own = |element: &&Element| {
            !element.is_placeholder() && element.near.is_empty() && !element.selector().is_empty()
        };
        let mut elements: Vec<&Element> = elements.iter().filter(own).collect();
        elements.sort_by_key(|element| {
            matches!(element.role.as_str(), "tab" | "link") || tapproof_map::dismisses(&element.label)
        });
        let shown = elements
            .iter()
            .take(EXPECTED)
            .map(|element| Conditions { element: element.selector(), ..Conditions::default() });
        let conditions =
            title.map(|title| Conditions::texts(&[title.to_owned()], &[])).into_iter().chain(shown);
        let expect = |conditions| Step::Query(Query::Expect(Wait { conditions, ..Wait::default() }));
        let expected: Vec<Item> = conditions.filter_map(|conditions| literal(&expect(conditions))).collect();
        let way = self
            .entrances
            .iter()
            .find_map(|(presets, first)| Some((presets.clone(), self.map?.path_between(first, name)?)));
        let known = way.is_some();
        let (presets, path) = way.unwrap_or_default();
        let mut steps: Vec<Item> = path
            .into_iter()
            .flat_map(|hop| reach_and_tap(hop.action))
            .filter_map(|step| literal(&step))
            .collect();
        let plain = name.replace('`', "'").replace("${", "${$}{");
        if steps.is_empty() && known {
            steps.push(Item::exact(Step::Relaunch {}));
        } else if steps.is_empty() {
            steps.push(Item::prose(self.say(format!("Open \"{plain}\"."), format!("「{plain}」を開く。"))));
        }
        let title = self.say(format!("Open {name}"), format!("{name}を開く"));
        (!expected.is_empty()).then(|| Case {
            title,
            steps,
            expected,
            presets,
            language: self.language,
            ..Case::default()
        })
    }
}

/// The map does not say whether an element needs scrolling to, and scrolling to one in view does nothing.
fn reach_and_tap(tap: tapproof_protocol::Action) -> Vec<Step> {
    use tapproof_protocol::{Action, ScrollTo};
    let link =
        tap.element().filter(|element| element.selector.role != Some(tapproof_screen::Role::Tab)).cloned();
    let scroll = link.map(|element| Action::ScrollTo(ScrollTo { element, direction: None }));
    scroll.into_iter().chain([tap]).map(Step::Action).collect()
}

/// The step as an item in which the app's text is never read as a placeholder.
fn literal(step: &Step) -> Option<Item> {
    step.map_text(|text| text.replace("${", "${$}{")).ok().map(Item::exact)
}
