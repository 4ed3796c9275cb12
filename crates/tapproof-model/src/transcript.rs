//! What was sent to a model and what came back, with its cost.

use std::iter::Sum;
use std::ops::Add;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Transcript {
    pub calls: Vec<Call>,
}

impl Transcript {
    pub fn usage(&self) -> Usage {
        self.calls.iter().map(|call| call.usage).sum()
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Call {
    pub model: String,
    pub system: String,
    pub user: String,
    /// The digest of each image sent.
    pub images: Vec<String>,
    pub received: String,
    pub error: Option<String>,
    pub usage: Usage,
    pub duration_ms: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Some of the tokens are counted from the text's length, because the model gave no count.
    pub estimated: bool,
}

impl Usage {
    pub(crate) fn of_call(reported: Option<(u64, u64)>, sent: &[&str], received: &str) -> Self {
        let estimate = |text: &&str| text.len().div_ceil(4) as u64;
        let (input_tokens, output_tokens) =
            reported.unwrap_or_else(|| (sent.iter().map(estimate).sum(), estimate(&received)));
        Self { calls: 1, input_tokens, output_tokens, estimated: reported.is_none() }
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            calls: self.calls + other.calls,
            input_tokens: self.input_tokens + other.input_tokens,
            output_tokens: self.output_tokens + other.output_tokens,
            estimated: self.estimated || other.estimated,
        }
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(usages: I) -> Self {
        usages.fold(Self::default(), Add::add)
    }
}
