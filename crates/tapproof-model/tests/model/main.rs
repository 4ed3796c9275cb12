//! The model client against loopback servers that answer as the providers do, and real programs.

#[cfg(unix)]
mod command;
mod providers;
mod replies;
mod server;

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tapproof_model::{Choice, Model, ModelError, Prompt, Transcript, object_schema};

const PATIENT: Duration = Duration::from_secs(120);

#[derive(Debug, Deserialize, PartialEq)]
struct Word {
    word: String,
}

fn prompt() -> Prompt {
    Prompt {
        system: "Name a colour.".into(),
        user: "空の色".into(),
        images: vec![b"png".to_vec()],
        schema: object_schema(&json!({"word": {"type": "string"}})),
    }
}

fn open(name: &str, url: Option<&str>) -> Result<Model, ModelError> {
    Model::open(&Choice { name: name.into(), url: url.map(Into::into), secrets: Vec::new() })
}

fn ask(model: &Model) -> Result<String, ModelError> {
    model.ask::<Word>(&prompt(), PATIENT, &mut Transcript::default()).map(|reply| reply.word)
}

fn raised() -> tapproof_host::Cancel {
    let cancel = tapproof_host::Cancel::default();
    cancel.raise();
    cancel
}
