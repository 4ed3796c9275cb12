//! Who may reach the panel's page and socket. Frames travel on that socket alone.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use tapproof_testkit::TestHome;

const UPGRADE: &str = "Connection: upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
                       Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";

struct Served {
    home: TestHome,
    host: String,
    secret: String,
}

impl Served {
    fn new() -> Self {
        let home = TestHome::new().env("BROWSER", "no-such-browser");
        home.run("start demo").ok();
        home.run("app attach").ok();
        let shown = home.run("app show --json").ok().json();
        assert_eq!(shown["opened"], false);
        let page = std::fs::read_to_string(shown["file"].as_str().unwrap()).unwrap();
        let mut parts = page.split_once("http://").unwrap().1.split('/').map(String::from);
        Self { home, host: parts.next().unwrap(), secret: parts.next().unwrap() }
    }

    /// The status line and headers of the answer.
    fn get(&self, path: &str, host: &str, headers: &str) -> String {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        write!(stream, "GET {path} HTTP/1.1\r\nHost: {host}\r\n{headers}\r\n").unwrap();
        let lines = BufReader::new(stream).lines().map(Result::unwrap);
        lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
    }
}

#[test]
fn only_the_right_host_origin_and_secret_are_served() {
    let served = Served::new();
    let (host, secret) = (served.host.as_str(), served.secret.as_str());
    let own = format!("Origin: http://{host}\r\n");
    let rebound = host.replace("127.0.0.1", "panel.example");
    for (file, upgrade, success) in [("", "", "200"), ("main.js", "", "200"), ("socket", UPGRADE, "101")] {
        let status = |secret: &str, host: &str, headers: &str| {
            served.get(&format!("/{secret}/{file}"), host, &format!("{upgrade}{headers}"))[9..12].to_owned()
        };
        assert_eq!(status(secret, host, &own), success, "{file}");
        let refusals = [
            status(&secret[1..], host, &own),
            status("", host, &own),
            status(secret, &rebound, &format!("Origin: http://{rebound}\r\n")),
            status(secret, "127.0.0.1:1", "Origin: http://127.0.0.1:1\r\n"),
            status(secret, host, "Origin: http://panel.example\r\n"),
            status(secret, host, "Origin: http://127.0.0.1:1\r\n"),
            status(secret, host, "Origin: null\r\n"),
            status(secret, host, "Sec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: iframe\r\n"),
        ];
        assert_eq!(refusals, ["403"; 8], "{file}");
    }
    assert!(
        served.get(&format!("/{secret}/socket"), host, UPGRADE).contains("403"),
        "a socket with no origin"
    );
    assert!(served.get(&format!("/{secret}/"), host, "").contains("frame-ancestors 'none'"));
}

#[test]
fn no_command_prints_the_secret() {
    let served = Served::new();
    for line in ["app show", "app show --json", "app status --json", "app doctor", "app hide --json"] {
        let ran = served.home.run(line).ok();
        assert!(!format!("{ran:?}").contains(&served.secret), "{line}");
    }
}

#[cfg(unix)]
#[test]
fn the_browser_is_given_a_private_file_and_not_the_address() {
    use std::os::unix::fs::PermissionsExt;
    let home = TestHome::new();
    let noted = home.folder().join("arguments");
    let script = home.write("browser.sh", format!("printf %s \"$*\" > '{}'", noted.display()));
    let home = home.env("BROWSER", format!("sh '{}'", script.display()));
    let shown = home.run("app show --json").ok().json();
    let file = shown["file"].as_str().unwrap();
    tapproof_testkit::eventually("the browser runs", || {
        std::fs::read_to_string(&noted).is_ok_and(|text| text == file)
    });
    let folder = std::path::Path::new(file).parent().unwrap();
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o077, 0);
}

#[test]
#[ignore = "needs Chromium"]
fn the_browser_that_an_agent_drives_is_not_led_to_the_panel() {
    let Served { home, secret, .. } = Served::new();
    let shown = home.run("app show --json").ok().json();
    home.run_args(["start", "web", &format!("file://{}", shown["file"].as_str().unwrap())]).ok();
    let screen = home.run("app attach web-1 --task agent").ok().stdout;
    assert!(screen.contains("for a person") && !screen.contains(&secret), "{screen}");
}
