//! Finding the adb server, and starting it if it is local and not running.

use std::{
    env::consts::EXE_SUFFIX,
    fmt, io,
    net::{TcpStream, ToSocketAddrs},
    path::PathBuf,
    time::Duration,
};

use tapproof_host::process;
use tapproof_protocol::{Cancel, Code, Deadline, Environment, Result};

use super::{Listed, Stream, listing};

const LOOPBACK: &str = "127.0.0.1";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Server {
    host: String,
    port: u16,
}

impl Server {
    /// The server that adb's own variables name.
    pub fn named(environment: &Environment) -> Result<Self> {
        let variable = |name: &str| environment.variable(name).map(str::trim);
        let bad = |name: &str, form: &str| {
            Code::BadUsage
                .error(format!("{name} is {:?}, which is not {form}", variable(name).unwrap_or_default()))
                .next(format!("Correct or unset {name}."))
        };
        let (host, port) = if let Some(socket) = variable("ADB_SERVER_SOCKET") {
            let address = socket.strip_prefix("tcp:").unwrap_or_default();
            let (host, port) = address.rsplit_once(':').unwrap_or((LOOPBACK, address));
            (host, port.parse().map_err(|_| bad("ADB_SERVER_SOCKET", "tcp:PORT or tcp:HOST:PORT"))?)
        } else {
            let port = variable("ANDROID_ADB_SERVER_PORT").unwrap_or("5037").parse();
            let host = variable("ANDROID_ADB_SERVER_ADDRESS").unwrap_or(LOOPBACK);
            (host, port.map_err(|_| bad("ANDROID_ADB_SERVER_PORT", "a port number"))?)
        };
        let host = if matches!(host, "" | "localhost") { LOOPBACK } else { host.trim_matches(['[', ']']) };
        Ok(Self { host: host.into(), port })
    }

    /// The named server, running.
    pub fn reach(environment: &Environment, deadline: Deadline) -> Result<Self> {
        let server = Self::named(environment)?;
        if environment.variable("TAPPROOF_ADB").is_some() {
            program(environment)?;
        }
        match server.socket(deadline) {
            Ok(_) => {}
            Err(_) if server.host == LOOPBACK => server.start(environment, deadline)?,
            Err(error) => {
                return Err(Code::TargetOffline
                    .error(format!("the adb server at {server} does not answer: {error}"))
                    .next("Start it on that machine, or correct ADB_SERVER_SOCKET or ANDROID_ADB_SERVER_ADDRESS."));
            }
        }
        Ok(server)
    }

    fn start(&self, environment: &Environment, deadline: Deadline) -> Result<()> {
        let adb = program(environment)?;
        let mut command = environment.command(&adb);
        // adb takes any host name, 127.0.0.1 too, for a remote server and refuses to start it.
        command.env_remove("ADB_SERVER_SOCKET").env_remove("ANDROID_ADB_SERVER_ADDRESS");
        command.args(["-P", &self.port.to_string(), "start-server"]);
        let failed = |why: &str| {
            Code::RuntimeFailed
                .error(format!("{} could not start its server: {why}", adb.display()))
                .next("Run `adb start-server` to see why.")
        };
        let finished = process::run(command, b"", deadline, &Cancel::default())
            .map_err(|error| failed(&error.to_string()))?;
        // Another client may have won the race to start it, which serves as well.
        self.socket(deadline).map(drop).map_err(|_| failed(finished.stderr_text().trim()))
    }

    fn socket(&self, deadline: Deadline) -> io::Result<TcpStream> {
        let mut outcome = Err(io::ErrorKind::AddrNotAvailable.into());
        for address in (self.host.as_str(), self.port).to_socket_addrs()? {
            let patience = deadline.within(Duration::from_secs(5)).timeout();
            outcome = outcome.or_else(|_| TcpStream::connect_timeout(&address, patience));
        }
        outcome
    }

    /// A new connection on which the server has accepted `request`.
    pub fn open(&self, request: &str, deadline: Deadline) -> Result<Stream> {
        let socket = self.socket(deadline).map_err(|error| {
            let code = if deadline.passed() { Code::Timeout } else { Code::TargetOffline };
            code.error(format!("the adb server at {self} does not answer: {error}"))
        })?;
        let mut stream = Stream::new(socket, deadline);
        stream.request(request)?;
        Ok(stream)
    }

    pub fn devices(&self, deadline: Deadline) -> Result<Vec<Listed>> {
        Ok(listing::parse(&self.open("host:devices-l", deadline)?.text()?))
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

/// `TAPPROOF_ADB`, else adb on the PATH, else in the SDK.
fn program(environment: &Environment) -> Result<PathBuf> {
    if let Some(named) = environment.variable("TAPPROOF_ADB") {
        return environment.find(named).ok_or_else(|| {
            Code::ToolMissing
                .error(format!("TAPPROOF_ADB is {named:?}, which is not a program"))
                .next("Correct or unset TAPPROOF_ADB.")
        });
    }
    let sdks = [
        ("ANDROID_HOME", ""),
        ("ANDROID_SDK_ROOT", ""),
        ("HOME", "Android/Sdk"),
        ("HOME", "Library/Android/sdk"),
        ("LOCALAPPDATA", "Android/Sdk"),
    ];
    let in_sdk = |(variable, sdk)| {
        let root = PathBuf::from(environment.variable(variable)?);
        environment.find(root.join(sdk).join(format!("platform-tools/adb{EXE_SUFFIX}")))
    };
    environment.find("adb").or_else(|| sdks.into_iter().find_map(in_sdk)).ok_or_else(|| {
        Code::ToolMissing.error("adb is not installed").next(
            "Install Android's platform tools: `apt install adb`, `brew install android-platform-tools` or \
             `winget install Google.PlatformTools`.",
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(variables: &[(&str, &str)]) -> Result<String> {
        let variables = variables.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        Server::named(&Environment { variables, ..Environment::default() }).map(|server| server.to_string())
    }

    #[test]
    fn the_address_follows_adbs_variables() {
        let port = ("ANDROID_ADB_SERVER_PORT", "6000");
        assert_eq!(named(&[]).unwrap(), "127.0.0.1:5037");
        assert_eq!(named(&[port, ("ANDROID_ADB_SERVER_ADDRESS", "rack")]).unwrap(), "rack:6000");
        assert_eq!(named(&[port, ("ADB_SERVER_SOCKET", "tcp:7000")]).unwrap(), "127.0.0.1:7000");
        assert_eq!(named(&[("ADB_SERVER_SOCKET", "tcp:[::1]:7000")]).unwrap(), "::1:7000");
    }

    #[test]
    fn a_bad_address_names_its_variable() {
        for variable in [("ADB_SERVER_SOCKET", "localabstract:adb"), ("ANDROID_ADB_SERVER_PORT", "70000")] {
            assert!(named(&[variable]).unwrap_err().message.starts_with(variable.0));
        }
    }
}
