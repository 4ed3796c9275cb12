//! Which stored leg is the one for some prose steps.
//!
//! A leg that carries a variable as a placeholder is right for any value. One that does not, as when
//! "Sign in as the ${ROLE}" became a tap on "Administrator", is right only for the value it was learnt
//! with, so its prose ends with a digest of that value.

use std::collections::BTreeMap;

use tapproof_protocol::placeholders;
use tapproof_suite::Leg;

const MARK: &str = "\n(for the values ";

/// The steps that a leg is for, without its digest.
pub(super) fn steps_of(leg: &Leg) -> &str {
    leg.prose.rsplit_once(MARK).map_or(&leg.prose, |(steps, _)| steps)
}

/// Whether the leg may be replayed with these variables.
pub(super) fn suits(leg: &Leg, variables: &BTreeMap<String, String>) -> bool {
    !leg.prose.contains(MARK) || leg.prose == bound_prose(leg, variables)
}

pub(super) fn bound_prose(leg: &Leg, variables: &BTreeMap<String, String>) -> String {
    let steps = steps_of(leg);
    let is_carried =
        |name: &str| leg.actions.iter().any(|action| placeholders(&action.step).any(|own| own == name));
    // `UNIQUE` differs each time and means nothing, also inside another variable.
    let unique = variables.get("UNIQUE").map_or("", String::as_str);
    let fixed = placeholders(steps).filter(|name| *name != "UNIQUE" && !is_carried(name));
    let values: Vec<_> = fixed.filter_map(|name| Some(variables.get(name)?.replace(unique, ""))).collect();
    if values.is_empty() {
        return steps.into();
    }
    format!("{steps}{MARK}{})", &tapproof_host::digest(values.join("\0"))[..8])
}
