//! The sample suite on the sample phone, with no model and nothing installed.

use std::path::PathBuf;

use tapproof_protocol::{Error, Result, Secrets};
use tapproof_sample::{
    Phone,
    demo::{FILES, SECRET, SUITE},
};

use crate::{Finished, Job, Options, run::Run, suite_run::execute};

/// The phones are simulated and spend their time waiting, so several cost little more than one.
const PHONES: u16 = 4;

/// Runs the demo with these bugs planted.
pub fn demo(job: &Job, bugs: Vec<String>, out: Option<PathBuf>) -> Result<Finished> {
    Phone::with_bugs(&bugs.iter().map(String::as_str).collect::<Vec<_>>())?;
    let folder = tempfile::tempdir().map_err(|error| Error::io(&std::env::temp_dir(), &error))?;
    for (name, text) in FILES {
        let path = folder.path().join(name);
        tapproof_host::write_atomically(&path, text).map_err(|error| Error::io(&path, &error))?;
    }
    let loaded = tapproof_suite::load(&[folder.path().join(SUITE)])?;
    let options = Options { out, workers: Some(PHONES), frozen: Some(false), ..Options::default() };
    let secrets = Secrets([(SECRET.0.into(), SECRET.1.into())].into());
    let run = Run { demo: Some(bugs), ..Run::with_secrets(job, loaded.suite.clone(), options, secrets)? };
    execute(&run, &loaded)
}
