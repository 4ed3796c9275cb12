//! Finds, builds and locates the app of an Xcode scheme.

mod diagnostics;
mod project;
mod settings;
#[cfg(test)]
mod tests;

use std::{
    io,
    path::{Path, PathBuf},
    process::Command,
};

use tapproof_host::process::{self, Ending, Finished};
use tapproof_protocol::{Cancel, Code, Deadline, Error, Result};

use crate::project::Project;

/// A scheme to build for one Simulator.
#[derive(Clone, Copy, Debug)]
pub struct Scheme<'a> {
    pub name: &'a str,
    /// A project, a workspace, or a folder that holds one.
    pub project: Option<&'a Path>,
    /// With no `project`, one is sought from here up to the top of the git work tree.
    pub suite_folder: &'a Path,
    pub udid: &'a str,
}

/// A built app.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Product {
    pub path: PathBuf,
    pub bundle_id: String,
}

impl Scheme<'_> {
    /// Builds into Xcode's own derived data, so that what Xcode has built is not built again.
    pub fn build(&self, deadline: Deadline, cancel: &Cancel) -> Result<Product> {
        let project = Project::find(self)?;
        // First, since a scheme with no app should not cost a build.
        let product = self.product(&project, deadline, cancel)?;
        self.xcodebuild(&project, &["-quiet", "build"], deadline, cancel)?;
        if !product.path.is_dir() {
            let message = format!("xcodebuild succeeded, but {} is not there", product.path.display());
            return Err(Code::BuildFailed
                .error(message)
                .next("Build the scheme in Xcode and pass the app with --app."));
        }
        Ok(product)
    }

    /// Where a build would put the app, and its bundle id. Nothing is built.
    pub fn locate(&self, deadline: Deadline, cancel: &Cancel) -> Result<Product> {
        self.product(&Project::find(self)?, deadline, cancel)
    }

    fn product(&self, project: &Project, deadline: Deadline, cancel: &Cancel) -> Result<Product> {
        settings::product(
            &self.xcodebuild(project, &["-showBuildSettings", "-json"], deadline, cancel)?,
            self.name,
        )
    }

    fn xcodebuild(
        &self,
        project: &Project,
        task: &[&str],
        deadline: Deadline,
        cancel: &Cancel,
    ) -> Result<String> {
        let mut command = project.xcodebuild();
        let destination = format!("platform=iOS Simulator,id={}", self.udid);
        command.args(["-scheme", self.name, "-destination", &destination]).args(task);
        let finished = run(command, deadline, cancel)?;
        if finished.succeeded() {
            return Ok(finished.stdout_text());
        }
        let log = format!("{}\n{}", finished.stdout_text(), finished.stderr_text());
        if log.contains("does not contain a scheme named") {
            let mut list = project.xcodebuild();
            list.args(["-list", "-json"]);
            let schemes = settings::schemes(&run(list, deadline, cancel)?.stdout_text());
            let message =
                format!("{} has no scheme {:?}; it has {schemes:?}", project.0.display(), self.name);
            let error = Code::BuildFailed.error(message).with("schemes", schemes);
            return Err(error.next("Set `app_scheme` to one of these, or share the scheme in Xcode."));
        }
        Err(diagnostics::failure(self.name, &log))
    }
}

impl Product {
    /// An app that was built elsewhere.
    pub fn open(path: &Path, deadline: Deadline, cancel: &Cancel) -> Result<Self> {
        let path = std::path::absolute(path).map_err(|error| Error::io(path, &error))?;
        let not_an_app = || {
            let message = format!("{} is not an app: it has no Info.plist with a bundle id", path.display());
            Code::BadFile.error(message).next("Name the .app folder of a build for the iOS Simulator.")
        };
        let plist = Some(path.join("Info.plist")).filter(|plist| plist.is_file()).ok_or_else(not_an_app)?;
        let mut command = Command::new("plutil");
        command.args(["-extract", "CFBundleIdentifier", "raw", "-o", "-"]).arg(plist);
        let finished =
            Some(run(command, deadline, cancel)?).filter(Finished::succeeded).ok_or_else(not_an_app)?;
        Ok(Self { bundle_id: finished.stdout_text().trim().into(), path })
    }
}

fn run(command: Command, deadline: Deadline, cancel: &Cancel) -> Result<Finished> {
    let program = command.get_program().display().to_string();
    let finished = process::run(command, b"", deadline, cancel).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => {
            Code::ToolMissing.error(format!("{program} was not found; iOS apps need a Mac with Xcode"))
        }
        _ => Error::io(Path::new(&program), &error),
    })?;
    match finished.ending {
        Ending::Exited(_) => Ok(finished),
        Ending::Cancelled => Err(Code::Cancelled.error("the build was stopped")),
        Ending::TimedOut => Err(Code::Timeout
            .error(format!("{program} did not end in time"))
            .next("Build the scheme in Xcode first, then run again.")),
    }
}
