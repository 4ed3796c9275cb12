//! The report of a run, as `report.json` stores it.

use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tapproof_protocol::{Result, Target};

use crate::{CaseReport, MapReport, SkipCause, Verdict, stored};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Report {
    pub format_version: u32,
    /// Of the tapproof that wrote it.
    pub version: String,
    pub suite: String,
    pub started_at: Timestamp,
    pub duration_ms: u64,
    pub targets: Vec<Target>,
    pub model: Option<String>,
    pub judge_model: Option<String>,
    /// Set by [`Report::conclude`], as is `exit_status`.
    pub totals: Totals,
    pub exit_status: u8,
    /// Why the run ended before its cases did, such as Ctrl-C or a low readiness score.
    pub stopped: Option<String>,
    /// The regression mode, if it was on.
    pub regression: Option<String>,
    /// `flaky` and `healed`, if they count as failures.
    pub fail_on: Vec<String>,
    /// Warnings about the run as a whole.
    pub notices: Vec<String>,
    /// In the order of the plan.
    pub cases: Vec<CaseReport>,
    pub map: Option<MapReport>,
    pub shard: Option<ShardReport>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Totals {
    pub total: usize,
    pub pass: usize,
    pub fail: usize,
    pub inconclusive: usize,
    pub skipped: usize,
    /// Pass / (Pass + Fail + Inconclusive), from 0 to 1. `None` when nothing ran.
    pub success_rate: Option<f64>,
    pub model_calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

/// Which part of a plan a run was.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ShardReport {
    /// Counted from 1.
    pub index: usize,
    pub count: usize,
    /// The same for all shards of one plan.
    pub plan: String,
    /// The ids of all shards' cases, in the order of the plan.
    pub all_ids: Vec<String>,
}

impl Totals {
    pub fn of<'a>(cases: impl IntoIterator<Item = &'a CaseReport>) -> Self {
        let mut totals = Self::default();
        for case in cases {
            totals.total += 1;
            *match case.verdict {
                Verdict::Pass => &mut totals.pass,
                Verdict::Fail => &mut totals.fail,
                Verdict::Inconclusive => &mut totals.inconclusive,
                Verdict::Skipped => &mut totals.skipped,
            } += 1;
            totals.model_calls += case.model_calls;
            totals.input_tokens += case.input_tokens;
            totals.output_tokens += case.output_tokens;
        }
        let ran = totals.total - totals.skipped;
        Self { success_rate: (ran > 0).then(|| totals.pass as f64 / ran as f64), ..totals }
    }
}

impl Report {
    pub const VERSION: u32 = 1;
    pub const FILE: &str = "report.json";

    /// The report of a run that starts now.
    pub fn new(suite: impl Into<String>) -> Self {
        Self {
            format_version: Self::VERSION,
            version: env!("CARGO_PKG_VERSION").into(),
            suite: suite.into(),
            started_at: Timestamp::now(),
            ..Self::default()
        }
    }

    /// Reads the report in a run's folder.
    pub fn read(run: &Path) -> Result<Self> {
        stored::read(&run.join(Self::FILE), Self::VERSION)
    }

    /// Works out the totals and the exit status. Call it after the last change to the cases.
    pub fn conclude(&mut self) {
        self.totals = Totals::of(&self.cases);
        let undone = |case: &CaseReport| match case.verdict {
            Verdict::Skipped => !case.skip.is_some_and(SkipCause::is_intended),
            verdict => verdict != Verdict::Pass,
        };
        // A regression run may rightly find nothing affected, and a small plan leaves some shards empty.
        let rightly_idle = self.cases.iter().any(|case| case.skip == Some(SkipCause::Unaffected))
            || self.shard.as_ref().is_some_and(|shard| shard.all_ids.len() > self.cases.len());
        let idle = self.totals.pass == 0 && !rightly_idle;
        self.exit_status = if self.cases.iter().any(|case| self.counts_as_failure(case)) {
            1
        } else if idle || self.stopped.is_some() || self.cases.iter().any(undone) {
            3
        } else {
            0
        };
    }

    /// Whether the case failed, or passed in a way that `--fail-on` refuses.
    pub fn counts_as_failure(&self, case: &CaseReport) -> bool {
        let refused = |name: &str| self.fail_on.iter().any(|given| given == name);
        case.verdict == Verdict::Fail
            || (case.flaky && refused("flaky"))
            || (!case.healed.is_empty() && refused("healed"))
    }
}
