//! Models behind an HTTP API, through `genai`.

use std::error::Error as _;
use std::time::Duration;

use base64::{Engine as _, prelude::BASE64_STANDARD};
use genai::adapter::AdapterKind;
use genai::chat::{
    CacheControl, ChatMessage, ChatOptions, ChatRequest, ChatResponse, ContentPart, JsonSpec, StopReason,
};
use genai::resolver::{AuthData, Endpoint};
use genai::{Client, ModelIden, WebConfig, webc};
use serde_json::Value;
use tapproof_host::{Cancel, Deadline};

use crate::{Answer, ModelError, Prompt, image_extension, retry};

/// Far above any real reply, since reasoning counts against it, yet an end to a model that loops.
const MAX_OUTPUT_TOKENS: u32 = 8192;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const INTERRUPT_POLL: Duration = Duration::from_millis(50);

/// Ollama's OpenAI-compatible face takes a reply schema, which `genai`'s native adapter drops.
const OLLAMA_URL: &str = "http://localhost:11434/v1/";

pub(crate) struct Server {
    client: Client,
    model: ModelIden,
    hosted: bool,
    runtime: tokio::runtime::Runtime,
}

impl Server {
    pub(crate) fn new(provider: &str, name: &str, url: Option<&str>) -> Result<Self, ModelError> {
        let (kind, url, key_variable) = if provider == "ollama" {
            (AdapterKind::OpenAI, Some(url.unwrap_or(OLLAMA_URL)), None)
        } else {
            let kind = AdapterKind::from_lower_str(provider)
                .ok_or_else(|| ModelError::bad_name(&format!("{provider}:{name}")))?;
            (kind, url, kind.default_key_env_name())
        };
        let key = key_variable.and_then(|variable| std::env::var(variable).ok());
        let key = key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        if let (None, None, Some(variable)) = (&key, url, key_variable) {
            return Err(ModelError::Setup(format!("{provider}:{name} needs a key; set {variable}")));
        }
        let auth = AuthData::from_single(key.unwrap_or_else(|| "none".into()));
        let endpoint = url.map(base_url).transpose()?.map(Endpoint::from_owned);
        let cannot_start = |error: &dyn std::error::Error| {
            ModelError::Setup(format!("cannot start an HTTP client: {error}"))
        };
        Ok(Self {
            client: Client::builder()
                .append_provider_config(kind, (endpoint, Some(auth)))
                .with_web_config(WebConfig::default().with_connect_timeout(CONNECT_TIMEOUT))
                .build()
                .map_err(|error| cannot_start(&error))?,
            model: ModelIden::new(kind, name),
            hosted: url.is_none(),
            runtime: tokio::runtime::Builder::new_multi_thread()
                .worker_threads(1)
                .enable_all()
                .build()
                .map_err(|error| cannot_start(&error))?,
        })
    }

    /// These three providers' current models all do. Of any other server nothing is known.
    pub(crate) fn reads_images(&self) -> bool {
        use AdapterKind::{Anthropic, Gemini, OpenAI};
        self.hosted && matches!(self.model.adapter_kind, Anthropic | OpenAI | Gemini)
    }

    pub(crate) fn ask(
        &self,
        prompt: &Prompt,
        images: &[Vec<u8>],
        deadline: Deadline,
        cancel: &Cancel,
    ) -> Result<Answer, ModelError> {
        self.runtime.block_on(async {
            let interrupt = async {
                while !cancel.is_raised() {
                    tokio::time::sleep(INTERRUPT_POLL).await;
                }
            };
            tokio::select! {
                biased;
                () = interrupt => Err(ModelError::Interrupted),
                () = tokio::time::sleep(deadline.remaining()) => Err(ModelError::Timeout),
                answer = Box::pin(self.ask_until_answered(prompt, images, deadline)) => answer,
            }
        })
    }

    async fn ask_until_answered(
        &self,
        prompt: &Prompt,
        images: &[Vec<u8>],
        deadline: Deadline,
    ) -> Result<Answer, ModelError> {
        let request = self.request(prompt, images);
        let mut options = ChatOptions::default()
            .with_max_tokens(MAX_OUTPUT_TOKENS)
            .with_capture_raw_body(true)
            .with_normalize_reasoning_content(true)
            .with_response_format(JsonSpec::new("reply", prompt.schema.clone()));
        // Hosted reasoning models reject any temperature; local servers default to a high one.
        if !self.hosted {
            options = options.with_temperature(0.0);
        }
        let mut retries = 0;
        loop {
            let error = match self.client.exec_chat(self.model.clone(), request.clone(), Some(&options)).await
            {
                Ok(response) => return Ok(answer(&response)),
                Err(error) => error,
            };
            let (fault, asked_wait) = classify(&error);
            // Not every compatible server has structured output, and the prompt gives the form too.
            if matches!(&fault, ModelError::Rejected(why) if why.contains("response_format") || why.contains("json_schema"))
                && options.response_format.take().is_some()
            {
                continue;
            }
            let wait = asked_wait.unwrap_or_else(|| retry::backoff(retries));
            let fits = wait < deadline.remaining();
            if !matches!(fault, ModelError::Unavailable(_)) || retries == retry::RETRIES || !fits {
                return Err(fault);
            }
            retries += 1;
            tokio::time::sleep(wait).await;
        }
    }

    fn request(&self, prompt: &Prompt, images: &[Vec<u8>]) -> ChatRequest {
        let mut system = ChatMessage::system(prompt.system.as_str());
        // The other providers cache a repeated prefix unasked.
        if self.model.adapter_kind == AdapterKind::Anthropic {
            system = system.with_options(CacheControl::Ephemeral);
        }
        let mut parts = vec![ContentPart::from_text(&prompt.user)];
        parts.extend(images.iter().map(|image| {
            let media_type = format!("image/{}", image_extension(image));
            ContentPart::from_binary_base64(media_type, BASE64_STANDARD.encode(image), None)
        }));
        ChatRequest::new(vec![system, ChatMessage::user(parts)])
    }
}

/// `genai` appends the path to a base that ends in a slash. People also give the bare host, or
/// paste the whole endpoint.
fn base_url(url: &str) -> Result<String, ModelError> {
    let url = url.trim();
    let (path, query) = url.split_at(url.find('?').unwrap_or(url.len()));
    let path = path.trim_end_matches('/').trim_end_matches("/chat/completions");
    match path.split_once("://") {
        Some(("http" | "https", rest)) if rest.contains('/') => Ok(format!("{path}/{query}")),
        Some(("http" | "https", _)) => Ok(format!("{path}/v1/{query}")),
        _ => Err(ModelError::Setup("--model-url must start with http:// or https://".into())),
    }
}

fn answer(response: &ChatResponse) -> Answer {
    let body = response.captured_raw_body.as_ref();
    // OpenAI reports a refusal beside an ordinary "stop".
    let refusal = body.and_then(|body| body.pointer("/choices/0/message/refusal")?.as_str());
    let fault = match (&response.stop_reason, refusal.filter(|text| !text.is_empty())) {
        (_, Some(refusal)) => Some(ModelError::Refused(refusal.to_owned())),
        (Some(StopReason::ContentFilter(why)), _) => Some(ModelError::Refused(why.clone())),
        (Some(StopReason::MaxTokens(_)), _) => Some(ModelError::Truncated),
        _ => None,
    };
    let count = |tokens: Option<i32>| u64::try_from(tokens?).ok();
    Answer {
        text: response.texts().concat(),
        tokens: count(response.usage.prompt_tokens).zip(count(response.usage.completion_tokens)),
        fault,
    }
}

/// The fault, and the wait that the server asked for. Only `Unavailable` is worth a retry.
/// `genai`'s own messages are not used: they hold the whole request, or a URL with its query.
fn classify(error: &genai::Error) -> (ModelError, Option<Duration>) {
    use genai::Error::{ChatResponseGeneration, WebModelCall};
    let fault = match error {
        WebModelCall { webc_error: webc::Error::ResponseFailedStatus { status, body, headers }, .. } => {
            let header = |name: &str| headers.get(name)?.to_str().ok();
            let json: Value = serde_json::from_str(body).unwrap_or_default();
            let message = json.pointer("/error/message").and_then(Value::as_str).unwrap_or(body);
            let detail = format!("HTTP {}: {message}", status.as_u16());
            if retry::is_temporary(status.as_u16(), header("x-should-retry"), body) {
                return (ModelError::Unavailable(detail), retry::asked_wait(header, &json));
            }
            ModelError::Rejected(detail)
        }
        WebModelCall { webc_error: webc::Error::Reqwest(error), .. } => {
            let cause = std::iter::successors(error.source(), |&cause| cause.source()).last();
            let host = error.url().and_then(|url| url.host_str()).unwrap_or("its server");
            let cause = cause.map_or_else(|| "the connection failed".into(), ToString::to_string);
            ModelError::Unavailable(format!("cannot reach {host}: {cause}"))
        }
        WebModelCall { .. } => {
            ModelError::Malformed("the server's response is not JSON; check --model-url".into())
        }
        ChatResponseGeneration { response_body, .. } => {
            match response_body.pointer("/promptFeedback/blockReason") {
                Some(reason) => ModelError::Refused(reason.to_string()),
                None => ModelError::Rejected(format!("its response holds no reply: {response_body}")),
            }
        }
        other => ModelError::Rejected(other.to_string()),
    };
    (fault, None)
}
