//! The time budget, and what a case is expected to cost.

use std::time::Duration;

use tapproof_protocol::Deadline;
use tapproof_record::{CaseReport, Verdict};
use tapproof_suite::Case;

use crate::history::History;

const DEFAULT: u64 = 900;
/// What a prose case is taken to cost until one has been measured.
const PROSE_GUESS: Duration = Duration::from_mins(3);

pub(super) struct Budget {
    pub deadline: Deadline,
    /// The total time and number of this run's exact cases, then of its prose cases.
    measured: [(Duration, u32); 2],
}

impl Budget {
    /// The clock starts now.
    pub fn start(seconds: Option<u64>) -> Self {
        Self {
            deadline: Deadline::after(Duration::from_secs(seconds.unwrap_or(DEFAULT))),
            measured: Default::default(),
        }
    }

    pub fn measure(&mut self, case: &Case, report: &CaseReport) {
        let (total, count) = &mut self.measured[usize::from(case.has_prose())];
        // A case that waited in vain would make the others look too long to try.
        for tried in report.attempts.iter().filter(|tried| tried.verdict == Verdict::Pass || case.has_prose())
        {
            (*total, *count) = (*total + Duration::from_millis(tried.duration_ms), *count + 1);
        }
    }

    fn cost(&self, case: &Case, history: &History) -> Duration {
        let prose = case.has_prose();
        let (total, count) = self.measured[usize::from(prose)];
        let guess = || {
            let guess = total.checked_div(count).unwrap_or(if prose { PROSE_GUESS } else { Duration::ZERO });
            case.timeout_seconds.map_or(guess, |seconds| guess.min(Duration::from_secs(seconds)))
        };
        history.duration(&case.id).unwrap_or_else(guess)
    }

    /// Why the case cannot be given its time, if it cannot.
    pub fn refusal(&self, case: &Case, history: &History) -> Option<String> {
        let (cost, left) = (self.cost(case, history).as_secs_f64(), self.deadline.remaining().as_secs_f64());
        if left == 0.0 {
            return Some("The time budget was spent.".into());
        }
        (cost >= left)
            .then(|| format!("It needs about {cost:.1} s, and {left:.1} s of the time budget were left."))
    }

    /// A warning that names the cases which will not fit, if there are any.
    pub fn forecast<'a>(
        &self,
        cases: impl Iterator<Item = &'a Case>,
        history: &History,
        targets: usize,
    ) -> Option<String> {
        let time_left = self.deadline.remaining();
        let mut left = vec![time_left; targets];
        let mut overflows = |case: &&Case| {
            let cost = self.cost(case, history);
            left.iter_mut().max().filter(|left| cost < **left).map(|left| *left -= cost).is_none()
        };
        let ids: Vec<_> = cases.filter(&mut overflows).map(|case| case.id.as_str()).collect();
        (!ids.is_empty()).then(|| {
            let (seconds, ids) = (time_left.as_secs_f64().round(), ids.join(", "));
            format!("{seconds} s of the time budget are left, so at this pace these cases will be skipped: {ids}. Raise --timeout to run them.")
        })
    }
}
