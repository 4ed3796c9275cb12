//! The App Map's part in a run: readiness, regression, and what the cases teach.

use std::path::{Path, PathBuf};

use tapproof_protocol::{PlatformKind, Result};
use tapproof_record::{MapReport, Record, Report, Verdict};
use tapproof_suite::{Case, Route};

use crate::{Job, Regression, prose::Played, run::Run, stage::Stage};

pub(crate) struct Mapping<'r>(&'r Run);

#[derive(Default)]
pub(crate) struct Prepared {
    /// Why no case should run.
    pub stop: Option<String>,
    pub regression: Option<Regression>,
}

impl<'r> Mapping<'r> {
    pub fn open(run: &'r Run, _platform: PlatformKind) -> Result<Self> {
        Ok(Self(run))
    }

    pub fn route(&self, _case: &Case) -> Option<Route> {
        None
    }

    pub fn map(&self) -> Option<&tapproof_map::AppMap> {
        None
    }

    pub fn prepare(&mut self, _stage: &mut Stage<'_>, _cases: &[Case]) -> Result<Prepared> {
        Ok(Prepared::default())
    }

    pub fn next(&self, _pending: &[&Case]) -> Option<usize> {
        Some(0)
    }

    pub fn learn(&self, _case: &Case, _record: &Record, _verdict: Verdict, _played: &Played) {}

    pub fn finish(&self, _whole_suite: bool) -> Result<Option<MapReport>> {
        Ok(None)
    }
}

pub(crate) fn merge(
    _job: &Job,
    _runs: &[PathBuf],
    _reports: &[Report],
    _out: &Path,
) -> Result<Option<MapReport>> {
    Ok(None)
}
