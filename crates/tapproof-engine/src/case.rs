//! A case from its setup to its teardown.

use std::time::Duration;

use tapproof_protocol::{Cancel, Deadline, PlatformKind, Query, Step, Wait};
use tapproof_record::{Ending, Expected, Record};
use tapproof_screen::Conditions;
use tapproof_suite::{Case, Item, Reset, State, Suite};

use crate::{
    attempt::{Attempt, LOADING_TIME},
    commands::Shell,
    mapping::Mapping,
    prose::{Played, Player},
    stage::Stage,
};

const DEFAULT_TIMEOUT: Duration = Duration::from_mins(2);
/// How long an expected result may take to hold once loading has ended, unless it has a `--timeout`.
const PATIENCE_MS: u64 = 5000;
/// The least time that teardown gets, however short the case's timeout is.
const TEARDOWN_TIME: Duration = Duration::from_secs(5);

/// What came before a case on its target.
#[derive(Default)]
pub(crate) struct Before<'a> {
    /// The case that has just passed here, with the app still as it left it.
    pub passed: Option<&'a Case>,
    pub dependencies: Vec<&'a Case>,
}

pub(crate) struct Performed {
    pub record: Record,
    pub played: Played,
    pub warnings: Vec<String>,
    /// The app never started.
    pub launch_failed: bool,
}

/// The reset that applies. What a case shares with its dependencies has been done for them, and doing it
/// again would destroy what it depends on.
pub(crate) fn reset_for(suite: &Suite, case: &Case, dependencies: &[&Case]) -> Option<Reset> {
    if dependencies.is_empty() {
        return suite.state_for(case).reset;
    }
    let shared: Vec<_> =
        dependencies.iter().flat_map(|other| suite.presets_for(other)).map(|preset| &preset.name).collect();
    let own = suite.presets_for(case).into_iter().filter(|preset| !shared.contains(&&preset.name));
    case.state.reset.or_else(|| own.filter_map(|preset| preset.state.reset).max())
}

/// How long the steps may take, and the judge again.
pub(crate) fn timeout(case: &Case) -> Duration {
    case.timeout_seconds.map_or(DEFAULT_TIMEOUT, Duration::from_secs)
}

pub(crate) fn clears_data(reset: Option<Reset>, case: &Case, platform: PlatformKind) -> bool {
    reset.map_or(platform == PlatformKind::Web && case.depends_on.is_empty(), |reset| reset == Reset::Data)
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

    let started = start(&mut attempt, case, &settings, before);
    let launch_failed =
        matches!(started, Err(Ending::PreconditionFailed(_))) && attempt.stage.launched.is_none();
    let shown = started.is_ok();
    let walked = started.and_then(|inherited| {
        attempt.reach(&case.presets, &inherited, &mut player)?;
        attempt.record.first = attempt.latest.clone();
        attempt.walk(&case.steps, &mut player)
    });
    let ending = walked.and(brief(&mut attempt, case)).and_then(|()| conclude(&mut attempt));
    attempt.record.ending = ending.err().unwrap_or(Ending::Completed);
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

/// Runs the setup and brings the app up. Gives the presets that the running app has already been through.
pub(crate) fn start(
    attempt: &mut Attempt<'_, '_>,
    case: &Case,
    state: &State,
    before: &Before<'_>,
) -> Result<Vec<String>, Ending> {
    let unready = |ending| match ending {
        Ending::Stuck(why) => Ending::PreconditionFailed(why),
        other => other,
    };
    for script in &state.setup {
        attempt.shell().run("the setup", script).map_err(|error| unready(attempt.ending(&error)))?;
    }
    let run = attempt.stage.run;
    if run.options.in_place {
        return attempt.screen().map(|_| Vec::new());
    }
    let (app, launch) = attempt
        .stage
        .launch_for(state, &attempt.variables)
        .map_err(|error| unready(attempt.ending(&error)))?;
    let reset = reset_for(&run.suite, case, &before.dependencies);
    let clear = clears_data(reset, case, attempt.stage.platform());
    let same =
        attempt.stage.launched.as_ref().is_some_and(|(running, with)| (running, with) == (&app, &launch));
    if let Some(previous) = before.passed.filter(|_| same && !clear && reset != Some(Reset::Restart)) {
        attempt.screen()?;
        let follows = reset == Some(Reset::None) || case.depends_on.contains(&previous.id);
        let checked = |name| run.suite.presets.get(name).is_some_and(|preset| attempt.holds(preset));
        if follows || (!case.presets.is_empty() && case.presets.iter().all(checked)) {
            return Ok(run.suite.presets_for(previous).iter().map(|preset| preset.name.clone()).collect());
        }
    }
    let screen = attempt.stage.launch(app, launch, clear).map_err(|error| unready(attempt.ending(&error)))?;
    attempt.latest = Some(screen);
    Ok(Vec::new())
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

/// Reads the one final screen on which the expected results are decided together.
fn conclude(attempt: &mut Attempt<'_, '_>) -> Result<(), Ending> {
    let waits: Vec<Wait> = attempt.record.expected.iter().filter_map(|item| item.exact.clone()).collect();
    let patience = waits.iter().map(|wait| wait.timeout.unwrap_or(PATIENCE_MS)).max();
    let patience = Duration::from_millis(patience.unwrap_or_default());
    let (passing, lasting): (Vec<_>, Vec<_>) = waits.into_iter().partition(|wait| wait.seen);
    let mut conditions: Vec<_> = lasting.into_iter().map(|wait| wait.conditions).collect();
    // Prose may claim an absence too. One that always holds has the quiet window watched for it.
    if attempt.record.expected.iter().any(|item| item.exact.is_none()) {
        conditions.push(Conditions::texts(&[], &[format!("{:032x}", fastrand::u128(..))]));
    }
    let look = |attempt: &mut Attempt<'_, '_>| {
        // A case that finished its steps just in time still gets a fair look.
        let limit = attempt.deadline.within(LOADING_TIME).remaining().max(Duration::from_millis(PATIENCE_MS));
        let patience = patience.min(attempt.deadline.remaining().max(limit));
        let end = attempt.stage.lease.conclude(conditions.clone(), patience, limit);
        let mut end = end.map_err(|error| attempt.ending(&error))?;
        if let Some(earlier) = attempt.record.conclusion.take() {
            end.passing.splice(..0, earlier.passing.into_iter().chain([earlier.screen]));
        }
        let sound = end.settled && end.crash.is_none() && end.misses.iter().all(Vec::is_empty);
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
