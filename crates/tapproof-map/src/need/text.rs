//! A need as one line of a route.

use std::fmt;

use tapproof_screen::{Keyboard, LabelMatch};

use super::Need;
use crate::Element;
use crate::quote::{quote, unquote};

const WAYS_TO_PICK: [(Option<LabelMatch>, &str); 3] =
    [(None, ""), (Some(LabelMatch::Prefix), ", by its start"), (Some(LabelMatch::Contains), ", by a part")];

impl Need {
    pub fn read(line: &str) -> Option<Self> {
        let hex = |text: &str| u32::from_str_radix(text.trim(), 16).ok();
        let (verb, rest) = line.split_once(' ')?;
        match verb {
            "uses" => {
                let (element, rest) = Element::read(rest)?;
                let detail = |name: &str| rest.split(", ").find_map(|part| part.strip_prefix(name));
                let twins = detail("one of ").map_or(Some(1), |count| count.parse().ok())?;
                let option = detail("option ").map_or(Some(None), |option| hex(option).map(Some))?;
                Some(Self::Uses { element, twins, option, scrolled: detail("scrolled to").is_some() })
            }
            "picks" => {
                let (sought, rest) = Element::read(rest)?;
                let (by, _) = WAYS_TO_PICK.into_iter().find(|(_, words)| *words == rest)?;
                Some(Self::Picks { sought, by })
            }
            "checks" => {
                let (element, rest) = Element::read(rest)?;
                Some(Self::Checks { element, state: hex(rest.strip_prefix(", state ")?)? })
            }
            "lacks" => {
                let (length, text) = rest.strip_prefix("text ")?.split_once(':')?;
                Some(Self::Lacks {
                    length: length.parse().ok().filter(|&length| length > 0)?,
                    text: hex(text)?,
                })
            }
            "reads" => hex(rest.strip_prefix("everything, state ")?).map(Self::Reads),
            "in" => unquote(rest.strip_prefix("app ")?).map(|(app, _)| Self::App(app)),
            "keyboard" if rest == "shown" => Some(Self::Keyboard(Keyboard::Shown)),
            "keyboard" if rest == "hidden" => Some(Self::Keyboard(Keyboard::Hidden)),
            _ => None,
        }
    }
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Uses { element, twins, option, scrolled } => {
                write!(f, "uses {element}")?;
                if *twins > 1 {
                    write!(f, ", one of {twins}")?;
                }
                option.iter().try_for_each(|option| write!(f, ", option {option:08x}"))?;
                f.write_str(if *scrolled { ", scrolled to" } else { "" })
            }
            Self::Picks { sought, by } => {
                let words =
                    WAYS_TO_PICK.into_iter().find(|(way, _)| way == by).map_or("", |(_, words)| words);
                write!(f, "picks {sought}{words}")
            }
            Self::App(app) => write!(f, "in app {}", quote(app)),
            Self::Keyboard(Keyboard::Shown) => f.write_str("keyboard shown"),
            Self::Keyboard(_) => f.write_str("keyboard hidden"),
            Self::Checks { element, state } => write!(f, "checks {element}, state {state:08x}"),
            Self::Lacks { length, text } => write!(f, "lacks text {length}:{text:08x}"),
            Self::Reads(state) => write!(f, "reads everything, state {state:08x}"),
        }
    }
}
