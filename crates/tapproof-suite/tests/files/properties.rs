use std::collections::HashMap;
use std::path::Path;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use tapproof_suite::{
    Case, Item, Leg, Loaded, Plan, PlanOptions, Priority, Route, RouteAction, RouteScreen, Scope, Shard,
    Suite,
};

const SAMPLES: [&str; 3] = [
    include_str!("fixtures/TC-001-add-note.md"),
    include_str!("fixtures/qa-suite.md"),
    include_str!("fixtures/route-1.yaml"),
];

/// What Markdown and YAML give a meaning to.
const MARKS: &[&str] = &[
    "\n", "\n", "\n", "\n\n", "- ", "  ", "\t", "\u{3000}", "1. ", "・", "> ", "`", "```", "~~~", "---",
    "===", "<!--", "-->", "<div>", "<script>", "[", "]", "]: ", "{", "}", ": ", "|", "*", "&a ", "*a", "\"",
    "'", "\\", "#", "### ", "${", "東京", "🗼", "\r", "(", "+ ",
];

fn marks() -> impl Strategy<Value = String> {
    vec(select(MARKS), 0..5).prop_map(|marks| marks.concat())
}

fn any_text() -> impl Strategy<Value = String> {
    prop_oneof![
        marks(),
        any::<String>(),
        vec(any::<char>(), 0..6).prop_map(String::from_iter),
        select(&["null", "no", "1e3", "~", "0x1", " a", "<<<<<<< a"][..]).prop_map(String::from)
    ]
}

/// Cases that each depend on some earlier ones, in shuffled order.
fn graph() -> impl Strategy<Value = Loaded> {
    let node = (select(&Priority::ALL[..]), vec(any::<Index>(), 0..2), 0..10usize);
    let cases = vec(node, 1..30).prop_map(|nodes| {
        let case = |(at, (priority, needs, steps)): (usize, (Priority, Vec<Index>, usize))| Case {
            id: format!("TC-{at}"),
            priority,
            depends_on: needs
                .iter()
                .filter(|_| at > 0)
                .map(|need| format!("TC-{}", need.index(at)))
                .collect(),
            steps: vec![Item::prose("Step"); steps],
            skip: steps == 9,
            ..Case::default()
        };
        nodes.into_iter().enumerate().map(case).collect::<Vec<_>>()
    });
    cases.prop_shuffle().prop_map(loaded)
}

fn loaded(cases: Vec<Case>) -> Loaded {
    let selected = cases.iter().map(|case| case.id.clone()).collect();
    Loaded { suite: Suite::default(), cases, selected, scope: Scope::Suite }
}

fn shards(loaded: &Loaded, count: usize) -> Vec<Plan> {
    let options = |index| PlanOptions { shard: Some(Shard { index, count }), ..PlanOptions::default() };
    (1..=count).map(|index| Plan::new(loaded, &options(index)).unwrap()).collect()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_mutated_file_is_read_or_refused_at_one_of_its_lines(
        sample in select(&SAMPLES[..]),
        edits in vec((any::<Index>(), 0..8usize, any_text()), 1..6),
    ) {
        let mut chars: Vec<char> = sample.chars().collect();
        for (at, cut, text) in edits {
            let at = at.index(chars.len());
            chars.splice(at..(at + cut).min(chars.len()), text.chars());
        }
        let (path, text) = (Path::new("TC-1.md"), String::from_iter(chars));
        let refusals = [Case::parse(path, &text).err(), Suite::parse(path, &text).err(), Route::parse(path, &text).err()];
        for problem in refusals.into_iter().flatten().flat_map(|problems| problems.0) {
            prop_assert!(problem.line <= text.split(['\n', '\r']).count() + 1, "{problem}");
        }
    }

    #[test]
    fn no_word_under_expected_is_dropped_silently(noise in vec(marks(), 1..8)) {
        let words: Vec<_> = noise.iter().enumerate().map(|(at, marks)| format!("{marks}w{at}x")).collect();
        let body = words.concat();
        // A comment or a heading of the same size is how an author leaves text out on purpose.
        prop_assume!(!body.contains("-->") && !body.replace("### ", "").contains('#'));
        if let Ok(case) = Case::parse(Path::new("TC-1.md"), &format!("## Expected\n{body}")) {
            let kept = crate::written(&case.expected).concat();
            for at in 0..noise.len() {
                prop_assert!(kept.contains(&format!("w{at}x")), "{body:?} became {kept:?}");
            }
        }
    }

    #[test]
    fn a_written_case_reads_back(title in marks(), value in any_text(), prose in any_text()) {
        let step = "fill --label A x".parse::<tapproof_protocol::Step>().unwrap().map_text(|_| format!("a{value}")).unwrap();
        let mut case = Case { id: "TC-1".into(), title: format!("a{title}z"), ..Case::default() };
        case.state.launch_env.insert("A".into(), value);
        case.steps = vec![Item::prose(format!("a{prose}")), Item::exact(step.clone())];
        case.expected = vec![Item::prose(format!("{prose}z"))];
        case.notes = prose;
        let read = crate::case(&case.render());
        prop_assert_eq!((read.title, read.state), (case.title, case.state));
        prop_assert_eq!(read.steps.into_iter().filter_map(|item| item.exact).collect::<Vec<_>>(), [step]);
        prop_assert!(read.expected.iter().all(|item| item.exact.is_none()));
    }

    #[test]
    fn a_written_route_reads_back(a in any_text(), b in any_text(), effect: bool) {
        let action = RouteAction { step: a.clone(), screen: b.clone(), effect, optional: !effect };
        let route = Route {
            key: a.clone(),
            legs: vec![Leg { prose: format!("{a}\n{b}"), actions: vec![action], ends_on: b.repeat(40) }],
            screens: vec![RouteScreen { screen: a.clone(), facts: vec![a, b] }],
            ..Route::default()
        };
        prop_assert_eq!(Route::parse(Path::new("r.yaml"), &route.render()), Ok(route));
    }

    #[test]
    fn shards_hold_every_case_once_after_its_dependencies(loaded in graph(), count in 1..6usize) {
        let mut seen = HashMap::new();
        let plans = shards(&loaded, count);
        for (shard, plan) in plans.iter().enumerate() {
            prop_assert_eq!(&plan.fingerprint, &plans[0].fingerprint);
            for case in &plan.order {
                prop_assert!(case.depends_on.iter().all(|id| seen.get(id) == Some(&shard)));
                prop_assert_eq!(seen.insert(case.id.clone(), shard), None);
            }
            for skip in &plan.skipped {
                prop_assert_eq!(seen.insert(skip.case.id.clone(), usize::MAX), None);
            }
        }
        prop_assert_eq!((seen.len(), plans[0].all_ids.len()), (loaded.cases.len(), loaded.cases.len()));
    }
}

#[test]
fn shards_are_balanced_by_the_work_in_their_cases() {
    let case = |at: usize| Case {
        id: format!("TC-{at}"),
        steps: vec![Item::prose("Step"); at % 4 * 5],
        ..Case::default()
    };
    let steps = |plan: &Plan| plan.order.iter().map(|case| case.steps.len()).sum::<usize>();
    assert_eq!(
        shards(&loaded((0..48).map(case).collect()), 4).iter().map(steps).collect::<Vec<_>>(),
        [90; 4]
    );
}

#[test]
fn a_chain_of_ten_thousand_cases_is_planned() {
    let case = |at: usize| Case {
        id: format!("TC-{at}"),
        depends_on: (at < 9_999).then(|| format!("TC-{}", at + 1)).into_iter().collect(),
        ..Case::default()
    };
    let plan = Plan::new(&loaded((0..10_000).map(case).collect()), &PlanOptions::default()).unwrap();
    assert_eq!((&*plan.order[0].id, plan.chains().len()), ("TC-9999", 1));
}
