//! A coding agent's edit-and-look loop: build, launch, reach a preset, and leave the task attached.

use std::{path::Path, sync::Arc};

use tapproof_protocol::{Code, Result, Target};
use tapproof_record::Ending;
use tapproof_screen::Screen;
use tapproof_suite::{Case, Plan, Reset, Scope, Suite};

use crate::{
    Job, Options,
    attempt::Attempt,
    build::Built,
    mapping::Mapping,
    prose::{self, Player},
    run::Run,
    stage::Stage,
    start::Before,
};

#[derive(Clone, Debug)]
pub struct Launched {
    pub target: Target,
    pub app: String,
    pub screen: Arc<Screen>,
}

/// Setup runs as it would for a case. Teardown does not, since the state is there to be used.
pub fn launch(job: &Job, suite: Option<&Path>, presets: Vec<String>, options: Options) -> Result<Launched> {
    if options.stage.target.len() > 1 {
        return Err(Code::BadUsage.error("a task attaches one target, and --target names several"));
    }
    let suite = Suite::read(&crate::find_suite(job, suite)?)?;
    if let Some(unknown) = presets.iter().find(|name| !suite.presets.contains_key(*name)) {
        let known: Vec<_> = suite.presets.keys().map(String::as_str).collect();
        let next = if known.is_empty() {
            "Add it under `precondition_presets`.".into()
        } else {
            format!("Name one of: {}.", known.join(", "))
        };
        return Err(Code::BadUsage.error(format!("the suite has no preset `{unknown}`")).next(next));
    }
    let run = Run::open(job, suite, options)?;
    let path = run.suite.path.clone().unwrap_or_default();
    let case = Case { id: "launch".into(), presets, path, ..Case::default() };
    bring_up(&run, case).map_err(|error| error.map_text(|text| run.redact(text)))
}

fn bring_up(run: &Run, mut case: Case) -> Result<Launched> {
    // Planning checks the variables and hooks that the presets use.
    let (selected, cases) = (vec![case.id.clone()], vec![case.clone()]);
    let loaded = tapproof_suite::Loaded { suite: run.suite.clone(), cases, selected, scope: Scope::Cases };
    let plan = Plan::new(&loaded, &run.options.plan_options())?;
    crate::suite_run::require_secrets(run, &plan.order)?;
    prose::check(run, &plan.order, |_| None)?;

    let mut stage = Stage::lease_first(run, true)?;
    let mapping = Mapping::open(run, stage.platform())?;
    Built::for_stages(run, std::slice::from_ref(&stage))?.install(&mut stage)?;
    // A person may be using this browser, so its storage goes only where the suite says so.
    case.state.reset = run.suite.state_for(&case).reset.or(Some(Reset::Restart));
    let mut player = Player::new(run, None, "", mapping.map());
    let mut attempt = Attempt::new(&mut stage, crate::presets::REACH_TIME);
    let reached = attempt
        .start(&case, &run.suite.state_for(&case), &Before::default())
        .and_then(|()| attempt.reach(&case.presets, &mut player))
        .and_then(|()| attempt.screen());
    let (target, app) =
        (stage.lease.target.clone(), stage.launched.take().map(|(app, _)| run.redact(&app.0)));
    // Also when a preset was not reached, since the screen shows why.
    let kept = if app.is_some() { stage.lease.keep() } else { Ok(()) };
    let screen = reached.map_err(|ending| match ending {
        Ending::Interrupted | Ending::Completed => Code::Cancelled.error("the launch was stopped"),
        Ending::Crashed => Code::AppCrashed.error("the app crashed"),
        Ending::Timeout(why) => Code::Timeout.error(why),
        Ending::Disconnected(why) => Code::TargetOffline.error(why),
        Ending::PreconditionFailed(why) | Ending::Stuck(why) | Ending::Missed(why) if app.is_some() => {
            Code::LaunchFailed.error(why).next("Run `tapproof app snapshot` to see where the app stands.")
        }
        Ending::PreconditionFailed(why) | Ending::Stuck(why) | Ending::Missed(why) => {
            Code::LaunchFailed.error(why)
        }
    })?;
    kept.map(|()| Launched { target, app: app.unwrap_or_default(), screen })
}
