//! Turns records and judgements into what a report says about a case.

use std::path::Path;

use tapproof_judge::Judgement;
use tapproof_protocol::{Step, Target};
use tapproof_record::{CaseReport, Entry, Frame, Record, Verdict};
use tapproof_suite::Case;

use crate::run::Run;

/// The report of a case that has not run yet.
pub(crate) fn blank(run: &Run, case: &Case) -> CaseReport {
    let file = if run.demo.is_some() { String::new() } else { named(run, &case.path) };
    CaseReport {
        id: case.id.clone(),
        title: run.redact(&case.title),
        priority: case.priority.as_str().into(),
        tags: case.tags.clone(),
        rerun: rerun(run, &file, None),
        file,
        ..CaseReport::default()
    }
}

/// Fills in the verdict and its evidence.
pub(crate) fn describe(report: &mut CaseReport, record: &Record, judgement: &Judgement) {
    report.verdict = judgement.verdict();
    report.reason = judgement.reason().into();
    report.items = judgement.items().to_vec();
    report.viewport = record.last_screen().map(|screen| screen.viewport);
    report.actions = record.entries.iter().map(frame).collect();
    report.screenshot.clone_from(&record.picture);
    report.crash.clone_from(&record.crash);
}

fn frame(entry: &Entry) -> Frame {
    let trace = &entry.trace;
    let outcome = match (&trace.error, &entry.step) {
        (Some(error), _) => &error.message,
        (None, Step::Query(query)) if query.wait().is_some() => "held",
        (None, Step::Action(_)) if trace.skipped => "nothing to do",
        (None, Step::Action(_)) if trace.changed => "changed",
        (None, Step::Action(_)) => "no change",
        (None, _) => "done",
    };
    Frame {
        step: entry.step.to_string(),
        preset: entry.preset.clone(),
        origin: entry.origin,
        ok: trace.error.is_none(),
        outcome: outcome.into(),
        duration_ms: trace.duration_ms,
        gesture: trace.gesture,
        screenshot: entry.picture.clone(),
    }
}

/// Joins two reports on one case. The result shows the one that counts, and lists the attempts and costs of both.
pub(crate) fn join(earlier: CaseReport, later: CaseReport, later_counts: bool) -> CaseReport {
    let mut joined = CaseReport {
        duration_ms: earlier.duration_ms + later.duration_ms,
        model_calls: earlier.model_calls + later.model_calls,
        input_tokens: earlier.input_tokens + later.input_tokens,
        output_tokens: earlier.output_tokens + later.output_tokens,
        attempts: [&earlier.attempts[..], &later.attempts].concat(),
        warnings: [&earlier.warnings[..], &later.warnings].concat(),
        healed: if later.healed.is_empty() { earlier.healed.clone() } else { later.healed.clone() },
        flaky: earlier.flaky || later.flaky,
        ..if later_counts { later } else { earlier }
    };
    joined.warnings.dedup();
    joined
}

/// Joins a case's reports where the later attempt takes the place of the earlier ones.
pub(crate) fn replace(mut earlier: CaseReport, later: CaseReport) -> CaseReport {
    for tried in &mut earlier.attempts {
        tried.replaced = true;
    }
    join(earlier, later, true)
}

/// Whether one passed and the other ran and did not.
pub(crate) fn disagree(a: &CaseReport, b: &CaseReport) -> bool {
    let ran = a.verdict != Verdict::Skipped && b.verdict != Verdict::Skipped;
    ran && (a.verdict == Verdict::Pass) != (b.verdict == Verdict::Pass)
}

/// The command that runs the case again. A model's command or address is left out, as it may hold a key.
pub(crate) fn rerun(run: &Run, file: &str, target: Option<&Target>) -> String {
    let options = &run.options;
    let mut words = vec!["tapproof".to_owned()];
    let mut flag = |name: &str, value: String| words.extend([name.to_owned(), value]);
    if let Some(bugs) = &run.demo {
        for bug in bugs {
            flag("--bug", bug.clone());
        }
        words.insert(1, "demo".into());
    } else if file.is_empty() {
        return String::new();
    } else {
        flag("qa", "run".into());
        let named_target = target.map(|target| &target.id).filter(|id| options.stage.target.contains(id));
        if let Some(id) = named_target {
            flag("--target", id.clone());
        }
        options.stage.app.iter().for_each(|app| flag("--app", named(run, app)));
        options
            .stage
            .var
            .iter()
            .for_each(|(name, value)| flag("--var", run.redact(&format!("{name}={value}"))));
        let models = [("--model", &options.models.model), ("--judge-model", &options.models.judge_model)];
        for (name, model) in models.into_iter().filter_map(|(name, model)| Some((name, model.as_ref()?))) {
            if !model.starts_with("cmd:") && options.models.model_url.is_none() {
                flag(name, model.clone());
            }
        }
        words.insert(3, if file.starts_with('-') { format!("./{file}") } else { file.into() });
    }
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

/// A path as a command in the current folder would name it.
fn named(run: &Run, path: &Path) -> String {
    path.strip_prefix(&run.job.caller.environment.folder).unwrap_or(path).display().to_string()
}
