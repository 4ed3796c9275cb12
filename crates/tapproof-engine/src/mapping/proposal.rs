//! What a run would change in the suite's folder. It holds the lesson rather than the resulting
//! map, so it can be applied late, twice, or beside another run's, and lose nothing.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use jiff::{Timestamp, ZonedDateTime, tz::TimeZone};
use serde::{Deserialize, Serialize};
use tapproof_host::{digest, lock_file, write_atomically};
use tapproof_map::{AppMap, Language, Lesson};
use tapproof_protocol::{Code, Error, Result};
use tapproof_record::{MapReport, Report};
use tapproof_suite::{Route, Suite};

use super::{sketch, store::read_map};
use crate::{Job, find_suite, run::Run};

const FORMAT_VERSION: u64 = 1;
const FOLDER: &str = "proposed";
const FILE: &str = "proposal.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Proposal {
    format_version: u64,
    /// The suite's name, and its file as a path from where the run was started.
    suite: String,
    suite_file: PathBuf,
    scheme: Option<String>,
    language: Language,
    frozen: bool,
    learnt_at: Timestamp,
    lesson: Lesson,
    routes: Vec<Route>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Accepted {
    /// The files that changed.
    pub files: Vec<PathBuf>,
}

impl Proposal {
    pub fn new(run: &Run, lesson: Lesson, routes: Vec<Route>) -> Self {
        let file = run.suite.path.clone().unwrap_or_default();
        Self {
            format_version: FORMAT_VERSION,
            suite: run.redact(&run.suite.name),
            suite_file: file.strip_prefix(&run.job.caller.environment.folder).unwrap_or(&file).to_owned(),
            scheme: run.suite.app.scheme.clone(),
            language: run.suite.language,
            frozen: run.options.is_frozen(),
            learnt_at: Timestamp::now(),
            lesson,
            routes,
        }
    }

    /// The map with the lesson in it, if that differs from `map`.
    pub fn applied_to(&self, map: Option<&AppMap>) -> Option<AppMap> {
        let mut map =
            map.cloned().unwrap_or_else(|| AppMap::new(&self.suite, self.scheme.as_deref(), self.language));
        map.update(&self.lesson, &ZonedDateTime::new(self.learnt_at, TimeZone::system())).then_some(map)
    }

    /// The map is read again under a lock, since another run may have written it meanwhile.
    pub fn apply(&self, job: &Job, suite: &Suite) -> Result<Accepted> {
        let path = suite.map_path();
        let _lock = lock(job, path.parent().unwrap_or(&suite.dir))?;
        let mut accepted = Accepted::default();
        if let Some(map) = self.applied_to(read_map(&path)?.as_ref()) {
            write_atomically(&path, map.to_string()).map_err(|error| Error::io(&path, &error))?;
            accepted.files.push(path);
        }
        for route in &self.routes {
            if route.write(&suite.dir)? {
                accepted.files.push(Route::path(&suite.dir, &route.case, &route.platform));
            }
        }
        Ok(accepted)
    }

    /// The map and routes stand beside the proposal for people to read.
    pub fn write(&self, out: &Path, map: Option<&AppMap>) -> Result<()> {
        let folder = out.join(FOLDER);
        let json = serde_json::to_string(self).map_err(|error| Code::Internal.error(error.to_string()))?;
        for (name, text) in [(FILE, Some(json)), ("app-map.md", map.map(AppMap::to_string))] {
            if let Some(text) = text {
                write_atomically(&folder.join(name), text).map_err(|error| Error::io(&folder, &error))?;
            }
        }
        self.routes.iter().try_for_each(|route| route.write(&folder).map(drop))?;
        Ok(())
    }

    fn read(run: &Path) -> Result<Option<Self>> {
        let path = run.join(FOLDER).join(FILE);
        if !path.exists() {
            return Ok(None);
        }
        let broken = |error: serde_json::Error| {
            Code::BadFile
                .error(format!("{}: {error}", path.display()))
                .next("Run the suite again with --frozen.")
        };
        let json: serde_json::Value =
            serde_json::from_slice(&fs::read(&path).map_err(|error| Error::io(&path, &error))?)
                .map_err(broken)?;
        if json["formatVersion"].as_u64().is_some_and(|version| version > FORMAT_VERSION) {
            return Err(Code::BadFile
                .error(format!("{} was written by a newer tapproof", path.display()))
                .next("Upgrade tapproof."));
        }
        serde_json::from_value(json).map(Some).map_err(broken)
    }

    /// The suite that it is for, as this machine has it.
    fn find_suite(&self, job: &Job, named: Option<&Path>) -> Result<Suite> {
        let recorded =
            Some(job.caller.environment.folder.join(&self.suite_file)).filter(|file| file.is_file());
        let suite = Suite::read(&find_suite(job, named.or(recorded.as_deref()))?)?;
        if suite.name != self.suite {
            let message =
                format!("the run is of the suite {:?}, and the one here is {:?}", self.suite, suite.name);
            return Err(Code::BadUsage.error(message).next("Name the run's suite with --suite."));
        }
        Ok(suite)
    }
}

/// Locking the folder itself leaves no file behind, and holds across state folders. Windows
/// cannot open a folder, so there the lock is a file in the state folder.
fn lock(job: &Job, folder: &Path) -> Result<File> {
    let in_home = |_| {
        let name = digest(fs::canonicalize(folder)?.as_os_str().as_encoded_bytes());
        lock_file(&job.caller.environment.home().folder("locks")?.join(name))
    };
    File::open(folder)
        .and_then(|file| file.lock().map(|()| file))
        .or_else(in_home)
        .map_err(|error| Error::io(folder, &error))
}

/// Removes what an earlier run proposed in the same folder.
pub(crate) fn forget_proposal(out: &Path) -> Result<()> {
    let folder = out.join(FOLDER);
    if folder.join(FILE).exists() {
        fs::remove_dir_all(&folder).map_err(|error| Error::io(&folder, &error))?;
    }
    Ok(())
}

pub fn accept(job: &Job, run: &Path, suite: Option<&Path>) -> Result<Accepted> {
    let run = &job.run_folder(run);
    let proposal = Proposal::read(run)?.ok_or_else(|| {
        Code::BadUsage
            .error(format!("{} holds no proposal", run.display()))
            .next("Name the --out folder of a run with --frozen.")
    })?;
    proposal.apply(job, &proposal.find_suite(job, suite)?)
}

/// Joins the shards' proposals into one, which is applied unless a shard was frozen.
pub(crate) fn merge(
    job: &Job,
    runs: &[PathBuf],
    reports: &[Report],
    out: &Path,
) -> Result<Option<MapReport>> {
    let proposals = runs.iter().map(|run| Proposal::read(run)).collect::<Result<Vec<_>>>()?;
    let joined = proposals.into_iter().flatten().reduce(|mut all, next| {
        all.lesson.absorb(next.lesson);
        all.routes.extend(next.routes);
        all.frozen |= next.frozen;
        all.learnt_at = all.learnt_at.max(next.learnt_at);
        all
    });
    let Some(proposal) = joined else { return Ok(None) };
    // Shards may be merged on a machine that has no checkout.
    let suite = proposal.find_suite(job, None).ok();
    let stored =
        suite.as_ref().map(|suite| super::Stored::read(suite, None)).transpose()?.unwrap_or_default();
    let after = proposal.applied_to(stored.map.as_ref());
    proposal.write(out, after.as_ref())?;
    if let Some(suite) = suite.filter(|_| !proposal.frozen) {
        proposal.apply(job, &suite)?;
    }
    let shards = || reports.iter().filter_map(|report| report.map.as_ref());
    Ok(Some(MapReport {
        readiness: shards().find_map(|map| map.readiness.clone()),
        impacts: shards().flat_map(|map| map.impacts.clone()).collect(),
        ..sketch::draw(&stored, after.as_ref(), &proposal.lesson, None)
    }))
}
