//! A plan as `qa plan` shows it.

use std::fmt;

use serde::Serialize;
use tapproof_protocol::Result;
use tapproof_suite::{Case, Loaded, Plan};

use crate::Options;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outline {
    pub suite: String,
    /// The ids of the cases that would run.
    pub order: Vec<String>,
    /// The ids of those that would not.
    pub skipped: Vec<String>,
    /// The cases of `order`, then those of `skipped`.
    pub cases: Vec<Outlined>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outlined {
    pub id: String,
    pub title: String,
    pub priority: &'static str,
    /// In the order in which they are reached.
    pub presets: Vec<String>,
    pub depends_on: Vec<String>,
    pub prose: bool,
    pub serial: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skip_reason: Option<String>,
}

/// Checks the files and orders the cases. It needs no target.
pub fn outline(loaded: &Loaded, options: &Options) -> Result<Outline> {
    let Plan { order, skipped, .. } = Plan::new(loaded, &options.plan_options())?;
    let outlined = |case: &Case, skip_reason| Outlined {
        id: case.id.clone(),
        title: case.title.clone(),
        priority: case.priority.as_str(),
        presets: loaded.suite.presets_for(case).iter().map(|preset| preset.name.clone()).collect(),
        depends_on: case.depends_on.clone(),
        prose: case.has_prose(),
        serial: case.serial,
        skip_reason,
    };
    let skips = skipped.iter().map(|skip| outlined(&skip.case, Some(skip.reason.to_string())));
    Ok(Outline {
        suite: loaded.suite.name.clone(),
        cases: order.iter().map(|case| outlined(case, None)).chain(skips).collect(),
        order: order.into_iter().map(|case| case.id).collect(),
        skipped: skipped.into_iter().map(|skip| skip.case.id).collect(),
    })
}

impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plain = |text: &str| text.replace(char::is_control, " ");
        writeln!(f, "{}: {} to run, {} skipped", plain(&self.suite), self.order.len(), self.skipped.len())?;
        for (case, place) in self.cases.iter().zip(1..) {
            let listed = |name: &str, items: &[String]| {
                (!items.is_empty()).then(|| format!("{name} {}", items.join(", ")))
            };
            let facts = case.skip_reason.clone().map_or_else(
                || {
                    let (presets, after) =
                        (listed("presets", &case.presets), listed("after", &case.depends_on));
                    let (prose, serial) =
                        (case.prose.then(|| "prose".into()), case.serial.then(|| "serial".into()));
                    [Some(case.priority.into()), presets, after, prose, serial]
                        .into_iter()
                        .flatten()
                        .collect()
                },
                |reason| vec![reason],
            );
            let place = if case.skip_reason.is_some() { "skip".into() } else { format!("{place}.") };
            writeln!(f, "{place:>5} {} {} ({})", case.id, plain(&case.title), plain(&facts.join("; ")))?;
        }
        Ok(())
    }
}
