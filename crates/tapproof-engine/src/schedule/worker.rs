//! One target's share of a run: it takes cases from the board, and deals with losing the target.

use std::thread::{self, ScopedJoinHandle};

use tapproof_record::Ending;
use tapproof_suite::Case;

use super::{Board, attempts::attempts};
use crate::{Event, stage::Stage};

/// Gives the stage back unless its target is lost.
pub(super) fn work<'r>(board: &Board<'_>, worker: usize, stage: Stage<'r>) -> Option<Stage<'r>> {
    let _alarm = Alarm(board);
    thread::scope(|scope| {
        let (mut stage, mut previous, mut foregone) = (stage, None, None);
        let mut judging: Option<ScopedJoinHandle<'_, ()>> = None;
        while let Some(at) = board.take(worker) {
            let case = &board.cases[at];
            let progress =
                board.progress(board.run.redact(&format!("{} {}", case.id, case.title)), foregone.take());
            board.run.job.listener.hear(Event::Progress(&progress));
            // The panel's view of progress is no reason to fail; a lost target shows at the next call.
            let _ = stage.lease.publish(progress);

            let tried = attempts(board, &mut stage, at, previous.replace(at));
            // One case at most is judged beside the next, so a slow judge holds no pile of records.
            if let Some(Err(panic)) = judging.take().map(ScopedJoinHandle::join) {
                std::panic::resume_unwind(panic);
            }
            let (why, may_return) = match &tried.ending {
                Ending::Disconnected(why) => (why.clone(), true),
                // Each further case would wait for the same launch in vain.
                Ending::PreconditionFailed(why) if tried.launch_failed && starts_as_all_do(board, case) => {
                    (format!("the app could not be started on {}: {why}", stage.lease.target.id), false)
                }
                _ => {
                    foregone = tried.foregone().map(|verdict| (at, verdict));
                    judging = Some(scope.spawn(move || {
                        let _alarm = Alarm(board);
                        board.finish(at, tried.report(board, case));
                    }));
                    continue;
                }
            };
            let moved = board.drop_out(worker, at, tried.report(board, case));
            let sequel = if moved { " The case moves to another target." } else { "" };
            board.run.warn(&format!("During {}, {}.{sequel}", case.id, why.trim_end_matches('.')));
            (stage, previous) = (recover(board, stage, may_return, why)?, None);
        }
        Some(stage)
    })
}

/// Replaces a target that the run started. Any other is trusted again only if it is the last.
fn recover<'r>(board: &Board<'_>, stage: Stage<'r>, may_return: bool, mut why: String) -> Option<Stage<'r>> {
    if may_return && (stage.is_own() || board.is_deserted()) {
        match stage.reopen() {
            Ok(stage) => {
                board.rejoin();
                return Some(stage);
            }
            Err(error) => why = board.run.redact(&error.message),
        }
    }
    if board.is_deserted() {
        board.stop(format!("No target is left: {}.", why.trim_end_matches('.')));
    }
    None
}

/// Stops the run if its thread panics, so that no other waits for it for ever.
struct Alarm<'a>(&'a Board<'a>);

impl Drop for Alarm<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.stop("tapproof itself failed.".into());
        }
    }
}

fn starts_as_all_do(board: &Board<'_>, case: &Case) -> bool {
    let (own, shared) = (board.run.suite.state_for(case), &board.run.suite.state);
    own.setup.is_empty() && (&own.launch_args, &own.launch_env) == (&shared.launch_args, &shared.launch_env)
}
