//! Exploring the sample app.

use serde_json::json;

use crate::pocket::{Pocket, model, texts};

#[test]
fn it_finds_the_app_s_screens_and_leaves_its_data() {
    let pocket = Pocket::empty();
    let phone = pocket.phone("");
    let first_screen = || {
        let screen = pocket.run(&format!("qa launch --json {phone}")).ok().json()["screen"].clone();
        pocket.run("app detach").ok();
        screen
    };
    // Readiness must ignore the suite's reset, but `qa launch` would not.
    pocket.write("tests/qa-suite.md", "---\nsuite: Pocket\napp_sample: true\n---\n");
    pocket.case(
        "TC-1",
        &["tap --label \"Add note\"", "fill --label Note Keepsake", "tap --label Save"],
        "--text Keepsake",
    );
    pocket.run(&format!("qa run tests/cases/TC-1.md {phone}")).ok();
    let before = first_screen();
    pocket.write("tests/qa-suite.md", "---\nsuite: Pocket\napp_sample: true\nreset: data\n---\n");
    let survey = pocket.run(&format!("qa readiness --json --out out {phone}")).ok().json();
    pocket.write("tests/qa-suite.md", "---\nsuite: Pocket\napp_sample: true\n---\n");
    assert!(before.as_str().unwrap().contains("Keepsake"));
    assert_eq!(first_screen(), before);

    let mut screens = texts(&survey["screens"]);
    screens.sort_unstable();
    let listed = "Account|Catalog|Chat|Item details|More|New note|Notes|Preferences|Scanner|Shop|Sign up|Stopwatch|Use the camera?|Your cart";
    assert_eq!(screens.join("|"), listed);
    assert_eq!(survey["level"], "Ready");
    let map = pocket.read("tests/app-map.md");
    assert!(
        map.contains("| Catalog | tap ") && !map.contains("Keepsake") && !map.contains("dentist"),
        "{map}"
    );
    let report = pocket.read("out/report.html");
    assert!(report.contains("Your cart") && report.contains("data:image/"));
}

#[test]
fn removing_labels_lowers_the_score_and_names_the_elements() {
    let survey = |variation: &str| {
        let pocket = Pocket::empty();
        pocket.run(&format!("qa readiness --json {}", pocket.phone(variation))).json()
    };
    let (whole, bare) = (survey(""), survey("no-labels"));
    assert!(bare["score"].as_u64().unwrap() + 20 < whole["score"].as_u64().unwrap(), "{bare}");
    let findings = bare["findings"].as_array().unwrap();
    let unlabelled = findings
        .iter()
        .filter(|finding| finding["problem"] == "has no label or id" && finding["screen"] == "Notes");
    assert!(unlabelled.clone().count() > 1, "{bare}");
    for finding in unlabelled {
        assert!(
            finding["element"].as_str().unwrap().contains("(at=")
                && finding["fix"].as_str().unwrap().contains("contentDescription")
        );
    }
}

#[test]
fn it_is_bounded_and_says_so() {
    let pocket = Pocket::empty();
    let ran = pocket.run("qa readiness --json --max-actions 3").ok();
    assert!(ran.stderr.contains("reached its limit"), "{}", ran.stderr);
    assert!(ran.json()["screens"].as_array().unwrap().len() <= 3);
}

#[test]
fn a_model_names_the_screens_and_with_deep_gets_past_forms() {
    let pocket = Pocket::empty();
    assert_eq!(pocket.run("qa readiness --deep").status, 2);
    let model = model(|system, user| match (system.starts_with("You name"), user.contains("New note")) {
        (true, _) => {
            json!({"screens": [{"number": 0, "name": "Note | list", "description": "All the <notes>."}]})
        }
        (false, true) => json!({"fields": [{"label": "Note", "text": "Made up"}], "submit": "Save"}),
        (false, false) => json!({"fields": [{"label": "Message", "text": "Hello"}], "submit": "Send"}),
    });
    let ran = pocket.run(&format!("qa readiness --deep {model}")).ok();
    assert!(ran.stderr.contains("data will change"));
    let map = pocket.read("tests/app-map.md");
    assert!(
        map.contains("| New note | submit Button \"Save\" (id=\"save\") | Note \\| list |")
            && map.contains("All the \\<notes\\>."),
        "{map}"
    );
    assert!(map.contains("[MED, unverified] Button \"Send\"") && !map.contains("Made up"), "{map}");
}

#[test]
fn a_run_explores_unasked_only_if_a_model_will_steer() {
    let pocket = Pocket::with_cases();
    assert!(!pocket.run("qa run tests").ok().stderr.contains("Readiness"));
    assert!(!pocket.read("tests/app-map.md").contains("### Chat"));

    let pocket = Pocket::empty();
    pocket.write("tests/cases/TC-1.md", "---\nid: TC-1\ntitle: Look\n---\n## Steps\n- Open the shop.\n## Expected\n- `expect --text Coffee`\n");
    let model =
        model(|_, _| json!({"screens": [], "note": "", "commands": [], "status": "stuck", "pitfall": ""}));
    assert!(pocket.run(&format!("qa run tests {model}")).stderr.contains("Readiness"));
    let map = pocket.read("tests/app-map.md");
    assert!(
        map.contains("### Chat") && !map.contains("### New note"),
        "no button is pressed unasked:\n{map}"
    );
}
