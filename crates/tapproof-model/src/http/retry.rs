//! Which failed requests are worth sending again, and after how long.

use std::error::Error as _;
use std::time::Duration;

use jiff::{Timestamp, fmt::rfc2822::DateTimeParser};
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::ModelError;

/// Retries after the first try. Anthropic's and `OpenAI`'s clients make two, Gemini's up to four.
const RETRIES: u32 = 4;

/// Codes that arrive with status 429 but mean that money or a daily allowance has run out.
const EXHAUSTED: [&str; 5] =
    ["insufficient_quota", "credit_balance_exhausted", "spend_limit", "quota_exceeded", "PerDay"];

pub(super) struct Failure {
    /// Only `Unavailable` is worth a retry.
    pub(super) fault: ModelError,
    asked_wait: Option<Duration>,
}

impl Failure {
    pub(super) fn of_status(status: u16, headers: &HeaderMap, body: &str) -> Self {
        let header = |name: &str| headers.get(name)?.to_str().ok();
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let message = json["error"]["message"].as_str().or(json["error"].as_str()).unwrap_or(body);
        let detail = format!("HTTP {status}: {message}");
        let is_temporary = match header("x-should-retry") {
            _ if EXHAUSTED.iter().any(|code| body.contains(code)) => false,
            Some("true") => true,
            Some("false") => false,
            _ => matches!(status, 408 | 409 | 429 | 500..),
        };
        let fault = if is_temporary { ModelError::Unavailable(detail) } else { ModelError::Rejected(detail) };
        Self { fault, asked_wait: asked_wait(header, &json) }
    }

    pub(super) fn not_json() -> Self {
        ModelError::Malformed("the server's response is not JSON; check --model-url".into()).into()
    }

    /// How long to wait before this retry, counted from 0, unless it should not be made.
    pub(super) fn wait_before(&self, retry: u32) -> Option<Duration> {
        // Less up to a quarter, so that parallel cases do not return together.
        let backoff = || Duration::from_millis(500 << retry).mul_f64(1.0 - fastrand::f64() / 4.0);
        (retry < RETRIES && matches!(self.fault, ModelError::Unavailable(_)))
            .then(|| self.asked_wait.unwrap_or_else(backoff))
    }
}

impl From<ModelError> for Failure {
    fn from(fault: ModelError) -> Self {
        Self { fault, asked_wait: None }
    }
}

impl From<reqwest::Error> for Failure {
    /// The error's own message holds the URL, whose query may hold a key.
    fn from(error: reqwest::Error) -> Self {
        let cause = std::iter::successors(error.source(), |&cause| cause.source()).last();
        let host = error.url().and_then(|url| url.host_str()).unwrap_or("its server");
        let cause = cause.map_or_else(|| "the connection failed".into(), ToString::to_string);
        ModelError::Unavailable(format!("cannot reach {host}: {cause}")).into()
    }
}

/// From `retry-after-ms`, from `retry-after` in seconds or as a date, or from the `RetryInfo` in Gemini's body.
fn asked_wait<'a>(header: impl Fn(&str) -> Option<&'a str>, body: &Value) -> Option<Duration> {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let until = |date: &str| {
        let moment = DateTimeParser::new().parse_timestamp(date).ok()?;
        Some(moment.duration_since(Timestamp::now()).as_secs_f64())
    };
    let seconds = header("retry-after-ms")
        .and_then(number)
        .map(|milliseconds| milliseconds / 1000.0)
        .or_else(|| header("retry-after").and_then(|text| number(text).or_else(|| until(text))))
        .or_else(|| {
            let details = body.pointer("/error/details")?.as_array()?;
            details.iter().find_map(|detail| number(detail["retryDelay"].as_str()?.strip_suffix('s')?))
        })?;
    Duration::try_from_secs_f64(seconds).ok()
}
