//! Describes the JSON that a reply must be, and finds it in the text that came back.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::ModelError;

/// The schema of an object with exactly these properties. Providers' strict modes demand that all
/// are required and no others allowed.
pub fn object_schema(properties: &Value) -> Value {
    let names: Vec<_> = properties.as_object().into_iter().flat_map(|map| map.keys()).collect();
    json!({"type": "object", "properties": properties, "required": names, "additionalProperties": false})
}

/// Models without structured output wrap the object in a code fence or a sentence. Two different
/// answers are no answer: choosing one would be a guess.
pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, ModelError> {
    let mut found: Option<(Value, T)> = None;
    let mut fault = "it holds no JSON object".to_owned();
    let mut rest = text;
    while let Some(start) = rest.find('{') {
        rest = &rest[start..];
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
        match values.next() {
            Some(Ok(value)) => {
                rest = &rest[values.byte_offset()..];
                match (T::deserialize(&value), &found) {
                    (Ok(_), Some((earlier, _))) if *earlier != value => {
                        return Err(ModelError::Malformed("it holds two different answers".into()));
                    }
                    (Ok(answer), _) => found = Some((value, answer)),
                    (Err(error), _) => fault = error.to_string().chars().take(200).collect(),
                }
            }
            Some(Err(error)) if error.is_eof() => {
                return Err(ModelError::Malformed("its JSON is not closed".into()));
            }
            _ => rest = &rest[1..],
        }
    }
    found.map(|(_, answer)| answer).ok_or(ModelError::Malformed(fault))
}
