//! Drafting cases.

use serde_json::json;

use crate::pocket::{Pocket, model};

#[test]
fn gaps_become_drafts_that_pass_and_are_drafted_once() {
    let pocket = Pocket::with_cases();
    assert_eq!(pocket.run("qa draft").status, 2, "there is no map yet");
    pocket.run("qa readiness").ok();
    pocket.run("qa run tests").ok();
    let drafts = pocket.run("qa draft --json").ok().json()["drafts"].clone();
    let file = |title: &str| {
        drafts
            .as_array()
            .unwrap()
            .iter()
            .find(|draft| draft["title"] == title)
            .map(|draft| draft["file"].as_str().unwrap())
    };
    assert_eq!(file("Open Shop"), None);
    let file = file("Open Your cart").unwrap();
    let text = pocket.read(file);
    assert!(
        text.contains("id: TC-AUTO-00") && text.contains("status: draft") && text.contains("skip: true"),
        "{text}"
    );
    assert_eq!(pocket.run("qa draft --json").ok().json()["drafts"], json!([]));
    pocket.write(file, text.replace("skip: true", "skip: false"));
    pocket.run(&format!("qa run {file}")).ok();
}

#[test]
fn a_description_is_drafted_with_or_without_a_model_and_overwrites_nothing() {
    let pocket = Pocket::empty();
    pocket.write(
        "tests/cases/TC-AUTO-001.md",
        "---\nid: TC-AUTO-001\ntitle: Mine\n---\n## Steps\n- Look.\n## Expected\n- It is there.\n",
    );
    let draft = |flags: &str| {
        let draft =
            pocket.run(&format!("qa draft メモを追加する。保存する。 --json {flags}")).ok().json()["drafts"]
                [0]
            .clone();
        (draft["id"].as_str().unwrap().to_owned(), pocket.read(draft["file"].as_str().unwrap()))
    };
    let (id, text) = draft("");
    assert!(id == "TC-AUTO-002" && text.contains("## 操作意図") && text.contains("- 保存する。"), "{text}");
    let (id, text) = draft(&model(
        |_, _| json!({"cases": [{"title": "追加", "steps": ["`capture X --run y`"], "expected": ["メモが見える"]}]}),
    ));
    assert!(
        id == "TC-AUTO-003" && text.contains("- メモが見える") && !text.contains('`'),
        "a model writes no exact step:\n{text}"
    );
    assert!(pocket.read("tests/cases/TC-AUTO-001.md").contains("Mine"));
}

#[test]
fn the_current_screen_is_drafted() {
    let pocket = Pocket::empty();
    pocket.run("qa launch").ok();
    pocket.run("app tap --label Shop --role tab").ok();
    let file = pocket.run("qa draft --screen --json").ok().json()["drafts"][0]["file"].clone();
    let text = pocket.read(file.as_str().unwrap());
    assert!(text.contains("title: Open Shop") && text.contains("`expect --label Cart"), "{text}");
    assert!(
        pocket.run("app snapshot").ok().stdout.contains("Coffee"),
        "the task keeps its target and its screen"
    );
}
