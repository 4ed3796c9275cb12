//! What all the targets and cases of one run share.

use std::{
    collections::BTreeMap,
    env,
    path::{Path, PathBuf},
};

use parking_lot::Mutex;
use tapproof_protocol::{Code, Error, Image, Redactor, Result, Secrets};
use tapproof_suite::{SUITE_FILE, Suite};

use crate::{Job, Options, evidence::Evidence, history::History, prose::Models};

pub(crate) struct Run {
    pub job: Job,
    pub suite: Suite,
    pub options: Options,
    pub models: Models,
    pub secrets: Secrets,
    pub redactor: Redactor,
    pub history: History,
    pub evidence: Evidence,
    /// The bugs to plant, when this is the demo.
    pub demo: Option<Vec<String>>,
    /// The warnings that the report repeats.
    pub notices: Mutex<Vec<String>>,
}

impl Run {
    /// Takes the suite's secrets from the environment. It contacts nothing.
    pub fn open(job: &Job, suite: Suite, options: Options) -> Result<Self> {
        let set =
            |name: &String| Some((name.clone(), env::var(name).ok().filter(|value| !value.is_empty())?));
        let secrets = Secrets(suite.secrets.iter().filter_map(set).collect());
        Self::with_secrets(job, suite, options, secrets)
    }

    pub fn with_secrets(job: &Job, suite: Suite, options: Options, secrets: Secrets) -> Result<Self> {
        if let Some((name, _)) = options.stage.var.iter().find(|(name, _)| suite.secrets.contains(name)) {
            let error =
                Code::BadUsage.error(format!("{name} is a secret, and --var would put it in the report"));
            return Err(error.next(format!("Set the environment variable {name} instead.")));
        }
        let cache = cache_folder(job, options.models.cache.as_deref())?;
        Ok(Self {
            models: Models::open(&options.models, &suite.secrets, &cache, job)?,
            history: History::open(&cache, &suite, options.models.cache.is_some()),
            evidence: Evidence::new(&job.caller.environment.folder, options.out.as_deref()),
            redactor: Redactor::new(&secrets),
            job: job.clone(),
            demo: None,
            notices: Mutex::default(),
            suite,
            options,
            secrets,
        })
    }

    /// The folder of the reports, made on first use.
    pub fn out(&self) -> Result<&Path> {
        self.evidence.folder()
    }

    /// Stores a picture under this name, and gives its path from the run's folder.
    pub fn keep_picture(&self, name: &str, image: &Image) -> Option<String> {
        self.evidence.keep_picture(name, image).map_err(|error| self.warn(&error.message)).ok()
    }

    /// Tells the listener now, and the report's reader later. A warning is given once.
    pub fn warn(&self, text: &str) {
        let text = self.redact(text);
        let mut notices = self.notices.lock();
        if !notices.contains(&text) {
            self.job.warn(&text);
            notices.push(text);
        }
    }

    pub fn redact(&self, text: &str) -> String {
        self.redactor.redact(text).into_owned()
    }

    /// The variables that an attempt starts with, `UNIQUE` drawn afresh.
    pub fn variables(&self) -> BTreeMap<String, String> {
        // Lower case and starting with a letter, so that it fits an address, a user name or a slug.
        const SYMBOLS: &[u8] = b"bcdfghjkmnpqrstvwxz23456789";
        let symbol = |at| char::from(SYMBOLS[fastrand::usize(..if at == 0 { 19 } else { SYMBOLS.len() })]);
        let unique: String = (0..10).map(symbol).collect();
        let declared =
            self.suite.vars.iter().map(|(name, value)| (name.clone(), value.replace("${UNIQUE}", &unique)));
        declared
            .chain(self.options.stage.var.iter().cloned())
            .chain([("UNIQUE".into(), unique.clone())])
            .collect()
    }
}

/// Where durations and verdicts are kept between runs.
pub(crate) fn cache_folder(job: &Job, named: Option<&Path>) -> Result<PathBuf> {
    let environment = &job.caller.environment;
    match named {
        Some(folder) => Ok(environment.folder.join(folder)),
        None => environment.home().folder("cache").map_err(|error| Error::io(&environment.home, &error)),
    }
}

/// The suite file that is named, or the nearest one to a named folder or to the current one.
pub fn find_suite(job: &Job, named: Option<&Path>) -> Result<PathBuf> {
    let place = job.caller.environment.folder.join(named.unwrap_or(Path::new("")));
    if !place.is_dir() {
        return Ok(place);
    }
    let within = |folder: &Path| [folder.join(SUITE_FILE), folder.join("tests").join(SUITE_FILE)];
    place.ancestors().flat_map(within).find(|file| file.is_file()).ok_or_else(|| {
        let error = Code::BadUsage.error(format!("there is no {SUITE_FILE} at or above {}", place.display()));
        error.next("Name the suite, or run `tapproof qa init`.")
    })
}
