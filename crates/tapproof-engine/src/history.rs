//! How long each case took in earlier runs, and whether it passed. It is a cache: losing it costs no verdict.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use tapproof_host::{digest, lock_file, write_atomically};
use tapproof_record::{CaseReport, Verdict};
use tapproof_suite::Suite;

const VERSION: u32 = 1;
/// How many durations of a case are kept.
const KEPT: usize = 5;

pub(crate) struct History {
    path: PathBuf,
    cases: BTreeMap<String, Past>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    format_version: u32,
    cases: BTreeMap<String, Past>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Past {
    durations_ms: Vec<u64>,
    passed: bool,
}

impl History {
    /// A cache that is `portable` moves between machines, so the suite's folder is no part of its name.
    pub fn open(cache: &Path, suite: &Suite, portable: bool) -> Self {
        let place = if portable { String::new() } else { suite.dir.display().to_string() };
        let path =
            cache.join(format!("durations-{}.json", &digest(format!("{}\n{place}", suite.name))[..16]));
        Self { cases: read(&path), path }
    }

    /// The median of its latest durations.
    pub fn duration(&self, id: &str) -> Option<Duration> {
        let mut durations = self.cases.get(id)?.durations_ms.clone();
        durations.sort_unstable();
        durations.get(durations.len() / 2).copied().map(Duration::from_millis)
    }

    pub fn passed(&self, id: &str) -> Option<bool> {
        self.cases.get(id).map(|past| past.passed)
    }

    /// Adds a run to what is stored now, which another run may have changed meanwhile.
    pub fn add(&self, cases: &[CaseReport]) -> io::Result<()> {
        fs::create_dir_all(self.path.parent().unwrap_or(&self.path))?;
        let _lock = lock_file(&self.path.with_extension("lock"))?;
        let mut known = read(&self.path);
        for case in cases.iter().filter(|case| case.verdict != Verdict::Skipped) {
            let past = known.entry(case.id.clone()).or_default();
            past.passed = case.verdict == Verdict::Pass;
            // A case that broke off, or waited in vain, says little about how long it needs.
            let passes = case.attempts.iter().filter(|tried| tried.verdict == Verdict::Pass);
            past.durations_ms.extend(passes.map(|tried| tried.duration_ms));
            past.durations_ms.drain(..past.durations_ms.len().saturating_sub(KEPT));
        }
        write_atomically(&self.path, serde_json::to_vec(&Stored { format_version: VERSION, cases: known })?)
    }
}

fn read(path: &Path) -> BTreeMap<String, Past> {
    let stored = fs::read(path).ok().and_then(|bytes| serde_json::from_slice::<Stored>(&bytes).ok());
    stored.filter(|stored| stored.format_version == VERSION).unwrap_or_default().cases
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_stored_in_format_1_are_still_read() {
        let (cache, suite) = (tempfile::tempdir().unwrap(), Suite::default());
        let stored = r#"{"formatVersion":1,"cases":{"TC-1":{"durationsMs":[900,100,400],"passed":true}}}"#;
        fs::write(History::open(cache.path(), &suite, true).path, stored).unwrap();
        let history = History::open(cache.path(), &suite, true);
        assert_eq!(
            (history.duration("TC-1"), history.passed("TC-1")),
            (Some(Duration::from_millis(400)), Some(true))
        );
    }
}
