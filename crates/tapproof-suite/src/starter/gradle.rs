//! The debug build of a Gradle project, as far as its script states it in plain words.

use std::path::Path;

use super::{Found, children, from_tests};
use crate::save::scalar;
use crate::source;

pub(super) fn find(project: &Path) -> Option<Found> {
    let modules = [project.to_owned(), project.join("android")].into_iter().flat_map(|root| children(&root));
    let (module, Variant { package, flavours }) = modules.into_iter().find_map(|module| {
        let read = |name: &&str| source::read(&module.join(name)).ok();
        let script = ["build.gradle.kts", "build.gradle"].iter().find_map(read)?;
        Some((module, Variant::of(&script)?))
    })?;
    let name = module.file_name()?.to_string_lossy();
    let quote = |word: &str| Some(shlex::try_quote(word).ok()?.into_owned());
    let capitalised: Vec<_> = flavours.iter().map(|flavour| capital(flavour)).collect();
    let flavour: String = flavours.iter().take(1).chain(capitalised.iter().skip(1)).cloned().collect();
    let dashed: String = flavours.iter().flat_map(|flavour| [flavour, "-"]).collect();
    let (build, apk) = if project.join("pubspec.yaml").is_file() {
        let option =
            if flavours.is_empty() { String::new() } else { format!(" --flavor {}", quote(&flavour)?) };
        let file = format!("app-{}-debug.apk", flavour.to_lowercase()).replace("--", "-");
        (
            format!("cd .. && flutter build apk --debug{option}"),
            format!("../build/app/outputs/flutter-apk/{file}"),
        )
    } else {
        let root = from_tests(project, module.parent()?);
        let task = quote(&format!(":{name}:assemble{}Debug", capitalised.concat()))?;
        let apk =
            module.join("build/outputs/apk").join(&flavour).join(format!("debug/{name}-{dashed}debug.apk"));
        (
            format!("{} -p {} {task}", quote(&format!("{root}/gradlew"))?, quote(&root)?),
            from_tests(project, &apk),
        )
    };
    let keys = [("app_package", &package), ("app_build", &build), ("app_apk", &apk)];
    let keys = keys.iter().map(|(key, value)| format!("{key}: {}", scalar(value))).collect();
    let chosen = if flavours.is_empty() { String::new() } else { format!(", in the flavour {flavour}") };
    Some(Found { what: format!("a Gradle project for {package}{chosen}"), keys })
}

struct Variant {
    package: String,
    /// One for each dimension, in their order.
    flavours: Vec<String>,
}

impl Variant {
    /// Of each dimension it takes the flavour marked `isDefault`, else the first.
    fn of(script: &str) -> Option<Self> {
        let lines: Vec<_> = script.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        let script = lines.join("\n");
        let android = block(&script, "android")?;
        let dimensions = android.lines().filter(|line| line.contains("flavorDimensions")).flat_map(quoted);
        let dimensions: Vec<_> = dimensions.collect();
        let mut flavours = block(android, "productFlavors").map_or_default(blocks);
        flavours.retain(|(name, _)| !["all", "configureEach"].contains(name));
        let rank =
            |body| dimensions.iter().position(|name| Some(*name) == setting(body, "dimension")).unwrap_or(0);
        let is_default =
            |body: &str| body.lines().any(|line| line.contains("sDefault") && line.contains("true"));
        flavours.sort_by_key(|(_, body)| (rank(body), !is_default(body)));
        flavours.dedup_by_key(|(_, body)| rank(body));

        let default = block(android, "defaultConfig");
        let debug = block(android, "buildTypes").and_then(|types| block(types, "debug"));
        let bodies = || flavours.iter().map(|(_, body)| *body);
        let id = bodies().chain(default).find_map(|body| setting(body, "applicationId"))?;
        let layers = default.into_iter().chain(bodies()).chain(debug);
        let suffixes = layers.filter_map(|body| setting(body, "applicationIdSuffix"));
        let parts = [id].into_iter().chain(suffixes.map(|suffix| suffix.trim_start_matches('.')));
        Some(Self {
            package: parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("."),
            flavours: flavours.iter().map(|(name, _)| (*name).to_owned()).collect(),
        })
    }
}

fn block<'a>(script: &'a str, name: &str) -> Option<&'a str> {
    blocks(script).into_iter().find(|(found, _)| *found == name).map(|(_, body)| body)
}

/// The name and body of each outermost `name { … }` or `create("name") { … }`.
fn blocks(script: &str) -> Vec<(&str, &str)> {
    let (mut found, mut depth, mut opened) = (Vec::new(), 0_usize, 0);
    for (at, brace) in script.match_indices(['{', '}']) {
        if brace == "{" {
            opened = if depth == 0 { at } else { opened };
            depth += 1;
        } else if depth > 0 {
            depth -= 1;
            let head =
                || script[..opened].trim_end().rsplit(['\n', '}', ';']).next().unwrap_or_default().trim();
            found.extend(
                (depth == 0).then(|| (quoted(head()).next().unwrap_or(head()), &script[opened + 1..at])),
            );
        }
    }
    found
}

fn quoted(line: &str) -> impl Iterator<Item = &str> {
    line.split(['"', '\'']).skip(1).step_by(2)
}

/// The quoted value of `key "value"` or `key = "value"`.
fn setting<'a>(body: &'a str, key: &str) -> Option<&'a str> {
    body.match_indices(key).find_map(|(at, _)| {
        let value = body[at + key.len()..].trim_start_matches([' ', '\t', '=', '(']);
        value.starts_with(['"', '\'']).then(|| quoted(value).next())?
    })
}

fn capital(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
