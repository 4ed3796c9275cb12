//! Which workspace or project a suite means.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use tapproof_protocol::{Code, Error, Result};

use crate::Scheme;

const WORKSPACE: &str = "xcworkspace";
const PROJECT: &str = "xcodeproj";

#[derive(Debug)]
pub struct Project(pub PathBuf);

impl Project {
    pub fn find(scheme: &Scheme) -> Result<Self> {
        let start = scheme.project.unwrap_or(scheme.suite_folder);
        let start = std::path::absolute(start).map_err(|error| Error::io(start, &error))?;
        if !start.exists() {
            return Err(refusal(format!("{} does not exist", start.display())));
        }
        if ends_in(&start, WORKSPACE) || ends_in(&start, PROJECT) {
            // CocoaPods puts a workspace beside the project, which then no longer builds alone.
            let workspace = start.with_extension(WORKSPACE);
            return Ok(Self(if workspace.exists() { workspace } else { start }));
        }
        for folder in start.ancestors() {
            // React Native and Flutter keep theirs in `ios`.
            for folder in [folder, &folder.join("ios")] {
                if let Some(found) = Self::inside(folder, scheme.name)? {
                    return Ok(found);
                }
            }
            if scheme.project.is_some() || folder.join(".git").exists() {
                break;
            }
        }
        Err(refusal(format!("no Xcode project or workspace was found at {}", start.display())))
    }

    fn inside(folder: &Path, scheme: &str) -> Result<Option<Self>> {
        let mut entries: Vec<_> =
            fs::read_dir(folder).into_iter().flatten().flatten().map(|e| e.path()).collect();
        entries.sort();
        let kind = if entries.iter().any(|path| ends_in(path, WORKSPACE)) { WORKSPACE } else { PROJECT };
        entries.retain(|path| ends_in(path, kind));
        let namesake = entries.iter().find(|path| path.file_stem().is_some_and(|stem| stem == scheme));
        if namesake.is_none() && entries.len() > 1 {
            let names: Vec<_> = entries.iter().filter_map(|path| path.file_name()).collect();
            return Err(refusal(format!("{} holds several Xcode projects: {names:?}", folder.display())));
        }
        Ok(namesake.or(entries.first()).cloned().map(Self))
    }

    pub fn xcodebuild(&self) -> Command {
        let mut command = Command::new("xcodebuild");
        command.arg(if ends_in(&self.0, WORKSPACE) { "-workspace" } else { "-project" }).arg(&self.0);
        command
    }
}

fn ends_in(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|found| found == ending)
}

fn refusal(message: String) -> Error {
    Code::BadFile
        .error(message)
        .next("Set `app_project_path` in the suite to the .xcworkspace or .xcodeproj.")
}
