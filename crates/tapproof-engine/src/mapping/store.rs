//! Reading the map and routes, from the suite's folder or from a git revision.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Read},
    path::Path,
    process::Command,
};

use tapproof_host::process;
use tapproof_map::{AppMap, MAX_BYTES, Trail};
use tapproof_protocol::{Code, Deadline, Error, PlatformKind, Result};
use tapproof_screen::text::Quoted;
use tapproof_suite::{Route, Suite};

use crate::Job;

#[derive(Clone, Debug, Default)]
pub(super) struct Stored {
    pub map: Option<AppMap>,
    /// By case; with routes of several platforms, a case has several.
    routes: BTreeMap<String, Vec<Route>>,
}

impl Stored {
    pub fn read(suite: &Suite, platform: Option<PlatformKind>) -> Result<Self> {
        Ok(Self { map: read_map(&suite.map_path())?, ..Self::routes_of(suite, platform)? })
    }

    pub fn routes_of(suite: &Suite, platform: Option<PlatformKind>) -> Result<Self> {
        let mut stored = Self::default();
        let folder = suite.dir.join("routes");
        let files = match fs::read_dir(&folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(stored),
            files => files
                .and_then(Iterator::collect::<io::Result<Vec<_>>>)
                .map_err(|error| Error::io(&folder, &error))?,
        };
        let mut names: Vec<String> =
            files.iter().map(|file| file.file_name().to_string_lossy().into()).collect();
        names.sort();
        for name in names.iter().filter(|name| is_route(name, platform)) {
            if let Some(route) = Route::read(&folder.join(name))? {
                stored.add(name, route);
            }
        }
        Ok(stored)
    }

    /// The files as they are in that revision. What it lacks is absent.
    pub fn at_revision(job: &Job, suite: &Suite, platform: PlatformKind, revision: &str) -> Result<Self> {
        let git = |arguments: &[&str]| -> Result<Option<Vec<u8>>> {
            let mut command = Command::new("git");
            command.current_dir(&suite.dir).args(arguments);
            let finished =
                process::run(command, b"", Deadline::after_ms(60_000), &job.cancel).map_err(|error| {
                    Code::ToolMissing.error(format!("--base needs git: {error}")).next("Install git.")
                })?;
            Ok(finished.succeeded().then_some(finished.stdout))
        };
        let commit = git(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ])?;
        let commit = commit.ok_or_else(|| {
            let message =
                format!("--base {} is no revision of the repository that holds the suite", Quoted(revision));
            Code::BadUsage
                .error(message)
                .next("Name a branch, tag or commit; in a shallow clone, fetch it first.")
        })?;
        let commit = String::from_utf8_lossy(&commit).trim().to_owned();
        let show = |path: &str| git(&["cat-file", "blob", &format!("{commit}:{path}")]);
        let mut stored = Self::default();
        if let Some(bytes) = show("./app-map.md")?.or(show("../app-map.md")?) {
            stored.map = parse_map(&format!("{revision}:app-map.md"), bytes)?;
        }
        let names = git(&["ls-tree", "-z", "--name-only", &commit, "routes/"])?.unwrap_or_default();
        for path in String::from_utf8_lossy(&names).split('\0') {
            let name = path.trim_start_matches("routes/");
            if is_route(name, Some(platform)) {
                let bytes = show(&format!("./{path}"))?.unwrap_or_default();
                let shown = format!("{revision}:{path}");
                stored.add(name, Route::parse(Path::new(&shown), &String::from_utf8_lossy(&bytes))?);
            }
        }
        Ok(stored)
    }

    /// A copy under another name, which no run keeps up to date, gives way to the route itself.
    fn add(&mut self, file_name: &str, route: Route) {
        let routes = self.routes.entry(route.case.clone()).or_default();
        match routes.iter_mut().find(|other| other.platform == route.platform) {
            Some(copy) if file_name == Route::file_name(&route.case, &route.platform) => *copy = route,
            Some(_) => {}
            None => routes.push(route),
        }
    }

    /// The case's routes, one for each platform.
    pub fn routes(&self, case: &str) -> &[Route] {
        self.routes.get(case).map_or(&[], Vec::as_slice)
    }

    pub fn route(&self, case: &str) -> Option<&Route> {
        self.routes(case).first()
    }

    /// Each route that this release understands, with its trail.
    pub fn trails(&self) -> impl Iterator<Item = (&Route, Trail)> {
        self.routes.values().flatten().filter_map(|route| Some((route, trail(route)?)))
    }

    pub fn is_empty(&self) -> bool {
        self.map.is_none() && self.routes.is_empty()
    }
}

pub(super) fn trail(route: &Route) -> Option<Trail> {
    Trail::read(route.screens.iter().map(|stop| (stop.screen.as_str(), &stop.facts[..])))
}

/// Editors and macOS leave hidden files beside the ones that they touch.
fn is_route(name: &str, platform: Option<PlatformKind>) -> bool {
    !name.starts_with("._")
        && !name.starts_with(".#")
        && name
            .ends_with(&platform.map_or_else(|| ".yaml".to_owned(), |platform| format!(".{platform}.yaml")))
}

/// `None` if there is no such file, or an empty one.
pub(super) fn read_map(path: &Path) -> Result<Option<AppMap>> {
    let mut bytes = Vec::new();
    match fs::File::open(path).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Code::BadFile.error(format!("{}: {error}", path.display()))),
        Ok(_) => parse_map(&path.display().to_string(), bytes),
    }
}

fn parse_map(name: &str, bytes: Vec<u8>) -> Result<Option<AppMap>> {
    let refuse = |line: usize, cause: &dyn std::fmt::Display, next: &str| {
        Code::BadFile
            .error(format!("{name}:{line}: {cause}"))
            .next(next)
            .with("file", name)
            .with("line", line)
    };
    let text = match String::from_utf8(bytes) {
        Ok(text) => text,
        // The limit may have cut a character in two.
        Err(error) if error.as_bytes().len() > MAX_BYTES => error.into_utf8_lossy(),
        Err(error) => {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            return Err(refuse(
                valid.split(|&byte| byte == b'\n').count(),
                &"the App Map is not UTF-8",
                "Save it as UTF-8.",
            ));
        }
    };
    if text.trim().is_empty() {
        return Ok(None);
    }
    AppMap::parse(&text).map(Some).map_err(|error| refuse(error.line, &error.cause, error.next_action()))
}
