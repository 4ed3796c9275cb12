//! Ollama's own API.
//!
//! Its OpenAI-compatible one cannot set the context, which is 4,096 tokens on most machines, and drops
//! what does not fit without a word. `genai`'s adapter sends neither a context nor a schema.

use base64::{Engine as _, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::retry::Failure;
use super::{CONNECT_TIMEOUT, MAX_OUTPUT_TOKENS, base_url, cannot_start};
use crate::{Answer, ModelError, Prompt};

const DEFAULT_URL: &str = "http://127.0.0.1:11434";
/// Ollama loads the model again whenever the context changes, so nearly all prompts get this one.
const LEAST_CONTEXT: usize = 16_384;

pub(super) struct Ollama {
    client: reqwest::Client,
    url: String,
    model: String,
}

impl Ollama {
    pub(super) fn new(model: &str, url: Option<&str>) -> Result<Self, ModelError> {
        let (base, query) = base_url(url.unwrap_or(DEFAULT_URL))?;
        let root = ["/v1", "/api"].iter().find_map(|face| base.strip_suffix(face)).unwrap_or(base);
        let client = reqwest::Client::builder().connect_timeout(CONNECT_TIMEOUT).build();
        Ok(Self {
            client: client.map_err(cannot_start)?,
            url: format!("{root}/api/chat{query}"),
            model: model.into(),
        })
    }

    pub(super) async fn ask(&self, prompt: &Prompt) -> Result<Answer, Failure> {
        let response = self.client.post(&self.url).json(&self.request(prompt)).send().await?;
        let (status, headers) = (response.status(), response.headers().clone());
        let body = response.text().await?;
        if !status.is_success() {
            return Err(Failure::of_status(status.as_u16(), &headers, &body));
        }
        let reply: Value = serde_json::from_str(&body).map_err(|_| Failure::not_json())?;
        Ok(Answer {
            text: reply["message"]["content"].as_str().unwrap_or_default().into(),
            tokens: reply["prompt_eval_count"].as_u64().zip(reply["eval_count"].as_u64()),
            fault: (reply["done_reason"] == "length").then_some(ModelError::Truncated),
        })
    }

    fn request(&self, prompt: &Prompt) -> Value {
        let images: Vec<_> = prompt.images.iter().map(|image| BASE64_STANDARD.encode(image)).collect();
        // Even Japanese takes more than two bytes a token.
        let tokens = usize::midpoint(prompt.system.len(), prompt.user.len()) + MAX_OUTPUT_TOKENS as usize;
        json!({
            "model": self.model,
            "messages": [
                {"role": "system", "content": prompt.system},
                {"role": "user", "content": prompt.user, "images": images},
            ],
            "format": prompt.schema,
            "options": {
                "temperature": 0,
                "num_predict": MAX_OUTPUT_TOKENS,
                "num_ctx": tokens.next_power_of_two().max(LEAST_CONTEXT),
            },
            "stream": false,
            // A model that has lost part of its prompt must not answer.
            "truncate": false,
            "shift": false,
        })
    }
}
