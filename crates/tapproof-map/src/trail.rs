//! The screens that a case crossed, as its route stores them.

use std::collections::HashMap;

use crate::need::Need;
use crate::outline::Outline;
use crate::walk::{Cause, View};
use crate::{Identity, Walk};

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

/// How long a screen was seen to stay as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Stay {
    /// It was loading, or gave way to another with nothing done to it.
    Moment,
    Settled,
    /// It stayed through the quiet window in which a late error would show.
    Watched,
}

impl Stay {
    pub fn watch(&mut self) {
        if *self == Self::Settled {
            *self = Self::Watched;
        }
    }
}

impl Stop {
    pub fn action(&self) -> Option<&str> {
        self.after.as_ref().map(|(action, _)| action.as_str())
    }

    /// Whether `view` adds nothing but needs to this stop, which began with `first`.
    fn takes_in(&self, first: &View, view: &View) -> bool {
        let fits = match &view.cause {
            // A web page's tree holds all of it before any scrolling, and a long list's does not.
            Some(cause) if cause.is_scroll() && view.cause != first.cause => {
                view.needs.iter().all(|need| !need.denies() && need.after_scrolling().is_met(&first.screen))
            }
            Some(cause) if cause.stays && !view.needs.iter().any(Need::is_check) => true,
            cause if *cause == first.cause => {
                view.needs.iter().all(|need| need.is_met(&first.screen))
                    && self.needs.iter().all(|need| !need.is_check() || need.is_met(&view.screen))
            }
            _ => false,
        };
        fits && (&first.identity, &first.outline) == (&view.identity, &view.outline)
    }
}

impl Trail {
    pub fn of(walk: &Walk) -> Self {
        let mut stops: Vec<Stop> = Vec::new();
        let mut stop_of = HashMap::new();
        let mut first: Option<&View> = None;
        for (index, view) in
            walk.views.iter().enumerate().filter(|(_, view)| !view.passing || !view.needs.is_empty())
        {
            if stops.last().zip(first).is_none_or(|(stop, first)| !stop.takes_in(first, view)) {
                // What was filled in matters only to what is then expected.
                let matters = |cause: &&Cause| {
                    !cause.stays || cause.is_scroll() || view.needs.iter().any(Need::is_check)
                };
                let cause = view.cause.as_ref().filter(matters);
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
                let need = if need.is_met(&first.screen) { need.clone() } else { need.after_scrolling() };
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
        // Our own are written as references, so a bare one is an editor's.
        let plain = |line: &str| line.replace('\u{a0}', " ");
        for (identity, facts) in screens {
            let mut stop = Stop {
                identity: plain(identity).parse().ok()?,
                after: None,
                outline: Outline::default(),
                needs: Vec::new(),
            };
            for fact in facts.iter().map(|fact| plain(fact)) {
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
                    stop.needs.push(Need::read(&fact)?);
                }
            }
            stops.push(stop);
        }
        (!stops.is_empty()).then_some(Self { stops })
    }

    pub fn screens(&self) -> impl Iterator<Item = &Identity> {
        self.stops.iter().map(|stop| &stop.identity)
    }

    /// Whether it holds anything of what the case expects. If not, no screen can speak for the case.
    pub fn has_checks(&self) -> bool {
        self.stops.iter().flat_map(|stop| &stop.needs).any(Need::is_check)
    }

    /// The stop on which the action that led to this one was done.
    pub(crate) fn before(&self, at: usize) -> Option<&Stop> {
        Some(&self.stops[self.stops[at].after.as_ref()?.1?])
    }

    /// How long a screen must stay to speak for this stop.
    pub(crate) fn stay(&self, at: usize) -> Stay {
        let stop = &self.stops[at];
        match self.stops.get(at + 1) {
            Some(next) if next.after == stop.after || stop.after.is_none() => Stay::Moment,
            _ if stop.needs.iter().any(Need::denies) => Stay::Watched,
            _ => Stay::Settled,
        }
    }
}
