//! Writing an answer as text or as JSON, so that a client only has to print it.

use std::fmt::Display;

use serde::Serialize;
use tapproof_protocol::{Code, Format, Result};

use crate::daemon::Call;

#[derive(Serialize)]
struct Done<T> {
    ok: bool,
    #[serde(flatten)]
    fields: T,
}

impl Call {
    /// `fields` are the keys beside `ok`. Only the form that was asked for is rendered.
    pub fn reply(&self, text: impl Display, fields: impl Serialize) -> Result<Vec<u8>> {
        match self.format {
            Format::Text => Ok(text.to_string().into_bytes()),
            Format::Json => encode(Done { ok: true, fields }),
        }
    }
}

pub(crate) fn encode(value: impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(&value).map_err(|error| Code::Internal.error(error.to_string()))
}

/// One line for each item, or `none` if there are no items.
pub(crate) fn lines(items: impl IntoIterator<Item = String>, none: &str) -> String {
    Some(items.into_iter().collect::<Vec<_>>().join("\n"))
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| none.into())
}
