//! Replaces a field's text by writing its value. Keys follow the Mac's layout and are autocorrected, and iOS
//! refuses or alters a paste.

use std::{thread, time::Duration};

use tapproof_protocol::{Code, Deadline, Error, Result};
use tapproof_screen::{Node, Point, States, text::Quoted};
use tapproof_surface::Aim;

use crate::{
    client::if_readable,
    driver::{Reading, Simulator},
    hid,
    placeholder::FieldKey,
};

/// How long a field gets to take the focus and come to rest, or to show a change.
const PATIENCE: Duration = Duration::from_millis(1500);
const BETWEEN_READS: Duration = Duration::from_millis(40);

impl Reading {
    fn field(&self, key: &FieldKey) -> Option<usize> {
        self.fields.iter().find(|(_, found)| found == key).map(|(index, _)| *index)
    }
}

impl Simulator {
    pub(crate) fn fill(&self, node: &Node, at: Point, text: &str, deadline: Deadline) -> Result<()> {
        let before = self.latest(deadline)?;
        let index = before.tree.index(node);
        let (_, key) = (before.fields.iter().find(|(field, _)| Some(*field) == index))
            .ok_or_else(|| Code::NotEditable.error("the element is not a text field"))?;
        if !node.is(States::SECURE) && self.placeholders.lock().of(key) == Some(text) {
            let message =
                "the text is the field's placeholder, so iOS reports it no differently from an empty field";
            return Err(Code::Unsupported.error(message).next("Fill in other text."));
        }
        let mut at = Some(self.place(at, deadline)?);
        if let Some(point) = at.filter(|_| !node.is(States::FOCUSED)) {
            self.play(hid::touch(point, hid::TAP), deadline)?;
            // The keyboard may move the field, and a write goes to whatever is at its point.
            let (after, index) = self.await_focus(key, deadline)?;
            at = match self.aim_at(&after.tree, index, deadline)? {
                Aim::At(point) => Some(point.into()),
                _ if after.tree.nodes[index].is(States::FOCUSED) => None,
                _ => return Err(not_written("it is covered and lacks the focus")),
            };
        }
        match at {
            Some(at) => self.write(at, text, deadline)?,
            None => self.retype(text, deadline)?,
        }
        if text.is_empty() && !node.is(States::SECURE | States::MULTILINE) {
            self.recognise_placeholder(key, deadline)?;
        }
        Ok(())
    }

    /// Types text that holds a character with no key, by writing it after the focused field's own.
    pub(crate) fn append(&self, text: &str, keyless: char, deadline: Deadline) -> Result<()> {
        let Reading { tree, fields } = self.look(deadline)?;
        if let Some((index, key)) = fields.iter().rfind(|(index, _)| tree.nodes[*index].is(States::FOCUSED))
            && let Node { value: Some(old), states, .. } = &tree.nodes[*index]
            && !states.contains(States::SECURE)
            && (states.contains(States::MULTILINE) || !text.contains(['\n', '\t']))
            // Text that may be a placeholder must not become part of the value.
            && (old.is_empty() || states.contains(States::MULTILINE) || self.placeholders.lock().of(key).is_some())
            && let Aim::At(at) = self.aim_at(&tree, *index, deadline)?
        {
            return self.write(self.place(at, deadline)?, &format!("{old}{text}"), deadline);
        }
        let message = format!("the Simulator has no key for {}", Quoted(&keyless.to_string()));
        Err(Code::Unsupported.error(message).next("Use `fill`, which takes any text."))
    }

    fn await_focus(&self, key: &FieldKey, deadline: Deadline) -> Result<(Reading, usize)> {
        let mut last = None;
        let found = self.watch_field(key, deadline, |reading, field| {
            let now = Some((field.bounds, reading.tree.keyboard));
            field.is(States::FOCUSED) && std::mem::replace(&mut last, now) == now
        })?;
        found.ok_or_else(|| not_written("it then left the screen"))
    }

    /// Reads until the field is `done` or patience ends, and gives the last read if the field is in it.
    fn watch_field(
        &self,
        key: &FieldKey,
        deadline: Deadline,
        mut done: impl FnMut(&Reading, &Node) -> bool,
    ) -> Result<Option<(Reading, usize)>> {
        let patience = deadline.within(PATIENCE);
        loop {
            let found =
                if_readable(self.look(deadline))?.and_then(|read| read.field(key).map(|index| (read, index)));
            if found.as_ref().is_some_and(|(read, index)| done(read, &read.tree.nodes[*index]))
                || patience.passed()
            {
                return Ok(found);
            }
            thread::sleep(BETWEEN_READS);
        }
    }

    /// For a focused field that its own keyboard hides, where no write can reach it.
    fn retype(&self, text: &str, deadline: Deadline) -> Result<()> {
        let keys = hid::typing(text).ok().filter(|_| !text.contains(['\n', '\t']));
        let keys = keys.ok_or_else(|| {
            not_written("the keyboard now covers it").next("Hide the keyboard, then fill again.")
        })?;
        self.play([hid::select_all(), hid::key(hid::BACKSPACE), keys].concat(), deadline)
    }

    /// A cleared field that still reports text either shows a placeholder that the Simulator would not name,
    /// or was not cleared. A typed digit replaces a placeholder but joins real text, so one is typed and deleted.
    fn recognise_placeholder(&self, key: &FieldKey, deadline: Deadline) -> Result<()> {
        const PROBE: &str = "1";
        let value = |found: Option<(Reading, usize)>| {
            found.and_then(|(read, index)| {
                Some(&read.tree.nodes[index]).filter(|field| field.is(States::FOCUSED))?.value.clone()
            })
        };
        if self.placeholders.lock().of(key).is_some() {
            return Ok(());
        }
        let shown = value(self.watch_field(key, deadline, |_, field| field.value.as_deref() == Some(""))?);
        // A field that formats numbers would turn its real "0" and the digit into the digit alone.
        let Some(shown) = shown.filter(|shown| !shown.is_empty() && shown.parse::<f64>().is_err()) else {
            return Ok(());
        };
        self.play(hid::typing(PROBE).unwrap_or_default(), deadline)?;
        let probed = value(self.watch_field(key, deadline, |_, field| field.value.as_ref() != Some(&shown))?);
        if probed.as_ref() != Some(&shown) {
            self.play(hid::key(hid::BACKSPACE), deadline)?;
        }
        if probed.as_deref() == Some(PROBE) {
            self.placeholders.lock().learn(key.clone(), shown);
        }
        Ok(())
    }
}

fn not_written(why: &str) -> Error {
    Code::ElementCovered
        .error(format!("the field was tapped, but no text was written: {why}"))
        .next("Run `tapproof app snapshot`, and fill the field that it shows.")
}
