//! Models behind an HTTP API: one call with its retries, ended by a deadline or by Ctrl-C.

mod ollama;
mod provider;
mod retry;

use std::time::Duration;

use tapproof_host::{Cancel, Deadline};

use self::ollama::Ollama;
use self::provider::Provider;
use crate::{Answer, ModelError, Prompt};

/// Far above any real reply, yet an end to a model that loops.
const MAX_OUTPUT_TOKENS: u32 = 8192;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const INTERRUPT_POLL: Duration = Duration::from_millis(50);

pub(crate) struct Server {
    api: Api,
    runtime: tokio::runtime::Runtime,
}

enum Api {
    Provider(Box<Provider>),
    Ollama(Ollama),
}

impl Server {
    pub(crate) fn new(provider: &str, name: &str, url: Option<&str>) -> Result<Self, ModelError> {
        let api = match provider {
            "ollama" => Api::Ollama(Ollama::new(name, url)?),
            _ => Api::Provider(Box::new(Provider::new(provider, name, url)?)),
        };
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        Ok(Self { api, runtime: runtime.map_err(cannot_start)? })
    }

    pub(crate) fn reads_images(&self) -> bool {
        matches!(&self.api, Api::Provider(provider) if provider.is_well_known())
    }

    pub(crate) fn ask(
        &self,
        prompt: &Prompt,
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
                answer = Box::pin(self.ask_until_answered(prompt, deadline)) => answer,
            }
        })
    }

    async fn ask_until_answered(&self, prompt: &Prompt, deadline: Deadline) -> Result<Answer, ModelError> {
        let mut retries = 0;
        loop {
            let answer = match &self.api {
                Api::Provider(provider) => provider.ask(prompt).await,
                Api::Ollama(ollama) => ollama.ask(prompt).await,
            };
            let failure = match answer {
                Ok(answer) => return Ok(answer),
                Err(failure) => failure,
            };
            let wait = failure.wait_before(retries).filter(|wait| *wait < deadline.remaining());
            tokio::time::sleep(wait.ok_or(failure.fault)?).await;
            retries += 1;
        }
    }
}

fn cannot_start(error: impl std::fmt::Display) -> ModelError {
    ModelError::Setup(format!("cannot start an HTTP client: {error}"))
}

/// `--model-url` without a last slash, and its query. People also paste a whole endpoint.
fn base_url(url: &str) -> Result<(&str, &str), ModelError> {
    let url = url.trim();
    if !url.starts_with("http://") && !url.starts_with("https://") {
        return Err(ModelError::Setup("--model-url must start with http:// or https://".into()));
    }
    let (path, query) = url.split_at(url.find('?').unwrap_or(url.len()));
    let path = path.trim_end_matches('/');
    let endpoints = ["/chat/completions", "/messages", "/api/chat"];
    Ok((endpoints.iter().find_map(|endpoint| path.strip_suffix(endpoint)).unwrap_or(path), query))
}
