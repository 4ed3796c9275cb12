use tapproof_suite::Scope;

use crate::{EXPECTED, Project, assert_refused};

fn project(suite: &str) -> Project {
    Project::new(&[("tests/qa-suite.md", suite)])
        .case("TC-1", "")
        .case("TC-2", "depends_on: TC-1")
        .case("TC-3", "")
}

#[test]
fn a_suite_lists_its_cases_in_many_forms() {
    let lists = [
        "## Test cases\n- cases/TC-3.md\n- cases/TC-1.md",
        "## テストケース一覧\n1. [三](./cases/TC-3.md#top)\n2. `cases\\TC-1.md` — 最初",
        "## テストケース\n### 基本\n・TC-3.md\n### 他\n・TC-1: tests/cases/TC-1.md\n<!-- - cases/TC-2.md -->",
        "## TEST CASES\n| Id | File |\n|---|---|\n| TC-3 | cases/TC-3.md |\n| TC-1 | [one](cases/TC%2D1.md) |",
        "---\ntest_cases:\n  - id: TC-3\n    path: cases/TC-3.md\n  - id: TC-1\n---\n## Test cases\n- cases/TC-1.md",
    ];
    for list in lists {
        let loaded = project(list).load(&["tests/qa-suite.md"]).unwrap();
        assert_eq!(
            (loaded.selected, loaded.scope),
            (vec!["TC-3".to_owned(), "TC-1".to_owned()], Scope::Suite),
            "{list}"
        );
    }
}

#[test]
fn a_suite_with_no_list_runs_its_cases_folder() {
    assert_eq!(project("---\nsuite: A\n---\n").load(&["tests"]).unwrap().selected, ["TC-1", "TC-2", "TC-3"]);
}

#[test]
fn a_folder_takes_the_nearest_suite_and_every_case_in_it() {
    let project = project("---\napp_sample: true\ntest_cases: [{path: cases/TC-3.md, skip: true}]\n---\n");
    project.write("qa-suite.md", "---\napp_url: http://localhost\n---\n");
    project.write("tests/cases/more/login.md", EXPECTED);
    project.write("tests/cases/README.md", EXPECTED);
    project.write("tests/cases/ideas.md", "# Ideas");
    let loaded = project.load(&["tests/cases"]).unwrap();
    assert_eq!(loaded.selected, ["TC-1", "TC-2", "TC-3", "login"]);
    assert_eq!((loaded.scope, loaded.suite.app.platforms()), (Scope::Folder, vec!["sample"]));
    assert!(loaded.cases[2].skip);
}

#[test]
fn a_single_case_brings_its_dependencies_though_another_is_broken() {
    let project = project("---\nsuite: A\n---\n").case("TC-4", "prioirty: low");
    let loaded = project.load(&["tests/cases/../cases/TC-2.md"]).unwrap();
    assert_eq!(
        (loaded.selected, loaded.scope, &*loaded.suite.name),
        (vec!["TC-2".to_owned()], Scope::Cases, "A")
    );
    assert_eq!(loaded.cases[1].id, "TC-1");
    assert_refused(project.case("TC-1", "retry: x").load(&["tests/cases/TC-2.md"]), "TC-1.md:3", "retry");
}

#[test]
fn a_missing_file_is_named_with_the_line_that_lists_it() {
    let listed = project("## Test cases\n- cases/TC-1.md\n- cases/TC-33.md");
    assert_refused(listed.load(&["tests"]), "qa-suite.md:3", "Did you mean `TC-3.md`");
    assert_refused(listed.load(&["tests/qa-suit.md"]), "qa-suit.md:0", "Did you mean `qa-suite.md`");
    let renamed = project("---\ntest_cases:\n- {id: TC-9, path: cases/TC-1.md}\n---\n");
    assert_refused(renamed.load(&["tests"]), "qa-suite.md:3", "own id is `TC-1`");
}

#[test]
fn cases_of_two_suites_do_not_mix() {
    let project = project("---\nsuite: A\n---\n");
    project.write("other/qa-suite.md", "---\nsuite: B\n---\n");
    project.write("other/TC-9.md", EXPECTED);
    assert_refused(project.load(&["tests", "other/TC-9.md"]), "TC-9.md:0", "another suite");
}

#[test]
fn a_suite_may_have_any_name() {
    let project = project("---\nsuite: A\n---\n");
    project.write("tests/smoke.md", "---\nsuite: Smoke\n---\n## Test cases\n- cases/TC-3.md");
    let loaded = project.load(&["tests/smoke.md"]).unwrap();
    assert_eq!((&*loaded.suite.name, loaded.selected.len()), ("Smoke", 1));
}

#[test]
fn text_in_another_encoding_is_refused() {
    let project = project("---\nsuite: A\n---\n");
    std::fs::write(project.path("tests/cases/TC-3.md"), b"## \x8a\xfa\x91\xd2").unwrap();
    assert_refused(project.load(&["tests"]), "TC-3.md:0", "UTF-8");
}

#[test]
fn a_projects_root_stands_for_the_suite_in_its_tests_folder() {
    let project = Project::new(&[("tests/qa-suite.md", "---\nsuite: Inner\n---\n")]).case("TC-1", "");
    let loaded = project.load(&[""]).unwrap();
    assert_eq!((loaded.suite.name.as_str(), loaded.cases.len()), ("Inner", 1));
}
