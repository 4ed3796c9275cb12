//! Where each case of a round stands: waiting, running or ended, and which worker its chain is with.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use tapproof_record::{CaseReport, Verdict};
use tapproof_suite::Plan;

use crate::describe::replace;

/// Cases are named by their index in the plan's order, which puts each after those that it depends on.
pub(super) struct Links {
    /// The cases that each depends on.
    pub needs: Vec<Vec<usize>>,
    /// The groups that dependencies join, each of which stays on one target.
    pub chains: Vec<Vec<usize>>,
    pub chain_of: Vec<usize>,
}

impl Links {
    pub fn of(plan: &Plan) -> Self {
        let index: HashMap<_, _> = plan.order.iter().enumerate().map(|(at, case)| (&case.id, at)).collect();
        let needs = plan
            .order
            .iter()
            .map(|case| case.depends_on.iter().filter_map(|id| index.get(id).copied()).collect());
        let (chains, mut chain_of) = (plan.chains(), vec![0; plan.order.len()]);
        for (chain, members) in chains.iter().enumerate() {
            for &at in members {
                chain_of[at] = chain;
            }
        }
        Self { needs: needs.collect(), chains, chain_of }
    }
}

#[derive(Default)]
pub(super) struct Ledger {
    pub pending: BTreeSet<usize>,
    /// Taken and not yet judged.
    pub running: BTreeSet<usize>,
    pub reports: Vec<Option<CaseReport>>,
    /// The reports without their evidence, in the order in which the cases ended.
    pub ended: Vec<CaseReport>,
    /// The worker of each chain that is begun and not finished.
    pub owners: BTreeMap<usize, usize>,
    /// The cases that have been moved to another target. One that brings down every target moves only once.
    pub moved: HashSet<usize>,
    /// What became of cases on a target that then dropped out.
    abandoned: HashMap<usize, CaseReport>,
}

impl Ledger {
    pub fn new(cases: usize) -> Self {
        Self { pending: (0..cases).collect(), reports: vec![None; cases], ..Self::default() }
    }

    pub fn passed(&self, at: usize) -> bool {
        self.reports[at].as_ref().is_some_and(|report| report.verdict == Verdict::Pass)
    }

    /// The pending cases that this worker may take, in order.
    pub fn open_to(&self, links: &Links, worker: usize) -> impl Iterator<Item = usize> {
        let free =
            move |at: &usize| self.owners.get(&links.chain_of[*at]).is_none_or(|owner| *owner == worker);
        self.pending.iter().copied().filter(free)
    }

    /// The next case of the chains that this worker has begun.
    pub fn sequel(&self, links: &Links, worker: usize) -> Option<usize> {
        let begun = self.owners.iter().filter(|(_, owner)| **owner == worker);
        begun
            .flat_map(|(&chain, _)| &links.chains[chain])
            .copied()
            .filter(|at| self.pending.contains(at))
            .min()
    }

    /// The case itself, or the earliest pending one that it depends on.
    pub fn first_needed(&self, links: &Links, mut at: usize) -> usize {
        while let Some(&need) = links.needs[at].iter().filter(|need| self.pending.contains(need)).min() {
            at = need;
        }
        at
    }

    pub fn begin(&mut self, links: &Links, at: usize, worker: usize) {
        self.pending.remove(&at);
        self.running.insert(at);
        self.owners.insert(links.chain_of[at], worker);
    }

    pub fn end(&mut self, links: &Links, at: usize, report: CaseReport) -> &CaseReport {
        let report = self.after_abandoned(at, report);
        self.pending.remove(&at);
        self.running.remove(&at);
        let chain = links.chain_of[at];
        if !links.chains[chain]
            .iter()
            .rev()
            .any(|other| self.pending.contains(other) || self.running.contains(other))
        {
            self.owners.remove(&chain);
        }
        self.ended.push(CaseReport { items: Vec::new(), actions: Vec::new(), crash: None, ..report.clone() });
        self.reports[at].insert(report)
    }

    /// Makes a case pending again, keeping the account of its attempts so far.
    pub fn reopen(&mut self, at: usize, report: CaseReport) {
        let report = self.after_abandoned(at, report);
        self.abandoned.insert(at, report);
        self.running.remove(&at);
        self.pending.insert(at);
    }

    fn after_abandoned(&mut self, at: usize, report: CaseReport) -> CaseReport {
        let Some(earlier) = self.abandoned.remove(&at) else { return report };
        // Losing a target is no fault of the case, but a Fail before that is.
        let failed = earlier.attempts.iter().any(|tried| tried.verdict == Verdict::Fail);
        let joined = replace(earlier, report);
        CaseReport { flaky: joined.flaky || (failed && joined.verdict == Verdict::Pass), ..joined }
    }

    /// Frees a worker's chains. What they had built up went with its target, so the cases that others still
    /// depend on run again.
    pub fn release(&mut self, links: &Links, worker: usize) {
        let chains: Vec<_> = self.owners.extract_if(.., |_, owner| *owner == worker).collect();
        for &at in chains.iter().flat_map(|(chain, _)| links.chains[*chain].iter().rev()) {
            for &need in links.needs[at].iter().filter(|_| self.pending.contains(&at)).collect::<Vec<_>>() {
                if let Some(passed) = self.reports[need].take_if(|report| report.verdict == Verdict::Pass) {
                    self.ended.retain(|report| report.id != passed.id);
                    self.reopen(need, passed);
                }
            }
        }
    }

    /// What there is to say about each case, in the plan's order.
    pub fn close(mut self) -> impl Iterator<Item = Option<CaseReport>> {
        self.reports
            .into_iter()
            .enumerate()
            .map(move |(at, report)| report.or_else(|| self.abandoned.remove(&at)))
    }
}
