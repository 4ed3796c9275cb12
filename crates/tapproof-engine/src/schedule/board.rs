//! Which case runs next, and where. All the targets of a run draw their cases from one board.

use std::{
    collections::{BTreeSet, HashMap},
    time::Duration,
};

use parking_lot::{Condvar, Mutex};
use tapproof_protocol::{Deadline, PlatformKind, Progress};
use tapproof_record::{CaseReport, SkipCause, Totals, Verdict};
use tapproof_suite::{Case, Plan};

use super::Budget;
use crate::{
    Event, Regression,
    case::{clears_data, reset_for},
    describe::{blank, join},
    mapping::Mapping,
    run::Run,
};

const INTERIM_EVERY: usize = 5;

pub(crate) struct Board<'a> {
    pub run: &'a Run,
    pub mapping: &'a Mapping<'a>,
    pub cases: &'a [Case],
    /// The indexes of the cases that each depends on.
    needs: Vec<Vec<usize>>,
    /// For each case, the cases that must share its target, itself included.
    chains: Vec<Vec<usize>>,
    chain_of: Vec<usize>,
    platform: PlatformKind,
    regression: Option<Regression>,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    budget: Budget,
    pending: BTreeSet<usize>,
    /// Taken and not yet judged.
    running: BTreeSet<usize>,
    reports: Vec<Option<CaseReport>>,
    /// What became of cases on a target that then dropped out.
    abandoned: HashMap<usize, CaseReport>,
    /// The worker that each begun chain stays with.
    owners: HashMap<usize, usize>,
    attempts: Vec<u32>,
    /// The cases that have ended, in that order.
    ended: Vec<usize>,
    totals: Totals,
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
        let cases = &plan.order[..];
        let index: HashMap<_, _> = cases.iter().enumerate().map(|(at, case)| (&case.id, at)).collect();
        let needs =
            cases.iter().map(|case| case.depends_on.iter().filter_map(|id| index.get(id).copied()).collect());
        let (chains, mut chain_of) = (plan.chains(), vec![0; cases.len()]);
        for (chain, members) in chains.iter().enumerate() {
            members.iter().for_each(|&at| chain_of[at] = chain);
        }
        let state = Mutex::new(State {
            budget: Budget::start(run.options.timeout),
            pending: BTreeSet::new(),
            running: BTreeSet::new(),
            reports: Vec::new(),
            abandoned: HashMap::new(),
            owners: HashMap::new(),
            attempts: vec![0; cases.len()],
            ended: Vec::new(),
            totals: Totals::default(),
            workers: 0,
            warned: false,
            stopped: None,
        });
        let (needs, changed) = (needs.collect(), Condvar::new());
        Self { run, mapping, cases, needs, chains, chain_of, platform, regression, state, changed }
    }

    /// Begins a round.
    pub(super) fn open(&self, workers: usize) {
        let state = &mut *self.state.lock();
        (state.pending, state.reports) = ((0..self.cases.len()).collect(), vec![None; self.cases.len()]);
        (state.workers, state.totals) = (workers, Totals::default());
        state.owners.clear();
        state.ended.clear();
        if let Some(warning) = state.budget.forecast(self.cases.iter(), &self.run.history, workers) {
            self.run.job.warn(warning);
        }
    }

    /// Ends a round, skipping what is left of it.
    pub(super) fn close(&self) -> Vec<CaseReport> {
        let reason = self.stopped().unwrap_or_else(|| "No target was left.".into());
        let state = &mut *self.state.lock();
        let report = |(at, report): (usize, Option<CaseReport>)| {
            let report = report.or_else(|| state.abandoned.remove(&at));
            report.unwrap_or_else(|| blank(self.run, &self.cases[at]).skipped(SkipCause::Stopped, &reason))
        };
        std::mem::take(&mut state.reports).into_iter().enumerate().map(report).collect()
    }

    /// Why the run ends early, if it does.
    pub fn stopped(&self) -> Option<String> {
        let interrupted = self.run.job.cancel.is_raised().then(|| "The run was interrupted.".into());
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
        self.needs[at].iter().map(|&need| &self.cases[need]).collect()
    }

    /// A name for the files of the case's next attempt.
    pub(super) fn attempt_name(&self, at: usize) -> String {
        let attempts = &mut self.state.lock().attempts[at];
        *attempts += 1;
        format!("{}/{attempts}", self.cases[at].id)
    }

    /// Waits for this worker's next case. It waits while others work, since one of them may drop out.
    pub(super) fn take(&self, worker: usize) -> Option<usize> {
        let mut state = self.state.lock();
        while !self.run.job.cancel.is_raised() && state.stopped.is_none() {
            if state.pending.is_empty() && (state.running.is_empty() || state.workers == 1) {
                break;
            }
            let Some(at) = self.choose(&mut state, worker) else {
                // Cancelling raises no signal here, so the wait is short.
                self.changed.wait_for(&mut state, Duration::from_millis(100));
                continue;
            };
            state.owners.insert(self.chain_of[at], worker);
            if let Some((cause, reason)) = self.obstacle(&mut state, at) {
                self.settle(&mut state, at, blank(self.run, &self.cases[at]).skipped(cause, reason));
            } else {
                state.pending.remove(&at);
                state.running.insert(at);
                return Some(at);
            }
        }
        None
    }

    /// `None` when nothing may start now.
    fn choose(&self, state: &mut State, worker: usize) -> Option<usize> {
        let mine = |at: &usize| state.owners.get(&self.chain_of[*at]).is_none_or(|owner| *owner == worker);
        let mut at = state.pending.iter().copied().find(mine)?;
        if let Some(mode) = self.regression {
            let open: Vec<_> = state.pending.iter().copied().filter(mine).collect();
            match self.mapping.next(&open.iter().map(|&at| &self.cases[at]).collect::<Vec<_>>()) {
                Some(affected) => at = self.first_needed(state, open[affected]),
                // What a running case sees may yet show that one of these is affected.
                None if mode != Regression::All && state.running.is_empty() => {
                    for at in open {
                        let reason = "None of the screens that it crosses has changed.";
                        self.settle(
                            state,
                            at,
                            blank(self.run, &self.cases[at]).skipped(SkipCause::Unaffected, reason),
                        );
                    }
                    return None;
                }
                None if mode != Regression::All => return None,
                None => {}
            }
        }
        // Clearing the data between two cases of a chain would take away what the later one depends on.
        let case = &self.cases[at];
        if clears_data(reset_for(&self.run.suite, case, &self.dependencies(at)), case, self.platform) {
            let begun = |other: &&usize| state.owners.get(&self.chain_of[**other]) == Some(&worker);
            at = state
                .pending
                .iter()
                .find(begun)
                .filter(|&&other| self.chain_of[other] != self.chain_of[at])
                .map_or(at, |&other| other);
        }
        let alone = self.cases[at].serial || state.running.iter().any(|&other| self.cases[other].serial);
        let judged = self.needs[at].iter().all(|&need| state.reports[need].is_some());
        (judged && (!alone || state.running.is_empty())).then_some(at)
    }

    /// The case itself, or the earliest pending one that it depends on.
    fn first_needed(&self, state: &State, mut at: usize) -> usize {
        while let Some(&need) = self.needs[at].iter().filter(|need| state.pending.contains(need)).min() {
            at = need;
        }
        at
    }

    fn obstacle(&self, state: &mut State, at: usize) -> Option<(SkipCause, String)> {
        let mut needed = self.needs[at].iter().filter_map(|&need| state.reports[need].as_ref());
        if let Some(unmet) = needed.find(|report| report.verdict != Verdict::Pass) {
            return Some((SkipCause::Dependency, format!("It depends on {}, which did not pass.", unmet.id)));
        }
        let (case, history) = (&self.cases[at], &self.run.history);
        if state.budget.fits(case, history) {
            return None;
        }
        if !std::mem::replace(&mut state.warned, true) {
            let pending = state.pending.iter().map(|&at| &self.cases[at]);
            state.budget.forecast(pending, history, state.workers).inspect(|warning| self.run.warn(warning));
        }
        let (cost, left) = (state.budget.cost(case, history), state.budget.deadline.remaining());
        let (cost, left) = (cost.as_secs_f64(), left.as_secs_f64());
        Some((
            SkipCause::Budget,
            format!("It needs about {cost:.1} s, and {left:.1} s of the time budget were left."),
        ))
    }

    /// Waits until the case has been judged.
    pub(super) fn passed(&self, at: usize) -> bool {
        let mut state = self.state.lock();
        self.changed.wait_while(&mut state, |state| state.running.contains(&at));
        state.reports[at].as_ref().is_some_and(|report| report.verdict == Verdict::Pass)
    }

    pub(super) fn finish(&self, at: usize, report: CaseReport) {
        let mut state = self.state.lock();
        state.budget.measure(&self.cases[at], Duration::from_millis(report.duration_ms));
        self.settle(&mut state, at, report);
    }

    fn settle(&self, state: &mut State, at: usize, report: CaseReport) {
        let report = match state.abandoned.remove(&at) {
            Some(earlier) => join(earlier, report, true),
            None => report,
        };
        state.pending.remove(&at);
        state.running.remove(&at);
        self.run.job.listener.hear(Event::Finished(&report));
        state.reports[at] = Some(report);
        state.ended.push(at);
        let ended = || state.ended.iter().filter_map(|&at| state.reports[at].as_ref());
        let (count, totals) = (state.ended.len(), Totals::of(ended()));
        if count.is_multiple_of(INTERIM_EVERY) && count < self.cases.len() {
            let latest = ended().map(|case| CaseReport {
                id: case.id.clone(),
                title: case.title.clone(),
                priority: case.priority.clone(),
                verdict: case.verdict,
                duration_ms: case.duration_ms,
                flaky: case.flaky,
                ..CaseReport::default()
            });
            self.run.job.listener.hear(Event::Interim(&latest.collect::<Vec<_>>(), self.cases.len()));
        }
        state.totals = totals;
        self.changed.notify_all();
    }

    /// The worker's target has dropped out during this case. If another target is left, it gets the case and
    /// the worker must go; else the report stands, and the worker may try to get its target back.
    pub(super) fn drop_out(&self, worker: usize, at: usize, report: CaseReport) -> bool {
        let state = &mut *self.state.lock();
        let handed_over = state.workers > 1;
        if handed_over {
            state.workers -= 1;
            state.running.remove(&at);
            self.reopen(state, at, report);
        } else {
            self.settle(state, at, report);
        }
        // The state that a chain has built up is lost with its target, so the chain starts again.
        let chains: Vec<_> =
            state.owners.extract_if(|_, owner| *owner == worker).map(|(chain, _)| chain).collect();
        for &member in chains.iter().flat_map(|&chain| self.chains[chain].iter().rev()) {
            let awaited =
                |other: &usize| state.pending.contains(other) && self.needs[*other].contains(&member);
            if self.chains[self.chain_of[member]].iter().any(awaited)
                && let Some(passed) = state.reports[member].take_if(|report| report.verdict == Verdict::Pass)
            {
                state.ended.retain(|&other| other != member);
                self.reopen(state, member, passed);
            }
        }
        self.changed.notify_all();
        handed_over
    }

    fn reopen(&self, state: &mut State, at: usize, report: CaseReport) {
        let report = match state.abandoned.remove(&at) {
            Some(earlier) => join(earlier, report, true),
            None => report,
        };
        state.abandoned.insert(at, report);
        state.pending.insert(at);
        self.changed.notify_all();
    }

    pub(super) fn progress(&self, current: String) -> Progress {
        let Totals { pass: passed, fail: failed, inconclusive, skipped, .. } = self.state.lock().totals;
        let (suite, total) = (self.run.suite.name.clone(), self.cases.len());
        Progress { suite, current, total, passed, failed, inconclusive, skipped }
    }
}
