//! A model behind a server that speaks the chat-completions protocol. It gives the runner's replies from a
//! queue, knows the exam's answers, and judges by looking for the item's quoted text on the final screen.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tapproof_testkit::JsonServer;

pub const KEY: &str = "sk-test-0123456789abcdef";
const EXAM: &str = include_str!("../../../tapproof-judge/prompts/exam.json");

#[derive(Default)]
struct State {
    replies: VecDeque<(u16, String)>,
    /// All that was sent to anyone but the judge.
    asked: Vec<String>,
    judge: Option<fn(&str) -> Value>,
}

pub struct Script {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Script {
    pub fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        let server = JsonServer::start(move |_, request| {
            let text = |index: usize| {
                let content = &request["messages"][index]["content"];
                content.as_str().or(content[0]["text"].as_str()).unwrap().to_owned()
            };
            let (system, user, mut state) = (text(0), text(1), shared.lock().unwrap());
            let (status, reply) = if system.starts_with("You judge") {
                (200, state.judge.unwrap_or(honest)(&user).to_string())
            } else {
                state.asked.push(format!("{system}\n{user}"));
                state.replies.pop_front().unwrap_or((400, "the script has run out".into()))
            };
            let choice = json!({"finish_reason": "stop", "message": {"content": with_refs(&reply, &user)}});
            let usage = json!({"prompt_tokens": 100, "completion_tokens": 10});
            (
                status,
                "retry-after: 0\r\n",
                json!({"choices": [choice], "usage": usage, "error": {"message": reply}}),
            )
        });
        Self { url: server.url, state }
    }

    /// In a command, `@{TEXT}` stands for the ref of the screen's line that starts so.
    pub fn runner(&self, status: &str, commands: &[&str]) {
        self.raw(
            200,
            &json!({"note": "", "commands": commands, "status": status, "pitfall": ""}).to_string(),
        );
    }

    pub fn raw(&self, status: u16, text: &str) {
        self.state.lock().unwrap().replies.push_back((status, text.into()));
    }

    pub fn judge_with(&self, judge: fn(&str) -> Value) {
        self.state.lock().unwrap().judge = Some(judge);
    }

    pub fn asked(&self) -> Vec<String> {
        self.state.lock().unwrap().asked.clone()
    }
}

fn with_refs(reply: &str, prompt: &str) -> String {
    let Some((before, rest)) = reply.split_once("@{") else { return reply.into() };
    let (start, after) = rest.split_once('}').unwrap();
    let mut lines =
        prompt.lines().filter(|line| line.starts_with("@e")).filter_map(|line| line.split_once(' '));
    let found = lines.find(|(_, line)| line.starts_with(&start.replace("\\\"", "\"")));
    format!("{before}{}{}", found.map_or("@e999", |(reference, _)| reference), with_refs(after, prompt))
}

pub fn final_lines(prompt: &str) -> impl Iterator<Item = &str> {
    prompt.rsplit("Final screen:\n").next().unwrap().lines()
}

pub fn opinion(passes: bool, quote: Option<&str>) -> Value {
    let verdict = if passes { "pass" } else { "fail" };
    let item = json!({"item": 1, "quotes": Vec::from_iter(quote), "observed": "Seen.", "verdict": verdict, "confidence": 1});
    json!({"items": [item], "step_not_done": ""})
}

fn honest(prompt: &str) -> Value {
    let exam: Vec<Value> = serde_json::from_str(EXAM).unwrap();
    if let Some(paper) = exam.iter().find(|paper| prompt.contains(paper["expected"].as_str().unwrap())) {
        return opinion(paper["broken"] == false, None);
    }
    let item = prompt.split("## Expected results\n").nth(1).unwrap().lines().next().unwrap();
    let found = item
        .split('"')
        .nth(1)
        .and_then(|text| final_lines(prompt).find(|line| line.contains(text) && !line.contains("typed by")));
    let mut reply = opinion(found.is_some(), found);
    if prompt.contains("No action was performed.") {
        reply["step_not_done"] = json!("Step 1");
    }
    reply
}
