//! What a case did the last time: the exact steps that its prose became, and the screens it crossed.
//!
//! There is one file for each case and platform, with one fact a line and no dates, so that branches
//! which touch different cases never conflict and a run that learns nothing changes nothing.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::problem::{Problem, Result};
use crate::yaml::Value;
use crate::{Case, Suite, save, source, suite, yaml};

const FORMAT_VERSION: u32 = 1;
const HEADER: &str = "# Written by tapproof. Commit it; delete it to have the case learnt afresh.\n";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Route {
    pub case: String,
    pub platform: String,
    /// [`Route::key_for`] when the legs were recorded. With another key they are not replayed.
    pub key: String,
    /// [`Suite::digest`] when the case last ran. With another digest the case has been edited.
    pub case_digest: String,
    pub passed: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub legs: Vec<Leg>,
    /// In the order in which they were crossed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub screens: Vec<RouteScreen>,
}

/// A run of prose steps, and the exact steps that carried it out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Leg {
    pub prose: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub actions: Vec<RouteAction>,
    /// The identity of the screen after the last action.
    pub ends_on: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RouteAction {
    /// An exact step, with its placeholders.
    pub step: String,
    /// The identity of the screen that it was sent on.
    pub screen: String,
    /// It changed the screen when it was recorded.
    pub effect: bool,
    /// It deals with something that shows only once, and is skipped when that is absent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RouteScreen {
    pub screen: String,
    /// What the case used and checked there, in the App Map's words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub facts: Vec<String>,
}

impl Route {
    /// Names the app, the resolved presets and the steps. Expected results play no part.
    pub fn key_for(suite: &Suite, case: &Case) -> String {
        suite::digest(suite.path_facts(case))
    }

    pub fn file_name(case_id: &str, platform: &str) -> String {
        format!("{case_id}.{platform}.yaml").replace(['/', '\\', ':'], "_")
    }

    pub fn path(tests_dir: &Path, case_id: &str, platform: &str) -> PathBuf {
        tests_dir.join("routes").join(Self::file_name(case_id, platform))
    }

    /// None when there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        if !path.exists() {
            return Ok(None);
        }
        Self::parse(path, &source::read(path)?).map(Some)
    }

    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        const RELEARN: &str =
            "Restore the file from version control, or delete it to have the case learnt afresh.";
        let text = source::clean(path, text)?;
        // The same limits as for front matter.
        let entries = match yaml::parse_strictly(path, &text)?.value {
            Value::Map(nodes) => nodes,
            _ => Vec::new(),
        };
        let version =
            entries.as_chunks().0.iter().find_map(|[key, value]| match (&key.value, &value.value) {
                (Value::Text(name), Value::Text(version)) if name == "format_version" => {
                    Some((version, key.line))
                }
                _ => None,
            });
        let Some((version, line)) = version else {
            return Err(Problem::new(path, 1, "the route has no `format_version`", RELEARN).into());
        };
        if version.trim().parse() != Ok(FORMAT_VERSION) {
            let message =
                format!("the route has format {}, and this tapproof reads {FORMAT_VERSION}", version.trim());
            return Err(Problem::new(path, line, message, "Update tapproof.").into());
        }
        let rest: Vec<_> =
            text.lines().zip(1..).map(|(text, at)| if at == line { "" } else { text }).collect();
        serde_saphyr::from_str(&(rest.join("\n") + "\n")).map_err(|error| {
            let line = error.location().map_or(1, |location| location.line() as usize);
            Problem::new(path, line, format!("bad route: {}", error.without_snippet()), RELEARN).into()
        })
    }

    pub fn render(&self) -> String {
        let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
        let body = serde_saphyr::to_string_with_options(self, options).expect("a route is plain data");
        format!("{HEADER}format_version: {FORMAT_VERSION}\n{body}")
    }

    /// Stores the route under `tests_dir`, atomically. False when it was there already.
    pub fn write(&self, tests_dir: &Path) -> Result<bool> {
        let path = Self::path(tests_dir, &self.case, &self.platform);
        // A file that cannot be read may be of a newer format or halfway through a merge.
        if Self::read(&path)?.as_ref() == Some(self) {
            return Ok(false);
        }
        tapproof_host::write_atomically(&path, self.render())
            .map_err(|error| save::unwritable(&path, &error))?;
        Ok(true)
    }
}
