use std::net::TcpListener;
use std::time::Duration;

use serde_json::{Value, json};
use tapproof_model::{ModelError, Prompt, Transcript};

use crate::server::Server;
use crate::{PATIENT, Word, ask, open, prompt};

const BLUE: &str = r#"{"word": "blue"}"#;

fn openai(finish: &str) -> Value {
    json!({"choices": [{"finish_reason": finish, "message": {"role": "assistant", "content": BLUE, "refusal": null}}],
        "usage": {"prompt_tokens": 11, "completion_tokens": 3, "total_tokens": 14}})
}

fn anthropic(stop: &str) -> Value {
    json!({"model": "m", "content": [{"type": "text", "text": BLUE}], "stop_reason": stop,
        "usage": {"input_tokens": 11, "output_tokens": 3}})
}

fn gemini(finish: &str) -> Value {
    json!({"candidates": [{"content": {"role": "model", "parts": [{"text": BLUE}]}, "finishReason": finish}],
        "usageMetadata": {"promptTokenCount": 11, "candidatesTokenCount": 3, "totalTokenCount": 14}})
}

fn ollama(done: &str) -> Value {
    json!({"message": {"role": "assistant", "content": BLUE, "thinking": "{\"word\": \"red\"}"}, "done": true,
        "done_reason": done, "prompt_eval_count": 11, "eval_count": 3})
}

fn exchange(
    name: &str,
    responses: Vec<(u16, &'static str, Value)>,
) -> (Result<String, ModelError>, Vec<(String, Value)>) {
    let server = Server::start(responses);
    (ask(&open(name, Some(&server.url)).unwrap()), server.requests())
}

#[test]
fn each_provider_gets_the_schema_and_the_image_and_reports_tokens() {
    for (name, response, path, schema) in [
        ("openai:m", openai("stop"), "/v1/chat/completions", "/response_format/json_schema/schema"),
        ("ollama:m:8b", ollama("stop"), "/api/chat", "/format"),
        ("anthropic:m", anthropic("end_turn"), "/v1/messages", "/output_config/format/schema"),
        (
            "gemini:m",
            gemini("STOP"),
            "/v1beta/models/m:generateContent",
            "/generationConfig/responseJsonSchema",
        ),
    ] {
        let server = Server::start(vec![(200, "", response)]);
        let model = open(name, Some(&server.url)).unwrap().reading_images(true);
        let mut transcript = Transcript::default();
        assert_eq!(model.ask::<Word>(&prompt(), PATIENT, &mut transcript).unwrap().word, "blue");
        let (asked, body) = &server.requests()[0];
        assert_eq!(asked, path);
        assert!(body.pointer(&format!("{schema}/properties/word")).is_some(), "{name}: {body}");
        assert!(body.to_string().contains("cG5n"), "{name}: {body}");
        let usage = transcript.usage();
        assert_eq!(
            (usage.calls, usage.input_tokens, usage.output_tokens, usage.estimated),
            (1, 11, 3, false)
        );
    }
}

#[test]
fn an_unknown_server_gets_no_image() {
    let (_, requests) = exchange("openai:m", vec![(200, "", openai("stop"))]);
    assert!(!requests[0].1.to_string().contains("cG5n"));
}

#[test]
fn a_cut_off_reply_is_not_used_even_when_it_parses() {
    for (name, response) in [
        ("openai:m", openai("length")),
        ("anthropic:m", anthropic("max_tokens")),
        ("anthropic:m", anthropic("model_context_window_exceeded")),
        ("gemini:m", gemini("MAX_TOKENS")),
        ("ollama:m", ollama("length")),
    ] {
        assert_eq!(exchange(name, vec![(200, "", response)]).0, Err(ModelError::Truncated), "{name}");
    }
}

#[test]
fn every_form_of_refusal_is_one() {
    let declined =
        json!({"choices": [{"finish_reason": "stop", "message": {"content": null, "refusal": "No."}}]});
    for (name, response) in [
        ("openai:m", declined),
        ("openai:m", openai("content_filter")),
        ("anthropic:m", anthropic("refusal")),
        ("gemini:m", gemini("SAFETY")),
        ("gemini:m", gemini("OTHER")),
        ("gemini:m", json!({"promptFeedback": {"blockReason": "SAFETY"}})),
    ] {
        let (result, _) = exchange(name, vec![(200, "", response)]);
        assert!(matches!(result, Err(ModelError::Refused(_))), "{name}: {result:?}");
    }
}

#[test]
fn rate_limits_and_overloads_are_retried() {
    let busy = json!({"error": {"message": "busy"}});
    let delayed = json!({"error": {"details": [{"retryDelay": "0.01s"}]}});
    let (result, requests) = exchange(
        "openai:m",
        vec![
            (429, "retry-after-ms: 5\r\n", busy.clone()),
            (529, "retry-after: 0\r\n", busy),
            (429, "", delayed),
            (200, "", openai("stop")),
        ],
    );
    assert_eq!((result.unwrap().as_str(), requests.len()), ("blue", 4));
}

#[test]
fn retries_end() {
    let (result, requests) = exchange("openai:m", vec![(503, "retry-after: 0\r\n", json!("down")); 9]);
    assert!(matches!(result, Err(ModelError::Unavailable(_))));
    assert_eq!(requests.len(), 5);
}

#[test]
fn what_waiting_cannot_cure_is_not_retried() {
    for (status, headers, code) in [
        (401, "", "invalid_api_key"),
        (429, "", "insufficient_quota"),
        (429, "retry-after: 3600\r\n", "rate_limit_exceeded"),
        (503, "retry-after: Fri, 01 Jan 2100 00:00:00 GMT\r\n", "unavailable"),
        (500, "x-should-retry: false\r\n", "api_error"),
    ] {
        let body = json!({"error": {"code": code, "message": "the cause"}});
        let (result, requests) = exchange("openai:m", vec![(status, headers, body); 2]);
        assert!(result.unwrap_err().to_string().contains(&format!("HTTP {status}: the cause")));
        assert_eq!(requests.len(), 1, "{code}");
    }
}

#[test]
fn a_server_without_structured_output_is_asked_without_it() {
    let unsupported = json!({"error": {"message": "response_format is not supported"}});
    let (result, requests) = exchange("openai:m", vec![(400, "", unsupported), (200, "", openai("stop"))]);
    assert_eq!(result.unwrap(), "blue");
    assert!(requests[1].1.get("response_format").is_none());
}

#[test]
fn a_silent_server_times_out_or_is_interrupted() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let model = open("openai:m", Some(&format!("http://{}", listener.local_addr().unwrap()))).unwrap();
    let mut transcript = Transcript::default();
    let result = model.ask::<Word>(&prompt(), Duration::from_millis(100), &mut transcript);
    assert_eq!(result, Err(ModelError::Timeout));
    assert!(transcript.calls[0].error.is_some());
    assert_eq!(ask(&model.cancelled_by(crate::raised())), Err(ModelError::Interrupted));
}

#[test]
fn bad_names_and_urls_are_explained() {
    for name in ["", "gpt", "openai:", "opnai:m", "cmd: "] {
        assert!(open(name, None).unwrap_err().to_string().contains("cmd:COMMAND"), "{name}");
    }
    assert!(open("openai:m", Some("localhost:8080")).unwrap_err().to_string().contains("http://"));
}

#[test]
fn ollama_is_given_room_for_the_whole_prompt_and_may_not_cut_it() {
    let server = Server::start(vec![(200, "", ollama("stop")), (404, "", json!({"error": "no such model"}))]);
    let model = open("ollama:m", Some(&format!("{}/v1/", server.url))).unwrap();
    let long = Prompt { user: "行".repeat(20_000), ..prompt() };
    model.ask::<Word>(&long, PATIENT, &mut Transcript::default()).unwrap();
    assert_eq!(ask(&model), Err(ModelError::Rejected("HTTP 404: no such model".into())));
    for ((path, body), context) in server.requests().into_iter().zip([65_536, 16_384]) {
        assert_eq!((path.as_str(), &body["options"]["num_ctx"]), ("/api/chat", &context.into()));
        assert!(body["truncate"] == false && body["shift"] == false && body["stream"] == false);
    }
}

#[test]
fn a_reasoning_model_behind_a_gateway_is_sent_nothing_that_it_rejects() {
    for (name, response) in [("anthropic:m", anthropic("end_turn")), ("gemini:m", gemini("STOP"))] {
        assert!(!exchange(name, vec![(200, "", response)]).1[0].1.to_string().contains("temperature"));
    }
    let rejects = |message: &str| (400, "", json!({"error": {"message": message}}));
    let responses = vec![
        rejects("'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."),
        rejects("'temperature' does not support 0 with this model."),
        (200, "", openai("stop")),
    ];
    let (result, requests) = exchange("openai:deployment", responses);
    let body = &requests[2].1;
    assert_eq!((result.unwrap().as_str(), &body["max_completion_tokens"]), ("blue", &8192.into()));
    assert!(body.get("temperature").or(body.get("max_tokens")).is_none(), "{body}");
}

#[test]
fn a_compatible_server_gets_the_models_whole_name_and_plain_messages() {
    let body = &exchange("openai:mistral-medium", vec![(200, "", openai("stop"))]).1[0].1;
    assert_eq!((&body["model"], body.get("reasoning_effort")), (&"mistral-medium".into(), None));
    assert_eq!(body["messages"][0], json!({"role": "system", "content": "Name a colour."}));
}

#[test]
fn the_lasting_part_of_a_prompt_is_marked_for_caching() {
    for (name, response, mark) in [
        ("anthropic:m", anthropic("end_turn"), "/system/0/cache_control"),
        ("openai:gpt-5.6-terra", openai("stop"), "/messages/0/content/0/prompt_cache_breakpoint"),
    ] {
        let body = &exchange(name, vec![(200, "", response)]).1[0].1;
        assert!(body.pointer(mark).is_some(), "{body}");
    }
}

#[test]
fn a_picture_too_large_for_a_provider_is_compressed() {
    let (mut pixels, mut png) = (vec![0; 800 * 1200 * 4], std::io::Cursor::new(Vec::new()));
    fastrand::Rng::with_seed(1).fill(&mut pixels);
    image::RgbaImage::from_raw(800, 1200, pixels)
        .unwrap()
        .write_to(&mut png, image::ImageFormat::Png)
        .unwrap();
    let server = Server::start(vec![(200, "", anthropic("end_turn"))]);
    let model = open("anthropic:m", Some(&server.url)).unwrap().reading_images(true);
    let prompt = Prompt { images: vec![png.into_inner()], ..prompt() };
    model.ask::<Word>(&prompt, PATIENT, &mut Transcript::default()).unwrap();
    let source = &server.requests()[0].1["messages"][0]["content"][1]["source"];
    assert_eq!(source["media_type"], "image/jpeg");
    assert!(source["data"].as_str().unwrap().len() < 5_000_000);
}
