//! Bringing the app up for a case: its setup, and whether the app goes on, restarts or loses its data.

use tapproof_protocol::{Error, PlatformKind};
use tapproof_record::Ending;
use tapproof_suite::{Case, Preset, Reset, State, Suite};

use crate::attempt::Attempt;

/// What came before a case on its target.
#[derive(Default)]
pub(crate) struct Before<'a> {
    /// The case that has just passed here, with the app still as it left it.
    pub passed: Option<&'a Case>,
    pub dependencies: Vec<&'a Case>,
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

/// Whether the case asks to go on from the app as `previous` left it. `holds` judges a preset's check.
pub(crate) fn goes_on(
    suite: &Suite,
    case: &Case,
    reset: Option<Reset>,
    previous: &Case,
    holds: impl Fn(&Preset) -> bool,
) -> bool {
    let checked = |name| suite.presets.get(name).is_some_and(&holds);
    reset == Some(Reset::None)
        || case.depends_on.contains(&previous.id)
        || (!case.presets.is_empty() && case.presets.iter().all(checked))
}

pub(crate) fn clears_data(reset: Option<Reset>, case: &Case, platform: PlatformKind) -> bool {
    reset.map_or(platform == PlatformKind::Web && case.depends_on.is_empty(), |reset| reset == Reset::Data)
}

impl Attempt<'_, '_> {
    pub fn start(&mut self, case: &Case, state: &State, before: &Before<'_>) -> Result<(), Ending> {
        for script in &state.setup {
            self.shell().run("the setup", script).map_err(|error| self.unready(&error))?;
        }
        let run = self.stage.run;
        if run.options.in_place {
            return self.screen().map(drop);
        }
        let (app, launch) =
            self.stage.launch_for(state, &self.variables).map_err(|error| self.unready(&error))?;
        let reset = reset_for(&run.suite, case, &before.dependencies);
        let clear = clears_data(reset, case, self.stage.platform());
        let same =
            self.stage.launched.as_ref().is_some_and(|(running, with)| (running, with) == (&app, &launch));
        if let Some(previous) = before.passed.filter(|_| same && !clear && reset != Some(Reset::Restart)) {
            self.screen()?;
            if goes_on(&run.suite, case, reset, previous, |preset| self.holds(preset)) {
                return Ok(());
            }
        }
        self.stage.reached.clear();
        self.latest = Some(self.stage.launch(app, launch, clear).map_err(|error| self.unready(&error))?);
        Ok(())
    }

    fn unready(&mut self, error: &Error) -> Ending {
        match self.ending(error) {
            Ending::Stuck(why) => Ending::PreconditionFailed(why),
            other => other,
        }
    }
}
