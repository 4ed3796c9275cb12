//! Keeps what a suite types out of the map where no typing precedes it: the app may show it to a
//! later case, or to a later run.

use std::collections::BTreeMap;

use aho_corasick::AhoCorasick;
use tapproof_protocol::{Action, Step};
use tapproof_screen::text::fold;

use crate::layout::without_numbers;
use crate::typed::stand_in;
use crate::vocabulary::searches;
use crate::{Element, Lesson};

/// Shorter text is too often the app's own as well.
const SHORTEST: usize = 8;
/// Stands for any value of `${UNIQUE}`.
const RANDOM: char = '§';

/// The shape of each text that steps put into fields, with its stand-in.
#[derive(Clone, Debug, Default)]
pub struct Entered(BTreeMap<String, String>);

impl Entered {
    /// Takes a step whose variables are expanded.
    pub fn note(&mut self, step: &Step) {
        let Step::Action(action) = step else { return };
        let texts = match action {
            Action::Fill(fill) => [fill.text.as_deref(), fill.expect_value.as_deref()],
            Action::Type(keys) => [Some(keys.text.as_str()), None],
            // An option is one of the app's own words, and a date is not.
            Action::Set(set) => [set.value.as_deref().filter(|value| value.contains(char::is_numeric)), None],
            _ => return,
        };
        let selector = action.element().map(|element| &element.selector);
        let field = selector.and_then(|selector| selector.label.as_deref().or(selector.id.as_deref()));
        // People search for the app's own words, too.
        if field.is_some_and(searches) {
            return;
        }
        for line in texts.into_iter().flatten().flat_map(str::lines) {
            // Titles are kept without their numbers.
            let title = Some(without_numbers(line)).filter(|title| title.contains(char::is_alphabetic));
            for shape in title.as_deref().into_iter().chain([line]).map(shape) {
                if shape.len() >= SHORTEST || shape.contains(RANDOM) {
                    self.0.entry(shape).or_insert_with(|| stand_in(field.unwrap_or("text")));
                }
            }
        }
    }
}

/// The text's words in lower case, with each long run of consonants and digits as [`RANDOM`].
fn shape(text: &str) -> String {
    let text = fold(text).to_lowercase();
    let words: Vec<&str> =
        text.split(|c: char| !c.is_alphanumeric() && c != '#').filter(|word| !word.is_empty()).collect();
    let chars: Vec<char> = words.join(" ").chars().collect();
    let drawn = |c: &char| *c == '#' || (c.is_ascii_alphanumeric() && !"aeiouyl".contains(*c));
    let runs = chars.chunk_by(|a, b| drawn(a) && drawn(b)).flat_map(|run| {
        let length = run.len() + run.iter().filter(|&&c| c == '#').count();
        if length >= SHORTEST && run.iter().any(char::is_ascii_alphabetic) { &[RANDOM] } else { run }
    });
    runs.collect()
}

impl Lesson {
    /// Puts a stand-in for each label and title that holds entered text.
    pub fn withhold(&mut self, entered: &Entered) {
        let (shapes, stand_ins): (Vec<&String>, Vec<&String>) = entered.0.iter().unzip();
        let Some(finder) = AhoCorasick::new(&shapes).ok().filter(|_| !shapes.is_empty()) else { return };
        let holds = |text: &str| finder.find(&shape(text)).map(|found| stand_ins[found.pattern()].as_str());
        let mask = |element: &mut Element| {
            for text in [&mut element.label, &mut element.near] {
                holds(text).inspect(|stand_in| (*stand_in).clone_into(text));
            }
            if holds(&element.id).is_some() {
                element.id.clear();
            }
        };
        let mut all = std::mem::take(self);
        for learnt in &mut all.screens {
            learnt.identity.withhold(holds);
            for control in &mut learnt.controls {
                mask(&mut control.element);
                control.data |= control.operated.is_none() && control.element.is_placeholder();
            }
            learnt.headings.retain(|heading| holds(&heading.label).is_none());
            learnt.busy.retain(|busy| holds(&busy.label).is_none());
            learnt.pitfalls.retain(|pitfall| holds(pitfall).is_none());
        }
        // Screens and controls that differed only by such text are one now.
        self.absorb(all);
    }
}
