//! Exploring apps that we did not write.

use std::{
    io::{Read, Write},
    net::TcpListener,
    thread,
};

use serde_json::json;
use tapproof_testkit::{ExampleApps, TestHome};

use crate::pocket::{model, ran, texts};

#[test]
#[ignore = "needs Chromium, Node.js and Python"]
fn third_party_apps_are_mapped_and_keep_their_data() {
    let apps = ExampleApps::serve();
    django(apps.url("django"));
    todomvc(apps.url("todomvc"));
}

fn django(url: &str) {
    let home = TestHome::new().env("CI", "false").env("PASSWORD", ExampleApps::PASSWORD);
    let sign_in = "['fill --label Username: admin', 'fill --label Password: --secret PASSWORD', 'tap --label \"Log in\"']";
    home.write("tests/qa-suite.md", format!("---\nsuite: Admin\napp_url: {url}\nsecrets: [PASSWORD]\nprecondition_presets:\n  signed_in:\n    steps: {sign_in}\n---\n"));
    let case = |id: &str, steps: &str, expected: &str| {
        let text = format!(
            "---\nid: {id}\ntitle: Groups\npreconditions: [signed_in]\n---\n## Steps\n{steps}\n## Expected\n- `expect {expected}`\n"
        );
        home.write(&format!("tests/cases/{id}.md"), text);
        home.run(&format!("qa run tests/cases/{id}.md")).ok();
    };
    let add = "- `open-url /admin/auth/group/add/`\n- `fill --label Name: Keepers`\n- `scroll-to --label Save`\n- `tap --label Save`";
    case("TC-1", &add.replace("/admin/", url), "--text 'added successfully'");
    let survey = home.run("qa readiness --json --max-time 900").ok().json();
    let screens = texts(&survey["screens"]);
    for screen in [
        "Site administration",
        "Select group to change",
        "Add group",
        "Change group",
        "Select user to change",
        "Add user",
        "Change user",
        "Password change",
    ] {
        assert!(screens.contains(&screen), "{screen} is not among {screens:?}");
    }
    assert!(screens.len() <= 14, "{screens:?}");
    // The admin logs every change, and its first page lists them.
    case("TC-2", "- `relaunch`", "--label Keepers --count 1 --not-text Deleted --not-text Changed");
}

fn todomvc(url: &str) {
    let home = TestHome::new().env("CI", "false");
    home.write("tests/qa-suite.md", format!("---\nsuite: Todos\napp_url: {url}\n---\n"));
    let id = home.run(&format!("start web {url} --json")).ok().json()["id"].as_str().unwrap().to_owned();
    let steps = "fill --role textbox Milk\npress enter\nfill --role textbox Eggs\npress enter\ntap --role checkbox --near Milk\n";
    home.run(&format!("app attach {id}")).ok();
    home.run_with_input("app batch", steps).ok();
    let survey = home.run(&format!("qa readiness --json --target {id}")).ok().json();
    assert_eq!(texts(&survey["screens"]), ["todos", "todos: Active", "todos: Completed"]);
    assert!(
        survey["findings"].to_string().contains("Checkbox")
            && survey["findings"].to_string().contains("aria-label"),
        "{survey}"
    );
    home.run("qa launch").ok();
    home.run("app expect --text Milk --text Eggs --text '1 item left'").ok();
}

#[test]
#[ignore = "needs Chromium"]
fn an_app_without_labels_stops_a_run_unless_told_otherwise() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let home = TestHome::new().env("CI", "false").env("OPENAI_API_KEY", "unused");
    home.write(
        "tests/qa-suite.md",
        format!("---\nsuite: Icons\napp_url: http://{}/\n---\n", listener.local_addr().unwrap()),
    );
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            thread::spawn(move || {
                let _ = stream.read(&mut [0; 8192]);
                let page =
                    format!("<h1>Icons</h1>{}", "<button style='width:40px;height:40px'></button>".repeat(4));
                let _ = write!(
                    stream,
                    "HTTP/1.1 200 OK\r\ncontent-type: text/html\r\nconnection: close\r\n\r\n{page}"
                );
            });
        }
    });
    home.write(
        "tests/cases/TC-1.md",
        "---\nid: TC-1\ntitle: Look\n---\n## Steps\n- Look around.\n## Expected\n- `expect --text Icons`\n",
    );
    let model =
        model(|_, _| json!({"screens": [], "note": "", "commands": [], "status": "stuck", "pitfall": ""}));
    let stopped = home.run(&format!("qa run tests --json --frozen {model}"));
    assert!(
        stopped.stderr.contains("not recommended") && stopped.stderr.contains("aria-label"),
        "{}",
        stopped.stderr
    );
    assert_eq!((stopped.status, ran(&stopped.json()).len()), (3, 0));
    assert_eq!(ran(&home.run(&format!("qa run tests --json --ignore-readiness {model}")).json()), ["TC-1"]);
}
