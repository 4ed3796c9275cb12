//! The one redactor that removes declared secrets from outgoing text.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    fmt::{self, Write},
};

use aho_corasick::{AhoCorasick, MatchKind};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use tapproof_screen::text::{Quoted, fold};

use crate::{Action, Query, Step, Wait};

/// The values of a suite's declared secrets, by name.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Secrets(pub BTreeMap<String, String>);

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

/// Replaces each secret with `[secret NAME]`, also in the spellings that URLs, JSON and HTML give it.
#[derive(Clone, Default)]
pub struct Redactor {
    search: Option<AhoCorasick>,
    replacements: Vec<String>,
}

impl Redactor {
    pub fn new(secrets: &Secrets) -> Self {
        let (patterns, replacements): (Vec<String>, Vec<String>) = (secrets.0.iter())
            .flat_map(|(name, value)| {
                // The mask is a pattern too, so that redacting twice changes nothing more.
                let mask = format!("[secret {name}]");
                spellings(value)
                    .into_iter()
                    .chain([mask.clone()])
                    .map(move |spelling| (spelling, mask.clone()))
            })
            .filter(|(pattern, _)| !pattern.trim().is_empty())
            .unzip();
        let search = (!patterns.is_empty()).then(|| {
            let search = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(patterns);
            search.expect("an environment's variables are far below the automaton's size limit")
        });
        Self { search, replacements }
    }

    pub fn is_empty(&self) -> bool {
        self.search.is_none()
    }

    /// Borrowed when the text holds no secret.
    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match &self.search {
            Some(search) if search.is_match(text) => search.replace_all(text, &self.replacements).into(),
            _ => text.into(),
        }
    }
}

impl Step {
    /// The step as a record may hold it.
    pub fn redacted(&self, redactor: &Redactor) -> Self {
        let masked = (!redactor.is_empty()).then(|| self.map_text(|text| redactor.redact(text).into()).ok());
        masked.flatten().unwrap_or_else(|| self.clone())
    }
}

impl Action {
    /// Screens are redacted, so what is looked for on them must be too. What is entered must not be.
    pub fn masked(&self, redactor: &Redactor) -> Self {
        let Step::Action(mut masked) = Step::Action(self.clone()).redacted(redactor) else {
            return self.clone();
        };
        match (&mut masked, self) {
            (Self::Fill(masked), Self::Fill(plain)) => {
                (masked.text, masked.secret) = (plain.text.clone(), plain.secret.clone());
            }
            (Self::Type(masked), Self::Type(plain)) => masked.text.clone_from(&plain.text),
            (Self::Set(masked), Self::Set(plain)) => masked.value.clone_from(&plain.value),
            _ => {}
        }
        masked
    }
}

impl Wait {
    /// See [`Action::masked`].
    pub fn masked(&self, redactor: &Redactor) -> Self {
        match Step::Query(Query::Wait(self.clone())).redacted(redactor) {
            Step::Query(Query::Wait(masked)) => masked,
            _ => self.clone(),
        }
    }
}

impl fmt::Debug for Redactor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Redactor")
    }
}

fn spellings(value: &str) -> Vec<String> {
    let unquoted = |quoted: String| quoted[1..quoted.len() - 1].to_owned();
    let url = |kept: &[u8]| {
        value.bytes().fold(String::new(), |mut url, byte| {
            let plain = byte.is_ascii_alphanumeric() || kept.contains(&byte);
            let _ = if plain { url.write_char(byte.into()) } else { write!(url, "%{byte:02X}") };
            url
        })
    };
    let html = value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    vec![
        value.to_owned(),
        fold(value).into_owned(),
        value.to_uppercase(),
        value.to_lowercase(),
        unquoted(Quoted(value).to_string()),
        unquoted(serde_json::Value::from(value).to_string()),
        url(b"-_.~"),
        url(b"-_.~!*'()"),
        url(b"-_.*").replace("%20", "+"),
        html,
        BASE64_STANDARD.encode(value),
    ]
}
