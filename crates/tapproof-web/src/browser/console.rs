//! The page's console, its uncaught errors and the browser's own notes on it, as log lines.

use std::time::SystemTime;

use serde_json::Value;
use tapproof_protocol::{LogLine, epoch_ms};

use super::tab::text;

/// A longer line is left out, not cut: half a secret would pass the redactor.
const LONGEST: usize = 64 << 10;

pub fn line(method: &str, params: &Value) -> Option<LogLine> {
    let (level, text) = match method {
        "Runtime.consoleAPICalled" => {
            let arguments: Vec<String> = params["args"].as_array()?.iter().map(shown).collect();
            (params["type"].as_str()?, arguments.join(" "))
        }
        "Runtime.exceptionThrown" => {
            let details = &params["exceptionDetails"];
            ("error", format!("{} {}", text(&details["text"]), shown(&details["exception"])))
        }
        "Log.entryAdded" => {
            let entry = &params["entry"];
            (entry["level"].as_str()?, format!("{} {}", text(&entry["text"]), text(&entry["url"])))
        }
        _ => return None,
    };
    let level = match level {
        "error" | "assert" => "error",
        "warning" => "warning",
        "debug" | "verbose" => "debug",
        _ => "info",
    };
    let text = if text.len() > LONGEST {
        format!("(a line of {} bytes)", text.len())
    } else {
        text.trim_end().into()
    };
    Some(LogLine { time_ms: epoch_ms(SystemTime::now()), level: level.into(), text })
}

/// A value of the page, roughly as a console prints it.
fn shown(object: &Value) -> String {
    let property = |property: &Value| {
        let value = text(&property["value"]);
        // Chromium cuts the middle out of a long string.
        format!("{}: {}", text(&property["name"]), if value.contains('…') { "…" } else { &value })
    };
    match (&object["value"], object["preview"]["properties"].as_array()) {
        (Value::String(string), _) => string.clone(),
        (_, Some(properties)) if object["subtype"] != "error" => {
            format!("{{{}}}", properties.iter().map(property).collect::<Vec<_>>().join(", "))
        }
        (Value::Null, _) => [&object["description"], &object["subtype"], &object["type"]]
            .into_iter()
            .find_map(Value::as_str)
            .unwrap_or_default()
            .into(),
        (other, _) => other.to_string(),
    }
}
