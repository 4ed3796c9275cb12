//! Cases that would have passed had the app done nothing.

use std::collections::HashSet;

use tapproof_protocol::{Action, Step, Trace, Wait};
use tapproof_record::{Entry, Record};
use tapproof_screen::{
    Changes, Conditions, Screen, States,
    text::{Quoted, fold},
};

use crate::finding::Finding;

const ADVICE: &str = "Put ${UNIQUE} in the text, or start the case with `reset: data`.";

/// Why the case proves nothing, if that is so.
pub(crate) fn reason(record: &Record, prose: &[Finding]) -> Option<String> {
    let sought = typed_and_sought(record, prose);
    let first_input = record.own_entries().find(|entry| entry.trace.dispatched);
    let mut starts = record.first.iter().chain(first_input.and_then(|entry| entry.trace.before.as_ref()));
    if prose.iter().all(|finding| finding.grounds.held_at_first)
        && starts.any(|screen| all_hold(record, screen))
    {
        let held = "The case proves nothing: its expected results held before the first step";
        if let Some(entry) = idle_step(record) {
            return Some(format!("{held}, and `{}` had no effect. {ADVICE}", entry.step));
        }
        if let Some((_, text)) = sought.first() {
            return Some(format!("{held}, and it looks for {}, which it typed. {ADVICE}", Quoted(text)));
        }
    }
    // A form often has a screen of its own, so the list was last seen before the first step, or after it.
    let end = &record.conclusion.as_ref()?.screen;
    let (_, text) = sought.iter().find(|(typed_at, text)| {
        let earlier = record.entries[..=*typed_at].iter().filter_map(|entry| entry.trace.before.as_ref());
        let showings = end.holding(text).count();
        let mut lists = earlier.filter(|screen| screen.holding(text).count() >= showings.max(1));
        lists.any(|screen| is_within(screen, end))
    })?;
    Some(format!(
        "The case proves nothing: {} was shown before the case typed it, and no more often after. {ADVICE}",
        Quoted(text)
    ))
}

fn all_hold(record: &Record, screen: &Screen) -> bool {
    // What is `--seen` has appeared anew, so it did not hold before.
    let holds = |wait: &Wait| !wait.seen && wait.conditions.hold(screen);
    record.expected.iter().all(|item| item.exact.as_ref().is_none_or(holds))
}

/// A step that should have done something and did not.
fn idle_step(record: &Record) -> Option<&Entry> {
    let nothing_happened = !record.own_entries().any(|entry| entry.trace.changed);
    record.own_entries().find(|entry| {
        let action = match &entry.step {
            Step::Action(action) => action,
            Step::OpenUrl { .. } => return is_ignored_link(&entry.trace),
            _ => return false,
        };
        let may_idle = match action {
            Action::Keyboard { .. } | Action::ScrollTo(_) => true,
            Action::Tap(_) if entry.trace.skipped => !nothing_happened,
            _ => action.expectation().is_some_and(|expected| expected.expect_no_change),
        };
        !may_idle && !entry.trace.changed && entry.trace.error.is_none()
    })
}

/// A browser always loads the page, which is an effect. An app may drop a deep link without a sign.
fn is_ignored_link(trace: &Trace) -> bool {
    let (Some(before), Some(after)) = (&trace.before, &trace.after) else { return false };
    let is_web = after.app.as_ref().is_some_and(|app| app.contains("://"));
    !is_web && trace.error.is_none() && !Changes::between(before, after).is_effect()
}

/// Each text that an expected result looks for and a step typed, with the index of that step's entry.
fn typed_and_sought<'a>(record: &'a Record, prose: &'a [Finding]) -> Vec<(usize, &'a str)> {
    let own = record.entries.iter().enumerate().filter(|(_, entry)| entry.preset.is_none());
    let typed = own.filter_map(|(at, entry)| match &entry.step {
        Step::Action(Action::Fill(fill)) => Some((at, fold(fill.text.as_ref()?))),
        Step::Action(Action::Type(keys)) => Some((at, fold(&keys.text))),
        _ => None,
    });
    let typed: Vec<_> = typed.filter(|(_, text)| !text.trim().is_empty()).collect();
    // What is `--seen` counts too: an old row appears anew whenever its list comes back.
    let waits = record.expected.iter().filter_map(|item| item.exact.as_ref());
    let typed_at = |text: &str| {
        let text = fold(text);
        typed.iter().find(|(_, typed)| typed.contains(&*text) || text.contains(&**typed)).map(|(at, _)| *at)
    };
    // A judge also cites headings and counts, which a short typed text would match by chance.
    let cited = prose.iter().flat_map(|finding| &finding.grounds.texts).map(String::as_str);
    let cited = cited.filter(|text| typed.iter().any(|(_, typed)| *typed == fold(text)));
    waits
        .flat_map(|wait| looked_for(&wait.conditions))
        .chain(cited)
        .filter_map(|text| Some((typed_at(text)?, text)))
        .collect()
}

fn looked_for(conditions: &Conditions) -> impl Iterator<Item = &str> {
    let present = !conditions.gone && conditions.count != Some(0);
    let element = conditions.element.label.iter().chain(&conditions.value).filter(move |_| present);
    conditions.text.iter().chain(element).map(String::as_str).filter(|text| !text.is_empty())
}

/// Whether `later` still shows all that `earlier` did, as a list does and the result of a search does not.
fn is_within(earlier: &Screen, later: &Screen) -> bool {
    let shown: HashSet<_> = later.texts().map(|(_, text)| text).collect();
    earlier.texts().all(|(index, text)| earlier.nodes()[index].is(States::AMBIENT) || shown.contains(text))
}
