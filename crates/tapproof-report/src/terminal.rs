//! The reports that are printed: plain text, as short as an agent or a person can act on.

use tapproof_record::{CaseReport, Report, SkipCause, Totals, Verdict};

use crate::wording::{self, duration};

/// The report files have the rest.
const LONGEST_LINE: usize = 400;

/// The end of a run: what did not pass and why, then the totals.
pub fn summary(report: &Report) -> String {
    let mut lines = Vec::new();
    for case in wording::groups(report).into_iter().flat_map(|(_, cases)| cases) {
        let plain_pass = case.verdict == Verdict::Pass
            && !case.flaky
            && case.healed.is_empty()
            && case.warnings.is_empty();
        if plain_pass || case.skip.is_some_and(SkipCause::is_intended) {
            continue;
        }
        if case.verdict == Verdict::Skipped {
            lines.push(format!("Skipped {}: {}", case.id, case.reason));
            continue;
        }
        lines.push(format!("{} {} {}", wording::result(case), case.id, case.title));
        let reason = wording::own_reason(case).map(str::to_owned);
        lines.extend(reason.into_iter().chain(wording::findings(case)).map(|line| format!("  {line}")));
        lines.push(String::new());
    }
    lines.extend(wording::notices(report).map(|notice| format!("Note: {notice}")));
    lines.push(format!("{} in {}.", wording::headline(report), duration(report.duration_ms)));
    lines.push(wording::totals(&report.totals));
    lines.iter().map(|line| one_line(line) + "\n").collect()
}

/// A table of the latest five of the cases that have ended, and the totals of all. `total` are planned.
pub fn interim(cases: &[CaseReport], total: usize) -> String {
    let row = |case: &CaseReport| {
        [case.id.clone(), wording::result(case), case.priority.clone(), duration(case.duration_ms)]
    };
    let latest = &cases[cases.len().saturating_sub(5)..];
    let header = ["Id", "Result", "Priority", "Duration"].map(String::from);
    let rows: Vec<_> = std::iter::once(header).chain(latest.iter().map(row)).collect();
    let [id, result, priority, time] =
        [0, 1, 2, 3].map(|at| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0).min(60));
    let mut lines = vec![format!("Interim report: {} of {total} cases", cases.len())];
    lines
        .extend(rows.iter().map(|[a, b, c, d]| format!("  {a:id$}  {b:result$}  {c:priority$}  {d:>time$}")));
    lines.push(format!("So far: {}", wording::totals(&Totals::of(cases))));
    lines.iter().map(|line| one_line(line) + "\n").collect()
}

/// An app's text must not start a line of its own: it could pose as a verdict, or as a command to CI.
fn one_line(text: &str) -> String {
    let line = wording::visible(text).replace('\n', "\\n");
    match line.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) if !line.starts_with("  Rerun: ") => format!("{}…", &line[..end]),
        _ => line,
    }
}
