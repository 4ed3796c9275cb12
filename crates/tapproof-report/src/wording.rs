//! What every format says about a run, before any of them escapes it.

use std::collections::BTreeMap;

use tapproof_protocol::TargetKind;
use tapproof_record::{CaseReport, ItemVerdict, MapChange, Report, SkipCause, Totals, Verdict};

/// Stands under every table of impacts, since a case that was left out proves nothing.
pub(crate) const IMPACT_CAVEAT: &str = "Unchanged screens do not prove unchanged logic.";

pub(crate) fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

pub(crate) fn duration(ms: u64) -> String {
    match ms {
        0..1000 => format!("{ms} ms"),
        1000..59_950 => format!("{:.1} s", ms as f64 / 1000.0),
        _ => {
            let seconds = ms.saturating_add(500) / 1000;
            format!("{} min {} s", seconds / 60, seconds % 60)
        }
    }
}

/// Rounded down, so that only a run with nothing but Passes shows 100%.
pub(crate) fn success_rate(totals: &Totals) -> String {
    let ran = totals.pass + totals.fail + totals.inconclusive;
    (totals.pass * 100).checked_div(ran).map_or_else(|| "n/a".to_owned(), |percent| format!("{percent}%"))
}

pub(crate) fn totals(totals: &Totals) -> String {
    let Totals { pass, fail, inconclusive, skipped, .. } = totals;
    let rate = success_rate(totals);
    format!(
        "{pass} passed, {fail} failed, {inconclusive} inconclusive, {skipped} skipped; success rate {rate}"
    )
}

/// The verdict on the run as a whole, which is what its exit status says.
pub(crate) fn overall(report: &Report) -> Verdict {
    match report.exit_status {
        0 => Verdict::Pass,
        1 => Verdict::Fail,
        _ => Verdict::Inconclusive,
    }
}

pub(crate) fn headline(report: &Report) -> String {
    // Exploring for readiness runs no case.
    if let ([], Some(readiness)) =
        (&report.cases[..], report.map.as_ref().and_then(|map| map.readiness.as_ref()))
    {
        return format!("Readiness {}% ({})", readiness.score, readiness.level);
    }
    let Totals { total, pass, fail, inconclusive, .. } = report.totals;
    let of_all = |n: usize, what: &str| format!("{n} of {} {what}", count(total, "case"));
    let undone =
        report.cases.iter().filter(|case| case.skip.is_some_and(|cause| !cause.is_intended())).count();
    match overall(report) {
        Verdict::Pass if pass == 0 => "No case needed to run".to_owned(),
        Verdict::Pass if pass == total && pass > 1 => format!("All {pass} cases passed"),
        Verdict::Pass => format!("{} passed", count(pass, "case")),
        _ if fail > 0 => of_all(fail, "failed"),
        Verdict::Fail => {
            let refused = report.cases.iter().filter(|case| report.counts_as_failure(case)).count();
            of_all(refused, &report.fail_on.join(" or "))
        }
        _ if report.stopped.is_some() => "The run stopped early".to_owned(),
        _ if inconclusive > 0 => of_all(inconclusive, "inconclusive"),
        _ if undone > 0 => of_all(undone, "did not run"),
        _ => "No case ran".to_owned(),
    }
}

/// Where, when and with what the run was made.
pub(crate) fn facts(report: &Report) -> Vec<(&'static str, String)> {
    let targets = targets(report);
    let Totals { model_calls, input_tokens, output_tokens, .. } = report.totals;
    let facts = [
        ("Started", Some(report.started_at.strftime("%Y-%m-%d %H:%M UTC").to_string())),
        ("Took", Some(duration(report.duration_ms))),
        ("On", (!targets.is_empty()).then(|| targets.join(", "))),
        ("Model", report.model.clone()),
        ("Judge", report.judge_model.clone().filter(|judge| Some(judge) != report.model.as_ref())),
        ("Used", model_use(model_calls, input_tokens, output_tokens)),
        ("Regression", report.regression.clone()),
        ("Shard", report.shard.as_ref().map(|shard| format!("{} of {}", shard.index, shard.count))),
    ];
    facts.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

/// Targets of one name, as parallel browsers are, are counted and not listed.
fn targets(report: &Report) -> Vec<String> {
    let mut ids: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for target in &report.targets {
        let unlabelled = target.kind == TargetKind::Simulated && !target.name.contains("simulated");
        let name = format!("{}{}", target.name, if unlabelled { " (simulated)" } else { "" });
        ids.entry(name).or_default().push(&target.id);
    }
    let describe = |(name, ids): (String, Vec<&str>)| match ids[..] {
        [id] => format!("{name} {id}"),
        _ => format!("{} × {name}", ids.len()),
    };
    ids.into_iter().map(describe).collect()
}

/// The case's reason, unless one of its items says the same.
pub(crate) fn own_reason(case: &CaseReport) -> Option<&str> {
    let repeats =
        case.items.iter().any(|item| item.verdict != ItemVerdict::Pass && item.observed == case.reason);
    (!case.reason.is_empty() && !repeats).then_some(&case.reason)
}

fn model_use(calls: u64, input: u64, output: u64) -> Option<String> {
    (calls > 0).then(|| format!("{}, {input} tokens in, {output} out", count(calls as usize, "model call")))
}

pub(crate) fn case_model_use(case: &CaseReport) -> Option<String> {
    model_use(case.model_calls, case.input_tokens, case.output_tokens)
}

/// Why the run stopped, then its warnings.
pub(crate) fn notices(report: &Report) -> impl Iterator<Item = &String> {
    report.stopped.iter().chain(&report.notices)
}

pub(crate) fn marks(case: &CaseReport) -> Vec<&'static str> {
    let marks = [("flaky", case.flaky), ("healed", !case.healed.is_empty()), ("reused", case.reused)];
    marks.into_iter().filter_map(|(mark, set)| set.then_some(mark)).collect()
}

/// Such as `Pass (flaky)`.
pub(crate) fn result(case: &CaseReport) -> String {
    match marks(case).join(", ") {
        marks if marks.is_empty() => case.verdict.to_string(),
        marks => format!("{} ({marks})", case.verdict),
    }
}

pub(crate) fn item_verdict(verdict: ItemVerdict) -> &'static str {
    match verdict {
        ItemVerdict::Pass => "Pass",
        ItemVerdict::Fail => "Fail",
        ItemVerdict::Unclear => "Unclear",
    }
}

pub(crate) fn change(change: MapChange) -> &'static str {
    match change {
        MapChange::None => "",
        MapChange::New => "new",
        MapChange::Changed => "changed",
        MapChange::Removed => "removed",
    }
}

/// The cases of each verdict that has any: failures first, passes last, each in the order of the plan.
pub(crate) fn groups(report: &Report) -> Vec<(Verdict, Vec<&CaseReport>)> {
    let group =
        |verdict| (verdict, report.cases.iter().filter(|case| case.verdict == verdict).collect::<Vec<_>>());
    let groups = [Verdict::Fail, Verdict::Inconclusive, Verdict::Skipped, Verdict::Pass].map(group);
    groups.into_iter().filter(|(_, cases)| !cases.is_empty()).collect()
}

/// What made a case fail or stay undecided, a fact a line.
pub(crate) fn findings(case: &CaseReport) -> Vec<String> {
    let mut lines = Vec::new();
    for item in
        case.items.iter().filter(|item| item.verdict != ItemVerdict::Pass && !item.observed.is_empty())
    {
        lines.push(format!("Expected: {}", item.expected));
        lines.push(format!("Observed: {}", item.observed));
        lines.extend(item.evidence.iter().map(|evidence| format!("Evidence: {}", evidence.quote)));
    }
    lines.extend(case.crash.iter().map(|crash| format!("Crash: {}", crash.summary)));
    lines.extend(case.healed.iter().map(|heal| format!("Healed: {} → {}", heal.old, heal.new)));
    lines.extend(case.warnings.iter().map(|warning| format!("Warning: {warning}")));
    lines.extend((!case.rerun.is_empty()).then(|| format!("Rerun: {}", case.rerun)));
    lines
}

pub(crate) fn next_actions(report: &Report) -> Vec<String> {
    let ids = |wanted: &dyn Fn(&CaseReport) -> bool| {
        listed(report.cases.iter().filter(|case| wanted(case)).map(|case| case.id.as_str()))
    };
    let skipped = |cause| ids(&|case| case.skip == Some(cause));
    let screens = report.map.iter().flat_map(|map| &map.screens);
    let bare = screens.filter(|screen| screen.cases.is_empty() && screen.change != MapChange::Removed);
    let actions = [
        (
            ids(&|case| case.verdict == Verdict::Fail),
            "Fix what {} found, or change the expected results if the app is right.",
        ),
        (
            ids(&|case| case.verdict == Verdict::Inconclusive),
            "Remove what kept {} from a verdict, and run again. Inconclusive is not a Pass.",
        ),
        (skipped(SkipCause::Dependency), "Run {} once the cases before them pass."),
        (skipped(SkipCause::Budget), "Raise --timeout, or add targets or shards, to make time for {}."),
        (skipped(SkipCause::Stopped), "Run again to reach {}."),
        (ids(&|case| case.flaky), "Find out why the verdict of {} varies; --repeat shows how often."),
        (
            ids(&|case| !case.healed.is_empty()),
            "Check that the app was meant to change where {} healed, then commit the new routes.",
        ),
        (
            listed(bare.map(|screen| screen.name.as_str())),
            "No case crosses {}; tapproof qa draft can start one.",
        ),
    ];
    actions.into_iter().filter_map(|(names, action)| Some(action.replace("{}", &names?))).collect()
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> Option<String> {
    const MOST: usize = 6;
    let names: Vec<_> = names.collect();
    match names.split_last()? {
        (only, []) => Some((*only).to_owned()),
        _ if names.len() > MOST => {
            Some(format!("{} and {} more", names[..MOST].join(", "), names.len() - MOST))
        }
        (last, others) => Some(format!("{} and {last}", others.join(", "))),
    }
}

/// Spells out the characters that would drive a terminal, reorder a line or be refused by XML.
pub(crate) fn visible(text: &str) -> String {
    let hidden = |c: char| {
        (c.is_control() && c != '\n' && c != '\t')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if hidden(c) { shown.extend(c.escape_unicode()) } else { shown.push(c) }
    }
    shown
}
