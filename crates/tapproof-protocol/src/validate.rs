//! What the grammar of flags alone lets through, and the verbs still refuse.

use crate::{Action, Code, Element, Expectation, Fill, Query, Result, Set};

/// The longest text that `fill`, `type` and `set` take, in bytes.
const MAX_TEXT: usize = 1 << 20;

impl Element {
    /// With a selector or coordinates, the first word after the verb is the verb's text and not a ref.
    fn yield_word(&mut self, text: &mut Option<String>) {
        if text.is_none() && (!self.selector.is_empty() || self.at.is_some()) {
            *text = self.reference.take();
        }
    }

    fn flaw(&self) -> Option<&'static str> {
        let ways = [self.reference.is_some(), !self.selector.is_empty(), self.at.is_some()];
        match ways.into_iter().filter(|&way| way).count() {
            0 => Some("name the element with --label TEXT, --id ID, a ref such as @e3, or --at X,Y"),
            2.. => Some("name the element in one way only, and put text that has spaces in quotes"),
            _ if self.reference.is_some() && self.ref_number().is_none() => {
                Some("a ref looks like @e3; to address an element by its text, use --label TEXT")
            }
            _ if self.selector.is_empty() && self.selector.near.is_some() => {
                Some("--near needs --label or --role")
            }
            _ => None,
        }
    }
}

impl Action {
    /// Finishes parsing: sorts the bare words into ref and text, and refuses what the flags alone let through.
    pub fn checked(mut self) -> Result<Self> {
        match &mut self {
            Self::Fill(Fill { element, text, .. }) | Self::Set(Set { element, value: text }) => {
                element.yield_word(text);
            }
            _ => {}
        }
        let text = match &self {
            Self::Fill(Fill { text, .. }) | Self::Set(Set { value: text, .. }) => text.as_deref(),
            Self::Type(keys) => Some(keys.text.as_str()),
            _ => None,
        };
        if text.is_some_and(|text| text.len() > MAX_TEXT) {
            return Err(Code::TooLarge.error("the text is longer than 1 MiB"));
        }
        let element = match &self {
            Self::Swipe(_) | Self::Type(_) | Self::Press(_) | Self::Keyboard { .. } => {
                self.element().and_then(Element::flaw)
            }
            _ => self.element().unwrap_or(&Element::default()).flaw(),
        };
        let own = match &self {
            Self::Fill(fill) if fill.text.is_some() == fill.secret.is_some() => {
                Some("give either the text to fill in (\"\" clears the field) or --secret NAME")
            }
            Self::Fill(fill) if !fill.submit && fill.expectation != Expectation::default() => {
                Some("fill takes expectations only with --submit; add it, or follow the fill with `expect`")
            }
            Self::Set(Set { value: None, .. }) => Some("give the value to set"),
            Self::Type(keys) if keys.text.is_empty() => Some("give the text to type"),
            Self::ScrollTo(scroll) if scroll.element.at.is_some() => {
                Some("scroll-to needs an element, not --at")
            }
            _ => None,
        };
        let expectation = self.expectation().and_then(Expectation::conditions).and_then(|c| c.flaw());
        element.or(own).or(expectation).map_or(Ok(self), |flaw| Err(Code::BadUsage.error(flaw)))
    }
}

impl Query {
    /// Finishes parsing: refuses conditions that mean nothing or could never fail.
    pub fn checked(self) -> Result<Self> {
        let flaw = self.wait().and_then(|wait| {
            let seen_absent = wait.seen && wait.conditions.is_negative();
            wait.conditions
                .flaw()
                .or(seen_absent.then_some("--seen goes with things that appear, not with absences"))
        });
        flaw.map_or(Ok(self), |flaw| Err(Code::BadUsage.error(flaw)))
    }
}
