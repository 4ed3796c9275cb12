//! Builds the suite's app, and no other, and installs it on the targets of a run.

use std::{path::PathBuf, time::Duration};

use tapproof_protocol::{App, Code, Control, Deadline, PlatformKind, Result};
use tapproof_xcode::{Product, Scheme};

use crate::{commands::Shell, run::Run, stage::Stage};

const BUILD_TIME: Duration = Duration::from_hours(1);
const INSTALL_TIME: Duration = Duration::from_mins(10);

pub(crate) struct Built {
    /// On the web it may still hold placeholders.
    app: App,
    package: Option<PathBuf>,
}

impl Built {
    /// Builds once for all the stages, which are on one platform.
    pub fn for_stages(run: &Run, stages: &[Stage<'_>]) -> Result<Self> {
        let declared = &run.suite.app;
        let first = &stages[0].lease;
        let installed = |name: &str| Self { app: App(name.into()), package: None };
        if run.options.in_place {
            return Ok(installed(first.foreground_app.as_deref().unwrap_or_default()));
        }
        match first.target.platform {
            PlatformKind::Sample => Ok(installed(tapproof_sample::APP_ID)),
            PlatformKind::Web => Ok(installed(declared.url.as_deref().unwrap_or_default())),
            PlatformKind::Android => android(run, stages),
            PlatformKind::Ios => ios(run, &first.target.id),
        }
    }

    pub fn install(&self, stage: &mut Stage<'_>) -> Result<()> {
        stage.app = self.app.clone();
        let Some(package) = &self.package else { return Ok(()) };
        stage.run.job.notice(format!("Installing {} on {}", package.display(), stage.lease.target.id));
        stage.lease.control(&self.app, Control::Install(package.clone()), INSTALL_TIME).map(drop)
    }
}

/// The file that `--app` names.
pub(crate) fn given_app(run: &Run) -> Option<PathBuf> {
    run.options.stage.app.as_ref().map(|path| run.job.caller.environment.folder.join(path))
}

fn android(run: &Run, stages: &[Stage<'_>]) -> Result<Built> {
    let declared = &run.suite.app;
    let name = declared.package.clone().ok_or_else(|| {
        Code::BadFile
            .error("the suite does not name its Android package")
            .next("Add `app_package` to the suite.")
    })?;
    let given = given_app(run);
    let no_build = run.options.stage.no_build;
    if let Some(script) = declared.build.as_ref().filter(|_| given.is_none() && !no_build) {
        // With no file to install, the command installs the app itself, as `gradlew installDebug` does.
        for stage in &stages[..if declared.apk.is_some() { 1 } else { stages.len() }] {
            run.job.notice(format!("Building: {}", run.redact(script)));
            let (target, mut variables) = (&stage.lease.target.id, run.variables());
            variables.insert("ANDROID_SERIAL".into(), target.clone());
            let deadline = Deadline::after(BUILD_TIME);
            Shell { run, variables: &variables, target, deadline, cancel: &run.job.cancel }
                .run("the build", script)?;
        }
    }
    let package = given.or_else(|| declared.apk.clone().filter(|apk| !no_build || apk.exists()));
    if let Some(missing) = package.as_ref().filter(|apk| !apk.exists()) {
        let error = Code::BuildFailed.error(format!("{} is not there", missing.display()));
        return Err(error.next("Build the app, or correct `app_apk` and `app_build` in the suite."));
    }
    Ok(Built { app: App(name), package })
}

fn ios(run: &Run, udid: &str) -> Result<Built> {
    let (declared, cancel, deadline) = (&run.suite.app, &run.job.cancel, Deadline::after(BUILD_TIME));
    let product = match (given_app(run), &declared.scheme) {
        (Some(path), _) => Product::open(&path, deadline, cancel)?,
        (None, Some(name)) => {
            let scheme = Scheme {
                name,
                project: declared.project_path.as_deref(),
                suite_folder: &run.suite.dir,
                udid,
            };
            if run.options.stage.no_build {
                scheme.locate(deadline, cancel)?
            } else {
                run.job.notice(format!("Building the scheme {name}"));
                scheme.build(deadline, cancel)?
            }
        }
        (None, None) => {
            return Ok(Built { app: App(declared.bundle_id.clone().unwrap_or_default()), package: None });
        }
    };
    if let Some(named) = declared.bundle_id.as_ref().filter(|named| **named != product.bundle_id) {
        let message =
            format!("{} is {}, but the suite's app is {named}", product.path.display(), product.bundle_id);
        return Err(Code::BadFile
            .error(message)
            .next("Name the suite's own app, or correct `app_bundle_id`."));
    }
    Ok(Built { app: App(product.bundle_id), package: Some(product.path).filter(|path| path.exists()) })
}
