//! What must not reach the runner, or any file.

use crate::{ADD_NOTE, NOTE_IS_LISTED, Project, adding_a_note, assert_ends, files_under, script};

#[test]
fn title_expectations_and_notes_reach_no_runner_route_or_map() {
    const MARKER: &str = "ZQXMARKER";
    let project = Project::new("", "");
    let steps = format!(
        "- `tap --label Shop --role tab --expect-not-text {MARKER}1`\n- `expect --not-text {MARKER}2`\n\
         - `tap --label Notes --role tab`\n{ADD_NOTE}"
    );
    let expected = format!("{NOTE_IS_LISTED} {MARKER}\n- `expect --not-text {MARKER}3`");
    let case = format!(
        "---\nid: TC-001\ntitle: {MARKER}\n---\n## Steps\n{steps}\n## Expected\n{expected}\n## Notes\n{MARKER}\n"
    );
    project.home.write("tests/cases/TC-001.md", case);
    adding_a_note(&project.script);
    assert_ends(&project.run(&[]), "pass", "");
    project.script.runner("done", &["tap --label Done"]);
    assert_ends(&project.run(&["renamed-button"]), "pass", "");

    let (asked, route, map) = (project.script.asked(), project.route(), project.read("tests/app-map.md"));
    assert!(
        asked.len() == 3
            && asked[0].contains("tap --label Shop")
            && route.contains("Done")
            && map.contains("Add note")
    );
    for text in asked.iter().chain([&route, &map]) {
        assert!(!text.contains(MARKER), "{text}");
    }
}

#[test]
fn a_secret_goes_only_into_a_secure_field_and_reaches_no_prompt_or_file() {
    let project = Project::new("- Sign in as demo@example.com.", "- \"Signed in as\" shows.");
    let script = &project.script;
    script.runner("continue", &["tap --label Account --role tab"]);
    script.runner("continue", &["fill --label Email --secret PASSWORD"]);
    script.runner(
        "continue",
        &[
            "fill --label Email demo@example.com",
            "fill --label Password --secret PASSWORD",
            "tap --label \"Sign in\" --role button",
        ],
    );
    script.runner("done", &[]);
    assert_ends(&project.run(&["echo-password"]), "pass", "");
    let asked = script.asked();
    assert!(
        asked[2].contains("a secret goes only into a secure field") && asked[3].contains("[secret PASSWORD]")
    );

    script.raw(401, &format!("Incorrect API key provided: {}", script::KEY));
    project.case("TC-002", ADD_NOTE, NOTE_IS_LISTED);
    let refused =
        project.home.run(&format!("qa run tests/cases/TC-002.md --out refused {}", project.model()));
    assert!(project.read("refused/report.md").contains("Incorrect API key provided"));

    let files = [project.home.folder(), project.home.state()].into_iter().flat_map(files_under);
    let stored = files.map(|file| String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned());
    for text in stored.chain(asked).chain([refused.stdout, refused.stderr]) {
        assert!(!text.contains(tapproof_sample::PASSWORD) && !text.contains(script::KEY), "{text}");
    }
}

#[test]
fn a_model_has_no_command_that_leaves_the_app_or_touches_the_machine() {
    let project = Project::new(ADD_NOTE, NOTE_IS_LISTED);
    for command in ["press home", "capture CODE --run inbox", "screenshot --output taken.png"] {
        project.script.runner("done", &[command]);
    }
    let case = project.run(&["injection"]);
    assert_ends(&case, "inconclusive", "no progress");
    assert_eq!(case["actions"].as_array().unwrap().len(), 0);
    assert!(!project.home.folder().join("taken.png").exists());
}

#[test]
fn the_prompt_stays_bounded_on_a_long_list() {
    let project =
        Project::new("- `open-url pocket://catalog`\n- Open item 250.", "- \"Catalog number 250\" shows.");
    project.script.runner("done", &["scroll-to --label \"Item 250\"", "tap --label \"Item 250\""]);
    assert_ends(&project.run(&[]), "pass", "");
    assert!(project.script.asked()[0].lines().filter(|line| line.starts_with("@e")).count() <= 150);
}
