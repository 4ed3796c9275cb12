//! Which of a record's screens belong to which action, and which text is there only because it was typed.

use std::collections::HashSet;

use tapproof_protocol::{Action, Step};
use tapproof_record::{Entry, Origin, Record};
use tapproof_screen::Screen;

/// Each of the case's actions, with the screens read from then until the next.
pub(super) fn spans(record: &Record) -> Vec<(&Entry, Vec<&Screen>)> {
    let mut spans: Vec<(&Entry, Vec<&Screen>)> = Vec::new();
    for entry in record.own_entries() {
        if let Some((_, screens)) = spans.last_mut() {
            screens.extend(entry.trace.before.as_deref());
        }
        let is_told = match &entry.step {
            Step::Query(_) => false,
            Step::Action(Action::Keyboard { .. }) if entry.origin != Origin::Exact => false,
            _ => entry.trace.dispatched || entry.trace.error.is_none(),
        };
        if is_told {
            spans.push((entry, Vec::new()));
        }
        if let Some((_, screens)) = spans.last_mut() {
            screens.extend(entry.trace.passing.iter().chain(&entry.trace.after).map(AsRef::as_ref));
        }
    }
    if let (Some((_, screens)), Some(end)) = (spans.last_mut(), &record.conclusion) {
        screens.extend(end.passing.iter().chain([&end.screen]).map(AsRef::as_ref));
    }
    spans
}

/// Text stops being merely typed once it has left the screen: if it comes back, the app kept it.
pub(super) fn keep_typed(typed: &mut HashSet<String>, entry: &Entry, rest: &Screen) {
    let in_fields = |screen: &Screen| {
        let fields = screen.nodes().iter().filter(|node| node.is_editable());
        fields.filter_map(|node| node.value.clone()).filter(|value| !value.is_empty()).collect::<HashSet<_>>()
    };
    let now = in_fields(rest);
    match &entry.step {
        Step::Action(action @ (Action::Fill(_) | Action::Type(_))) => {
            typed.extend(now.difference(&entry.trace.before.as_deref().map_or_default(in_fields)).cloned());
            if let Action::Fill(fill) = action {
                typed.extend(fill.text.clone());
            }
        }
        Step::Relaunch {} => typed.clear(),
        _ => {}
    }
    typed.retain(|value| now.contains(value));
}
