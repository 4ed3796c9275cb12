//! The starter suite of `qa init`, made to fit the project that it finds.

mod gradle;

use std::path::{Path, PathBuf};

use crate::problem::{Problem, Result};
use crate::save::{create, scalar, unwritable};
use crate::suite_file::absolute;
use crate::{SUITE_FILE, source};

/// What `init` wrote.
#[derive(Clone, Debug)]
pub struct Starter {
    /// The suite first.
    pub files: Vec<PathBuf>,
    /// What kind of project it found, in a few words.
    pub detected: String,
}

struct Found {
    what: String,
    /// Lines of front matter.
    keys: Vec<String>,
}

/// Writes `tests/qa-suite.md` and a first case under `project`. It replaces no file.
pub fn init(project: &Path) -> Result<Starter> {
    let project = absolute(project)?;
    let suite_path = project.join("tests").join(SUITE_FILE);
    if suite_path.exists() {
        let fix = "Edit it, or check it with `tapproof qa plan tests`.";
        return Err(Problem::new(&suite_path, 0, "there is a suite already", fix).into());
    }
    let mut found: Vec<_> = [xcode(&project), gradle::find(&project)].into_iter().flatten().collect();
    // A React Native or Flutter project has web tooling too, but its app is the native one.
    if found.is_empty() {
        found.push(web(&project).unwrap_or_else(sample));
    }
    let name = project.file_name().unwrap_or_default().to_string_lossy();
    let keys: Vec<_> = found.iter().flat_map(|found| &found.keys).map(String::as_str).collect();
    let suite = include_str!("qa-suite.md").replace("{app}", &keys.join("\n")).replacen(
        "{name}",
        &scalar(&format!("{name} smoke test")),
        1,
    );

    let mut files = vec![(suite_path, suite.as_str())];
    let cases = project.join("tests").join("cases");
    if crate::load::case_files(&cases, 0).unwrap_or_default().is_empty() {
        files.push((cases.join("TC-001-first-screen.md"), include_str!("TC-001-first-screen.md")));
    }
    // The suite goes last, so that a failed attempt can be repeated.
    for (path, text) in files.iter().rev() {
        create(path, text).map_err(|error| unwritable(path, &error))?;
    }
    let detected = found.into_iter().map(|found| found.what).collect::<Vec<_>>().join(" and ");
    Ok(Starter { files: files.into_iter().map(|(path, _)| path).collect(), detected })
}

fn children(dir: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        dir.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// As the suite, which lies in `tests/`, refers to it.
fn from_tests(project: &Path, path: &Path) -> String {
    let inside = path.strip_prefix(project).unwrap_or(path).to_string_lossy().replace('\\', "/");
    format!("../{inside}").trim_end_matches('/').to_owned()
}

fn xcode(project: &Path) -> Option<Found> {
    let candidates: Vec<_> =
        ["", "ios", "iosApp", "ios/App"].iter().flat_map(|dir| children(&project.join(dir))).collect();
    let with =
        |extension: &str| candidates.iter().find(|path| path.extension().is_some_and(|e| e == extension));
    // With CocoaPods only the workspace builds.
    let path = with("xcworkspace").or_else(|| with("xcodeproj"))?;
    let stem = |path: &PathBuf| Some(path.file_stem()?.to_string_lossy().into_owned());
    let name = stem(path)?;
    let shared = children(&with("xcodeproj").unwrap_or(path).join("xcshareddata/xcschemes"));
    let schemes: Vec<_> =
        shared.iter().filter_map(stem).filter(|scheme| !scheme.ends_with("Tests")).collect();
    let scheme = schemes.first().filter(|_| !schemes.contains(&name)).unwrap_or(&name);
    let keys = vec![
        format!("app_scheme: {}", scalar(scheme)),
        format!("app_project_path: {}", scalar(&from_tests(project, path))),
    ];
    Some(Found { what: format!("an Xcode project with the scheme {scheme}"), keys })
}

fn web(project: &Path) -> Option<Found> {
    const DEV_SERVERS: [(&str, u16); 5] =
        [("next", 3000), ("nuxt", 3000), ("astro", 4321), ("@angular/core", 4200), ("vite", 5173)];
    let port = if let Ok(manifest) = source::read(&project.join("package.json")) {
        DEV_SERVERS
            .iter()
            .find(|(name, _)| manifest.contains(&format!("\"{name}\"")))
            .map_or(3000, |(_, port)| *port)
    } else if project.join("config.ru").is_file() {
        3000
    } else {
        ["manage.py", "index.html", "artisan"]
            .iter()
            .find(|file| project.join(file).is_file())
            .map(|_| 8000)?
    };
    let url = format!("http://localhost:{port}");
    Some(Found {
        keys: vec![format!("app_url: {url} # start this server before a run")],
        what: format!("a web project, usually served at {url}"),
    })
}

fn sample() -> Found {
    let keys = [
        "app_sample: true # the built-in sample app; replace this line with one of those below",
        "# app_url: http://localhost:3000",
        "# app_package: com.example.app",
        "# app_scheme: MyApp",
    ];
    Found {
        what: "no Xcode, Gradle or web project, so the suite uses the sample app".to_owned(),
        keys: keys.map(String::from).into(),
    }
}
