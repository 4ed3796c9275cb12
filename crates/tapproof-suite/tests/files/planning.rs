use tapproof_suite::{Plan, PlanOptions, Result, Shard, SkipReason};

use crate::{EXPECTED, Project, assert_refused};

const SUITE: &str = "---\nsecrets: [PASS]\nvars: {NAME: ada}\nhooks: {mail: ./mail}\nprecondition_presets:\n  \
                     coded:\n    steps: [capture CODE --run mail]\n  lost:\n    steps:\n    - Say ${LOST}\n---\n";

fn project(cases: &[(&str, &str)]) -> Project {
    cases
        .iter()
        .fold(Project::new(&[("tests/qa-suite.md", SUITE)]), |project, (id, keys)| project.case(id, keys))
}

fn plan(project: &Project, options: &PlanOptions) -> Result<Plan> {
    Plan::new(&project.load(&["tests"])?, options)
}

fn order(plan: &Plan) -> Vec<&str> {
    plan.order.iter().map(|case| &*case.id).collect()
}

#[test]
fn dependencies_come_first_then_priority_then_the_listed_order() {
    let cases = [
        ("A", "priority: low"),
        ("B", "priority: critical\ndepends_on: A"),
        ("C", ""),
        ("D", "priority: high"),
        ("E", ""),
    ];
    let plan = plan(&project(&cases), &PlanOptions::default()).unwrap();
    assert_eq!(order(&plan), ["D", "C", "E", "A", "B"]);
    assert_eq!(plan.chains(), [vec![0], vec![1], vec![2], vec![3, 4]]);
}

#[test]
fn a_skip_reaches_the_cases_that_depend_on_it() {
    let cases = [
        ("A", "skip: true\npreconditions: unwritten"),
        ("B", "depends_on: A"),
        ("C", "depends_on: B"),
        ("D", "status: draft"),
    ];
    let plan = plan(&project(&cases), &PlanOptions::default()).unwrap();
    assert_eq!(order(&plan), ["D"]);
    let reasons: Vec<_> = plan.skipped.into_iter().map(|skip| skip.reason).collect();
    assert_eq!(
        reasons,
        [SkipReason::Marked, SkipReason::Dependency("A".into()), SkipReason::Dependency("B".into())]
    );
}

#[test]
fn a_selected_case_brings_its_dependencies() {
    let project = project(&[("A", ""), ("B", "tags: [Smoke]\ndepends_on: A"), ("C", "")]);
    let tagged =
        |tag: &str| plan(&project, &PlanOptions { tags: vec![tag.into()], ..PlanOptions::default() });
    assert_eq!(order(&tagged("smoke").unwrap()), ["A", "B"]);
    assert_refused(tagged("smok"), "qa-suite.md:0", "Did you mean `Smoke`");
}

#[test]
fn cycles_unknown_names_and_duplicate_ids_are_errors() {
    let planned = |project: Project| plan(&project, &PlanOptions::default());
    let ring = [("A", "depends_on: B"), ("B", "depends_on: C"), ("C", "depends_on: B")];
    assert_refused(planned(project(&ring)), "B.md:3", "B → C → B");
    assert_refused(planned(project(&[("A", "depends_on: A")])), "A.md:3", "A → A");
    assert_refused(planned(project(&[("A", "depends_on: Z")])), "A.md:3", "no case `Z`");
    assert_refused(planned(project(&[("A", "preconditions: codde")])), "A.md:3", "Did you mean `coded`");
    assert_refused(planned(project(&[("A", "preconditions: lost")])), "qa-suite.md:10", "no variable `LOST`");
    assert_refused(planned(project(&[("A", "launch_env: {A: '${B}'}")])), "A.md:3", "no variable `B`");
    let twice = project(&[("A", "")]);
    twice.write("tests/cases/TC-copy.md", &format!("---\nid: a\n---\n{EXPECTED}"));
    assert_refused(planned(twice), "TC-copy.md:2", "also that of A.md");
}

#[test]
fn variables_hooks_and_secrets_must_be_known_where_they_are_used() {
    let planned = |presets: &str, steps: &str| {
        let project = project(&[]);
        project.write(
            "tests/cases/TC-1.md",
            &format!("---\npreconditions: [{presets}]\n---\n## Steps\n{steps}\n{EXPECTED}"),
        );
        plan(&project, &PlanOptions { vars: vec!["GIVEN".into()], ..PlanOptions::default() })
    };
    let known = "- `type \"${NAME} ${GIVEN} ${UNIQUE} ${CODE} ${$}{X}\"`\n- `fill --label P --secret PASS`";
    assert_eq!(order(&planned("coded", known).unwrap()), ["TC-1"]);
    assert_refused(
        planned("", "- `type ${CODE}`\n- `capture CODE --run mail`"),
        "TC-1.md:5",
        "no variable `CODE`",
    );
    assert_refused(planned("", "- Enter ${NAEM}"), "TC-1.md:5", "Did you mean `NAME`");
    assert_refused(planned("", "- `type ${PASS}`"), "TC-1.md:5", "is a secret");
    assert_refused(planned("", "- `capture C --run sms`"), "TC-1.md:5", "no hook `sms`");
    assert_refused(planned("", "- `fill --label P --secret HOME`"), "TC-1.md:5", "not declared");
}

#[test]
fn the_fingerprint_follows_the_files_and_not_their_folder() {
    let print = |keys: &str, shard: &str| {
        let options = PlanOptions { shard: Some(shard.parse().unwrap()), ..PlanOptions::default() };
        plan(&project(&[("A", ""), ("B", keys)]), &options).unwrap().fingerprint
    };
    assert_eq!(print("", "1/2"), print("", "2/2"));
    for other in [print("", "1/3"), print("skip: true", "1/2"), print("reset: data", "1/2")] {
        assert_ne!(print("", "1/2"), other);
    }
}

#[test]
fn a_name_matches_however_its_accents_are_stored() {
    let project = project(&[("A", "preconditions: ロク\u{3099}イン")]);
    project.write("tests/qa-suite.md", "---\nprecondition_presets:\n  ログイン:\n---\n");
    assert_eq!(order(&plan(&project, &PlanOptions::default()).unwrap()), ["A"]);
}

#[test]
fn a_shard_is_counted_from_one() {
    assert_eq!("2/3".parse(), Ok(Shard { index: 2, count: 3 }));
    for bad in ["0/3", "4/3", "1/0", "1", "a/b"] {
        assert!(bad.parse::<Shard>().is_err(), "{bad}");
    }
}
