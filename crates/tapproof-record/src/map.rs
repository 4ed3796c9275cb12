//! What a report says about the App Map.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct MapReport {
    pub screens: Vec<MapScreen>,
    pub transitions: Vec<MapTransition>,
    /// A line for each change that the run made or proposed.
    pub changes: Vec<String>,
    pub readiness: Option<ReadinessReport>,
    /// In a regression run, why each case was chosen or left out.
    pub impacts: Vec<CaseImpact>,
}

impl MapReport {
    /// How many of the screens some case crosses.
    pub fn covered(&self) -> usize {
        self.screens.iter().filter(|screen| !screen.cases.is_empty()).count()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct CaseImpact {
    pub id: String,
    /// `HIGH`, `MEDIUM` or `LOW`.
    pub impact: String,
    /// A LOW case is affected too until its whole route has been seen.
    pub affected: bool,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MapChange {
    #[default]
    None,
    New,
    Changed,
    Removed,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct MapScreen {
    pub id: String,
    pub name: String,
    /// A path from the run's folder.
    pub screenshot: Option<String>,
    /// The ids of the cases that cross it.
    pub cases: Vec<String>,
    pub change: MapChange,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct MapTransition {
    /// The id of a screen, as is `to`.
    pub from: String,
    pub to: String,
    pub action: String,
    pub change: MapChange,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ReadinessReport {
    pub score: u8,
    pub level: String,
    pub suggestions: Vec<String>,
}
