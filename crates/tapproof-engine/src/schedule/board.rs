//! Which case runs next, and where. All the targets of a run draw their cases from one board.

use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use tapproof_protocol::{Deadline, PlatformKind, Progress};
use tapproof_record::{CaseReport, SkipCause, Totals, Verdict};
use tapproof_suite::{Case, Plan};

use super::{
    budget::Budget,
    ledger::{Ledger, Links},
};
use crate::{
    Event, Regression,
    describe::blank,
    mapping::Mapping,
    run::Run,
    start::{clears_data, reset_for},
};

const INTERIM_EVERY: usize = 5;

pub(crate) struct Board<'a> {
    pub run: &'a Run,
    pub mapping: &'a Mapping<'a>,
    pub cases: &'a [Case],
    links: Links,
    platform: PlatformKind,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    ledger: Ledger,
    budget: Budget,
    /// Only the first round chooses by it; later ones repeat what that one ran.
    regression: Option<Regression>,
    unaffected: Vec<usize>,
    attempts: Vec<u32>,
    workers: usize,
    warned: bool,
    stopped: Option<String>,
}

impl<'a> Board<'a> {
    /// The time budget starts now.
    pub fn new(
        run: &'a Run,
        mapping: &'a Mapping<'a>,
        plan: &'a Plan,
        platform: PlatformKind,
        regression: Option<Regression>,
    ) -> Self {
        let state = Mutex::new(State {
            ledger: Ledger::default(),
            budget: Budget::start(run.options.timeout),
            regression,
            unaffected: Vec::new(),
            attempts: vec![0; plan.order.len()],
            workers: 0,
            warned: false,
            stopped: None,
        });
        Self {
            run,
            mapping,
            cases: &plan.order,
            links: Links::of(plan),
            platform,
            state,
            changed: Condvar::new(),
        }
    }

    /// Begins a round.
    pub(super) fn open(&self, workers: usize) {
        let state = &mut *self.state.lock();
        (state.ledger, state.workers) = (Ledger::new(self.cases.len()), workers);
        for at in std::mem::take(&mut state.unaffected) {
            self.leave_out(state, at);
        }
        self.forecast(state).inspect(|warning| self.run.job.warn(warning));
    }

    /// Ends a round, skipping what is left of it.
    pub(super) fn close(&self) -> Vec<CaseReport> {
        let reason = self.stopped().unwrap_or_else(|| "No target was left.".into());
        let state = &mut *self.state.lock();
        state.regression = None;
        let or_skipped = |(report, case): (Option<CaseReport>, _)| {
            report.unwrap_or_else(|| blank(self.run, case).skipped(SkipCause::Stopped, &reason))
        };
        std::mem::take(&mut state.ledger).close().zip(self.cases).map(or_skipped).collect()
    }

    /// Why the run ends early, if it does.
    pub fn stopped(&self) -> Option<String> {
        let interrupted = self.run.job.cancel.is_raised().then(|| super::INTERRUPTED.into());
        interrupted.or_else(|| self.state.lock().stopped.clone())
    }

    pub(super) fn stop(&self, reason: String) {
        self.state.lock().stopped.get_or_insert(reason);
        self.changed.notify_all();
    }

    pub(super) fn deadline(&self) -> Deadline {
        self.state.lock().budget.deadline
    }

    pub(super) fn dependencies(&self, at: usize) -> Vec<&'a Case> {
        self.links.needs[at].iter().map(|&need| &self.cases[need]).collect()
    }

    /// A name for the files of the case's next attempt.
    pub(super) fn attempt_name(&self, at: usize) -> String {
        let attempts = &mut self.state.lock().attempts[at];
        *attempts += 1;
        format!("{}/{attempts}", self.cases[at].id)
    }

    /// Waits for this worker's next case. It stays while others work, since one of them may drop out.
    pub(super) fn take(&self, worker: usize) -> Option<usize> {
        let mut state = self.state.lock();
        while !self.run.job.cancel.is_raised() && state.stopped.is_none() {
            if let Some(at) = self.choose(&mut state, worker) {
                let Some((cause, reason)) = self.obstacle(&mut state, at) else {
                    state.ledger.begin(&self.links, at, worker);
                    return Some(at);
                };
                self.settle(&mut state, at, blank(self.run, &self.cases[at]).skipped(cause, reason));
            } else if state.ledger.pending.is_empty() && state.ledger.running.is_empty() {
                break;
            } else {
                // Cancelling raises no signal here, so the wait is short.
                self.changed.wait_for(&mut state, Duration::from_millis(100));
            }
        }
        None
    }

    /// `None` when nothing may start now.
    fn choose(&self, state: &mut State, worker: usize) -> Option<usize> {
        let (ledger, links) = (&state.ledger, &self.links);
        let mut at = ledger.open_to(links, worker).next()?;
        if let Some(mode) = state.regression {
            let first_affected = |among: Vec<usize>| {
                self.mapping
                    .next(&among.iter().map(|&at| &self.cases[at]).collect::<Vec<_>>())
                    .map(|index| among[index])
            };
            if let Some(affected) = first_affected(ledger.open_to(links, worker).collect()) {
                at = ledger.first_needed(links, affected);
            } else if mode != Regression::All {
                // What another case sees may yet show that one of these is affected.
                let rest: Vec<_> = ledger.pending.iter().copied().collect();
                if ledger.running.is_empty() && first_affected(rest.clone()).is_none() {
                    for at in rest {
                        self.leave_out(state, at);
                    }
                }
                return None;
            }
        }
        // Clearing the data between two cases of a chain would take away what the later one depends on.
        let case = &self.cases[at];
        if clears_data(reset_for(&self.run.suite, case, &self.dependencies(at)), case, self.platform) {
            at = ledger.sequel(links, worker).unwrap_or(at);
        }
        let alone = self.cases[at].serial || ledger.running.iter().any(|&other| self.cases[other].serial);
        let judged = links.needs[at].iter().all(|&need| ledger.reports[need].is_some());
        (judged && (!alone || ledger.running.is_empty())).then_some(at)
    }

    fn leave_out(&self, state: &mut State, at: usize) {
        let reason = "None of the screens that it crosses has changed.";
        self.settle(state, at, blank(self.run, &self.cases[at]).skipped(SkipCause::Unaffected, reason));
        state.unaffected.push(at);
    }

    fn obstacle(&self, state: &mut State, at: usize) -> Option<(SkipCause, String)> {
        if let Some(&unmet) = self.links.needs[at].iter().find(|&&need| !state.ledger.passed(need)) {
            return Some((
                SkipCause::Dependency,
                format!("It depends on {}, which did not pass.", self.cases[unmet].id),
            ));
        }
        let reason = state.budget.refusal(&self.cases[at], &self.run.history)?;
        if !std::mem::replace(&mut state.warned, true) {
            self.forecast(state).inspect(|warning| self.run.warn(warning));
        }
        Some((SkipCause::Budget, reason))
    }

    fn forecast(&self, state: &State) -> Option<String> {
        let pending = state.ledger.pending.iter().map(|&at| &self.cases[at]);
        state.budget.forecast(pending, &self.run.history, state.workers)
    }

    /// Waits until the case has been judged.
    pub(super) fn passed(&self, at: usize) -> bool {
        let mut state = self.state.lock();
        self.changed
            .wait_while(&mut state, |state| state.ledger.running.contains(&at) && state.stopped.is_none());
        state.ledger.passed(at)
    }

    pub(super) fn finish(&self, at: usize, report: CaseReport) {
        let mut state = self.state.lock();
        state.budget.measure(&self.cases[at], &report);
        self.settle(&mut state, at, report);
    }

    fn settle(&self, state: &mut State, at: usize, report: CaseReport) {
        let (listener, total) = (&self.run.job.listener, self.cases.len());
        listener.hear(Event::Finished(state.ledger.end(&self.links, at, report)));
        let ended = &state.ledger.ended;
        if ended.len().is_multiple_of(INTERIM_EVERY) && ended.len() < total {
            listener.hear(Event::Interim(ended, total));
        }
        self.changed.notify_all();
    }

    /// The worker's target is lost during this case, and the worker leaves. Says whether the case moves to
    /// another target; if not, its report stands.
    pub(super) fn drop_out(&self, worker: usize, at: usize, report: CaseReport) -> bool {
        let state = &mut *self.state.lock();
        state.workers -= 1;
        let moves = state.workers > 0 && state.ledger.moved.insert(at);
        if moves {
            state.ledger.reopen(at, report);
        } else {
            self.settle(state, at, report);
        }
        state.ledger.release(&self.links, worker);
        self.changed.notify_all();
        moves
    }

    /// Whether every worker has left.
    pub(super) fn is_deserted(&self) -> bool {
        self.state.lock().workers == 0
    }

    /// A worker that had left has a target again.
    pub(super) fn rejoin(&self) {
        self.state.lock().workers += 1;
    }

    /// `foregone` is a case whose verdict is known, though its report may still be in the making.
    pub(super) fn progress(&self, current: String, foregone: Option<(usize, Verdict)>) -> Progress {
        let ledger = &self.state.lock().ledger;
        let coming = foregone.filter(|(at, _)| ledger.running.contains(at));
        let coming = coming.map(|(_, verdict)| CaseReport { verdict, ..CaseReport::default() });
        let Totals { pass: passed, fail: failed, inconclusive, skipped, .. } =
            Totals::of(ledger.ended.iter().chain(&coming));
        let (suite, total) = (self.run.redact(&self.run.suite.name), self.cases.len());
        Progress { suite, current, total, passed, failed, inconclusive, skipped }
    }
}
