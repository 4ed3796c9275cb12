use std::path::Path;

use tapproof_suite::{Case, Item, Language, Priority, Reset, Status};

use crate::{EXPECTED, assert_refused, case, written};

const SAMPLE: &str = include_str!("fixtures/TC-001-add-note.md");

#[track_caller]
fn refused(text: &str, line: usize, words: &str) {
    assert_refused(Case::parse(Path::new("TC-1.md"), text), &format!("TC-1.md:{line}"), words);
}

fn expected(body: &str) -> Vec<String> {
    written(&case(body).expected)
}

#[test]
fn reads_every_part_of_a_case() {
    let case = case(SAMPLE);
    assert_eq!((&*case.id, &*case.title, case.priority), ("TC-001", "Add a note", Priority::Critical));
    assert_eq!((case.tags, case.presets), (vec!["smoke".to_owned()], vec!["signed_in".to_owned()]));
    assert_eq!(
        (case.timeout_seconds, case.retry, case.skip, case.status),
        (Some(120), 1, false, Status::Active)
    );
    assert_eq!(case.preconditions, "The note list is showing.");
    assert_eq!(
        written(&case.steps),
        ["Add a note that says \"Buy milk ${UNIQUE}\".", "`tap --label Save --role button`"]
    );
    assert_eq!(
        written(&case.expected),
        ["The new note is first in the list.", "`expect --text \"Buy milk ${UNIQUE}\"`"]
    );
    assert_eq!((case.steps[1].line, case.expected[0].line), (19, 22));
    assert_eq!(case.notes, "The list may take a moment to refresh.");
}

#[test]
fn no_step_or_expected_result_is_dropped_for_where_it_stands() {
    refused("## Test steps\n- Pay.\n## Expected\n- Paid.", 1, "## Steps");
    refused("## テスト手順\n- 払う\n## 期待結果\n- 支払済み", 1, "## 操作意図");
    refused(
        "## Steps\n| Step | Expected |\n|---|---|\n| Pay | Paid |\n\n## Expected\n- No error.",
        2,
        "never be judged",
    );
    refused("---\nexpcted: Paid\n---\n## Expected\n- No error.", 2, "expected");
    assert_eq!(expected("**Expected**\n- A\n### Totals\n- B\n## History\n- C"), ["A", "Totals: B"]);
    assert_eq!(expected("## Steps\n- Pay.\n## Expected\n- A\n## Next steps\n- B"), ["A"]);
}

#[test]
fn a_fill_that_submits_is_two_steps() {
    let case = case(&format!("## Steps\n- `fill --id new Milk --submit --expect-text Milk`\n{EXPECTED}"));
    assert_eq!(written(&case.steps), ["`fill --id new Milk`", "`press enter --expect-text Milk`"]);
}

#[test]
fn reads_a_japanese_case() {
    let case = case(
        "---\nid：ＴＣ－００２\ntitle:　メモを追加\ntags: 基本、メモ\ntimeout_seconds: ６０\n---\n##　前提状態\n一覧が表示されている\n\n\
         ＃＃ 操作意図\n１．追加を押す\n２．`tap --label 保存`\n\n【期待結果】\n・メモが表示される\n・`expect　--text 牛乳`\n\n## 補足\n少し待つ\n",
    );
    assert_eq!((&*case.id, &*case.title, case.language), ("TC-002", "メモを追加", Language::Japanese));
    assert_eq!((case.tags.len(), case.timeout_seconds), (2, Some(60)));
    assert_eq!(written(&case.steps), ["追加を押す", "`tap --label 保存`"]);
    assert_eq!(written(&case.expected), ["メモが表示される", "`expect　--text 牛乳`"]);
    assert_eq!((&*case.preconditions, &*case.notes), ("一覧が表示されている", "少し待つ"));
}

#[test]
fn a_file_as_people_save_it_reads_as_a_clean_one() {
    let forms = [
        SAMPLE.replace('\n', "\r\n"),
        SAMPLE.replace('\n', "\r"),
        SAMPLE.replace('\n', "  \n"),
        format!("\u{feff}{SAMPLE}"),
        SAMPLE.trim_end().to_owned(),
        SAMPLE.replace("e n", "e\u{a0}n").replace("a note", "a\u{a0}note"),
        SAMPLE.replace("## Expected", "## EXPECTED RESULTS:").replace("## Steps", "##intent"),
        SAMPLE.replace("## Expected", "**Expected**").replace("## Steps", "Steps:"),
        SAMPLE.replace("## Expected", "## 3. Expected (on the list) ##"),
        SAMPLE.replace("## ", "##\u{3000}").replace("\n- ", "\n-\u{3000}").replace(": ", ":\u{3000}"),
        SAMPLE.replace("\n- ", "\n    * "),
        SAMPLE.replace("\n- ", "\n\t1) "),
        SAMPLE.replace("\n- ", "\n- [ ] "),
        SAMPLE.replace("\n- `", "\n-`"),
        SAMPLE
            .replace("priority: critical", "Priority: CRITICAL")
            .replace("timeout_seconds", "timeoutSeconds"),
        SAMPLE.replace("[smoke]", "smoke").replace("skip: false", "skip: No").replace("id: ", "id:"),
    ];
    for form in forms {
        assert_eq!(case(&form), case(SAMPLE), "{form}");
    }
}

#[test]
fn front_matter_is_optional() {
    let case = case(&format!("# Check the total\n\n{EXPECTED}"));
    assert_eq!((&*case.id, &*case.title, case.priority), ("TC-001", "Check the total", Priority::Medium));
}

#[test]
fn values_keep_their_spelling() {
    let keys = "id: 007\nreset: data\nlaunch_args: -pin '00 42'\nlaunch_env: {PIN: 0042, LANG: no}\nsetup: ./seed a,b";
    let case = case(&format!("---\n{keys}\n---\n{EXPECTED}"));
    assert_eq!((&*case.id, case.state.reset), ("007", Some(Reset::Data)));
    assert_eq!(case.state.launch_args, ["-pin", "00 42"]);
    assert_eq!(case.state.launch_env.values().collect::<Vec<_>>(), ["no", "0042"]);
    assert_eq!(case.state.setup, ["./seed a,b"]);
}

#[test]
fn every_form_of_an_expectation_is_kept() {
    let forms: [(&str, &[&str]); 12] = [
        ("One.\nStill one.\n\nTwo.", &["One.\nStill one.", "Two."]),
        ("- It shows:\n  - milk\n  - eggs\n- Two", &["It shows:\n- milk\n- eggs", "Two"]),
        ("It shows:\n- milk\n- `expect --text eggs`", &["It shows:\n- milk", "`expect --text eggs`"]),
        ("- One\n  - `expect --text a`\n\n  And more.", &["One", "`expect --text a`", "And more."]),
        ("- One\n\n## Notes\nHm.\n\n## Expected\n- Two", &["One", "Two"]),
        ("### Notes\n- is empty\n### The total is 5", &["Notes: is empty", "The total is 5"]),
        ("> Quoted", &["Quoted"]),
        ("| a | b |\n|---|---|\n| 1 | 2 |", &["| a | b |\n|---|---|\n| 1 | 2 |"]),
        ("```\n## Notes\n```", &["```\n## Notes\n```"]),
        ("[total]: 5", &["[total]: 5"]),
        (
            "- One <!-- why -->\n<!--\n- Off\n-->\n- `expect --text '<!-- a -->'`",
            &["One", "`expect --text '<!-- a -->'`"],
        ),
        (
            "- `expect --text a` after a while\n- *a_b* is **5**",
            &["`expect --text a` after a while", "*a_b* is **5**"],
        ),
    ];
    for (body, items) in forms {
        assert_eq!(expected(&format!("## Expected\n{body}\n")), items, "{body}");
    }
}

#[test]
fn an_expectation_that_would_be_dropped_is_an_error() {
    let after = |text: &str| format!("{EXPECTED}\n{text}\n");
    for heading in
        ["Expectd", "Expected behaviour", "Expceted results", "Assertions", "Verify", "期待結菓", "確認事項"]
    {
        refused(&after(&format!("## {heading}\n- The total is 5.")), 4, "unknown heading");
    }
    refused(&after("## Stpes\n- Save"), 4, "Write `## Steps`");
    refused(&after("## Steps\n- Save\n  Expected: a toast"), 6, "never be judged");
    refused(&after("## Notes\n- `expect --text Later`"), 5, "never be run");
    refused(&after("## Afterwards\n- `expect --text Later`"), 5, "never be run");
    refused(&after("<!-- off\n- Two"), 4, "never closed");
    refused(&after("## Notes\n```\n## Expected\n- Two"), 5, "never closed");
    refused(&format!("---\nexpected: [Two]\n---\n{EXPECTED}"), 2, "no effect");
    refused("## Steps\n- Save\n\n## Expected\n", 4, "no expected result");
    refused("## Expected\n- `tap --label Save`\n", 2, "no expected result");
    refused("## Expected\n- `expect --txet Saved`\n", 2, "--txet");
}

#[test]
fn headings_and_keys_of_the_authors_own_are_ignored() {
    let keys = "author: me\nticket: A-1\nos: ios\ncreated: 2027-01-05\ntype: ui\nscreen: Home";
    let body = "## Background\nWhy.\n\n## History\n- Uses `set` now.";
    assert_eq!(expected(&format!("---\n{keys}\n---\n{EXPECTED}\n{body}")), ["`expect --text Done`"]);
}

#[test]
fn bad_front_matter_names_its_line() {
    let bad = [
        ("prioirty: high", "Write `priority`"),
        ("depend_on: [TC-2]", "Write `depends_on`"),
        ("timeout: 30", "Write `timeout_seconds`"),
        ("retries: 2", "Write `retry`"),
        ("tag: smoke", "Write `tags`"),
        ("priority: hihg", "Did you mean `high`"),
        ("retry: -1", "whole number"),
        ("timeout_seconds: 2m", "no unit"),
        ("skip: maybe", "true, false"),
        ("Title: again", "given twice"),
        ("id: ../../x", "cannot be a case's id"),
        ("status: a: b", "bad YAML"),
        ("<<<<<<< HEAD", "merge conflict"),
        ("tags: \u{1b}[32ma", "escape character"),
    ];
    for (line, words) in bad {
        refused(&format!("---\ntitle: A\n{line}\n---\n{EXPECTED}"), 3, words);
    }
    refused(&format!("---\nid: A\n{EXPECTED}"), 1, "never closed");
    refused(&format!("# Title\n---\nid: A\nskip: true\n---\n{EXPECTED}"), 2, "not at the top");
    refused(&format!("## Steps\n- `screenshot -o a.png`\n{EXPECTED}"), 2, "checks nothing");
    refused(&format!("## Steps\n- `tap @e3`\n{EXPECTED}"), 2, "a ref");
}

#[test]
fn input_past_a_limit_is_refused() {
    let doubling: Vec<_> = (1..40).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}]", n - 1)).collect();
    let too_much = [
        (format!("---\nk0: &k0 x\n{}\n---\n", doubling.join("\n")), "aliases exceed"),
        (format!("---\nk: &k x\nl: [{}]\n---\n", "*k,".repeat(1001)), "aliases exceed"),
        (format!("---\nk: {}{}\n---\n", "[".repeat(40), "]".repeat(40)), "nested more than 32"),
        (format!("{EXPECTED}{}x", "- ".repeat(100_000)), "nested more than 32"),
        (format!("{EXPECTED}{}", "x".repeat(4 << 20)), "larger than 4 MiB"),
    ];
    for (text, words) in too_much {
        let problems = Case::parse(Path::new("TC-1.md"), &text).unwrap_err();
        assert!(problems.to_string().contains(words), "{problems}");
    }
}

#[test]
fn only_a_step_that_asks_for_nothing_else_counts_as_a_launch() {
    for text in [
        "Launch the app",
        "Build and run the app on the Simulator.",
        "アプリを起動する",
        "アプリをビルドして起動する。",
        "Launch",
    ] {
        assert!(Item::prose(text).only_launches(), "{text}");
    }
    for text in [
        "Launch the app and sign in",
        "Restart the app",
        "Start",
        "Open it",
        "Open it in the app",
        "アプリで開く",
        "アプリを再起動する",
        "カメラを起動する",
        "The app",
    ] {
        assert!(!Item::prose(text).only_launches(), "{text}");
    }
}

#[test]
fn a_restart_or_a_launch_after_other_steps_is_a_relaunch() {
    let steps =
        |steps: &[&str]| written(&case(&format!("## Steps\n- {}\n{EXPECTED}", steps.join("\n- "))).steps);
    assert_eq!(
        steps(&["Launch the app", "Save", "Launch the app."]),
        ["Launch the app", "Save", "`relaunch`"]
    );
    assert_eq!(steps(&["アプリを再起動する", "Open the app again"]), ["`relaunch`"; 2]);
    let others = ["Save", "Restart", "Restart the device", "Open it again", "Restart the app and sign in"];
    assert_eq!(steps(&others), others);
}

#[test]
fn an_expectation_inside_a_prose_step_is_refused() {
    for step in [
        "- `expect --text Saved`.",
        "- expect --text Saved",
        "- Then `tap --label Save --expect-text Saved`",
        "```\ntap --label Save\nexpect --text Saved\n```",
    ] {
        refused(&format!("## Steps\n{step}\n{EXPECTED}"), 2, "would never be checked");
    }
}
