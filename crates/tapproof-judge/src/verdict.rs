//! The verdict on a case. This is the only place where a Pass is made.

use tapproof_protocol::{Step, substitute};
use tapproof_record::{Ending, ItemReport, ItemVerdict, Origin, Record, Verdict};

use crate::{
    exact::{self, sentence},
    finding::{Finding, quote},
    foreground::has_strayed_home,
    vacuity,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    verdict: Verdict,
    reason: String,
    items: Vec<ItemReport>,
}

impl Judgement {
    pub const fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Empty for a Pass.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    pub fn items(&self) -> &[ItemReport] {
        &self.items
    }
}

/// Decides what code alone can. Prose items are Unclear, and so are steps that a model chose.
pub fn decide(record: &Record) -> Judgement {
    let unconfirmed = "No judge confirmed that the model did every step; name one with --judge-model.";
    weigh(record, Vec::new(), record.improvised.then(|| unconfirmed.into()))
}

/// Weighs the exact expected results with `prose`, the findings on the others in their order.
/// `misgiving` is the judge's reason why the case may not pass.
pub(crate) fn weigh(record: &Record, prose: Vec<Finding>, misgiving: Option<String>) -> Judgement {
    let vacuous = vacuity::reason(record, &prose);
    let mut prose = prose.into_iter();
    let findings = exact::findings(record).into_iter().zip(&record.expected).map(|(exact, item)| {
        exact.or_else(|| prose.next()).unwrap_or_else(|| {
            let expected = substitute(&item.text, |name| record.variables.get(name).cloned());
            Finding::unclear(expected.unwrap_or_else(|_| item.text.clone()), "It was not judged.")
        })
    });
    let items: Vec<_> = missed_step(record).into_iter().chain(findings.map(|finding| finding.item)).collect();
    let doubt = doubt(record, &items).or(vacuous).or(misgiving);
    let (verdict, reason) = match (failure(record, &items), doubt) {
        (Some(reason), _) => (Verdict::Fail, reason),
        (None, Some(reason)) => (Verdict::Inconclusive, reason),
        (None, None) => (Verdict::Pass, String::new()),
    };
    Judgement { verdict, reason, items }
}

/// The step whose own expectation was missed, as an item.
fn missed_step(record: &Record) -> Option<ItemReport> {
    let Ending::Missed(observed) = &record.ending else { return None };
    let entry = record.entries.last();
    let evidence = entry.and_then(|entry| {
        let conditions = match &entry.step {
            Step::Action(action) => action.expectation()?.conditions()?,
            Step::Query(query) => query.wait()?.conditions.clone(),
            _ => return None,
        };
        let screen = entry.trace.after.as_ref()?;
        Some(quote(screen, &conditions.evidence(screen), true))
    });
    Some(ItemReport {
        expected: entry.map_or_default(|entry| entry.step.to_string()),
        exact: true,
        verdict: ItemVerdict::Fail,
        observed: sentence(observed),
        evidence: evidence.unwrap_or_default(),
        confidence: None,
    })
}

fn failure(record: &Record, items: &[ItemReport]) -> Option<String> {
    let crash = record.crash.as_ref().or(record.conclusion.as_ref().and_then(|end| end.crash.as_ref()));
    match crash {
        Some(crash) => Some(sentence(&format!("the app crashed: {}", crash.summary))),
        None if record.ending == Ending::Crashed => Some("The app crashed.".into()),
        None => first(items, ItemVerdict::Fail),
    }
}

fn doubt(record: &Record, items: &[ItemReport]) -> Option<String> {
    let unfinished = match &record.ending {
        Ending::Completed => None,
        Ending::Interrupted | Ending::Crashed => Some("the run was stopped during this case"),
        Ending::PreconditionFailed(why)
        | Ending::Stuck(why)
        | Ending::Missed(why)
        | Ending::Timeout(why)
        | Ending::Disconnected(why) => Some(why.as_str()),
    };
    let refused = || {
        let mut exact = record.entries.iter().filter(|entry| entry.origin == Origin::Exact);
        exact
            .find(|entry| entry.trace.error.is_some())
            .map(|entry| format!("`{}` was not performed.", entry.step))
    };
    let unproven = || match &record.conclusion {
        _ if items.is_empty() => Some("The case has no expected result.".into()),
        None => Some("The record has no final screen.".into()),
        Some(end) if end.loading => Some("The app never finished loading.".into()),
        Some(end) if !end.settled => Some("The final screen never came to rest.".into()),
        Some(_) if has_strayed_home(record) => {
            Some("The home screen is in front, not the app; expect its --package if that is meant.".into())
        }
        Some(_) => None,
    };
    (unfinished.map(sentence))
        .or_else(|| record.lost_effect.as_ref().map(|step| format!("`{step}` no longer has any effect.")))
        .or_else(|| record.doubt.as_deref().map(sentence))
        .or_else(refused)
        .or_else(|| first(items, ItemVerdict::Unclear))
        .or_else(unproven)
}

fn first(items: &[ItemReport], verdict: ItemVerdict) -> Option<String> {
    let item = items.iter().find(|item| item.verdict == verdict)?;
    Some(if item.exact { item.observed.clone() } else { format!("{} — {}", item.expected, item.observed) })
}
