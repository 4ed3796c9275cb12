//! When the app goes on, restarts or loses its data; presets; variables.

use crate::project::Project;

const PRESETS: &str = "precondition_presets:
  counted: {steps: ['`tap --label Count`']}
  checked: {steps: ['`tap --label Count`'], check: ['`expect --not-text \"Taps: 0\" --timeout 200`']}
  remembered: {depends_on: counted, steps: ['`tap --label Remember`'], check: ['`expect --text \"Remembered: 1\"`']}
  wrong: {steps: ['`tap --label Log`'], check: ['`expect --text Never --timeout 200`']}
  clean: {reset: data}";

#[test]
fn the_app_restarts_between_cases_and_keeps_its_data() {
    let project =
        Project::lab("").count("A", "", 1).count("B", "", 1).remember("C", "", 1).remember("D", "", 2);
    project.qa("").is(0, "pass pass pass pass");
}

#[test]
fn data_is_cleared_only_where_the_suite_says_so() {
    let project = Project::lab(PRESETS)
        .remember("A", "", 1)
        .remember("B", "reset: restart", 2)
        .remember("C", "reset: data", 1)
        .remember("D", "preconditions: [clean]", 1)
        .remember("E", "", 2);
    let phone = project.phone(&[]);
    project.qa(&format!("--target {phone}")).is(0, "pass pass pass pass pass");
    project.run(&format!("app attach {phone}")).ok();
    project.run("qa launch").ok();
    project.run("app expect --text 'Remembered: 2'").ok();
}

#[test]
fn the_app_goes_on_only_after_a_pass_for_a_dependent_case_or_with_reset_none() {
    Project::lab("")
        .count("A", "", 1)
        .count("B", "depends_on: [A]", 2)
        .count("C", "depends_on: [B]\nreset: restart", 1)
        .count("D", "reset: none", 2)
        .count("E", "reset: none", 99)
        .count("F", "reset: none", 1)
        .count("G", "depends_on: [E]", 1)
        .qa("")
        .is(1, "pass pass pass pass fail pass skipped")
        .because("G", "depends on E");
}

#[test]
fn a_suites_reset_does_not_destroy_what_a_case_depends_on() {
    let project = Project::lab("reset: data")
        .remember("A", "priority: critical", 1)
        .remember("B", "priority: high", 1)
        .remember("C", "priority: low\ndepends_on: [A]", 2);
    assert_eq!(project.qa("").is(0, "pass pass pass").order(), "A C B");
}

#[test]
fn a_preset_is_skipped_when_its_check_holds_or_a_dependency_reached_it() {
    Project::lab(PRESETS)
        .count("A", "preconditions: [checked]", 2)
        .count("B", "preconditions: [checked]", 3)
        .count("C", "preconditions: [counted]", 2)
        .count("D", "depends_on: [C]", 3)
        .count("E", "depends_on: [D]\npreconditions: [counted]", 4)
        .count("F", "preconditions: [remembered]", 2)
        // After a restart the check still holds, so neither this preset nor its dependency is walked.
        .count("G", "preconditions: [remembered]\nreset: restart", 1)
        .qa("")
        .is(0, "pass pass pass pass pass pass pass");
}

#[test]
fn a_preset_that_is_not_reached_is_inconclusive() {
    Project::lab(PRESETS)
        .count("A", "preconditions: [wrong]", 1)
        .qa("")
        .is(3, "inconclusive")
        .because("A", "`wrong`");
}

#[test]
fn launch_arguments_take_variables_and_survive_a_relaunch() {
    Project::lab("vars: {MODE: dark}")
        .case(
            "A",
            "launch_args: ['theme=${MODE}']",
            &["tap --label Count", "relaunch"],
            &["--text theme=light --text 'Taps: 0'"],
        )
        .case("B", "", &["tap --label Count", "background"], &["--not-text theme= --text 'Taps: 1'"])
        .qa("--var MODE=light")
        .is(0, "pass pass");
}

#[test]
fn unique_differs_on_each_attempt() {
    let steps = ["open-url pocket://lab/fields", "fill --label Name '${UNIQUE}'"];
    let project = Project::lab("").case("A", "retry: 1", &steps, &["--text Never --timeout 100"]);
    let outcome = project.qa("--out results").is(1, "fail");
    let unique = |attempt: usize| {
        let path = outcome.case("A")["attempts"][attempt]["record"].as_str().unwrap();
        tapproof_record::Record::read(&project.folder().join("results").join(path)).unwrap().variables["UNIQUE"].clone()
    };
    assert_ne!(unique(0), unique(1));
}
