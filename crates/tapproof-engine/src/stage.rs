//! A leased target with the suite's app on it.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
    thread,
    time::Duration,
};

use tapproof_protocol::{
    App, Code, Control, Launch, Lease, LeaseRequest, PlatformKind, Result, Start, Want, substitute,
};
use tapproof_screen::Screen;
use tapproof_suite::State;

use crate::{build::given_app, run::Run};

const LAUNCH_TIME: Duration = Duration::from_mins(1);
/// How long a first screen may go on loading before it is taken as it is.
const FIRST_LOAD_TIME: Duration = Duration::from_secs(10);

pub(crate) struct Stage<'r> {
    pub run: &'r Run,
    pub lease: Lease,
    /// On the web it may hold placeholders.
    pub app: App,
    /// The app and its arguments at the latest launch.
    pub launched: Option<(App, Launch)>,
    /// The presets that cases have reached since the app was started for one.
    pub reached: HashSet<String>,
    want: Want,
}

impl<'r> Stage<'r> {
    /// Every target of the run, at least one and all on one platform. Nothing is built yet.
    pub fn lease_all(run: &'r Run) -> Result<Vec<Self>> {
        let options = &run.options;
        let workers = usize::from(options.workers.unwrap_or(1));
        let wants: Vec<_> = match started(run) {
            _ if options.stage.target.len() > 1 => {
                options.stage.target.iter().cloned().map(Want::Id).collect()
            }
            _ if workers == 1 => return Ok(vec![Self::lease_first(run, false)?]),
            Some(start) => vec![Want::Started(start); workers],
            None => {
                let error =
                    Code::BadUsage.error("--workers starts browsers, and this suite has no `app_url`");
                return Err(error.next("Name each emulator or Simulator with its own --target."));
            }
        };
        let stages = thread::scope(|scope| {
            let opening: Vec<_> =
                wants.into_iter().map(|want| scope.spawn(|| Self::lease(run, want))).collect();
            opening
                .into_iter()
                .map(|thread| thread.join().expect("leasing does not panic"))
                .collect::<Result<Vec<_>>>()
        })?;
        if stages.iter().any(|stage| stage.platform() != stages[0].platform()) {
            let error = Code::BadUsage
                .error("the targets are on different platforms, and each case runs on only one");
            return Err(error.next("Run the suite once for each platform."));
        }
        Ok(stages)
    }

    /// A run starts a browser of its own, since it clears the storage. To `borrow` is to prefer the task's.
    pub fn lease_first(run: &'r Run, borrow: bool) -> Result<Self> {
        if let Some(id) = run.options.stage.target.first() {
            return Self::lease(run, Want::Id(id.clone()));
        }
        let mut suitable = platforms(run)?;
        suitable.retain(|platform| borrow || run.options.in_place || *platform != PlatformKind::Web);
        let start = started(run).filter(|_| !run.options.in_place && run.options.stage.app.is_none());
        match start {
            Some(start) if suitable.is_empty() || run.demo.is_some() => {
                Self::lease(run, Want::Started(start))
            }
            _ => match (Self::lease(run, Want::Suitable(suitable)), start) {
                (Err(error), Some(start)) if matches!(error.code, Code::NoTarget | Code::TargetInUse) => {
                    Self::lease(run, Want::Started(start))
                }
                (leased, _) => leased,
            },
        }
    }

    fn lease(run: &'r Run, want: Want) -> Result<Self> {
        let platforms = platforms(run)?;
        let lease = open_lease(run, want.clone())?;
        let target = &lease.target;
        if !platforms.contains(&target.platform) {
            let message =
                format!("{} is a {} target, and the suite has no app for it", target.id, target.platform);
            return Err(Code::BadUsage
                .error(message)
                .next("Run `tapproof app targets` and name one that suits."));
        }
        let want = if let Want::Suitable(_) = want { Want::Id(target.id.clone()) } else { want };
        Ok(Self { run, lease, app: App(String::new()), launched: None, reached: HashSet::new(), want })
    }

    /// Leases the target again after it dropped out; one that the run started is replaced by a new one.
    pub fn reopen(self) -> Result<Self> {
        let Self { run, lease, app, want, .. } = self;
        drop(lease);
        Ok(Self { app, ..Self::lease(run, want)? })
    }

    pub const fn platform(&self) -> PlatformKind {
        self.lease.target.platform
    }

    /// Whether the target is there for this run alone.
    pub const fn is_own(&self) -> bool {
        matches!(self.want, Want::Started(_))
    }

    /// The app and its arguments, with values in place of placeholders.
    pub fn launch_for(&self, state: &State, variables: &BTreeMap<String, String>) -> Result<(App, Launch)> {
        let expand = |text: &String| substitute(text, |name| variables.get(name).cloned());
        let args = state.launch_args.iter().map(expand).collect::<Result<_>>()?;
        let env = state.launch_env.iter().map(|(name, value)| Ok((name.clone(), expand(value)?)));
        let launch = Launch { clear_data: false, args, env: env.collect::<Result<_>>()? };
        Ok((App(expand(&self.app.0)?), launch))
    }

    /// Gives the first screen once it has loaded.
    pub fn launch(&mut self, app: App, launch: Launch, clear_data: bool) -> Result<Arc<Screen>> {
        let control = Control::Launch(Launch { clear_data, ..launch.clone() });
        let shown = self.lease.control(&app, control, LAUNCH_TIME)?;
        self.launched = Some((app, launch));
        match shown {
            Some(screen) if !screen.is_busy() => Ok(screen),
            _ => Ok(self.lease.conclude(Vec::new(), Duration::ZERO, FIRST_LOAD_TIME)?.screen),
        }
    }
}

fn open_lease(run: &Run, want: Want) -> Result<Lease> {
    let request = LeaseRequest { want, secrets: run.secrets.clone() };
    let person = |question: &str| run.job.ask(question, &["no", "yes"]).map(|choice| choice == 1);
    Lease::open(run.job.caller.clone(), &request, run.job.cancel.clone(), person)
}

/// The target that the run can start by itself, if any.
fn started(run: &Run) -> Option<Start> {
    let app = &run.suite.app;
    // The page stays blank until a case launches it, since a setup command may have to start its server.
    let web = app.url.as_ref().map(|_| Start::Web { url: "about:blank".into() });
    web.or_else(|| app.sample.then(|| Start::Demo { bugs: run.demo.clone().unwrap_or_default() }))
}

/// The platforms that the suite has an app for, narrowed by the kind of file that `--app` names.
fn platforms(run: &Run) -> Result<Vec<PlatformKind>> {
    let mut all = vec![PlatformKind::Android, PlatformKind::Ios, PlatformKind::Web, PlatformKind::Sample];
    if run.options.in_place {
        return Ok(all);
    }
    let declared = run.suite.app.platforms();
    if let Some(path) = given_app(run) {
        let bad = |why: &str| {
            let error = Code::BadUsage.error(format!("--app {}: {why}", path.display()));
            Err(error.next("Name the suite's built .apk file or .app folder."))
        };
        return match path.extension().map(std::ffi::OsStr::to_ascii_lowercase) {
            _ if !path.exists() => bad("it is not there"),
            Some(kind) if kind == "apk" && declared.contains(&"android") => Ok(vec![PlatformKind::Android]),
            Some(kind) if kind == "app" && declared.contains(&"ios") => Ok(vec![PlatformKind::Ios]),
            _ => bad("the suite has no app of that kind"),
        };
    }
    all.retain(|platform| declared.contains(&platform.to_string().as_str()));
    if all.is_empty() {
        let error = Code::BadFile.error("no suite names the app to test");
        return Err(error.next(
            "Run `tapproof qa init`, or set `app_url`, `app_package` or `app_scheme` in qa-suite.md.",
        ));
    }
    Ok(all)
}
