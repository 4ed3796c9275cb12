//! The life of an app: installing, launching and resetting it. Only `qa` can ask for these.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};

/// The suite's app: an Android package, an iOS bundle id, or the URL of a web app.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct App(pub String);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Launch {
    /// Clear the app's data and permissions first. Without this the data is kept.
    pub clear_data: bool,
    /// On the web, each `NAME=VALUE` is added to the URL's query.
    pub args: Vec<String>,
    /// Environment variables on iOS, string extras on Android, query parameters on the web.
    pub env: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum PermissionChange {
    Grant,
    Deny,
    Reset,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Control {
    /// Installs a built `.apk` or `.app` over the app, keeping its data.
    Install(PathBuf),
    /// Ends the app if it runs, starts it on its first screen, and forgets earlier crashes.
    Launch(Launch),
    OpenUrl(String),
    /// Sends the app to the background and brings it back.
    Background,
    /// `name` is a common one (camera, microphone, location, notifications, contacts, photos) or the
    /// platform's own.
    Permission {
        change: PermissionChange,
        name: String,
    },
}
