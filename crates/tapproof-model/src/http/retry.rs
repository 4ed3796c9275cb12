//! Which failed requests are worth sending again, and after how long.

use std::time::Duration;

use serde_json::Value;

/// Retries after the first try. The providers' own clients make two; an unattended run can wait longer.
pub(crate) const RETRIES: u32 = 4;

/// Codes that arrive with status 429 but mean that money or a daily allowance has run out.
const EXHAUSTED: [&str; 5] =
    ["insufficient_quota", "credit_balance_exhausted", "spend_limit", "quota_exceeded", "PerDay"];

pub(crate) fn is_temporary(status: u16, should_retry: Option<&str>, body: &str) -> bool {
    if EXHAUSTED.iter().any(|code| body.contains(code)) {
        return false;
    }
    match should_retry {
        Some("true") => true,
        Some("false") => false,
        _ => matches!(status, 408 | 409 | 429 | 500..),
    }
}

/// The wait that the server asked for: `retry-after-ms`, the standard `retry-after`, or
/// the `RetryInfo` in Gemini's body.
pub(crate) fn asked_wait<'a>(header: impl Fn(&str) -> Option<&'a str>, body: &Value) -> Option<Duration> {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let seconds = header("retry-after-ms")
        .and_then(number)
        .map(|milliseconds| milliseconds / 1000.0)
        .or_else(|| header("retry-after").and_then(number))
        .or_else(|| {
            let details = body.pointer("/error/details")?.as_array()?;
            details.iter().find_map(|detail| number(detail["retryDelay"].as_str()?.strip_suffix('s')?))
        })?;
    Duration::try_from_secs_f64(seconds).ok()
}

/// Half a second, doubling, less up to a quarter so that parallel cases do not return together.
pub(crate) fn backoff(retry: u32) -> Duration {
    Duration::from_millis(500 << retry).mul_f64(1.0 - fastrand::f64() / 4.0)
}
