//! The suites in `examples/`, on the third-party apps that they were written for.

use std::{fs, path::Path};

use tapproof_testkit::{ExampleApps, Ran, TestHome};

/// Runs a suite on the app at `url`, leaving its files alone.
pub fn run(home: &TestHome, suite: &Path, url: &str) -> Ran {
    let app = format!("APP={url}");
    home.run_args(["qa", "run", suite.to_str().unwrap(), "--frozen", "--json", "--out", "out", "--var", &app])
}

/// `TC-001 pass` and so on, in the order in which the cases ran.
pub fn verdicts(ran: &Ran) -> Vec<String> {
    let verdict = |case: &serde_json::Value| {
        format!("{} {}", case["id"].as_str().unwrap(), case["verdict"].as_str().unwrap())
    };
    ran.json()["cases"].as_array().unwrap().iter().map(verdict).collect()
}

fn suite(name: &str) -> std::path::PathBuf {
    ExampleApps::folder().join(name).join("qa-suite.md")
}

/// A copy of the suite that lists its cases from last to first.
fn reversed(home: &TestHome, name: &str) -> std::path::PathBuf {
    let folder = ExampleApps::folder().join(name);
    for inner in ["", "cases"] {
        for file in fs::read_dir(folder.join(inner)).unwrap().flatten().filter(|entry| entry.path().is_file())
        {
            home.write(
                &format!("{name}/{inner}/{}", file.file_name().display()),
                fs::read(file.path()).unwrap(),
            );
        }
    }
    let text = fs::read_to_string(suite(name)).unwrap();
    let (head, list) = text.split_once("## Test cases\n").unwrap();
    let list: Vec<&str> = list.lines().rev().collect();
    home.write(&format!("{name}/qa-suite.md"), format!("{head}## Test cases\n{}\n", list.join("\n")))
}

#[test]
#[ignore = "needs Chromium and the example apps"]
fn flows_pass_twice_in_a_row_and_in_reverse_order() {
    let (apps, home) = (ExampleApps::serve(), TestHome::new());
    for name in ["club", "todomvc"] {
        let mut first = verdicts(&run(&home, &suite(name), apps.url(name)).ok());
        assert!(first.len() >= 6 && first.iter().all(|verdict| verdict.ends_with("pass")), "{first:?}");
        assert_eq!(verdicts(&run(&home, &suite(name), apps.url(name)).ok()), first);
        first.reverse();
        assert_eq!(verdicts(&run(&home, &reversed(&home, name), apps.url(name)).ok()), first);
    }
}

#[test]
#[ignore = "needs Chromium and the example apps"]
fn django_is_signed_in_to_with_a_secret_that_no_file_holds() {
    fn holds_secret(path: &Path) -> bool {
        match fs::read_dir(path) {
            Ok(entries) => entries.flatten().any(|entry| holds_secret(&entry.path())),
            Err(_) => {
                String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).contains(ExampleApps::PASSWORD)
            }
        }
    }
    let (apps, home) = (ExampleApps::serve(), TestHome::new().env("DJANGO_PASSWORD", ExampleApps::PASSWORD));
    let ran = run(&home, &suite("django"), apps.url("django")).ok();
    assert_eq!(verdicts(&ran), ["TC-001 pass", "TC-002 pass", "TC-003 pass", "TC-004 pass"]);
    assert!(!format!("{ran:?}").contains(ExampleApps::PASSWORD));
    assert!(!holds_secret(home.folder()) && !holds_secret(home.state()));
}

#[test]
#[ignore = "needs Chromium and the example apps"]
fn tiddlywiki_takes_two_lines_of_unicode_in_its_frame() {
    let (apps, home) = (ExampleApps::serve(), TestHome::new());
    assert_eq!(
        verdicts(&run(&home, &suite("tiddlywiki"), apps.url("tiddlywiki")).ok()),
        ["TC-001 pass", "TC-002 pass"]
    );
}

#[test]
#[ignore = "needs Chromium and the example apps"]
fn breaking_todomvc_fails_the_one_case_that_covers_it() {
    let (apps, home) = (ExampleApps::serve(), TestHome::new());
    let ran = run(&home, &suite("todomvc"), &apps.url("todomvc").replace("/todomvc/", "/broken-todomvc/"));
    let others: Vec<String> =
        verdicts(&ran).into_iter().filter(|verdict| !verdict.ends_with("pass")).collect();
    assert_eq!((ran.status, others), (1, vec!["TC-003 fail".to_owned()]));
}
