//! The messages of revision 2026-07-28, which has no handshake, and the ways in which a server ends.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Stdio},
};

use serde_json::{Value, json};
use tapproof_testkit::TestHome;

struct Server {
    process: Child,
    output: BufReader<ChildStdout>,
    sent: u64,
}

impl Server {
    fn start(home: &TestHome) -> Self {
        let mut process =
            home.command().arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { output: BufReader::new(process.stdout.take().unwrap()), process, sent: 0 }
    }

    fn send(&mut self, method: &str, mut params: Value) {
        self.sent += 1;
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        self.write(&json!({ "jsonrpc": "2.0", "id": self.sent, "method": method, "params": params }));
    }

    fn write(&mut self, message: &Value) {
        writeln!(self.process.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn call(&mut self, name: &str, arguments: &Value) {
        self.send("tools/call", json!({ "name": name, "arguments": arguments }));
    }

    fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    fn end(mut self) -> Option<i32> {
        self.process.wait().unwrap().code()
    }
}

fn text(answer: &Value) -> &str {
    answer["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{answer}"))
}

#[test]
fn a_client_may_discover_the_server_and_go() {
    let home = TestHome::new();
    let mut server = Server::start(&home);
    server.send("server/discover", json!({}));
    assert!(
        server.receive()["result"]["supportedVersions"].as_array().unwrap().contains(&"2026-07-28".into())
    );
    assert_eq!(server.end(), Some(0));
}

#[test]
fn the_list_marks_the_tools_that_only_read_and_takes_no_cursor() {
    let home = TestHome::new();
    let mut server = Server::start(&home);
    server.send("tools/list", json!({}));
    let listed = server.receive();
    let tools = listed["result"]["tools"].as_array().unwrap().iter();
    let reading: Vec<_> =
        tools.filter(|tool| tool["annotations"]["readOnlyHint"] == true).map(|tool| &tool["name"]).collect();
    assert_eq!(reading, ["doctor", "targets", "status", "snapshot", "screenshot", "wait", "expect", "logs"]);
    server.send("tools/list", json!({ "cursor": "made up" }));
    assert_eq!(server.receive()["error"]["code"], -32602);
    assert_eq!(server.end(), Some(0));
}

#[test]
fn calls_that_are_sent_together_take_effect_in_order_and_a_wait_holds_none_up() {
    let home = TestHome::new();
    let mut server = Server::start(&home);
    let calls = [
        ("start_demo", json!({})),
        ("attach", json!({})),
        ("expect", json!({ "text": ["3 notes"], "timeout": 60000.0 })),
        ("tap", json!({ "label": "Add note" })),
        ("fill", json!({ "label": "Note", "text": "Milk" })),
        ("tap", json!({ "label": "Save" })),
        ("snapshot", json!({})),
    ];
    for (name, arguments) in &calls {
        server.call(name, arguments);
    }
    for answer in calls.map(|_| server.receive()) {
        assert_eq!(answer["result"]["isError"], false, "{answer}");
        assert!(answer["id"] != 7 || text(&answer).contains("text \"Milk\""), "{answer}");
    }
    assert_eq!(server.end(), Some(0));
}

#[test]
fn offline_a_screenshot_is_the_last_one_and_says_so() {
    let home = TestHome::new();
    home.run("start demo --bug loose-cable").ok();
    home.run_with_input(
        "app batch",
        "attach\ntap --label More\nscreenshot --output last.png\ntap --label Unplug",
    );
    let mut server = Server::start(&home);
    server.call("screenshot", &json!({}));
    let content = &server.receive()["result"]["content"];
    assert!(content[0]["type"] == "image" && content[1]["text"].as_str().unwrap().starts_with("stale: "));
    assert_eq!(server.end(), Some(0));
}

#[test]
fn an_expectation_in_two_spellings_is_refused() {
    let home = TestHome::new();
    let mut server = Server::start(&home);
    server.call("tap", &json!({ "label": "Save", "expectText": ["One"], "expect_text": ["Two"] }));
    assert!(text(&server.receive()).contains("is given twice"));
    assert_eq!(server.end(), Some(0));
}

#[test]
fn a_cancelled_call_gets_no_answer_and_frees_its_turn() {
    let home = TestHome::new();
    home.run("start demo").ok();
    home.run("app attach").ok();
    let mut server = Server::start(&home);
    server.call("tap", &json!({ "label": "Shop", "expectText": ["Never"], "timeout": 600_000 }));
    server.call("tap", &json!({ "label": "Chat" }));
    server.call("snapshot", &json!({}));
    for id in [2, 1] {
        server.write(
            &json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } }),
        );
    }
    let answer = server.receive();
    assert!(answer["id"] == 3 && !text(&answer).contains("heading \"Chat\""), "{answer}");
    assert_eq!(server.end(), Some(0));
}

#[test]
#[cfg(unix)]
fn a_terminated_server_still_tears_down_and_writes_the_report() {
    let home = TestHome::new();
    home.write(
        "qa-suite.md",
        "---\nsuite: S\napp_sample: true\nsetup: touch up\nteardown: touch down\n---\n",
    );
    home.write(
        "cases/A.md",
        "---\nid: A\ntitle: A\n---\n## Steps\n- `wait --text Never --timeout 100000`\n## Expected\n- `expect --text Never`\n",
    );
    let mut server = Server::start(&home);
    server.call("qa_run", &json!({ "what": ["qa-suite.md"] }));
    tapproof_testkit::eventually("the run begins", || home.folder().join("up").exists());
    let open_input = server.process.stdin.take();
    rustix::process::kill_process(
        rustix::process::Pid::from_child(&server.process),
        rustix::process::Signal::TERM,
    )
    .unwrap();
    assert_eq!(server.end(), Some(0));
    drop(open_input);
    let mut runs = home.folder().join(".tapproof/runs").read_dir().unwrap().flatten();
    assert!(home.folder().join("down").exists() && runs.any(|run| run.path().join("report.json").exists()));
}
