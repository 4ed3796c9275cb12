//! `qa draft`.

use std::path::Path;

use tapproof_explore::{Adviser, draft::Setting};
use tapproof_map::{AppMap, Crossings, Way};
use tapproof_protocol::{Code, Result};
use tapproof_suite::{Case, save_draft};

use super::{commands::load, store::Stored, tour::sign_in};
use crate::{Job, Options, stage::Stage};

#[derive(Clone, Debug)]
pub enum Source {
    Description(String),
    /// The screen in front on the task's target.
    Screen,
    /// The map's screens that no case crosses.
    Gaps,
}

/// Saves the drafts beside the suite's cases, each in a new file.
pub fn draft(job: &Job, suite: Option<&Path>, source: &Source, options: Options) -> Result<Vec<Case>> {
    let (run, _) = load(job, suite, Options { in_place: true, ..options })?;
    let stored = Stored::read(&run.suite, None)?;
    let map = stored.map.as_ref();
    let first = map.and_then(|map| map.screens().next()).map(|screen| (Vec::new(), screen.name().to_owned()));
    // A sign-in is the first form that an exploration or a case sends.
    let sent = map
        .map_or_default(AppMap::transitions)
        .into_iter()
        .find(|row| matches!(row.operation(), Some((Way::Submit, _))));
    let entrances = first.into_iter().chain(sign_in(&run.suite).zip(sent.map(|row| row.to))).collect();
    let setting = Setting { map, entrances, language: run.suite.language };
    let cases = match source {
        Source::Description(text) if text.trim().is_empty() => {
            return Err(Code::BadUsage
                .error("the description is empty")
                .next("Say what the case should do."));
        }
        Source::Description(text) => {
            let known = map.map_or_default(|map| map.runner_text(jiff::ZonedDateTime::now().date()));
            setting.from_description(
                &run.redact(text),
                run.models.runner.clone().map(Adviser).as_ref(),
                &known,
            )?
        }
        Source::Screen => vec![setting.from_screen(&*Stage::lease_first(&run, true)?.lease.screen()?)?],
        Source::Gaps if map.is_none() => {
            return Err(Code::BadUsage
                .error("there is no App Map to find gaps in")
                .next("Run `tapproof qa readiness` first."));
        }
        Source::Gaps => {
            let trails: Vec<_> = stored.trails().map(|(_, trail)| trail).collect();
            let files = std::fs::read_dir(run.suite.cases_dir()).into_iter().flatten().flatten();
            let titles: Vec<String> =
                files.filter_map(|file| Case::read(&file.path()).ok()).map(|case| case.title).collect();
            setting
                .from_gaps(&Crossings::of(&trails))
                .into_iter()
                .filter(|case| !titles.contains(&case.title))
                .collect()
        }
    };
    cases.into_iter().map(|case| Ok(save_draft(&run.suite.cases_dir(), case)?)).collect()
}
