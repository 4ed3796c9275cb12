//! The agent's latest actions, each with a line on its effect.

use serde::Serialize;
use tapproof_protocol::Gesture;
use tapproof_screen::{Changes, Role, Screen, text::shorten};
use tapproof_surface::{Outcome, Recent};

const NAMED: usize = 3;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Entry {
    id: String,
    step: String,
    gesture: Option<Gesture>,
    end: Option<End>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct End {
    failed: bool,
    changed: bool,
    effect: String,
    duration_ms: u64,
}

/// The entries for `recent`. Effects that `known` has already put into words are not worked out again.
pub(crate) fn entries(recent: Vec<Recent>, known: &[Entry]) -> Vec<Entry> {
    let entry = |Recent { action_id, step, gesture, outcome }| {
        let worded = known.iter().find(|entry| entry.id == action_id).and_then(|entry| entry.end.clone());
        Entry { end: worded.or_else(|| outcome.as_ref().map(end)), id: action_id, step, gesture }
    };
    recent.into_iter().map(entry).collect()
}

fn end(outcome: &Outcome) -> End {
    let effect = match (&outcome.error, &outcome.screens) {
        (Some(error), _) => format!("{}: {}", error.code, shorten(&error.message, 300)),
        _ if outcome.skipped => "Nothing to do".into(),
        (_, Some((before, after))) if outcome.changed => effect(before, after),
        _ => "No change".into(),
    };
    End {
        failed: outcome.error.is_some(),
        changed: outcome.changed,
        effect,
        duration_ms: outcome.duration_ms,
    }
}

fn effect(before: &Screen, after: &Screen) -> String {
    let changes = Changes::between(before, after);
    let mut shown: Vec<_> =
        changes.added.iter().chain(changes.updated.iter().map(|(_, new)| new)).copied().collect();
    shown.sort_by_key(|&index| (after.nodes()[index].role != Role::Heading, index));
    let name = |&index: &usize| {
        let node = &after.nodes()[index];
        let text = node.value.as_deref().filter(|value| !value.is_empty()).unwrap_or(&node.label);
        (!text.is_empty()).then(|| format!("“{}”", shorten(&tapproof_screen::text::fold(text), 40)))
    };
    let names: Vec<_> = shown.iter().filter_map(name).take(NAMED).collect();
    match (names.len(), changes.removed.len()) {
        (0, 0) if changes.moved => "The content moved".into(),
        (0, 0) => "The screen changed".into(),
        (0, 1) => "1 element went".into(),
        (0, gone) => format!("{gone} elements went"),
        (count, _) if shown.len() > count => {
            format!("Shows {} and {} more", names.join(", "), shown.len() - count)
        }
        _ => format!("Shows {}", names.join(", ")),
    }
}
