//! `report.md`, for a pull request, a CI summary or an agent.

use tapproof_record::{CaseReport, MapReport, Report, Verdict};

use crate::wording::{self, duration, visible};

/// The text of `report.md`.
pub fn markdown(report: &Report) -> String {
    let mut blocks = vec![
        format!("# {}: {}", text(&report.suite), text(&wording::headline(report))),
        wording::totals(&report.totals),
        bullets(wording::facts(report).iter().map(|(name, value)| format!("{name}: {value}"))),
    ];
    blocks.extend(wording::notices(report).map(|notice| format!("> **Note:** {}", text(notice))));
    for (verdict, cases) in wording::groups(report) {
        blocks.push(format!("## {verdict} ({})", cases.len()));
        match verdict {
            Verdict::Fail | Verdict::Inconclusive => blocks.extend(cases.into_iter().flat_map(in_full)),
            Verdict::Skipped => {
                let row = |case: &&CaseReport| [&case.id, &case.title, &case.reason].map(|cell| text(cell));
                blocks.push(table(["Case", "Title", "Reason"], cases.iter().map(row)));
            }
            Verdict::Pass => blocks.extend(passes(&cases)),
        }
    }
    blocks.extend(report.map.iter().flat_map(app_map));
    let actions = wording::next_actions(report);
    if !actions.is_empty() {
        blocks.extend(["## Next actions".to_owned(), bullets(actions)]);
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

fn in_full(case: &CaseReport) -> Vec<String> {
    let mut about = vec![wording::result(case), case.priority.clone(), duration(case.duration_ms)];
    about.extend(wording::case_model_use(case));
    let mut blocks = vec![
        format!("### {} {}", text(&case.id), text(&case.title)),
        text(&about.join(" · ")),
        wording::own_reason(case).map_or_default(text),
    ];
    let rows = case.items.iter().map(|item| {
        let quotes: Vec<_> = item.evidence.iter().map(|evidence| text(&evidence.quote)).collect();
        [
            wording::item_verdict(item.verdict).to_owned(),
            text(&item.expected),
            text(&item.observed),
            quotes.join("<br>"),
        ]
    });
    blocks.push(table(["Result", "Expected", "Observed", "Evidence"], rows));
    blocks.push(bullets(remarks(case)));
    if let Some(crash) = &case.crash {
        blocks.extend([format!("Crash: {}", text(&crash.summary)), fenced("text", &crash.log)]);
    }
    blocks.extend(
        case.screenshot.iter().map(|path| format!("[Last screen](<./{}>)", text(path).replace("<br>", ""))),
    );
    blocks.push(fenced("sh", &case.rerun));
    blocks
}

/// Earlier attempts, heals and warnings.
fn remarks(case: &CaseReport) -> impl Iterator<Item = String> {
    let attempts = case.attempts.iter().zip(1..).filter(|_| case.attempts.len() > 1);
    let attempts = attempts.map(|(tried, n)| format!("Attempt {n}: {}. {}", tried.verdict, tried.reason));
    let heals = case.healed.iter().map(|heal| format!("Healed: {} → {}", heal.old, heal.new));
    attempts.chain(heals).chain(case.warnings.iter().map(|warning| format!("Warning: {warning}")))
}

fn passes(cases: &[&CaseReport]) -> [String; 2] {
    let row = |case: &&CaseReport| {
        let model = wording::case_model_use(case).unwrap_or_else(|| "none".to_owned());
        [
            text(&case.id),
            text(&case.title),
            wording::result(case),
            text(&case.priority),
            duration(case.duration_ms),
            model,
        ]
    };
    let remarkable =
        cases.iter().filter(|case| case.flaky || !case.healed.is_empty() || !case.warnings.is_empty());
    [
        table(["Case", "Title", "Result", "Priority", "Duration", "Model"], cases.iter().map(row)),
        bullets(remarkable.flat_map(|case| remarks(case).map(|remark| format!("{}. {remark}", case.id)))),
    ]
}

fn app_map(map: &MapReport) -> Vec<String> {
    let covered = map.covered();
    let mut blocks = vec!["## App Map".to_owned()];
    if !map.screens.is_empty() {
        blocks.push(format!("Cases cross {covered} of {}.", wording::count(map.screens.len(), "screen")));
    }
    blocks.push(if map.changes.is_empty() { "No changes.".to_owned() } else { bullets(&map.changes) });
    if !map.impacts.is_empty() {
        let rows = map.impacts.iter().map(|case| {
            let affected = if case.affected { "yes" } else { "no" };
            [text(&case.id), text(&case.impact), affected.to_owned(), text(&case.reason)]
        });
        let impacts = table(["Case", "Impact", "Affected", "Reason"], rows);
        blocks.extend(["### Impact on cases".to_owned(), impacts, wording::IMPACT_CAVEAT.to_owned()]);
    }
    if let Some(readiness) = &map.readiness {
        blocks.push(format!("### Readiness: {}% ({})", readiness.score, text(&readiness.level)));
        blocks.push(bullets(&readiness.suggestions));
    }
    blocks
}

/// Text on one line, in which nothing is markup.
fn text(raw: &str) -> String {
    let raw = visible(raw.trim());
    // At the start of a line, `-`, `+`, `=` or `1.` would open a list or underline a heading.
    let first = raw.find(|c: char| !c.is_ascii_digit());
    let mut escaped = String::with_capacity(raw.len());
    for (at, c) in raw.char_indices() {
        if c == '\n' {
            escaped.push_str("<br>");
            continue;
        }
        if "\\`*_[]<>|&~#$@".contains(c) || (Some(at) == first && "-+=.)".contains(c)) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

fn bullets(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    items.into_iter().map(|item| format!("- {}", text(item.as_ref()))).collect::<Vec<_>>().join("\n")
}

/// Empty when there are no rows. The cells are escaped already.
fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = rows.map(|row| format!("| {} |", row.join(" | "))).collect();
    if rows.is_empty() {
        return String::new();
    }
    format!("| {} |\n|{}\n{}", header.join(" | "), "---|".repeat(N), rows.join("\n"))
}

/// In a fence longer than any that the code holds.
fn fenced(language: &str, code: &str) -> String {
    if code.trim().is_empty() {
        return String::new();
    }
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", visible(code.trim_end()))
}
