//! A suite: the app under test, its presets, and what its cases share.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use crate::{Case, Item, Language, State};

/// The app on each platform that the suite supports. Paths are absolute.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct App {
    /// The built-in sample app.
    pub sample: bool,
    pub url: Option<String>,
    pub package: Option<String>,
    pub apk: Option<PathBuf>,
    /// A shell command that builds the app.
    pub build: Option<String>,
    pub scheme: Option<String>,
    pub project_path: Option<PathBuf>,
    /// An iOS app that is already installed.
    pub bundle_id: Option<String>,
}

impl App {
    /// Among `android`, `ios`, `web` and `sample`, those that the suite has an app for.
    pub fn platforms(&self) -> Vec<&'static str> {
        let declared = [
            ("android", self.package.is_some() || self.apk.is_some()),
            ("ios", self.scheme.is_some() || self.bundle_id.is_some()),
            ("web", self.url.is_some()),
            ("sample", self.sample),
        ];
        declared.into_iter().filter_map(|(platform, declared)| declared.then_some(platform)).collect()
    }

    /// What tells this app from another on any machine. A URL's host and port are left out: they
    /// differ between a laptop and CI, and the app is the same.
    pub(crate) fn facts(&self) -> impl Iterator<Item = String> {
        let page = self.url.as_deref().map(|url| url.splitn(4, '/').nth(3).unwrap_or_default());
        let names = [&self.package, &self.scheme, &self.bundle_id].map(Option::as_deref);
        names
            .into_iter()
            .chain([page, self.sample.then_some("sample")])
            .map(|name| format!("app {}", name.unwrap_or_default()))
    }
}

/// A state of the app that cases start from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Preset {
    pub name: String,
    pub description: String,
    pub depends_on: Vec<String>,
    /// Without those that only ask to build or launch the app.
    pub steps: Vec<Item>,
    /// Exact conditions that show the preset already holds.
    pub check: Vec<Item>,
    pub state: State,
    pub line: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Suite {
    pub name: String,
    /// None when cases were given and no suite file stands at or above them.
    pub path: Option<PathBuf>,
    /// The absolute folder that holds `cases/` and `routes/`, and in which commands run.
    pub dir: PathBuf,
    pub language: Language,
    pub app: App,
    pub secrets: Vec<String>,
    pub vars: BTreeMap<String, String>,
    /// Shell commands by name.
    pub hooks: BTreeMap<String, String>,
    pub presets: BTreeMap<String, Preset>,
    pub state: State,
    /// Where the keys that may hold variables stand, for errors at planning.
    pub lines: BTreeMap<&'static str, usize>,
}

impl Suite {
    /// The App Map beside the suite, else one in the parent folder, else where a new one goes.
    pub fn map_path(&self) -> PathBuf {
        let beside = self.dir.join("app-map.md");
        let above = self.dir.parent().map(|parent| parent.join("app-map.md"));
        above.filter(|above| !beside.exists() && above.exists()).unwrap_or(beside)
    }

    pub fn cases_dir(&self) -> PathBuf {
        self.dir.join("cases")
    }

    /// The presets that `case` needs, each once and after those that it depends on.
    pub fn presets_for(&self, case: &Case) -> Vec<&Preset> {
        self.resolve(&case.presets)
    }

    /// The steps of the case's presets, then its own.
    pub fn steps_for<'a>(&'a self, case: &'a Case) -> impl Iterator<Item = &'a Item> {
        self.presets_for(case).into_iter().flat_map(|preset| &preset.steps).chain(&case.steps)
    }

    /// The named presets and their dependencies, in the order to reach them. Unknown names are
    /// left out; planning reports them.
    pub fn resolve(&self, names: &[String]) -> Vec<&Preset> {
        let (mut order, mut seen) = (Vec::new(), HashSet::new());
        let mut pending: Vec<_> = names.iter().rev().map(|name| (name, false)).collect();
        while let Some((name, ready)) = pending.pop() {
            let Some(preset) = self.presets.get(name) else { continue };
            if ready {
                order.push(preset);
            } else if seen.insert(name) {
                pending.push((name, true));
                pending.extend(preset.depends_on.iter().rev().map(|name| (name, false)));
            }
        }
        order
    }

    /// The suite's settings, then those of the case's presets, then its own.
    pub fn state_for(&self, case: &Case) -> State {
        let mut state = self.state.clone();
        let presets = self.presets_for(case);
        for preset in &presets {
            state.layer(&preset.state);
        }
        // Presets are equals, and each counts on the reset that it declares.
        state.reset = presets.iter().filter_map(|preset| preset.state.reset).max().or(state.reset);
        state.layer(&case.state);
        state
    }

    /// Changes when anything changes that decides the case's outcome, apart from the app itself.
    pub fn digest(&self, case: &Case) -> String {
        let presets = self.presets_for(case);
        let checks = presets.iter().flat_map(|preset| &preset.check);
        let judged = checks.chain(&case.expected).map(|item| format!("expect {}", item.written()));
        let everything: Vec<_> =
            self.path_facts(case).chain(judged).chain(self.state_for(case).facts()).collect();
        let mentioned = |(name, _): &(&String, &String)| everything.iter().any(|fact| fact.contains(*name));
        let used = self
            .vars
            .iter()
            .chain(&self.hooks)
            .filter(mentioned)
            .map(|(name, value)| format!("{name}={value}"));
        let rest = [format!("notes {}", case.notes), format!("after {}", case.depends_on.join(" "))];
        digest(everything.iter().cloned().chain(used).chain(rest))
    }

    /// What decides the way that a case takes through the app.
    pub(crate) fn path_facts(&self, case: &Case) -> impl Iterator<Item = String> {
        let step = |item: &Item| format!("step {}", item.written());
        let presets = self.presets_for(case).into_iter().flat_map(move |preset| {
            [format!("preset {} {}", preset.name, preset.description)]
                .into_iter()
                .chain(preset.steps.iter().map(step))
        });
        self.app
            .facts()
            .chain(presets)
            .chain([format!("given {}", case.preconditions)])
            .chain(case.steps.iter().map(step))
    }
}

/// A short name for a run of facts, the same on every machine.
pub(crate) fn digest(facts: impl Iterator<Item = String>) -> String {
    let framed: Vec<_> = facts.map(|fact| format!("{}:{fact}", fact.len())).collect();
    tapproof_host::digest(framed.concat())[..16].to_owned()
}
