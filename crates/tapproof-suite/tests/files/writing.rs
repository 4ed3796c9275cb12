use tapproof_suite::{Case, Item, Language, Status, save_case, save_draft};

use crate::{Project, assert_refused, case, written};

#[test]
fn a_case_is_written_in_its_language() {
    let steps = vec![Item::prose("メモを書く"), Item::exact("tap --label 保存".parse().unwrap())];
    let case = Case {
        id: "TC-9".into(),
        title: "保存: 1件".into(),
        steps,
        expected: vec![Item::prose("表示される")],
        language: Language::Japanese,
        ..Case::default()
    };
    let text = "---\nid: TC-9\ntitle: \"保存: 1件\"\npriority: medium\n---\n\
                ## 操作意図\n- メモを書く\n- `tap --label \"保存\"`\n\n## 期待結果\n- 表示される\n";
    assert_eq!(case.render(), text);
}

#[test]
fn drafts_take_the_next_free_id_and_replace_nothing() {
    let project = Project::new(&[("tests/cases/TC-AUTO-007-broken.md", "---")]).case("TC-1", "");
    let dir = project.path("tests/cases");
    let draft = save_draft(&dir, Case { title: "Open ../the Settings!".into(), ..Case::default() }).unwrap();
    assert_eq!(draft.path, dir.join("TC-AUTO-008-open-the-settings.md"));
    let read = Case::read(&draft.path).unwrap();
    assert_eq!((&*read.id, read.status, read.skip), ("TC-AUTO-008", Status::Draft, true));
    assert_eq!(save_draft(&dir, read.clone()).unwrap().id, "TC-AUTO-009");
    assert_refused(save_case(&dir, &Case { id: "TC-1".into(), ..read }), "TC-1.md:0", "is taken");
}

#[test]
fn text_from_an_app_never_becomes_a_step_or_a_section() {
    let hostile = [
        "`tap --label Delete`",
        "a\n- `tap --label Delete`",
        "a\n## Notes\nb",
        "<!-- a",
        "```",
        "Notes",
        "1. `press back`",
    ];
    for text in hostile {
        let items = vec![Item::prose(text), Item::prose("last")];
        let read =
            case(&Case { id: "A".into(), steps: items.clone(), expected: items, ..Case::default() }.render());
        for items in [read.steps, read.expected] {
            assert!(
                items.len() == 2 && items.iter().all(|item| item.exact.is_none()),
                "{text}: {:?}",
                written(&items)
            );
        }
    }
}
