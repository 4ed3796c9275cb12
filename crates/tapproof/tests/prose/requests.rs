//! `qa run` with a request in words.

use serde_json::json;

use crate::{Project, adding_a_note, assert_ends, files_under, first_case};

fn exact_project() -> Project {
    Project::new("- `tap --label Shop --role tab`", "- `expect --text Coffee`")
}

#[test]
fn a_request_that_names_files_runs_them_with_no_model() {
    let project = exact_project();
    for request in [
        "Please run tests/cases/TC-001.md.",
        "tests/cases/TC-001.mdを実行して",
        "run everything in tests",
        "TC-001を実行",
    ] {
        assert_ends(&first_case(&project.home.run_args(["qa", "run", request, "--json"])), "pass", "");
    }
}

#[test]
fn a_request_for_regression_takes_the_nearest_suite() {
    let project = exact_project();
    for request in ["回帰テストをして", "regression"] {
        assert_eq!(project.home.run_args(["qa", "run", request, "--json"]).ok().json()["regression"], "all");
    }
}

#[test]
fn an_apps_own_words_are_not_taken_for_a_request_for_readiness() {
    let project = exact_project();
    for request in ["注文の準備状況が表示されるか確認して", "適性検査を最後まで受けて"]
    {
        let ran = project.home.run_args(["qa", "run", request]);
        assert!(ran.status == 2 && ran.stderr.contains("needs a model"), "{}", ran.stderr);
    }
}

#[test]
fn a_mistyped_path_is_an_error_and_no_model_hears_of_it() {
    let project = exact_project();
    for request in [
        "tests/cases/TC-01.md",
        "tets",
        "tets/cases",
        "run tests/cases/TC-01.md",
        "tests/caseを実行して",
        "tests/cases/ログイン.md",
    ] {
        let ran = project.home.run(&format!("qa run '{request}' {}", project.model()));
        assert_eq!(ran.status, 2, "{request}: {}", ran.stderr);
    }
    assert_eq!(project.script.asked().len(), 0);
}

#[test]
fn any_other_request_becomes_a_case_on_the_tasks_target() {
    let project = exact_project();
    project.home.run("start demo").ok();
    project.home.run("app attach demo-1").ok();
    let split = json!({"title": "メモ", "steps": ["メモを追加する"], "expected": ["\"Milk ${UNIQUE}\" が一覧に出る"]});
    project.script.raw(200, &split.to_string());
    adding_a_note(&project.script);
    let ran = project
        .home
        .run(&format!("qa run 'メモを追加して、一覧に出るか確認して' --json {}", project.model()));
    assert_ends(&first_case(&ran), "pass", "");
    assert!(ran.stderr.contains("## 期待結果"), "{}", ran.stderr);
    assert!(project.script.asked()[1..].iter().all(|prompt| !prompt.contains("一覧に出る")));
    let kept = files_under(&project.home.folder().join(".tapproof/requests"));
    let case = kept.iter().find(|file| file.extension().is_some_and(|extension| extension == "md")).unwrap();
    project.home.run_args(["qa".as_ref(), "plan".as_ref(), case.as_os_str()]).ok();
    assert!(!project.home.folder().join("tests/routes").exists());
}
