//! A screen with refs, as text and as JSON.

use std::{fmt, sync::Arc};

use serde::{Serialize, Serializer, ser::SerializeMap};
use tapproof_screen::{Keyboard, Node, Screen, States, Visibility, text::Quoted};

use crate::refs::Refs;

/// Some nodes of a screen, each with its ref.
pub struct Listing {
    pub screen: Arc<Screen>,
    nodes: Vec<usize>,
    refs: Vec<u64>,
}

/// One node, with its ref if it has one.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub index: usize,
    pub node: &'a Node,
    pub number: Option<u64>,
}

impl Listing {
    pub(crate) fn new(screen: Arc<Screen>, nodes: Vec<usize>, refs: &mut Refs) -> Self {
        Self { refs: refs.issue(&screen, &nodes), screen, nodes }
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let entry = |(&index, &number): (&usize, &u64)| Entry {
            index,
            node: &self.screen.nodes()[index],
            number: Some(number),
        };
        self.nodes.iter().zip(&self.refs).map(entry)
    }

    /// Where the screen is, and anything unusual about it.
    pub(crate) fn heading(&self) -> String {
        let screen = &self.screen;
        let place =
            screen.location.as_deref().or(screen.app.as_deref()).map(|place| Quoted(place).to_string());
        let notes = [
            (screen.keyboard == Keyboard::Shown, "keyboard shown"),
            (screen.loading, "loading"),
            (screen.is_blank(), "empty"),
            (
                screen.nodes().iter().any(|node| node.visibility == Visibility::Behind),
                "a dialog or overlay hides the rest",
            ),
        ];
        let notes = notes.into_iter().filter(|note| note.0).map(|note| note.1.to_owned());
        format!("screen {}", place.into_iter().chain(notes).collect::<Vec<_>>().join(", "))
    }
}

impl fmt::Display for Entry<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(number) = self.number {
            write!(f, "@e{number} ")?;
        }
        self.node.fmt(f)
    }
}

impl Serialize for Entry<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let node = self.node;
        let mut map = serializer.serialize_map(None)?;
        if let Some(number) = self.number {
            map.serialize_entry("ref", &format_args!("@e{number}"))?;
        }
        map.serialize_entry("role", &node.role)?;
        map.serialize_entry("label", &node.label)?;
        map.serialize_entry(
            "value",
            &if node.is(States::FILLED) { Some("••••") } else { node.value.as_deref() },
        )?;
        map.serialize_entry("id", &node.id)?;
        map.serialize_entry("bounds", &node.bounds)?;
        map.serialize_entry("states", &node.state_words().collect::<Vec<_>>())?;
        map.serialize_entry("depth", &node.depth)?;
        if !node.options.is_empty() {
            map.serialize_entry("options", &node.options)?;
        }
        map.end()
    }
}

/// A heading, then a line per element, indented under the listed elements that hold it.
impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.heading())?;
        let mut open: Vec<usize> = Vec::new();
        let parents = self.screen.parents();
        for entry in self.entries() {
            // Nodes come in pre-order, so an ancestor is found before the climb passes its index.
            let mut above = parents[entry.index];
            while let Some(&top) = open.last() {
                above = std::iter::successors(above, |&at| parents[at]).find(|&at| at <= top);
                if above == Some(top) {
                    break;
                }
                open.pop();
            }
            write!(f, "\n{:indent$}{entry}", "", indent = open.len().min(20))?;
            open.push(entry.index);
        }
        Ok(())
    }
}

impl Serialize for Listing {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("foregroundApp", &self.screen.app)?;
        map.serialize_entry("location", &self.screen.location)?;
        map.serialize_entry("keyboard", &self.screen.keyboard)?;
        map.serialize_entry("viewport", &self.screen.viewport)?;
        map.serialize_entry("elements", &self.entries().collect::<Vec<_>>())?;
        map.end()
    }
}
