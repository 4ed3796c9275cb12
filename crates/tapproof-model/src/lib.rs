//! Talks to language models: hosted, local, or behind a command.
//!
//! A [`Model`] answers one [`Prompt`] with one JSON value. It keeps nothing between calls, so
//! what a model knows is exactly what the [`Transcript`] shows.

mod command;
mod error;
mod http;
mod picture;
mod reply;
mod transcript;
mod variables;

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use tapproof_host::{Cancel, Deadline, digest};
use tapproof_protocol::{Redactor, Secrets};

pub use error::ModelError;
pub use reply::object_schema;
pub use transcript::{Call, Transcript, Usage};
pub use variables::Variables;

/// Set to `1` or `0` to say whether the model reads images, where tapproof cannot know.
const IMAGES_VARIABLE: &str = "TAPPROOF_MODEL_IMAGES";

/// Shorter values are placeholders such as `none`, and masking them would mangle replies.
const SHORTEST_KEY: usize = 8;

/// The model that the user named.
#[derive(Debug, Clone, Default)]
pub struct Choice {
    /// `PROVIDER:NAME` or `cmd:COMMAND`.
    pub name: String,
    /// A server to use in place of the provider's own.
    pub url: Option<String>,
    /// Environment variables whose values no prompt may hold, and no `cmd:` program inherit.
    pub secrets: Vec<String>,
}

/// One self-contained question.
#[derive(Debug, Clone, Default)]
pub struct Prompt {
    /// The part that stays the same from call to call, which providers may cache.
    pub system: String,
    pub user: String,
    /// PNG or JPEG files. They are sent only to a model that reads images.
    pub images: Vec<Vec<u8>>,
    /// The JSON Schema of the reply.
    pub schema: serde_json::Value,
}

/// What came back, before it is parsed.
struct Answer {
    text: String,
    /// Tokens in and out, where the model reports them.
    tokens: Option<(u64, u64)>,
    /// Why the text must not be used, although the call was answered and billed.
    fault: Option<ModelError>,
}

impl From<String> for Answer {
    fn from(text: String) -> Self {
        Self { text, tokens: None, fault: None }
    }
}

type Script = dyn Fn(&Prompt) -> Result<String, ModelError> + Send + Sync;

enum Backend {
    Http(Box<http::Server>),
    Command(command::Program),
    Scripted(Box<Script>),
}

/// A model to ask. Clones share one connection pool.
#[derive(Clone)]
pub struct Model {
    name: String,
    identity: String,
    reads_images: bool,
    keys: Vec<String>,
    backend: Arc<Backend>,
    cancel: Cancel,
    redactor: Redactor,
}

impl Model {
    /// Checks the name and that its key is set. Nothing is contacted.
    pub fn open(choice: &Choice) -> Result<Self, ModelError> {
        let (provider, name) = choice
            .name
            .split_once(':')
            .map(|(provider, name)| (provider.trim().to_lowercase(), name.trim()))
            .filter(|(_, name)| !name.is_empty())
            .ok_or_else(|| ModelError::bad_name(&choice.name))?;
        let (shown, backend, reads_images) = if provider == "cmd" {
            let program = command::Program::new(name, &choice.secrets)?;
            (format!("cmd:{}", program.name()), Backend::Command(program), false)
        } else {
            let server = http::Server::new(&provider, name, choice.url.as_deref())?;
            let reads_images = server.reads_images();
            (format!("{provider}:{name}"), Backend::Http(Box::new(server)), reads_images)
        };
        let reads_images = match std::env::var(IMAGES_VARIABLE).as_deref() {
            Ok("1" | "true") => true,
            Ok("0" | "false") => false,
            _ => reads_images,
        };
        let url = choice.url.as_deref().unwrap_or_default();
        let scripts =
            if let Backend::Command(program) = &backend { program.scripts() } else { String::new() };
        let value_of = |name: &String| Some((name.clone(), std::env::var(name).ok()?));
        Ok(Self {
            identity: digest(format!("{provider}:{name}\n{url}{scripts}")),
            keys: keys_in_environment(),
            redactor: Redactor::new(&Secrets(choice.secrets.iter().filter_map(value_of).collect())),
            ..Self::with_backend(shown, backend).reading_images(reads_images)
        })
    }

    /// A model that answers with a function, for tests.
    pub fn scripted(
        name: &str,
        script: impl Fn(&Prompt) -> Result<String, ModelError> + Send + Sync + 'static,
    ) -> Self {
        Self::with_backend(name.to_owned(), Backend::Scripted(Box::new(script)))
    }

    fn with_backend(name: String, backend: Backend) -> Self {
        Self {
            identity: digest(&name),
            name,
            reads_images: false,
            keys: Vec::new(),
            backend: Arc::new(backend),
            cancel: Cancel::default(),
            redactor: Redactor::default(),
        }
    }

    pub fn reading_images(self, reads_images: bool) -> Self {
        Self { reads_images, ..self }
    }

    /// Gives up a call in progress as soon as `cancel` is raised.
    pub fn cancelled_by(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    /// The name for reports. A command's arguments are left out, since they may hold a key.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A digest of the whole name, the server and a command's scripts, for cache keys.
    pub fn identity(&self) -> &str {
        &self.identity
    }

    pub fn reads_images(&self) -> bool {
        self.reads_images
    }

    /// Asks once, retrying only what the provider calls temporary, all within `timeout`.
    /// The call joins `transcript` whether or not it succeeds.
    pub fn ask<T: DeserializeOwned>(
        &self,
        prompt: &Prompt,
        timeout: Duration,
        transcript: &mut Transcript,
    ) -> Result<T, ModelError> {
        let started = Instant::now();
        let [system, user] =
            [&prompt.system, &prompt.user].map(|text| self.redactor.redact(text).into_owned());
        let images = prompt.images.iter().filter(|_| self.reads_images);
        let images = images.map(|image| picture::within_limit(image)).collect();
        let prompt = &Prompt { system, user, images, schema: prompt.schema.clone() };
        let deadline = Deadline::after(timeout);
        let answer = match &*self.backend {
            Backend::Http(server) => server.ask(prompt, deadline, &self.cancel),
            Backend::Command(program) => program.ask(prompt, deadline, &self.cancel),
            Backend::Scripted(script) => script(prompt).map(Answer::from),
        };
        let answer = answer.unwrap_or_else(|fault| Answer {
            text: String::new(),
            tokens: Some((0, 0)),
            fault: Some(fault),
        });
        let received = self.without_keys(&answer.text);
        let result = match answer.fault {
            Some(fault) => Err(fault.map_detail(|detail| self.without_keys(detail))),
            None => reply::parse(&received),
        };
        let sent_text = [prompt.system.as_str(), prompt.user.as_str()];
        transcript.calls.push(Call {
            model: self.name.clone(),
            system: prompt.system.clone(),
            user: prompt.user.clone(),
            images: prompt.images.iter().map(digest).collect(),
            usage: Usage::of_call(answer.tokens, &sent_text, &received),
            received,
            error: result.as_ref().err().map(ToString::to_string),
            duration_ms: started.elapsed().as_millis() as u64,
        });
        result
    }

    /// Providers and programs echo a rejected key, and replies are stored.
    fn without_keys(&self, text: &str) -> String {
        self.keys.iter().fold(self.redactor.redact(text).into_owned(), |text, key| text.replace(key, "[key]"))
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Model").field(&self.name).finish()
    }
}

fn keys_in_environment() -> Vec<String> {
    std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
        .filter(|(name, _)| name.ends_with("_API_KEY") || name.ends_with("_TOKEN"))
        .map(|(_, value)| value.trim().to_owned())
        .filter(|value| value.len() >= SHORTEST_KEY)
        .collect()
}
