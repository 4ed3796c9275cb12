//! Exact expected results, decided by code on the record's own screens.

use tapproof_protocol::{Conclusion, Query, Step, Wait};
use tapproof_record::{ItemReport, ItemVerdict, Record};
use tapproof_screen::{Conditions, Screen, Selector, text::Quoted};

use crate::{
    finding::{Finding, quote},
    foreground::has_left_the_app,
};

/// The first screen since the case's first input that shows what the one before it did not.
pub fn newly_seen<'a>(record: &'a Record, conditions: &Conditions) -> Option<&'a Screen> {
    let showings =
        |screen: &Screen| if conditions.hold(screen) { conditions.evidence(screen).len().max(1) } else { 0 };
    let input = record.own_entries().find(|entry| entry.trace.dispatched)?;
    let mut previous = showings(input.trace.before.as_ref().or(record.first.as_ref())?);
    let found = record.screens_after_first_step().find(|screen| {
        let now = showings(screen);
        now > std::mem::replace(&mut previous, now)
    });
    found.map(AsRef::as_ref)
}

/// A finding for each exact expected result, and `None` for each prose one.
pub(crate) fn findings(record: &Record) -> Vec<Option<Finding>> {
    let mut watched = record.conclusion.iter().flat_map(|end| &end.misses);
    let mut decide = |wait: &Wait| {
        let (verdict, observed, evidence) = match &record.conclusion {
            None => (ItemVerdict::Unclear, "Not checked, because the steps did not complete.".into(), vec![]),
            Some(_) if wait.seen => seen(record, &wait.conditions),
            Some(end) => match on_final_screen(end, &wait.conditions, watched.next()) {
                (ItemVerdict::Pass, ..) if has_left_the_app(record) && wants_only_absences(record) => {
                    let why = "Another app is in front, so an absence proves nothing; add --package if that is meant.";
                    (ItemVerdict::Unclear, why.into(), Vec::new())
                }
                decision => decision,
            },
        };
        let expected = Step::Query(Query::Expect(wait.clone())).to_string();
        Finding::from(ItemReport { expected, exact: true, verdict, observed, evidence, confidence: None })
    };
    record.expected.iter().map(|item| item.exact.as_ref().map(&mut decide)).collect()
}

fn wants_only_absences(record: &Record) -> bool {
    let mut lasting = record.expected.iter().filter_map(|item| item.exact.as_ref()).filter(|wait| !wait.seen);
    lasting.all(|wait| wait.conditions.is_only_negative())
}

type Decision = (ItemVerdict, String, Vec<tapproof_record::Evidence>);

fn seen(record: &Record, conditions: &Conditions) -> Decision {
    if let Some(screen) = newly_seen(record, conditions) {
        let evidence = quote(screen, &conditions.evidence(screen), false);
        return (ItemVerdict::Pass, "It appeared after the steps began.".into(), evidence);
    }
    let observed = if record.first.as_ref().is_some_and(|first| conditions.hold(first)) {
        "It was already there before the first step, and did not appear anew."
    } else {
        "No screen after the first step showed it."
    };
    (ItemVerdict::Fail, observed.into(), Vec::new())
}

/// `watched` is what the surface missed over time, such as an absence broken in the quiet window.
fn on_final_screen(end: &Conclusion, conditions: &Conditions, watched: Option<&Vec<String>>) -> Decision {
    let screen = &*end.screen;
    let mut evidence = quote(screen, &conditions.evidence(screen), true);
    let unclear = |why: &str| (ItemVerdict::Unclear, why.to_owned(), Vec::new());
    let Some(watched) = watched else { return unclear("The record does not say whether it held.") };
    if screen.is_blank() {
        return unclear("The final screen has nothing that can be read.");
    }
    let mut misses = Some(conditions.misses(screen)).filter(|own| !own.is_empty()).unwrap_or(watched.clone());
    if misses == [Conditions::PARTIAL] {
        return unclear(&sentence(Conditions::PARTIAL));
    }
    if !misses.is_empty() {
        for wanted in conditions.text.iter().filter(|text| !screen.shows(text)) {
            let nearest = Selector::labelled(wanted).nearest_labels(screen).into_iter().next();
            let nearest = nearest.filter(|label| strsim::normalized_levenshtein(label, wanted) >= 0.5);
            if let Some(node) = nearest.and_then(|label| screen.holding(&label).next()) {
                misses.push(format!("the nearest text is {}", Quoted(&screen.nodes()[node].label)));
                evidence.extend(quote(screen, &[node], true));
            }
        }
        misses.extend(end.loading.then(|| "the app never finished loading".into()));
        return (ItemVerdict::Fail, sentence(&misses.join("; ")), evidence);
    }
    match (end.loading, end.settled) {
        (true, _) => unclear("It holds for now, but the app never finished loading."),
        (_, false) => unclear("It holds for now, but the screen was not seen at rest."),
        _ => (ItemVerdict::Pass, "It holds on the final screen.".into(), evidence),
    }
}

/// The text with a capital and a full stop.
pub(crate) fn sentence(text: &str) -> String {
    let mut letters = text.trim_end().trim_end_matches('.').chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}
