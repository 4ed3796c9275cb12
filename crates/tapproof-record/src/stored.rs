//! Reading the versioned JSON files of a run.

use std::{fs, path::Path};

use serde::{Deserialize, de::DeserializeOwned};
use tapproof_protocol::{Code, Result};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Versioned {
    format_version: u32,
}

pub(crate) fn read<T: DeserializeOwned>(path: &Path, newest: u32) -> Result<T> {
    let bad = |cause: &dyn std::fmt::Display| {
        let error = Code::BadFile.error(format!("{}: {cause}", path.display()));
        error.next("Name the folder that `tapproof qa run` wrote, with its files unchanged.")
    };
    let bytes = fs::read(path).map_err(|error| bad(&error))?;
    let Versioned { format_version } = serde_json::from_slice(&bytes).map_err(|error| bad(&error))?;
    if format_version > newest {
        let cause =
            format!("format {format_version} is newer than this tapproof, which reads up to {newest}");
        return Err(bad(&cause).next("Update tapproof."));
    }
    serde_json::from_slice(&bytes).map_err(|error| bad(&error))
}

/// Stores a step as its text, since the serialized form belongs to the wire and may change.
pub(crate) mod step_text {
    use serde::{Deserialize, Deserializer, Serializer, de};
    use tapproof_protocol::Step;

    pub fn serialize<S: Serializer>(step: &Step, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(step)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Step, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

/// The same for the `expect` step of an exact expected result.
pub(crate) mod wait_text {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
    use tapproof_protocol::{Query, Step, Wait};

    #[expect(clippy::ref_option, reason = "serde passes a reference")]
    pub fn serialize<S: Serializer>(wait: &Option<Wait>, serializer: S) -> Result<S::Ok, S::Error> {
        wait.clone().map(|wait| Step::Query(Query::Expect(wait)).to_string()).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Wait>, D::Error> {
        let parse = |text: String| match text.parse().map_err(de::Error::custom)? {
            Step::Query(Query::Expect(wait)) => Ok(wait),
            _ => Err(de::Error::custom("an expected result must be an `expect` step")),
        };
        Option::deserialize(deserializer)?.map(parse).transpose()
    }
}
