//! Runs the plan's cases on the run's targets.

mod attempts;
mod board;
mod budget;
mod ledger;
mod worker;

use std::thread;

use tapproof_record::CaseReport;

pub(crate) use self::board::Board;
use crate::stage::Stage;

pub(crate) const INTERRUPTED: &str = "The run was interrupted.";

/// Runs every case once. Gives their reports in the plan's order, and the stages that are left.
pub(crate) fn round<'r>(board: &Board<'_>, stages: Vec<Stage<'r>>) -> (Vec<CaseReport>, Vec<Stage<'r>>) {
    board.open(stages.len());
    let stages = thread::scope(|scope| {
        let work = |(worker, stage)| scope.spawn(move || worker::work(board, worker, stage));
        let workers: Vec<_> = stages.into_iter().enumerate().map(work).collect();
        workers
            .into_iter()
            .filter_map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    (board.close(), stages)
}
