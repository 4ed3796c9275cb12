//! What the app asks to be shown: rows of parts, with no positions yet.

use crate::app::Event;

/// A control's accessibility id, and the key of its value.
pub(crate) type Id = &'static str;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tone {
    Title,
    Large,
    Body,
    Muted,
    Good,
    Bad,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Look {
    Filled,
    Tinted,
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Entry {
    Line,
    Lines,
    Secret { revealed: bool },
    Digit,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Text(Tone),
    Button(Look),
    /// A button that shows only this symbol.
    Icon(char),
    Link,
    Tab {
        symbol: char,
        selected: bool,
    },
    Field(Entry),
    Switch,
    Checkbox,
    Slider,
    Select(&'static [&'static str]),
    Date,
    Spinner,
    Toast,
    List,
    Card,
    Bar,
    Dialog,
    Keyboard,
    Key,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Part {
    pub kind: Kind,
    pub label: String,
    pub id: Option<Id>,
    pub value: String,
    pub enabled: bool,
    pub tap: Option<Event>,
    pub hold: Option<Event>,
}

impl Part {
    pub fn new(kind: Kind, label: impl Into<String>) -> Self {
        Self {
            kind,
            label: label.into(),
            id: None,
            value: String::new(),
            enabled: true,
            tap: None,
            hold: None,
        }
    }

    pub fn text(tone: Tone, text: impl Into<String>) -> Self {
        Self::new(Kind::Text(tone), text)
    }

    pub fn button(look: Look, label: impl Into<String>, tap: impl Into<Event>) -> Self {
        Self::new(Kind::Button(look), label).on_tap(tap)
    }

    pub fn link(label: impl Into<String>, tap: impl Into<Event>) -> Self {
        Self::new(Kind::Link, label).on_tap(tap)
    }

    pub fn on_tap(self, event: impl Into<Event>) -> Self {
        Self { tap: Some(event.into()), ..self }
    }

    pub fn id(self, id: Id) -> Self {
        Self { id: Some(id), ..self }
    }

    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    pub fn is_on(&self) -> bool {
        self.value == "on"
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Row {
    /// One part across the page.
    Single(Part),
    /// Parts of equal width.
    Columns(Vec<Part>),
    /// A list item: lines of text, with buttons at its end.
    Card(Vec<Part>, Vec<Part>),
}

impl From<Part> for Row {
    fn from(part: Part) -> Self {
        Self::Single(part)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Page {
    pub title: String,
    /// Buttons beside the title.
    pub actions: Vec<Part>,
    pub rows: Vec<Row>,
    /// Pinned to the bottom, where the keyboard covers it.
    pub footer: Option<Part>,
}

impl Page {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    pub fn row(mut self, row: impl Into<Row>) -> Self {
        self.rows.push(row.into());
        self
    }

    pub fn rows<R: Into<Row>>(mut self, rows: impl IntoIterator<Item = R>) -> Self {
        self.rows.extend(rows.into_iter().map(Into::into));
        self
    }

    pub fn action(mut self, action: Part) -> Self {
        self.actions.push(action);
        self
    }

    pub fn footer(self, footer: Part) -> Self {
        Self { footer: Some(footer), ..self }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Dialog {
    pub title: String,
    pub message: String,
    pub buttons: Vec<Part>,
}

impl Dialog {
    pub fn new(title: &str, message: &str, buttons: impl IntoIterator<Item = Part>) -> Self {
        Self { title: title.into(), message: message.into(), buttons: buttons.into_iter().collect() }
    }
}
