//! The daemon's client. It starts a daemon when none answers.

use std::{
    env,
    fs::{self, File},
    io,
    process::Stdio,
    sync::LazyLock,
    thread,
    time::Duration,
};

use serde::de::DeserializeOwned;
use tapproof_host::{
    Cancel, Deadline, Home,
    os::{self, Socket},
};

use crate::{
    Code, Envelope, Environment, Error, Format, Request, Result, TaskId,
    wire::{self, Kind},
};

/// How long a daemon may take to start, or stay silent while it works.
const PATIENCE: Duration = Duration::from_secs(15);

/// On whose behalf requests are made.
#[derive(Clone, Debug)]
pub struct Caller {
    pub task: TaskId,
    pub environment: Environment,
}

impl Caller {
    /// This process, in the named task or that of its folder.
    pub fn new(task: Option<String>) -> Result<Self> {
        let home = Home::locate().map_err(|error| Code::Io.error(error.to_string()))?;
        let environment = Environment::capture(&home);
        Ok(Self { task: TaskId::resolve(task, &environment.folder), environment })
    }
}

#[derive(Debug)]
pub struct Client {
    caller: Caller,
    socket: Option<Socket>,
    /// A lease lives and dies with its connection, so its client never makes a second one.
    pub(crate) pinned: bool,
    /// Raising this abandons the request in progress within a quarter of a second.
    pub cancel: Cancel,
    /// See [`Envelope::consent`].
    pub consent: Option<String>,
}

impl Client {
    /// The name of the daemon's socket in the home.
    pub const SOCKET: &str = "daemon.sock";

    /// Connects on first use.
    pub fn new(caller: Caller) -> Self {
        Self { caller, socket: None, pinned: false, cancel: Cancel::default(), consent: None }
    }

    /// Tells this build from others, also of the same version.
    pub fn build() -> String {
        static BUILD: LazyLock<String> = LazyLock::new(|| {
            let size = env::current_exe().and_then(fs::metadata).map_or(0, |file| file.len());
            format!("{}+{size}", env!("CARGO_PKG_VERSION"))
        });
        BUILD.clone()
    }

    /// Makes a request that may need a person's yes. `person` gives `None` when there is nobody to ask.
    pub fn with_consent<T>(
        &mut self,
        request: impl Fn(&mut Self) -> Result<T>,
        person: impl FnOnce(&str) -> Option<bool>,
    ) -> Result<T> {
        let answer = request(self);
        let question = answer.as_ref().err().and_then(|error| error.details.get("question")?.as_str());
        match question.and_then(person) {
            Some(true) => {
                self.consent = question.map(String::from);
                request(self)
            }
            Some(false) => Err(Code::ApprovalDenied.error("the answer was no")),
            None => answer,
        }
    }

    /// The answer as the daemon wrote it.
    pub fn ask(&mut self, request: Request, format: Format) -> Result<Vec<u8>> {
        let Caller { task, environment } = self.caller.clone();
        let envelope = Envelope {
            build: Self::build(),
            task,
            environment,
            format,
            consent: self.consent.take(),
            request,
        };
        let payload =
            serde_json::to_vec(&envelope).map_err(|error| Code::BadUsage.error(error.to_string()))?;
        let deadline = Deadline::after(PATIENCE);
        loop {
            let mut socket = match self.socket.take() {
                Some(socket) => socket,
                None if self.pinned => {
                    return Err(Code::DaemonUnavailable.error("the connection to the daemon is lost"));
                }
                None => self.connect(deadline)?,
            };
            // A daemon that has left has read nothing, so asking its successor repeats no input.
            let answer = match wire::write(&mut socket, Kind::Request, &payload) {
                Ok(()) => self.answer(&mut socket, &envelope.request)?,
                Err(_) => None,
            };
            if let Some(answer) = answer {
                self.socket = Some(socket);
                return answer;
            }
            if deadline.passed() {
                return Err(Code::DaemonUnavailable.error("no daemon stayed to take the request"));
            }
            thread::sleep(Duration::from_millis(2));
        }
    }

    /// The answer as a value.
    pub fn call<T: DeserializeOwned>(&mut self, request: Request) -> Result<T> {
        decode(&self.ask(request, Format::Json)?)
    }

    /// `None` when the daemon left without starting on the request.
    fn answer(&self, socket: &mut Socket, request: &Request) -> Result<Option<Result<Vec<u8>>>> {
        loop {
            match wire::read(socket) {
                Ok((Kind::Working, _)) if self.cancel.is_raised() => {
                    return Err(Code::Cancelled.error("cancelled"));
                }
                Ok((Kind::Working, _)) => {}
                Ok((Kind::Done, payload)) => return Ok(Some(Ok(payload))),
                Ok((Kind::Failed, payload)) => return Ok(Some(Err(decode(&payload)?))),
                Ok((Kind::Leaving | Kind::Request, _)) => return Ok(None),
                // The system resets a connection whose data was never read.
                Err(error) if cfg!(target_os = "linux") && error.kind() == io::ErrorKind::ConnectionReset => {
                    return Ok(None);
                }
                Err(_)
                    if matches!(
                        request,
                        Request::App(crate::AppCommand::Action(_) | crate::AppCommand::Compound(_))
                    ) =>
                {
                    let message = "the daemon stopped answering, and the input may or may not have been sent";
                    return Err(Code::OutcomeUnknown.error(message).next(
                        "Attach again and read the screen before you decide whether to repeat the action.",
                    ));
                }
                Err(_) => return Err(Code::DaemonUnavailable.error("the daemon stopped answering")),
            }
        }
    }

    fn connect(&self, deadline: Deadline) -> Result<Socket> {
        let home = self.caller.environment.home();
        let failed = |error: io::Error| {
            Error::io(home.path(), &error).next("Set TAPPROOF_HOME to a folder of your own.")
        };
        let path = home.socket(Self::SOCKET).map_err(failed)?;
        let mut daemon = None;
        loop {
            if let Ok(socket) = Socket::connect(&path) {
                socket
                    .set_read_timeout(Some(PATIENCE))
                    .and(socket.set_write_timeout(Some(PATIENCE)))
                    .map_err(failed)?;
                return Ok(socket);
            }
            // Of several daemons started at once, one gets the lock and the others exit.
            let exited =
                daemon.as_mut().map_or(Ok(Some(true)), |child: &mut Child| child()).map_err(failed)?;
            if exited == Some(false) || deadline.passed() {
                let log = home.path().join("run").join("daemon.log");
                let message = format!(
                    "the daemon did not start: {}",
                    fs::read_to_string(&log).unwrap_or_default().trim()
                );
                return Err(Code::DaemonUnavailable.error(message).next(format!(
                    "Check that {} can be written and has free space.",
                    home.path().display()
                )));
            }
            if exited.is_some() {
                daemon = Some(self.start_daemon(&home).map_err(failed)?);
            }
            thread::sleep(Duration::from_millis(1));
        }
    }

    fn start_daemon(&self, home: &Home) -> io::Result<Child> {
        let run = home.folder("run")?;
        let log = File::options().create(true).append(true).open(run.join("daemon.log"))?;
        let mut command = self.caller.environment.command(env::current_exe()?);
        command.arg("daemon").env(Home::VARIABLE, home.path()).current_dir(run);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);
        let mut child = os::detached(command).spawn()?;
        Ok(Box::new(move || Ok(child.inner_mut().try_wait()?.map(|status| status.success()))))
    }
}

/// Asks whether a started daemon has exited, and if so whether it did so in good order.
type Child = Box<dyn FnMut() -> io::Result<Option<bool>>>;

fn decode<T: DeserializeOwned>(payload: &[u8]) -> Result<T> {
    serde_json::from_slice(payload).map_err(|error| {
        Code::DaemonBusy.error(format!("a daemon of another version gave an unknown answer: {error}"))
    })
}
