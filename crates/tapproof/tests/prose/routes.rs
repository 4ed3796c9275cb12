//! Routes: replay with no model, visible healing, and what is never healed.

use crate::{ADD_NOTE, NOTE_IS_LISTED, Project, adding_a_note, assert_ends, first_case};

const EXACTLY_LISTED: &str = "- `expect --text \"Milk ${UNIQUE}\"`";

fn learnt(expected: &str) -> Project {
    let project = Project::new(ADD_NOTE, expected);
    adding_a_note(&project.script);
    let case = project.run(&[]);
    assert_ends(&case, "pass", "");
    assert_eq!((&case["modelCalls"], &case["inputTokens"]), (&3.into(), &300.into()));
    project
}

#[test]
fn the_second_run_makes_no_call_and_leaves_the_route_as_it_is() {
    // The detour outlasts the toast, which would else be on the final screen or not, as the machine's load has it.
    let project = Project::new(
        &format!("{ADD_NOTE}\n- `tap --label Shop --role tab`\n- `tap --label Notes --role tab`"),
        NOTE_IS_LISTED,
    );
    adding_a_note(&project.script);
    assert_ends(&project.run(&[]), "pass", "");
    let route = project.route();
    assert!(route.contains("${UNIQUE}") && !route.contains("@e"), "{route}");
    let again = project.run(&[]);
    assert_ends(&again, "pass", "");
    assert_eq!((&again["modelCalls"], &again["reused"]), (&0.into(), &true.into()));
    assert_eq!(project.route(), route);
    assert_eq!(
        first_case(&project.run_with(&[], &format!("{} --rejudge", project.model())))["modelCalls"],
        1
    );
}

#[test]
fn prose_needs_a_model_until_it_has_a_route_and_again_when_that_stops_fitting() {
    let refused = Project::new(ADD_NOTE, EXACTLY_LISTED).run_with(&[], "");
    assert!(refused.status == 2 && refused.stdout.contains("TC-001"), "{}", refused.stdout);
    let project = learnt(EXACTLY_LISTED);
    assert_ends(&first_case(&project.run_with(&[], "")), "pass", "");
    assert_ends(&first_case(&project.run_with(&["renamed-button"], "")), "inconclusive", "no longer fits");
}

#[test]
fn a_renamed_button_is_healed_and_the_report_says_so() {
    let project = learnt(NOTE_IS_LISTED);
    project.script.runner("done", &["tap @{button \"Done\"}"]);
    let case = project.run(&["renamed-button"]);
    assert_ends(&case, "pass", "");
    let heal = serde_json::json!([{"old": "tap --label Save --role button", "new": "tap --label Done --role button"}]);
    assert_eq!(case["healed"], heal);
    assert!(project.read("out/report.md").to_lowercase().contains("healed"));
    assert!(project.route().contains("Done"));
}

#[test]
fn a_planted_bug_fails_and_is_not_healed_around() {
    let project = learnt(NOTE_IS_LISTED);
    for bug in ["dead-save", "lost-save"] {
        assert_ends(&project.run(&[bug]), "fail", "");
    }
    assert_eq!(project.script.asked().len(), 2);
    assert_ends(&project.run(&[]), "pass", "");
}

#[test]
fn an_action_that_lost_its_effect_bars_a_pass_although_the_expectation_holds() {
    let project = learnt("- `expect --not-text Error`");
    assert_ends(&project.run(&["dead-save"]), "inconclusive", "no longer has any effect");
}

#[test]
fn a_one_time_popup_does_not_break_the_route() {
    let project = Project::new(
        "- `open-url pocket://scanner`\n- Scan a receipt.",
        "- `expect --text \"Camera ready\"`",
    );
    project.home.write("tests/qa-suite.md", "---\nsuite: Pocket\napp_sample: true\n---\n");
    project.script.runner("done", &["tap --label \"Scan receipt\""]);
    project.script.runner("done", &["dismiss --label Allow"]);
    assert_ends(&project.run(&[]), "pass", "");
    // The first phone has had its permission prompt, and a new one has not.
    let same_phone = project.home.run("qa run tests --target demo-1 --json");
    for (ran, actions) in [(same_phone, 2), (project.run_with(&[], ""), 3)] {
        assert_ends(&first_case(&ran), "pass", "");
        assert_eq!(first_case(&ran)["actions"].as_array().unwrap().len(), actions);
    }
}

#[test]
fn a_path_that_the_map_knows_is_followed_in_one_call() {
    let project = Project::new(
        "- `tap --label More --role tab`\n- `tap --label Scanner`",
        "- `expect --text \"Scan a receipt\"`",
    );
    assert_ends(&project.run(&[]), "pass", "");
    project.case("TC-001", "- Open the scanner.", "- \"Scan a receipt\" shows.");
    project.script.runner("done", &["go \"Scanner\""]);
    assert_ends(&project.run(&[]), "pass", "");
    assert!(project.script.asked()[0].contains("## App Map"));
}

#[test]
fn a_field_that_formats_its_input_is_no_obstacle() {
    let project = Project::new(
        "- `open-url pocket://sign-up`\n- Enter 5550104477.",
        "- `expect --label Phone --value \"(555) 010-4477\"`",
    );
    project.script.runner("done", &["fill --label Phone 5550104477"]);
    assert_ends(&project.run(&[]), "pass", "");
    assert_ends(&first_case(&project.run_with(&[], "")), "pass", "");
}

#[test]
fn typing_the_screens_own_title_does_not_break_the_route() {
    let project =
        Project::new("- `tap --label Chat --role tab`\n- Send the word Chat.", "- `expect --text Assistant`");
    project.script.runner("done", &["fill --label Message Chat", "tap --label Send"]);
    assert_ends(&project.run(&[]), "pass", "");
    assert_ends(&first_case(&project.run_with(&[], "")), "pass", "");
}

#[test]
fn an_action_that_no_longer_leaves_its_screen_is_not_healed_around() {
    let project =
        Project::new("- `open-url pocket://sign-up`\n- Sign up as ${WHO}.", "- `expect --not-text Crash`");
    project.script.runner("done", &["fill --label Email ${WHO}", "tap --label \"Send code\""]);
    let run = |who: &str| first_case(&project.run_with(&[], &format!("{} --var WHO={who}", project.model())));
    assert_ends(&run("new@example.com"), "pass", "");
    // The error that the app now shows is a change, but not the one that was recorded.
    assert_ends(&run("demo@example.com"), "inconclusive", "no longer has any effect");
    assert_eq!(project.script.asked().len(), 1);
}

#[test]
fn a_route_that_ends_elsewhere_is_marked_healed_although_no_step_changed() {
    let project = Project::new("- Open the tab ${TAB}.", "- `expect --not-text Crash`");
    let run = |tab: &str| {
        project.script.runner("done", if tab == "Shop" { &["tap --label ${TAB} --role tab"] } else { &[] });
        project.run_with(&[], &format!("{} --var TAB={tab} --fail-on healed", project.model()))
    };
    run("Shop").ok();
    let elsewhere = run("Chat");
    assert_eq!(elsewhere.status, 1);
    assert!(first_case(&elsewhere)["healed"][0]["old"].as_str().unwrap().contains("another screen"));
}

#[test]
fn steps_that_were_chosen_for_a_value_are_not_replayed_for_another() {
    let project = Project::new("- Open the tab for ${TOPIC}.", "- `expect --not-text Crash`");
    let run = |flags: &str| first_case(&project.run_with(&[], flags));
    project.script.runner("done", &["tap --label Shop --role tab"]);
    assert_ends(&run(&format!("--var TOPIC=buying {}", project.model())), "pass", "");
    assert!(!project.route().contains("buying"));
    assert_ends(&run("--var TOPIC=talking"), "inconclusive", "no route");
    assert_ends(&run("--var TOPIC=buying"), "pass", "");
}
