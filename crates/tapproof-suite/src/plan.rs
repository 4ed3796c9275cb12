//! Which cases run, and in what order.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};
use std::fmt;

use crate::problem::{Problem, Problems, Result};
use crate::spelling::suggest;
use crate::{Case, Loaded, Shard, names, shard, suite};

#[derive(Clone, Debug, Default)]
pub struct PlanOptions {
    /// Only cases with one of these tags; all when empty.
    pub tags: Vec<String>,
    /// The names of the variables that the command line gives.
    pub vars: Vec<String>,
    pub shard: Option<Shard>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SkipReason {
    /// `skip: true`.
    Marked,
    /// It depends on this case, which is skipped.
    Dependency(String),
}

impl fmt::Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Marked => f.write_str("marked `skip: true`"),
            Self::Dependency(id) => write!(f, "depends on {id}, which is skipped"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Skip {
    pub case: Case,
    pub reason: SkipReason,
}

#[derive(Clone, Debug)]
pub struct Plan {
    /// Every case after its dependencies; among those ready, the most important first.
    pub order: Vec<Case>,
    pub skipped: Vec<Skip>,
    /// The same for all shards of one plan, on any machine.
    pub fingerprint: String,
    /// The ids of all shards, skipped ones included, in the order of an unsharded run.
    pub all_ids: Vec<String>,
}

impl Plan {
    pub fn new(loaded: &Loaded, options: &PlanOptions) -> Result<Self> {
        let Loaded { suite, cases, .. } = loaded;
        let needs = dependencies(cases)?;
        let sorted = sort(cases, &needs)?;
        let chosen = choose(loaded, options, &needs, &sorted)?;
        let sorted: Vec<_> = sorted.into_iter().filter(|&at| chosen[at]).collect();

        let mut reasons: Vec<Option<SkipReason>> = vec![None; cases.len()];
        for &at in &sorted {
            let skipped = needs[at].iter().find(|&&need| reasons[need].is_some());
            let blocked = skipped.map(|&need| SkipReason::Dependency(cases[need].id.clone()));
            reasons[at] = cases[at].skip.then_some(SkipReason::Marked).or(blocked);
        }
        let running: Vec<_> =
            sorted.iter().filter(|&&at| reasons[at].is_none()).map(|&at| &cases[at]).collect();
        names::check_cases(suite, &running, &options.vars)?;

        let facts = sorted.iter().map(|&at| {
            let case = &cases[at];
            format!("{} {} {} {}", case.id, case.skip, case.serial, suite.digest(case))
        });
        let shards = options.shard.map_or(1, |shard| shard.count);
        let fingerprint = suite::digest(facts.chain([format!("shards {shards}")]));

        let mine =
            options.shard.map_or_else(|| vec![true; running.len()], |shard| shard.takes(suite, &running));
        let order = running.into_iter().zip(mine).filter(|(_, mine)| *mine).map(|(case, _)| case.clone());
        // The first shard reports the skips, so that a merge meets every case exactly once.
        let reports_skips = options.shard.is_none_or(|shard| shard.index == 1);
        let skip = |&at: &usize| reasons[at].clone().map(|reason| Skip { case: cases[at].clone(), reason });
        Ok(Self {
            order: order.collect(),
            skipped: sorted.iter().filter(|_| reports_skips).filter_map(skip).collect(),
            fingerprint,
            all_ids: sorted.iter().map(|&at| cases[at].id.clone()).collect(),
        })
    }

    /// Groups of indexes into `order` that dependencies join, and that must stay on one target.
    pub fn chains(&self) -> Vec<Vec<usize>> {
        shard::chains(&self.order.iter().collect::<Vec<_>>())
    }
}

/// For each case, the indexes of those that it depends on.
fn dependencies(cases: &[Case]) -> Result<Vec<Vec<usize>>> {
    let mut problems = Problems::default();
    let mut index = HashMap::new();
    let mut folded = HashMap::new();
    for (at, case) in cases.iter().enumerate() {
        index.insert(case.id.as_str(), at);
        // Ids name files, and most Macs and PCs take `a` and `A` for the same file.
        if let Some(first) = folded.insert(case.id.to_lowercase(), case) {
            let other = first.path.file_name().unwrap_or_default().display();
            let message = format!("the id `{}` is also that of {other}", case.id);
            problems.push(Problem::new(&case.path, case.line("id"), message, "Give each case its own id."));
        }
    }
    let mut needs = vec![Vec::new(); cases.len()];
    for (at, case) in cases.iter().enumerate() {
        for id in &case.depends_on {
            if let Some(&need) = index.get(id.as_str()) {
                needs[at].push(need);
                continue;
            }
            let known = cases.iter().take(problems.room_for_suggestions());
            let others = known.map(|other| other.id.as_str()).filter(|other| *other != case.id);
            let fix = suggest(id, others, "Write the id of a case in this suite.");
            problems.push(Problem::new(
                &case.path,
                case.line("depends_on"),
                format!("there is no case `{id}`"),
                fix,
            ));
        }
    }
    problems.or(needs)
}

fn sort(cases: &[Case], needs: &[Vec<usize>]) -> Result<Vec<usize>> {
    let mut waiting: Vec<_> = needs.iter().map(Vec::len).collect();
    let mut dependents = vec![Vec::new(); cases.len()];
    for (at, needs) in needs.iter().enumerate() {
        for &need in needs {
            dependents[need].push(at);
        }
    }
    let rank = |at: usize| Reverse((cases[at].priority, at));
    let mut ready: BinaryHeap<_> = (0..cases.len()).filter(|&at| waiting[at] == 0).map(rank).collect();
    let mut sorted = Vec::with_capacity(cases.len());
    while let Some(Reverse((_, at))) = ready.pop() {
        sorted.push(at);
        for &next in &dependents[at] {
            waiting[next] -= 1;
            if waiting[next] == 0 {
                ready.push(rank(next));
            }
        }
    }
    let Some(cycle) = names::cycle(needs).filter(|_| sorted.len() < cases.len()) else { return Ok(sorted) };
    let case = &cases[cycle[0]];
    let message = names::describe_cycle("cases", cycle.iter().map(|&at| cases[at].id.as_str()));
    Err(Problem::new(&case.path, case.line("depends_on"), message, "Remove one of these dependencies.")
        .into())
}

/// The cases that were asked for, and all that they depend on.
fn choose(
    loaded: &Loaded,
    options: &PlanOptions,
    needs: &[Vec<usize>],
    sorted: &[usize],
) -> Result<Vec<bool>> {
    let Loaded { suite, cases, selected, .. } = loaded;
    let has =
        |case: &Case, tag: &String| case.tags.iter().any(|own| own.to_lowercase() == tag.to_lowercase());
    // A mistyped tag among right ones would quietly leave its cases out of a green run.
    if let Some(tag) = options.tags.iter().find(|tag| !cases.iter().any(|case| has(case, tag))) {
        let known = cases.iter().flat_map(|case| &case.tags).map(String::as_str);
        let fix = suggest(tag, known, "Give a tag that a case lists under `tags`.");
        let file = suite.path.as_deref().unwrap_or(&suite.dir);
        return Err(Problem::new(file, 0, format!("no case has the tag `{tag}`"), fix).into());
    }
    let selected: HashSet<_> = selected.iter().collect();
    let asked = |case: &Case| {
        selected.contains(&case.id)
            && (options.tags.is_empty() || options.tags.iter().any(|tag| has(case, tag)))
    };
    let mut chosen: Vec<_> = cases.iter().map(asked).collect();
    for &at in sorted.iter().rev() {
        if chosen[at] && !cases[at].skip {
            needs[at].iter().for_each(|&need| chosen[need] = true);
        }
    }
    Ok(chosen)
}
