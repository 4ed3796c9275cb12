//! The screens that a case crossed, as its route stores them.

use std::collections::HashMap;

use crate::need::{Need, Outline};
use crate::quote::unquote;
use crate::walk::View;
use crate::{Element, Identity, Walk, Way};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trail {
    pub(crate) stops: Vec<Stop>,
}

/// One screen in one state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Stop {
    pub identity: Identity,
    /// The action that led here, and the stop that it was done on.
    pub after: Option<(String, Option<usize>)>,
    pub outline: Outline,
    pub needs: Vec<Need>,
}

/// A way from screen to screen that a passing case took, and that changes no data.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(clippy::large_enum_variant, reason = "nearly all passages are taps")]
pub enum Passage {
    Tap {
        on: Identity,
        /// What was tapped to get there.
        after: Option<Element>,
        element: Element,
    },
    /// A URL; for the web, without its origin.
    Open(String),
}

impl Trail {
    pub fn of(walk: &Walk) -> Self {
        let mut stops: Vec<Stop> = Vec::new();
        let mut stop_of = HashMap::new();
        let mut first: Option<&View> = None;
        for (index, view) in
            walk.views.iter().enumerate().filter(|(_, view)| !view.passing || !view.needs.is_empty())
        {
            let stays = view.cause.as_ref().is_some_and(|cause| cause.stays);
            let only_uses = view.needs.iter().all(|need| matches!(need, Need::Uses { .. }));
            let goes_on = first.is_some_and(|first| {
                let same_state =
                    first.cause == view.cause && view.needs.iter().all(|need| need.is_met(&first.screen));
                (&first.identity, &first.outline) == (&view.identity, &view.outline)
                    && (same_state || (stays && only_uses))
            });
            if !goes_on {
                // What was filled in matters to an absence, such as that of an error message.
                let denies = view.needs.iter().any(|need| matches!(need, Need::Lacks { .. }));
                let cause = view.cause.as_ref().filter(|_| !stays || denies);
                let after = cause
                    .map(|cause| (cause.action.clone(), cause.on.and_then(|on| stop_of.get(&on).copied())));
                stops.push(Stop {
                    identity: view.identity.clone(),
                    after,
                    outline: view.outline.clone(),
                    needs: Vec::new(),
                });
                first = Some(view);
            }
            stop_of.insert(index, stops.len() - 1);
            let (Some(stop), Some(first)) = (stops.last_mut(), first) else { continue };
            for need in &view.needs {
                let mut need = need.clone();
                let out_of_view = !need.is_met(&first.screen);
                if let Need::Uses { scrolled, .. } = &mut need {
                    *scrolled = out_of_view;
                }
                if !stop.needs.contains(&need) {
                    stop.needs.push(need);
                }
            }
        }
        Self { stops }
    }

    /// Each screen's identity with its facts.
    pub fn write(&self) -> Vec<(String, Vec<String>)> {
        let lines = |stop: &Stop| {
            let after = stop.after.as_ref().map(|(action, on)| match on {
                Some(on) => format!("after {action} on screen {}", on + 1),
                None => format!("after {action}"),
            });
            let has = (!stop.outline.0.is_empty()).then(|| format!("has {}", stop.outline));
            after.into_iter().chain(has).chain(stop.needs.iter().map(Need::to_string)).collect()
        };
        self.stops.iter().map(|stop| (stop.identity.to_string(), lines(stop))).collect()
    }

    /// `None` if any line is not understood: half a trail would vouch for too much.
    pub fn read<'a>(screens: impl IntoIterator<Item = (&'a str, &'a [String])>) -> Option<Self> {
        let mut stops = Vec::new();
        for (identity, facts) in screens {
            let mut stop = Stop {
                identity: identity.parse().ok()?,
                after: None,
                outline: Outline::default(),
                needs: Vec::new(),
            };
            for fact in facts {
                if let Some(action) = fact.strip_prefix("after ") {
                    let on = action
                        .rsplit_once(" on screen ")
                        .and_then(|(action, on)| Some((action, on.parse::<usize>().ok()?)));
                    stop.after = Some(match on {
                        Some((action, on)) => {
                            (action.to_owned(), Some(on.checked_sub(1).filter(|&on| on < stops.len())?))
                        }
                        None => (action.to_owned(), None),
                    });
                } else if let Some(outline) = fact.strip_prefix("has ") {
                    stop.outline = Outline::read(outline)?;
                } else {
                    stop.needs.push(Need::read(fact)?);
                }
            }
            stops.push(stop);
        }
        (!stops.is_empty()).then_some(Self { stops })
    }

    pub fn screens(&self) -> impl Iterator<Item = &Identity> {
        self.stops.iter().map(|stop| &stop.identity)
    }

    /// Whether the screen had this control when the case crossed it; `None` if it did not cross it.
    pub fn had(&self, screen: &Identity, control: &Element) -> Option<bool> {
        let label = crate::layout::without_numbers(&control.label);
        let states = self.stops.iter().filter(|stop| stop.identity.matches(screen));
        states.map(|stop| stop.outline.0.iter().any(|(element, _)| element.label == label)).max()
    }

    fn passages(&self) -> impl Iterator<Item = Passage> {
        self.stops.iter().filter_map(|stop| {
            let (action, on) = stop.after.as_ref()?;
            let (verb, target) = action.split_once(' ')?;
            if verb == "open-url" {
                return unquote(target).map(|(url, _)| Passage::Open(url));
            }
            let Stop { identity: on, after, .. } = &self.stops[(*on)?];
            let after = after
                .as_ref()
                .and_then(|(action, _)| Element::read(action.strip_prefix("tap ")?))
                .map(|(element, _)| element);
            let (element, _) = Element::read(target).filter(|_| verb == Way::Tap.verb())?;
            // A button that leaves the screen as it was has done something else than navigate.
            let navigates = !on.matches(&stop.identity) || matches!(element.role.as_str(), "link" | "tab");
            (navigates && !element.is_placeholder()).then(|| Passage::Tap { on: on.clone(), after, element })
        })
    }
}

/// The navigation of these trails, each way once.
pub fn passages<'a>(trails: impl IntoIterator<Item = &'a Trail>) -> Vec<Passage> {
    let mut seen = std::collections::HashSet::new();
    trails.into_iter().flat_map(Trail::passages).filter(|passage| seen.insert(passage.clone())).collect()
}
