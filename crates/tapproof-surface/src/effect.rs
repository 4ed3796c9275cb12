//! What an action did, with fresh refs, so that the next action needs no snapshot.

use std::{
    collections::{HashMap, HashSet},
    fmt,
};

use serde::{Serialize, Serializer};
use tapproof_protocol::{Action, Trace};
use tapproof_screen::{
    Changes, Keyboard, Node, Screen, Visibility,
    text::{Quoted, shorten},
};

use crate::{Listing, listing::Entry, locate::describe};

/// Past these counts, text output gives a number in place of the lines.
const REMOVED_SHOWN: usize = 8;
const OFFSCREEN_SHOWN: usize = 20;
/// Leads the one line of unchanged elements, which are already known and need only their new refs.
const SAME: &str = "same:";
const LABEL_SHOWN: usize = 24;

pub struct Effect<'a> {
    action: &'a Action,
    trace: &'a Trace,
    before: &'a Screen,
    after: Listing,
    changes: Changes,
}

impl<'a> Effect<'a> {
    pub(crate) fn new(action: &'a Action, trace: &'a Trace, before: &'a Screen, after: Listing) -> Self {
        Self { action, trace, before, changes: Changes::between(before, &after.screen), after }
    }

    /// One line, such as `tapped button "Save": changed`.
    pub fn summary(&self) -> String {
        let trace = self.trace;
        let element = trace.element.as_ref().map_or("the screen".to_owned(), describe);
        let (done, skipped) = match self.action {
            Action::Tap(_) => (format!("tapped {element}"), "the element is absent"),
            Action::Fill(fill) if fill.submit => (format!("filled {element} and pressed enter"), ""),
            Action::Fill(fill) if fill.secret.is_some() => (format!("filled {element}"), ""),
            Action::Fill(_) => (format!("filled {element} and read it back"), ""),
            Action::Type(_) => (format!("typed into {element}"), ""),
            Action::Set(_) => (format!("set {element} and read it back"), "it already has that value"),
            Action::Swipe(_) => (format!("swiped {element}"), ""),
            Action::ScrollTo(_) => (format!("scrolled to {element}"), "it is already on screen"),
            Action::Press(press) => (format!("pressed {}", press.key), ""),
            Action::Keyboard { .. } => ("hid the keyboard".to_owned(), "the keyboard is not shown"),
        };
        let done = if trace.error.is_some() { "the input was sent".to_owned() } else { done };
        if trace.skipped {
            return format!("skipped: {skipped}");
        }
        let outcome = match (self.action, trace.changed) {
            (Action::Keyboard { .. }, true) => "the screen changed too",
            (Action::Keyboard { .. }, false) => "nothing else changed",
            (_, true) => "changed",
            (_, false) => "nothing changed",
        };
        format!("{done}: {outcome}{}", if trace.settled { "" } else { ", not settled" })
    }

    fn removed(&self) -> impl Iterator<Item = Entry<'_>> {
        self.changes.removed.iter().map(|&index| Entry {
            index,
            node: &self.before.nodes()[index],
            number: None,
        })
    }

    /// Text that came and went during the action, such as a toast.
    fn passing(&self) -> Vec<&Node> {
        let mut known: HashSet<&str> =
            [self.before, &self.after.screen].iter().flat_map(|s| s.texts().map(|t| t.1)).collect();
        let texts = self
            .trace
            .passing
            .iter()
            .flat_map(|screen| screen.listed().into_iter().map(|at| &screen.nodes()[at]));
        let fresh =
            texts.filter(|node| !node.is_control() && !node.label.is_empty() && known.insert(&node.label));
        // Half of a streamed reply is no news beside the whole.
        fresh.take(64).filter(|node| !self.after.screen.shows(&node.label)).take(3).collect()
    }

    /// The mark of each element worth a line: what is new or changed, what scrolled in, the controls on
    /// screen, and the text that tells like controls apart.
    fn lines(&self) -> Vec<(&'static str, Entry<'_>)> {
        let mut marks: HashMap<usize, &str> = self.changes.added.iter().map(|&index| (index, "+ ")).collect();
        marks.extend(self.changes.updated.iter().map(|pair| (pair.1, "~ ")));
        let offscreen = |node: &Node| node.visibility == Visibility::Offscreen;
        let scrolled_in = |&&(a, b): &&(usize, usize)| {
            offscreen(&self.before.nodes()[a]) && !offscreen(&self.after.screen.nodes()[b])
        };
        marks.extend(self.changes.kept.iter().filter(scrolled_in).map(|pair| (pair.1, "")));

        let entries: Vec<Entry<'_>> = self.after.entries().collect();
        let mut alike: HashMap<&str, usize> = HashMap::new();
        for entry in entries.iter().filter(|entry| entry.node.is_control()) {
            *alike.entry(&entry.node.label).or_default() += 1;
        }
        let nameless = |entry: Option<&Entry<'_>>| {
            entry.is_some_and(|e| {
                e.node.is_control() && (e.node.label.is_empty() || alike[e.node.label.as_str()] > 1)
            })
        };
        let line = |(at, entry): (usize, &Entry<'_>)| {
            let needed = entry.node.is_control()
                || nameless(entries.get(at + 1))
                || nameless(entries.get(at.wrapping_sub(1)));
            marks
                .get(&entry.index)
                .copied()
                .or((needed && !offscreen(entry.node)).then_some(SAME))
                .map(|mark| (mark, at))
        };
        entries.iter().enumerate().filter_map(line).map(|(mark, at)| (mark, entries[at])).collect()
    }
}

impl fmt::Display for Effect<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.summary(), self.trace.action_id)?;
        if self.changes.navigated {
            // Within one site, the path says enough.
            let origin =
                self.before.app.as_deref().filter(|app| Some(*app) == self.after.screen.app.as_deref());
            let heading = self.after.heading();
            write!(
                f,
                "\n{}",
                origin.map_or(heading.clone(), |origin| heading.replacen(&format!("{origin}/"), "/", 1))
            )?;
        } else if self.changes.keyboard {
            write!(
                f,
                "\nkeyboard {}",
                if self.after.screen.keyboard == Keyboard::Shown { "shown" } else { "hidden" }
            )?;
        }
        self.passing().iter().try_for_each(|node| write!(f, "\nin passing: {node}"))?;
        match self.changes.removed.len() {
            count if count > REMOVED_SHOWN => write!(f, "\n- {count} elements")?,
            _ => self.removed().try_for_each(|entry| write!(f, "\n- {}", describe(entry.node)))?,
        }
        let mut offscreen = 0;
        let (same, marked): (Vec<_>, Vec<_>) = self.lines().into_iter().partition(|line| line.0 == SAME);
        for (mark, entry) in marked {
            offscreen += usize::from(entry.node.visibility == Visibility::Offscreen);
            if entry.node.visibility != Visibility::Offscreen || offscreen <= OFFSCREEN_SHOWN {
                write!(f, "\n{mark}{entry:#}")?;
            }
        }
        if offscreen > OFFSCREEN_SHOWN {
            write!(f, "\n+ {} more off screen; `snapshot` lists them", offscreen - OFFSCREEN_SHOWN)?;
        }
        if !same.is_empty() {
            write!(f, "\n{SAME}")?;
        }
        for (_, Entry { node, number, .. }) in same {
            write!(f, " @e{}", number.unwrap_or_default())?;
            match (node.label.as_str(), &node.id) {
                ("", Some(id)) => write!(f, " id={}", Quoted(id))?,
                ("", None) => write!(f, " {}", node.role)?,
                (label, _) => write!(f, " {}", Quoted(&shorten(label, LABEL_SHOWN)))?,
            }
        }
        Ok(())
    }
}

impl Serialize for Effect<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Lists<'a> {
            added: Vec<Entry<'a>>,
            removed: Vec<Entry<'a>>,
            updated: Vec<Entry<'a>>,
            passing: Vec<&'a str>,
            moved: bool,
            navigated: bool,
        }
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        #[expect(clippy::struct_excessive_bools, reason = "these are the keys of the JSON")]
        struct Json<'a> {
            action_id: &'a str,
            dispatched: bool,
            changed: bool,
            settled: bool,
            skipped: bool,
            duration_ms: u64,
            changes: Lists<'a>,
            #[serde(flatten)]
            screen: &'a Listing,
        }
        let entries: HashMap<usize, Entry<'_>> =
            self.after.entries().map(|entry| (entry.index, entry)).collect();
        let changes = Lists {
            added: self.changes.added.iter().filter_map(|index| entries.get(index).copied()).collect(),
            removed: self.removed().collect(),
            updated: self.changes.updated.iter().filter_map(|pair| entries.get(&pair.1).copied()).collect(),
            passing: self.passing().into_iter().map(|node| node.label.as_str()).collect(),
            moved: self.changes.moved,
            navigated: self.changes.navigated,
        };
        let &Trace { ref action_id, dispatched, changed, settled, skipped, duration_ms, .. } = self.trace;
        Json { action_id, dispatched, changed, settled, skipped, duration_ms, changes, screen: &self.after }
            .serialize(serializer)
    }
}
