//! A `qa` command's terminal: results on standard output, progress on standard error, and Ctrl-C.

use std::{
    cell::RefCell,
    io::{self, IsTerminal, Write},
    process::{self, ExitCode},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use tapproof_engine::{Event, Finished, Job, Listener};
use tapproof_protocol::{Cancel, Code, Error, Result};
use tapproof_record::{CaseReport, Verdict};

use crate::{Context, output};

/// The status of a command that proved nothing, and that of a process ended by Ctrl-C.
const UNPROVEN: u8 = 3;
const INTERRUPTED: i32 = 130;

pub struct Terminal {
    pub job: Job,
    pub json: bool,
    bar: ProgressBar,
    /// Collects the results in place of standard output.
    collected: Option<RefCell<String>>,
}

impl Terminal {
    /// Runs a command for an agent, and gives what it would have printed and whether its status was 0.
    pub fn collect(job: Job, command: impl FnOnce(&Self) -> Result<ExitCode>) -> Result<(String, bool)> {
        let terminal =
            Self { job, json: false, bar: ProgressBar::hidden(), collected: Some(RefCell::default()) };
        let status = command(&terminal)?;
        Ok((terminal.collected.unwrap_or_default().into_inner().trim().into(), status == ExitCode::SUCCESS))
    }

    fn print(&self, text: &str) {
        self.bar.finish_and_clear();
        match &self.collected {
            Some(collected) => collected.borrow_mut().extend([text, "\n"]),
            None => output::print(text),
        }
    }

    /// Runs a command, and prints its error if it has one.
    pub fn serve(context: &Context, command: impl FnOnce(&Self) -> Result<ExitCode>) -> ExitCode {
        let (bar, cancel) = (ProgressBar::no_length(), Cancel::default());
        let style = ProgressStyle::with_template("{spinner} {prefix} {elapsed} {wide_msg}");
        bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
        let stop = {
            let (bar, cancel) = (bar.clone(), cancel.clone());
            move || {
                if cancel.is_raised() {
                    process::exit(INTERRUPTED);
                }
                cancel.raise();
                aside(&bar, "Stopping. Teardown runs and the report is written; Ctrl-C again quits at once.");
            }
        };
        // Without a handler Ctrl-C still ends the process, and the daemon frees its targets.
        let _ = ctrlc::set_handler(stop);
        let listener = Printer { bar: bar.clone(), may_ask: !context.json };
        let terminal = Self {
            job: Job::new(context.caller.clone(), cancel, listener),
            json: context.json,
            bar,
            collected: None,
        };
        let outcome = command(&terminal);
        terminal.bar.finish_and_clear();
        outcome.unwrap_or_else(|error| refuse(&error, context.json))
    }

    /// Prints the text, or with `--json` these keys beside `"ok": true`.
    pub fn answer(&self, text: &str, keys: Value) -> ExitCode {
        let mut object = json!({ "ok": true });
        if let (Some(object), Value::Object(keys)) = (object.as_object_mut(), keys) {
            object.extend(keys);
        }
        self.print(&if self.json { object.to_string() } else { text.trim_end().into() });
        ExitCode::SUCCESS
    }

    /// Prints a run's result and gives its exit status. The JSON is the same as `report.json`.
    pub fn report(&self, Finished { report, out }: &Finished) -> ExitCode {
        let shown = out.strip_prefix(&self.job.caller.environment.folder).unwrap_or(out);
        let place = format!("Report: {}", shown.join("report.html").display());
        if self.json {
            aside(&self.bar, &place);
            self.print(tapproof_report::json(report).trim_end());
        } else {
            self.print(&format!("\n{}\n{place}", tapproof_report::summary(report).trim_end()));
        }
        report.exit_status.into()
    }
}

fn aside(bar: &ProgressBar, text: &str) {
    let _ = bar.suspend(|| writeln!(anstream::stderr(), "{text}"));
}

fn refuse(error: &Error, json: bool) -> ExitCode {
    let _ = output::fail(&error.clone().map_text(printable), json);
    if matches!(error.code, Code::BadUsage | Code::BadFile | Code::TooLarge) { 2 } else { UNPROVEN }.into()
}

/// Text from files, apps and commands must not be able to steer the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

struct Printer {
    bar: ProgressBar,
    may_ask: bool,
}

impl Listener for Printer {
    fn hear(&self, event: Event<'_>) {
        match event {
            Event::Notice(text) => aside(&self.bar, &printable(text)),
            Event::Warning(text) => aside(&self.bar, &format!("warning: {}", printable(text))),
            Event::Progress(progress) => {
                let done = progress.passed + progress.failed + progress.inconclusive + progress.skipped;
                self.bar.set_prefix(format!("{done}/{}", progress.total));
                self.bar.set_message(printable(&progress.current));
                if !self.bar.is_hidden() {
                    self.bar.enable_steady_tick(Duration::from_millis(120));
                }
            }
            Event::Finished(case) => aside(&self.bar, &line(case)),
            Event::Interim(cases, total) => {
                aside(&self.bar, &format!("\n{}\n", tapproof_report::interim(cases, total).trim_end()));
            }
        }
    }

    fn ask(&self, question: &str, choices: &[&str]) -> Option<usize> {
        if !(self.may_ask && io::stdin().is_terminal() && io::stderr().is_terminal()) {
            return None;
        }
        let numbered = choices.iter().zip(1..).map(|(choice, number)| format!("  {number}. {choice}"));
        let text = [question.to_owned()].into_iter().chain(numbered).collect::<Vec<_>>().join("\n");
        self.bar.suspend(|| {
            let _ = writeln!(io::stderr(), "{}", printable(&text));
            let answer = io::stdin().lines().next()?.ok()?;
            let by_number = answer.trim().parse::<usize>().ok().and_then(|number| number.checked_sub(1));
            let by_word = || choices.iter().position(|choice| choice.eq_ignore_ascii_case(answer.trim()));
            by_number.filter(|&index| index < choices.len()).or_else(by_word)
        })
    }
}

fn line(case: &CaseReport) -> String {
    let colour = match case.verdict {
        Verdict::Pass => 32,
        Verdict::Fail => 31,
        Verdict::Inconclusive => 33,
        Verdict::Skipped => 2,
    };
    let marks = [(case.flaky, ", flaky"), (!case.healed.is_empty(), ", healed"), (case.reused, ", reused")];
    let marks: String = marks.into_iter().filter_map(|(set, mark)| set.then_some(mark)).collect();
    let (title, seconds) = (printable(&case.title).replace('\n', " "), case.duration_ms as f64 / 1000.0);
    format!("\x1b[{colour}m{:<12}\x1b[0m {} {title} ({seconds:.1} s{marks})", case.verdict, case.id)
}
