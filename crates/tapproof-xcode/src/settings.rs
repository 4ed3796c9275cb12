//! What `xcodebuild` prints as JSON: build settings and the list of schemes.

use std::path::Path;

use serde::{Deserialize, de::DeserializeOwned};
use tapproof_protocol::{Code, Result};

use crate::Product;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    #[serde(default)]
    target: String,
    #[serde(default)]
    build_settings: Settings,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "SCREAMING_SNAKE_CASE")]
struct Settings {
    product_type: String,
    platform_name: String,
    target_build_dir: String,
    wrapper_name: String,
    product_bundle_identifier: String,
}

#[derive(Deserialize)]
struct Listing {
    #[serde(alias = "workspace")]
    project: Schemes,
}

#[derive(Deserialize)]
struct Schemes {
    schemes: Vec<String>,
}

/// Warnings may come before the JSON, and may begin with a bracket themselves.
fn json<T: DeserializeOwned>(output: &str) -> Option<T> {
    let starts = std::iter::once(0).chain(output.match_indices('\n').map(|(at, _)| at + 1));
    let mut candidates = starts.map(|at| &output[at..]).filter(|rest| rest.starts_with(['[', '{'])).take(100);
    candidates.find_map(|rest| T::deserialize(&mut serde_json::Deserializer::from_str(rest)).ok())
}

pub fn schemes(output: &str) -> Vec<String> {
    json::<Listing>(output).map_or_default(|listing| listing.project.schemes)
}

/// The app among a scheme's targets, which may also be extensions, frameworks, App Clips and watch apps.
pub fn product(output: &str, scheme: &str) -> Result<Product> {
    let refuse = |why: &str| {
        let error = Code::BuildFailed.error(format!("the scheme {scheme:?} {why}"));
        error.next("Set `app_scheme` to a scheme that builds one iOS app, or pass a built app with --app.")
    };
    let mut apps: Vec<Entry> =
        json(output).ok_or_else(|| refuse("has no build settings that can be read"))?;
    apps.retain(|Entry { build_settings: settings, .. }| {
        settings.product_type == "com.apple.product-type.application"
            && settings.platform_name == "iphonesimulator"
    });
    apps.dedup_by(|a, b| a.target == b.target);
    let app = match (&apps[..], apps.iter().find(|app| app.target == scheme)) {
        (_, Some(app)) | ([app], _) => &app.build_settings,
        ([], _) => return Err(refuse("builds no app for the iOS Simulator")),
        _ => {
            let names: Vec<_> = apps.iter().map(|app| &app.target).collect();
            return Err(refuse(&format!("builds several apps: {names:?}")));
        }
    };
    if app.product_bundle_identifier.is_empty() {
        return Err(refuse("sets no PRODUCT_BUNDLE_IDENTIFIER"));
    }
    Ok(Product {
        path: Path::new(&app.target_build_dir).join(&app.wrapper_name),
        bundle_id: app.product_bundle_identifier.clone(),
    })
}
