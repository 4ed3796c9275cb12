//! The ways in which asking a model fails.

/// Enough of a provider's message to name the cause.
const DETAIL_CHARS: usize = 400;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    /// The user's choice cannot work. Nothing was contacted.
    #[error("{0}")]
    Setup(String),
    #[error("the model did not answer: {0}")]
    Unavailable(String),
    /// Asking again will not help: a bad key, an unknown model, no credit, too long a prompt.
    #[error("the model's server rejected the request: {0}")]
    Rejected(String),
    #[error("the model did not answer in time; raise the case's timeout_seconds or use a faster model")]
    Timeout,
    #[error("the model call was interrupted")]
    Interrupted,
    #[error("the model refused to answer: {0}")]
    Refused(String),
    #[error("the model's reply was cut off at its length limit")]
    Truncated,
    #[error("the model's reply is malformed: {0}")]
    Malformed(String),
}

impl ModelError {
    pub(crate) fn bad_name(name: &str) -> Self {
        Self::Setup(format!(
            "{name:?} names no model; write anthropic:NAME, openai:NAME, gemini:NAME, ollama:NAME or cmd:COMMAND"
        ))
    }

    /// Rewrites the text that came from outside, then shortens it. In the other order, half a key
    /// could survive at the cut.
    pub(crate) fn map_detail(mut self, rewrite: impl Fn(&str) -> String) -> Self {
        if let Self::Unavailable(detail) | Self::Rejected(detail) | Self::Refused(detail) = &mut self {
            let one_line = rewrite(detail).split_whitespace().collect::<Vec<_>>().join(" ");
            *detail = one_line.chars().filter(|c| !c.is_control()).take(DETAIL_CHARS).collect();
        }
        self
    }
}
