//! The providers that `genai` speaks to, and servers that are compatible with one.

use base64::{Engine as _, prelude::BASE64_STANDARD};
use genai::adapter::AdapterKind::{self, Anthropic, Gemini, OpenAI};
use genai::chat::{
    CacheControl, ChatMessage, ChatOptions, ChatRequest, ChatResponse, ContentPart, JsonSpec,
    ReasoningEffort, StopReason,
};
use genai::resolver::{AuthData, Endpoint};
use genai::{Client, ModelIden, WebConfig, webc};
use serde_json::json;

use super::retry::Failure;
use super::{CONNECT_TIMEOUT, MAX_OUTPUT_TOKENS, base_url, cannot_start};
use crate::{Answer, ModelError, Prompt, picture};

/// The well-known providers' models think unasked, and that counts against the limit.
const MAX_THINKING_OUTPUT_TOKENS: u32 = 16_000;

pub(super) struct Provider {
    client: Client,
    model: ModelIden,
    hosted: bool,
}

impl Provider {
    pub(super) fn new(provider: &str, name: &str, url: Option<&str>) -> Result<Self, ModelError> {
        let kind = AdapterKind::from_lower_str(provider)
            .ok_or_else(|| ModelError::bad_name(&format!("{provider}:{name}")))?;
        let key_variable = kind.default_key_env_name();
        let key = key_variable.and_then(|variable| std::env::var(variable).ok());
        let key = key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        if let (None, None, Some(variable)) = (&key, url, key_variable) {
            return Err(ModelError::Setup(format!("{provider}:{name} needs a key; set {variable}")));
        }
        let auth = AuthData::from_single(key.unwrap_or_else(|| "none".into()));
        // `genai` appends its path to a base that ends in a slash.
        let endpoint = url.map(base_url).transpose()?.map(|(base, query)| {
            let version = match kind {
                _ if base.matches('/').count() > 2 => "",
                Gemini => "/v1beta",
                _ => "/v1",
            };
            Endpoint::from_owned(format!("{base}{version}/{query}"))
        });
        let client = Client::builder()
            .append_provider_config(kind, (endpoint, Some(auth)))
            .with_web_config(WebConfig::default().with_connect_timeout(CONNECT_TIMEOUT));
        let client = client.build().map_err(cannot_start)?;
        Ok(Self { client, model: ModelIden::new(kind, name), hosted: url.is_none() })
    }

    /// These three providers' current models all read images and think. Of any other nothing is known.
    pub(super) fn is_well_known(&self) -> bool {
        self.hosted && matches!(self.model.adapter_kind, Anthropic | OpenAI | Gemini)
    }

    pub(super) async fn ask(&self, prompt: &Prompt) -> Result<Answer, Failure> {
        let (request, mut options) = (self.request(prompt), self.options(prompt));
        loop {
            match self.client.exec_chat(self.model.clone(), request.clone(), Some(&options)).await {
                Ok(response) => return Ok(answer(&response)),
                Err(error) => match failure(error) {
                    Failure { fault: ModelError::Rejected(why), .. } if give_way(&mut options, &why) => {}
                    failure => return Err(failure),
                },
            }
        }
    }

    fn request(&self, prompt: &Prompt) -> ChatRequest {
        let mut system = ChatMessage::system(prompt.system.as_str());
        // For OpenAI's newer models `genai` turns implicit caching off, so they need the mark too.
        if self.model.adapter_kind == Anthropic || self.model.adapter_kind == OpenAI {
            system = system.with_options(CacheControl::Ephemeral);
        }
        let mut parts = vec![ContentPart::from_text(&prompt.user)];
        parts.extend(prompt.images.iter().map(|image| {
            let media_type = format!("image/{}", picture::extension(image));
            ContentPart::from_binary_base64(media_type, BASE64_STANDARD.encode(image), None)
        }));
        ChatRequest::new(vec![system, ChatMessage::user(parts)])
    }

    fn options(&self, prompt: &Prompt) -> ChatOptions {
        let options = ChatOptions::default()
            .with_max_tokens(if self.is_well_known() {
                MAX_THINKING_OUTPUT_TOKENS
            } else {
                MAX_OUTPUT_TOKENS
            })
            .with_capture_raw_body(true)
            .with_normalize_reasoning_content(true)
            .with_response_format(JsonSpec::new("reply", prompt.schema.clone()));
        if self.hosted || self.model.adapter_kind != OpenAI {
            return options;
        }
        // Local servers default to a high temperature. A budget is not sent in this protocol, but keeps
        // `genai` from reading the end of a name such as `mistral-medium` as an effort and cutting it off.
        options.with_temperature(0.0).with_reasoning_effort(ReasoningEffort::Budget(0))
    }
}

/// Does without an option that a server has rejected by name. False if there is none left to give up.
fn give_way(options: &mut ChatOptions, why: &str) -> bool {
    let names = |names: &[&str]| names.iter().any(|name| why.contains(name));
    if names(&["max_completion_tokens"])
        && let Some(most) = options.max_tokens.take()
    {
        options.extra_body = Some(json!({"max_completion_tokens": most}));
        return true;
    }
    // Reasoning models behind a gateway take no temperature. The prompt gives the reply's form too.
    (names(&["temperature"]) && options.temperature.take().is_some())
        || (names(&["response_format", "json_schema", "output_config", "output format"])
            && options.response_format.take().is_some())
}

fn answer(response: &ChatResponse) -> Answer {
    let body = response.captured_raw_body.as_ref();
    // OpenAI reports a refusal beside an ordinary "stop".
    let refusal = body.and_then(|body| body.pointer("/choices/0/message/refusal")?.as_str());
    let fault = match (&response.stop_reason, refusal.filter(|text| !text.is_empty())) {
        (_, Some(refusal)) => Some(ModelError::Refused(refusal.to_owned())),
        (Some(StopReason::ContentFilter(why)), _) => Some(ModelError::Refused(why.clone())),
        (Some(StopReason::MaxTokens(_)), _) => Some(ModelError::Truncated),
        // Gemini's word for a reply that it broke off and will not say why.
        (Some(StopReason::Other(why)), _) if why == "OTHER" => Some(ModelError::Refused(why.clone())),
        _ => None,
    };
    let count = |tokens: Option<i32>| u64::try_from(tokens?).ok();
    Answer {
        text: response.texts().concat(),
        tokens: count(response.usage.prompt_tokens).zip(count(response.usage.completion_tokens)),
        fault,
    }
}

/// `genai`'s own messages are not used: they hold the whole request, or a URL with its query.
fn failure(error: genai::Error) -> Failure {
    use genai::Error::{ChatResponseGeneration, WebModelCall};
    match error {
        WebModelCall { webc_error: webc::Error::ResponseFailedStatus { status, body, headers }, .. } => {
            Failure::of_status(status.as_u16(), &headers, &body)
        }
        WebModelCall { webc_error: webc::Error::Reqwest(error), .. } => error.into(),
        WebModelCall { .. } => Failure::not_json(),
        ChatResponseGeneration { response_body, .. } => {
            match response_body.pointer("/promptFeedback/blockReason") {
                Some(reason) => ModelError::Refused(reason.to_string()).into(),
                None => ModelError::Rejected(format!("its response holds no reply: {response_body}")).into(),
            }
        }
        other => ModelError::Rejected(other.to_string()).into(),
    }
}
