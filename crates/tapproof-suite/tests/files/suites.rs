use std::path::Path;

use tapproof_suite::{Reset, Route, Suite};

use crate::{assert_refused, case, written};

const SUITE: &str = include_str!("fixtures/qa-suite.md");
const CASE: &str = include_str!("fixtures/TC-001-add-note.md");

fn parse(text: &str) -> tapproof_suite::Result<Suite> {
    Suite::parse(Path::new("tests/qa-suite.md"), text)
}

#[test]
fn reads_the_app_and_the_presets() {
    let suite = parse(SUITE).unwrap();
    assert_eq!(suite.app.platforms(), ["android", "ios", "web"]);
    assert_eq!(suite.app.project_path, Some(std::path::absolute("Notes.xcodeproj").unwrap()));
    let presets = suite.presets_for(&case(CASE));
    assert_eq!(presets.iter().map(|preset| &*preset.name).collect::<Vec<_>>(), ["app_launched", "signed_in"]);
    assert_eq!(presets[0].steps, []);
    let steps = [
        "Enter the name ${USER}",
        "`fill --label Password --secret NOTES_PASSWORD`",
        "`tap --label \"Sign in\"`",
    ];
    assert_eq!(written(&presets[1].steps), steps);
    assert_eq!(written(&presets[1].check), ["`expect --text Notes`"]);
    assert_eq!(presets[1].steps[1].line, 26);
}

#[test]
fn indentation_as_people_type_it_reads_the_same() {
    for space in ["\t", "\u{3000}", "\u{a0}\u{a0}"] {
        assert_eq!(parse(&SUITE.replace("  ", space)).unwrap(), parse(SUITE).unwrap(), "{space:?}");
    }
}

#[test]
fn a_presets_steps_may_be_one_text() {
    let steps = |yaml: &str| {
        let suite = parse(&format!("---\nprecondition_presets:\n  p:\n    steps: {yaml}\n---\n")).unwrap();
        written(&suite.presets["p"].steps)
    };
    assert_eq!(steps("ログインする"), ["ログインする"]);
    assert_eq!(steps("type anything"), ["type anything"]);
    assert_eq!(
        steps("|\n      1. アプリを起動する\n      2. Sign in\n      3. `press back`"),
        ["Sign in", "`press back`"]
    );
    assert_eq!(steps("|\n      tap --label A\n      tap --label B"), ["`tap --label A`", "`tap --label B`"]);
    assert_eq!(steps("['`tap --label \"<!-- # a\"`']"), ["`tap --label \"<!-- # a\"`"]);
}

#[test]
fn presets_can_share_settings_by_anchor() {
    let suite = parse(
        "---\nprecondition_presets:\n  a: &a {reset: data, description: A}\n  b: {<<: *a, description: B}\n---\n",
    );
    let preset = &suite.unwrap().presets["b"];
    assert_eq!((preset.state.reset, &*preset.description), (Some(Reset::Data), "B"));
}

#[test]
fn state_is_layered_from_the_suite_to_the_case() {
    let suite = parse(SUITE).unwrap();
    let state = suite.state_for(&case(&CASE.replace("retry: 1", "setup: own\nteardown: [own-1, own-2]")));
    assert_eq!(state.reset, Some(Reset::Data));
    assert_eq!(state.setup, ["seed", "own"]);
    assert_eq!(state.teardown, ["own-1", "own-2", "sign-out", "unseed"]);
    assert_eq!(suite.state_for(&case(&CASE.replace("retry: 1", "reset: none"))).reset, Some(Reset::None));
    assert_eq!(suite.state_for(&case(crate::EXPECTED)).reset, None);
}

#[test]
fn a_broken_suite_names_its_line() {
    let edits = [
        ("app_url", "app_ulr", 6, "Write `app_url`"),
        ("app_url", "url", 6, "Write `app_url`"),
        ("precondition_presets", "presets", 14, "Write `precondition_presets`"),
        ("    check", "    chek", 28, "Write `check`"),
        ("--text Notes", "The list shows", 28, "no condition"),
        ("tap --label \"", "tap --lable \"", 27, "--lable"),
        ("Enter the name", "Name:", 25, "Put quotes"),
        ("depends_on: app_launched", "depends_on: app_lanched", 19, "Did you mean `app_launched`"),
        ("reset: data", "depends_on: signed_in", 15, "app_launched → signed_in → app_launched"),
        ("[NOTES_PASSWORD]", "[PASSWORD=hunter2]", 7, "not the name"),
        ("USER: ada", "UNIQUE: 1", 8, "cannot be set"),
        ("## Test cases", "## Test casse", 30, "Write `## Test cases`"),
        ("## Test cases", "## Smoke", 31, "would never run"),
        ("cases/TC-001-add-note.md", "the first one", 31, "names no case file"),
        ("cases/TC-001-add-note.md", "cases/TC-1.md, cases/TC-2.md", 31, "several case files"),
    ];
    for (old, new, line, words) in edits {
        assert_refused(parse(&SUITE.replace(old, new)), &format!("qa-suite.md:{line}"), words);
    }
}

#[test]
fn a_routes_key_follows_the_steps_and_the_digest_the_whole_case() {
    let names = |suite: &str, text: &str| {
        let (suite, case) = (parse(suite).unwrap(), case(text));
        (Route::key_for(&suite, &case), suite.digest(&case))
    };
    let before = names(SUITE, CASE);
    let changed = |after: (String, String)| (after.0 != before.0, after.1 != before.1);
    assert_eq!(changed(names(SUITE, &CASE.replace("label Save", "label Done"))), (true, true));
    assert_eq!(changed(names(&SUITE.replace("Sign in", "Log in"), CASE)), (true, true));
    assert_eq!(changed(names(SUITE, &CASE.replace("is first", "is last"))), (false, true));
    assert_eq!(changed(names(&SUITE.replace("ada", "bob"), CASE)), (false, true));
    assert_eq!(changed(names(&SUITE.replace("3000", "4000"), &CASE.replace('\n', "\r\n"))), (false, false));
}
