//! Checks that every preset, variable, hook and secret that a file names exists, before anything runs.

use std::collections::{BTreeSet, HashMap};

use tapproof_protocol::{Action, Step, placeholders};

use crate::problem::{Faults, Problems, Result};
use crate::spelling::suggest;
use crate::{Case, Item, State, Suite};

/// The variable that differs on each attempt.
const UNIQUE: &str = "UNIQUE";

pub(crate) fn check_suite(suite: &Suite, faults: &mut Faults) {
    let presets: Vec<_> = suite.presets.values().collect();
    let index: HashMap<_, _> = presets.iter().enumerate().map(|(at, preset)| (&preset.name, at)).collect();
    for preset in &presets {
        for name in preset.depends_on.iter().filter(|name| !index.contains_key(name)) {
            unknown_preset(suite, name, preset.line, faults);
        }
    }
    let needs = |preset: &&crate::Preset| {
        preset.depends_on.iter().filter_map(|name| index.get(name).copied()).collect()
    };
    if let Some(cycle) = cycle(&presets.iter().map(needs).collect::<Vec<_>>()) {
        let message = describe_cycle("presets", cycle.iter().map(|&at| presets[at].name.as_str()));
        faults.add(presets[cycle[0]].line, message, "Remove one of these dependencies.");
    }
    let line = |key| suite.lines.get(key).copied().unwrap_or(1);
    for name in suite.vars.keys().filter(|name| *name == UNIQUE || suite.secrets.contains(name)) {
        let fix = "Give the variable another name. A secret's value comes from the environment alone.";
        faults.add(line("vars"), format!("`{name}` cannot be set under `vars`"), fix);
    }
    // What stands here may be the secret itself, so the message does not repeat it.
    if !suite.secrets.iter().all(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')) {
        let fix =
            "List only names, such as `secrets: [APP_PASSWORD]`, and set the values in the environment.";
        faults.add(line("secrets"), "an entry of `secrets` is not the name of an environment variable", fix);
    }
}

fn unknown_preset(suite: &Suite, name: &str, line: usize, faults: &mut Faults) {
    let otherwise = match suite.path {
        Some(_) => "Declare it under the suite's `precondition_presets`.",
        None => "Presets come from a qa-suite.md in the case's folder or above, and there is none.",
    };
    let known = suite.presets.keys().take(faults.problems.room_for_suggestions()).map(String::as_str);
    faults.add(line, format!("there is no preset `{name}`"), suggest(name, known, otherwise));
}

/// Checks the cases that will run, with the presets that each goes through first.
pub(crate) fn check_cases(suite: &Suite, cases: &[&Case], given: &[String]) -> Result<()> {
    let mut in_suite = Faults::new(suite.path.as_deref().unwrap_or(&suite.dir));
    let mut problems = Problems::default();
    let declared: BTreeSet<_> = suite.vars.keys().chain(given).map(String::as_str).chain([UNIQUE]).collect();
    let scope = || Scope { suite, declared: &declared, captured: BTreeSet::new() };
    let line = |key: &str| suite.lines.get(key).copied().unwrap_or(1);
    scope().text(suite.app.url.as_deref().unwrap_or_default(), line("app_url"), &mut in_suite);
    scope().state(&suite.state, line, &mut in_suite);
    // Most cases share their presets, which need checking only once.
    let mut after_presets = HashMap::new();
    for case in cases {
        let mut faults = Faults::new(&case.path);
        for name in case.presets.iter().filter(|name| !suite.presets.contains_key(*name)) {
            unknown_preset(suite, name, case.line("preconditions"), &mut faults);
        }
        scope().state(&case.state, |key| case.line(key), &mut faults);
        let reached = after_presets.entry(&case.presets).or_insert_with(|| {
            let mut reached = scope();
            for preset in suite.presets_for(case) {
                scope().state(&preset.state, |_| preset.line, &mut in_suite);
                preset.steps.iter().chain(&preset.check).for_each(|item| reached.item(item, &mut in_suite));
            }
            reached
        });
        let mut scope = reached.clone();
        scope.text(&case.preconditions, case.line("Preconditions"), &mut faults);
        case.steps.iter().chain(&case.expected).for_each(|item| scope.item(item, &mut faults));
        problems.0.append(&mut faults.problems.0);
    }
    problems.0.append(&mut in_suite.problems.0);
    problems.or(())
}

/// The names that are known at one point of a case.
#[derive(Clone)]
struct Scope<'a> {
    suite: &'a Suite,
    declared: &'a BTreeSet<&'a str>,
    captured: BTreeSet<&'a str>,
}

impl<'a> Scope<'a> {
    fn item(&mut self, item: &'a Item, faults: &mut Faults) {
        for name in item.variables() {
            self.variable(&name, item.line, faults);
        }
        let room = faults.problems.room_for_suggestions();
        match &item.exact {
            Some(Step::Capture { name, run }) => {
                if !self.suite.hooks.contains_key(run) {
                    let known = self.suite.hooks.keys().take(room).map(String::as_str);
                    let fix = suggest(run, known, "Declare its command under the suite's `hooks`.");
                    faults.add(item.line, format!("there is no hook `{run}`"), fix);
                }
                self.captured.insert(name);
            }
            Some(Step::Action(Action::Fill(fill))) => {
                if let Some(name) = fill.secret.as_ref().filter(|name| !self.suite.secrets.contains(name)) {
                    let known = self.suite.secrets.iter().take(room).map(String::as_str);
                    let fix = suggest(name, known, "List the name under the suite's `secrets`.");
                    faults.add(item.line, format!("the secret `{name}` is not declared"), fix);
                }
            }
            _ => {}
        }
    }

    /// Commands are left alone: their `${NAME}` is the shell's, and may be any environment variable.
    fn state(&self, state: &State, line: impl Fn(&str) -> usize, faults: &mut Faults) {
        state.launch_args.iter().for_each(|arg| self.text(arg, line("launch_args"), faults));
        state.launch_env.values().for_each(|value| self.text(value, line("launch_env"), faults));
    }

    fn text(&self, text: &str, line: usize, faults: &mut Faults) {
        placeholders(text).for_each(|name| self.variable(name, line, faults));
    }

    fn variable(&self, name: &str, line: usize, faults: &mut Faults) {
        if self.declared.contains(name) || self.captured.contains(name) {
            return;
        }
        if self.suite.secrets.iter().any(|secret| secret == name) {
            let fix = format!("Write `fill … --secret {name}`, or in prose just {name}.");
            return faults.add(line, format!("`{name}` is a secret, and never expands into text"), fix);
        }
        let known =
            self.declared.iter().chain(&self.captured).copied().take(faults.problems.room_for_suggestions());
        let otherwise =
            format!("Set it under the suite's `vars`, with `--var {name}=…`, or with an earlier `capture`.");
        faults.add(line, format!("there is no variable `{name}`"), suggest(name, known, &otherwise));
    }
}

/// One ring in a graph, where `needs[n]` lists the nodes that `n` points to.
pub(crate) fn cycle(needs: &[Vec<usize>]) -> Option<Vec<usize>> {
    #[derive(Clone, Copy, PartialEq)]
    enum Seen {
        Never,
        OnPath,
        Done,
    }
    let mut seen = vec![Seen::Never; needs.len()];
    for start in 0..needs.len() {
        let mut path = vec![(start, needs[start].iter())];
        while let Some((at, rest)) = path.last_mut() {
            seen[*at] = Seen::OnPath;
            match rest.find(|&&next| seen[next] != Seen::Done) {
                Some(&next) if seen[next] == Seen::OnPath => {
                    return Some(path.iter().map(|(at, _)| *at).skip_while(|&at| at != next).collect());
                }
                Some(&next) => path.push((next, needs[next].iter())),
                None => {
                    seen[*at] = Seen::Done;
                    path.pop();
                }
            }
        }
    }
    None
}

pub(crate) fn describe_cycle<'a>(what: &str, names: impl Iterator<Item = &'a str>) -> String {
    let mut names: Vec<_> = names.take(21).collect();
    if let Some(more) = names.get_mut(20) {
        *more = "…";
    }
    names.extend(names.first().copied());
    format!("these {what} depend on each other in a cycle: {}", names.join(" → "))
}
