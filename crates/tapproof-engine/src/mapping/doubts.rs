//! Why a case must run whatever the app shows.

use std::collections::HashSet;

use tapproof_protocol::{Step, Wait};
use tapproof_screen::{Role, Selector};
use tapproof_suite::{Case, Item, Route, Suite};

use super::store::{Stored, trail};
use crate::run::Run;

/// For each of the cases, which come in the order of a plan. `base` holds the routes that the app is
/// compared with, and `latest` those that the last run left.
pub(super) fn doubts(run: &Run, cases: &[Case], base: &Stored, latest: &Stored) -> Vec<Option<String>> {
    let mut as_run: Suite = run.suite.clone();
    for (name, value) in &run.options.stage.var {
        as_run.vars.entry(name.clone()).and_modify(|declared| declared.clone_from(value));
    }
    let mut different = HashSet::new();
    let doubt = |case| {
        let case: &Case = case;
        let (routes, digest) = (base.routes(&case.id), run.suite.digest(case));
        let is_usable = |route: &Route| trail(route).is_some_and(|trail| trail.has_checks());
        let difference = if routes.is_empty() || !routes.iter().all(is_usable) {
            Some("it has no route".to_owned())
        } else if routes.iter().any(|route| route.case_digest != digest) {
            Some("it was edited".to_owned())
        } else if as_run.vars != run.suite.vars && as_run.digest(case) != digest {
            Some("--var changes a value that it uses".to_owned())
        } else {
            // It starts from whatever that case leaves now.
            let dependency = case.depends_on.iter().find(|id| different.contains(id));
            dependency.map(|id| format!("it depends on {id}, which is not as its route has it"))
        };
        if difference.is_some() {
            different.insert(&case.id);
        }
        let failed = routes.iter().chain(latest.routes(&case.id)).any(|route| !route.passed)
            || run.history.passed(&case.id) == Some(false);
        let unrecorded = run.suite.steps_for(case).chain(&case.expected).any(counts_unlabelled);
        difference
            .or_else(|| failed.then(|| "it did not pass last time".to_owned()))
            .or_else(|| unrecorded.then(|| "it counts elements that may have no label".to_owned()))
    };
    cases.iter().map(doubt).collect()
}

/// A route records what a screen says, so an icon that says nothing can appear without changing it.
fn counts_unlabelled(item: &Item) -> bool {
    let Some(Step::Query(query)) = &item.exact else { return false };
    query.wait().is_some_and(|Wait { conditions, .. }| {
        let Selector { label, id, role, .. } = &conditions.element;
        (conditions.gone || conditions.count.is_some())
            && label.is_none()
            && (id.is_some() || *role == Some(Role::Image))
    })
}
