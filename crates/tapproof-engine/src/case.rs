//! A case from its setup to its teardown.

use std::time::Duration;

use tapproof_protocol::{Cancel, Deadline, Query, Step, Wait};
use tapproof_record::{Ending, Expected, Record};
use tapproof_screen::Conditions;
use tapproof_suite::{Case, Item};

use crate::{
    attempt::{Attempt, LOADING_TIME},
    commands::Shell,
    mapping::Mapping,
    prose::{Played, Player},
    stage::Stage,
    start::Before,
};

const DEFAULT_TIMEOUT: Duration = Duration::from_mins(2);
/// How long an expected result may take to hold once loading has ended, unless it has a `--timeout`.
const PATIENCE_MS: u64 = 5000;
/// The least time that teardown gets, however short the case's timeout is.
const TEARDOWN_TIME: Duration = Duration::from_secs(5);

pub(crate) struct Performed {
    pub record: Record,
    pub played: Played,
    pub warnings: Vec<String>,
    /// The app never started.
    pub launch_failed: bool,
}

/// How long the steps may take, and the judge again.
pub(crate) fn timeout(case: &Case) -> Duration {
    case.timeout_seconds.map_or(DEFAULT_TIMEOUT, Duration::from_secs)
}

/// `name` tells this attempt's files from others', and `budget` ends it if its own timeout has not.
pub(crate) fn perform(
    stage: &mut Stage<'_>,
    mapping: &Mapping<'_>,
    case: &Case,
    before: &Before<'_>,
    name: &str,
    budget: Deadline,
) -> Performed {
    let run = stage.run;
    let timeout = timeout(case);
    let settings = run.suite.state_for(case);
    let mut player = Player::new(run, mapping.route(case), &case.preconditions, mapping.map());
    let mut attempt = Attempt::new(stage, timeout.min(budget.remaining()));
    attempt.film = Some(name.into());

    let started = attempt.start(case, &settings, before);
    let launch_failed =
        matches!(started, Err(Ending::PreconditionFailed(_))) && attempt.stage.launched.is_none();
    let shown = started.is_ok();
    let walked = started.and_then(|()| {
        attempt.reach(&case.presets, &mut player)?;
        attempt.record.first.clone_from(&attempt.latest);
        attempt.walk(&case.steps, &mut player)
    });
    let ending = walked.and(brief(&mut attempt, case)).and_then(|()| conclude(&mut attempt));
    attempt.record.ending = ending.err().unwrap_or(Ending::Completed);
    // What the end of the run's time cut short is no fault of the app.
    let cut_short = attempt
        .record
        .conclusion
        .as_ref()
        .is_some_and(|end| end.loading || end.misses.iter().any(|misses| !misses.is_empty()));
    if budget.passed() && (cut_short || matches!(attempt.record.ending, Ending::Timeout(_))) {
        attempt.record.conclusion = None;
        attempt.record.ending = Ending::Timeout("the run's time budget ran out during this case".into());
    }
    if shown {
        last_look(&mut attempt, name);
    }

    let (deadline, cancel) = (Deadline::after(timeout.max(TEARDOWN_TIME)), Cancel::default());
    let failed = |script: &String| {
        let deadline = deadline.max(Deadline::after(TEARDOWN_TIME));
        Shell { deadline, cancel: &cancel, ..attempt.shell() }.run("The teardown", script).err()
    };
    let warnings = settings.teardown.iter().filter_map(failed).map(|error| error.message.clone()).collect();
    mapping.witness(case, &attempt.record);
    Performed { record: attempt.record, played: player.finish(), warnings, launch_failed }
}

/// Copies what the judge needs into the record. The steps are over, so no runner can have seen it.
fn brief(attempt: &mut Attempt<'_, '_>, case: &Case) -> Result<(), Ending> {
    let run = attempt.stage.run;
    let mut flaw = None;
    let mut expected = |item: &Item| {
        let exact = item.exact.as_ref().and_then(|step| {
            let expanded = step.expand(|name| attempt.variables.get(name).cloned());
            let step = expanded.map_err(|error| flaw = Some(format!("`{step}`: {error}"))).ok()?;
            let Step::Query(Query::Expect(wait) | Query::Wait(wait)) = attempt.redacted(&step) else {
                return None;
            };
            Some(wait)
        });
        Expected { text: run.redact(&item.text), exact }
    };
    attempt.record.expected = case.expected.iter().map(&mut expected).collect();
    attempt.record.case.clone_from(&case.id);
    attempt.record.steps = case.steps.iter().map(|item| run.redact(&item.written())).collect();
    attempt.record.secrets.clone_from(&run.suite.secrets);
    attempt.record.notes = run.redact(&case.notes);
    flaw.map_or(Ok(()), |flaw| Err(Ending::Stuck(run.redact(&flaw))))
}

/// An absence that no screen breaks. Any absence has the quiet window watched.
pub(crate) fn quiet_window() -> Conditions {
    Conditions::texts(&[], &[format!("{:032x}", fastrand::u128(..))])
}

/// Reads the one final screen on which the expected results are decided together.
fn conclude(attempt: &mut Attempt<'_, '_>) -> Result<(), Ending> {
    let waits: Vec<Wait> = attempt.record.expected.iter().filter_map(|item| item.exact.clone()).collect();
    let patience = waits.iter().map(|wait| wait.timeout.unwrap_or(PATIENCE_MS)).max();
    let patience = Duration::from_millis(patience.unwrap_or_default()).min(Duration::from_hours(24));
    let (passing, lasting): (Vec<_>, Vec<_>) = waits.into_iter().partition(|wait| wait.seen);
    let mut conditions: Vec<_> = lasting.into_iter().map(|wait| wait.conditions).collect();
    let stated = conditions.len();
    // Prose may claim an absence too.
    if attempt.record.expected.iter().any(|item| item.exact.is_none()) {
        conditions.push(quiet_window());
    }
    let look = |attempt: &mut Attempt<'_, '_>| {
        // A case that finished its steps just in time still gets a fair look.
        let limit = attempt
            .deadline
            .within(LOADING_TIME + patience)
            .remaining()
            .max(Duration::from_millis(PATIENCE_MS));
        let end = attempt.stage.lease.conclude(conditions.clone(), patience, limit);
        let mut end = end.map_err(|error| attempt.ending(&error))?;
        if let Some(earlier) = attempt.record.conclusion.take() {
            end.passing.splice(..0, earlier.passing.into_iter().chain([earlier.screen]));
        }
        let sound = end.settled && end.crash.is_none() && end.misses.iter().take(stated).all(Vec::is_empty);
        attempt.record.conclusion = Some(end);
        Ok(sound)
    };
    let mut sound = look(attempt)?;
    // A toast may come later than the screen's rest. The screen that follows it is then the final one.
    for wait in passing {
        if sound && tapproof_judge::newly_seen(&attempt.record, &wait.conditions).is_none() {
            let wait = Wait { seen: false, timeout: wait.timeout.or(Some(PATIENCE_MS)), ..wait };
            let limit = attempt.deadline.remaining().max(Duration::from_millis(PATIENCE_MS));
            let trace = attempt.stage.lease.wait(&wait, limit).map_err(|error| attempt.ending(&error))?;
            if let Some(end) = &mut attempt.record.conclusion {
                let latest = trace.after.unwrap_or_else(|| end.screen.clone());
                let rested = std::mem::replace(&mut end.screen, latest);
                end.passing.extend([rested].into_iter().chain(trace.passing));
            }
            sound = look(attempt)?;
        }
    }
    Ok(())
}

/// Takes the last picture, and learns whether a crash is why the steps broke off.
fn last_look(attempt: &mut Attempt<'_, '_>, name: &str) {
    let Attempt { stage, record, .. } = attempt;
    if matches!(record.ending, Ending::Interrupted | Ending::Disconnected(_)) {
        record.conclusion = None;
        return;
    }
    let crash = match &record.conclusion {
        Some(end) => end.crash.clone(),
        None => stage.lease.crash().ok().flatten(),
    };
    record.crash = record.crash.take().or(crash);
    if record.crash.is_some() {
        record.ending = Ending::Crashed;
    }
    record.picture =
        stage.lease.picture().ok().and_then(|image| stage.run.keep_picture(&format!("{name}-end"), &image));
}
