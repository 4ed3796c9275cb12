//! One try at a case: it performs steps on the target and writes what happened into the record.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use tapproof_protocol::{Code, Control, Deadline, Error, Image, Launch, Query, Result, Step, Trace, Wait};
use tapproof_record::{Ending, Entry, Origin, Record};
use tapproof_screen::Screen;

use crate::{commands::Shell, stage::Stage};

/// The longest wait for a spinner or a request.
pub(crate) const LOADING_TIME: Duration = Duration::from_mins(1);
/// The longest value that a hook may give, in bytes.
const MAX_CAPTURE: usize = 64 << 10;

pub(crate) struct Attempt<'a, 'r> {
    pub stage: &'a mut Stage<'r>,
    /// Its texts are redacted.
    pub record: Record,
    pub deadline: Deadline,
    /// The values of the placeholders, unredacted.
    pub variables: BTreeMap<String, String>,
    /// The preset that is being reached.
    pub preset: Option<String>,
    /// The latest screen read.
    pub latest: Option<Arc<Screen>>,
    /// With a name for them, a picture is stored before each gesture.
    pub film: Option<String>,
    /// The screen of the latest picture, and its path.
    pub pictured: Option<(Arc<Screen>, String)>,
}

impl<'a, 'r> Attempt<'a, 'r> {
    pub fn new(stage: &'a mut Stage<'r>, limit: Duration) -> Self {
        let variables = stage.run.variables();
        Self::with_variables(stage, limit, variables)
    }

    pub fn with_variables(
        stage: &'a mut Stage<'r>,
        limit: Duration,
        variables: BTreeMap<String, String>,
    ) -> Self {
        let mut attempt = Self {
            record: Record { format_version: Record::VERSION, ..Record::default() },
            deadline: Deadline::after(limit),
            variables: BTreeMap::new(),
            preset: None,
            latest: None,
            film: None,
            pictured: None,
            stage,
        };
        for (name, value) in variables {
            attempt.assign(name, value);
        }
        attempt
    }

    fn assign(&mut self, name: String, value: String) {
        self.record.variables.insert(name.clone(), self.stage.run.redact(&value));
        self.variables.insert(name, value);
    }

    /// The step as a record may hold it.
    pub fn redacted(&self, step: &Step) -> Step {
        step.redacted(&self.stage.run.redactor)
    }

    /// Performs a step that may hold placeholders, and records it. An `Err` means that nothing more can be
    /// done; a step that was refused or missed has its error in the trace.
    pub fn perform(&mut self, written: &Step, origin: Origin) -> Result<&Trace, Ending> {
        self.go_on()?;
        let expanded = written.expand(|name| self.variables.get(name).cloned());
        let gesture = !matches!(written, Step::Query(_) | Step::Capture { .. });
        let frame = if gesture { self.shoot() } else { None };
        let started = Instant::now();
        let sent = expanded.clone().and_then(|step| self.send(&step));
        let mut trace = sent.unwrap_or_else(|error| {
            let dispatched = gesture && (error.is_disconnection() || error.code == Code::Cancelled);
            Trace { error: Some(error), dispatched, before: self.latest.clone(), ..Trace::default() }
        });
        trace.duration_ms = started.elapsed().as_millis() as u64;
        let picture = frame.and_then(|frame| self.develop(frame));
        trace.error = trace.error.map(|error| error.map_text(|text| self.stage.run.redact(text)));
        self.latest = trace.after.clone().or(self.latest.take());
        let error = trace.error.clone();
        let step = self.redacted(expanded.as_ref().unwrap_or(written));
        let written = self.redacted(written).to_string();
        self.record.entries.push(Entry {
            preset: self.preset.clone(),
            origin,
            written,
            step,
            trace,
            picture,
        });
        match error.and_then(|error| self.fatal(&error)) {
            Some(ending) => Err(ending),
            None => Ok(&self.record.entries[self.record.entries.len() - 1].trace),
        }
    }

    fn send(&mut self, step: &Step) -> Result<Trace> {
        let limit = self.deadline.remaining();
        match step {
            Step::Action(action) => self.stage.lease.act(action, limit),
            Step::Query(Query::Wait(wait) | Query::Expect(wait)) => {
                self.wait(&wait.masked(&self.stage.run.redactor))
            }
            Step::Query(_) => {
                let after = Some(self.stage.lease.screen()?);
                Ok(Trace { before: after.clone(), after, settled: true, ..Trace::default() })
            }
            Step::OpenUrl { url } => self.control(Control::OpenUrl(url.clone())),
            Step::Background {} => self.control(Control::Background),
            Step::Permission { change, name } => {
                self.control(Control::Permission { change: *change, name: name.clone() })
            }
            Step::Relaunch {} => self.relaunch(),
            Step::Capture { name, run } => self.capture(name, run),
        }
    }

    fn wait(&mut self, wait: &Wait) -> Result<Trace> {
        if wait.seen && tapproof_judge::newly_seen(&self.record, &wait.conditions).is_some() {
            return Ok(self.idle_trace());
        }
        let trace =
            self.stage.lease.wait(&Wait { seen: false, ..wait.clone() }, self.deadline.remaining())?;
        let stale = |screen: &Arc<Screen>| wait.conditions.hold(screen);
        if wait.seen
            && self.preset.is_none()
            && trace.error.is_none()
            && self.latest.as_ref().is_some_and(stale)
        {
            let error = Code::ConditionNotMet
                .error("it was already there before the first step, and did not appear anew");
            return Ok(Trace { error: Some(error), ..trace });
        }
        Ok(trace)
    }

    fn idle_trace(&self) -> Trace {
        Trace { before: self.latest.clone(), after: self.latest.clone(), settled: true, ..Trace::default() }
    }

    fn control(&mut self, control: Control) -> Result<Trace> {
        let app = self.stage.launched.as_ref().map_or(&self.stage.app, |(app, _)| app).clone();
        let after = self.stage.lease.control(&app, control, self.deadline.remaining())?;
        Ok(Trace { dispatched: true, changed: true, after, ..self.idle_trace() })
    }

    /// A save that is still on its way must arrive, and a crash must be seen before the launch forgets it.
    fn relaunch(&mut self) -> Result<Trace> {
        let mut passing = self.wait_out_loading()?;
        let (app, launch) =
            self.stage.launched.clone().unwrap_or_else(|| (self.stage.app.clone(), Launch::default()));
        passing.extend(self.latest.clone());
        let after = Some(self.stage.launch(app, launch, false)?);
        Ok(Trace { dispatched: true, changed: true, passing, after, ..self.idle_trace() })
    }

    /// The hook runs once the request that sends the code has ended.
    fn capture(&mut self, name: &str, hook: &str) -> Result<Trace> {
        let script = self.stage.run.suite.hooks.get(hook);
        let script = script.ok_or_else(|| Code::BadUsage.error(format!("the suite has no hook `{hook}`")))?;
        let passing = self.wait_out_loading()?;
        let output = self.shell().run("the hook", script)?;
        let value = output.trim_end_matches(['\r', '\n']);
        if value.trim().is_empty() || value.len() > MAX_CAPTURE || value.contains('\0') {
            let message = format!(
                "the hook `{hook}` must print a text of 1 byte to 64 KiB, and printed {} bytes",
                value.len()
            );
            return Err(Code::InvalidValue.error(message));
        }
        self.assign(name.into(), value.into());
        Ok(Trace { passing, ..self.idle_trace() })
    }

    pub fn shell(&self) -> Shell<'_> {
        let (run, target) = (self.stage.run, &self.stage.lease.target.id);
        Shell { run, variables: &self.variables, target, deadline: self.deadline, cancel: &run.job.cancel }
    }

    /// Gives the screens that came and went meanwhile.
    fn wait_out_loading(&mut self) -> Result<Vec<Arc<Screen>>> {
        let limit = self.deadline.within(LOADING_TIME).remaining();
        let end = self.stage.lease.conclude(Vec::new(), Duration::ZERO, limit)?;
        self.latest = Some(end.screen);
        self.record.crash = self.record.crash.take().or(end.crash);
        self.record
            .crash
            .as_ref()
            .map_or(Ok(end.passing), |crash| Err(Code::AppCrashed.error(&crash.summary)))
    }

    /// The screen, read afresh.
    pub fn screen(&mut self) -> Result<Arc<Screen>, Ending> {
        self.go_on()?;
        let screen = self.stage.lease.screen().map_err(|error| self.ending(&error))?;
        Ok(self.latest.insert(screen).clone())
    }

    /// The screen once spinners and loading have ended, or have had their time.
    pub fn rest(&mut self) -> Result<Arc<Screen>, Ending> {
        self.go_on()?;
        let passing = self.wait_out_loading().map_err(|error| self.ending(&error))?;
        if let Some(Entry { trace, .. }) = self.record.entries.last_mut() {
            trace.passing.extend(trace.after.take().into_iter().chain(passing));
            trace.after.clone_from(&self.latest);
        }
        self.latest.clone().map_or_else(|| self.screen(), Ok)
    }

    pub fn picture(&mut self) -> Result<Image, Ending> {
        self.stage.lease.picture().map_err(|error| self.ending(&error))
    }

    pub fn go_on(&self) -> Result<(), Ending> {
        if self.stage.run.job.cancel.is_raised() {
            Err(Ending::Interrupted)
        } else if self.deadline.passed() {
            Err(Ending::Timeout("the case's time ran out".into()))
        } else {
            Ok(())
        }
    }

    /// How the attempt ends when it cannot go on after this error.
    pub fn ending(&mut self, error: &Error) -> Ending {
        self.fatal(error).unwrap_or_else(|| Ending::Stuck(self.stage.run.redact(&error.message)))
    }

    fn fatal(&mut self, error: &Error) -> Option<Ending> {
        let message = self.stage.run.redact(&error.message);
        if error.code == Code::Cancelled || self.stage.run.job.cancel.is_raised() {
            Some(Ending::Interrupted)
        } else if error.code == Code::AppCrashed {
            Some(Ending::Crashed)
        } else if error.is_disconnection() {
            Some(Ending::Disconnected(format!("{} dropped out: {message}", self.stage.lease.target.id)))
        } else {
            self.deadline.passed().then(|| Ending::Timeout(format!("the case's time ran out: {message}")))
        }
    }
}
