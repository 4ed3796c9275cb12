//! Storage, the background, logs, and a browser that crashes or cannot start.

use std::fs;

use tapproof_protocol::{Code, Control, Launch, PermissionChange, Start};
use tapproof_surface::Platform;
use tapproof_web::WebPlatform;

use crate::page::{Page, deadline, environment};

#[test]
#[ignore = "needs Chromium"]
fn a_restart_keeps_every_kind_of_storage_and_a_reset_keeps_none() {
    let page = Page::of(
        "<button onclick=\"localStorage.a = document.cookie = 'a=1'; caches.open('a'); indexedDB.open('a').onsuccess = () => say('stored')\">Store</button>
         <script>Promise.all([indexedDB.databases(), caches.keys()]).then(lists =>
           say('has ' + [localStorage, document.cookie, ...lists].filter(kept => kept.length).length))</script>",
    );
    page.steps("tap --label Store --expect-text stored");
    page.control(&Control::Launch(Launch::default()));
    page.steps("expect --text 'has 4'");
    for _ in 0..2 {
        page.control(&Control::Launch(Launch { clear_data: true, ..Launch::default() }));
        page.steps("expect --text 'has 0'\ntap --label Store --expect-text stored");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_background_hides_the_page_and_shows_it_again() {
    let page = Page::of(
        "<script>document.onvisibilitychange = () => say(said.textContent + ' ' + document.visibilityState)</script><h1>App</h1>",
    );
    page.control(&Control::Background);
    page.control(&Control::Background);
    page.steps("expect --label 'hidden visible hidden visible'");
}

#[test]
#[ignore = "needs Chromium"]
fn a_granted_location_is_known_and_a_denied_one_is_not() {
    let page = Page::of(
        "<button onclick=\"navigator.geolocation.getCurrentPosition(p => say(p.coords.latitude), e => say('error ' + e.code))\">Locate</button>",
    );
    for (change, shown) in [(PermissionChange::Grant, "51.4779"), (PermissionChange::Deny, "'error 1'")] {
        page.control(&Control::Permission { change, name: "location".into() });
        page.steps(&format!("tap --label Locate --expect-text {shown}"));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_log_has_the_console_and_uncaught_errors() {
    let page = Page::of(
        "<h1>App</h1><script>console.warn('careful', 3, { a: 1 }); throw new TypeError('broken')</script>",
    );
    let log = page.connection.driver.logs(None, deadline()).unwrap();
    let lines: Vec<_> = log.iter().map(|line| (&*line.level, line.text.lines().next().unwrap())).collect();
    assert_eq!(lines, [("warning", "careful 3 {a: 1}"), ("error", "Uncaught TypeError: broken")]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_crashed_tab_is_a_crash_until_it_is_loaded_again() {
    let mut page = Page::of("<button onclick='\"x\".repeat(2 ** 28).split(\"\")'>Exhaust</button>");
    page.refuses("tap --label Exhaust", Code::AppCrashed);
    assert!(page.connection.driver.crash(deadline()).unwrap().is_some());
    page.reconnect();
    page.steps("expect --label Exhaust");
    assert_eq!(page.connection.driver.crash(deadline()).unwrap(), None);
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_is_not_served_fails_to_launch_and_leaves_no_target() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let platform = WebPlatform::default();
    let error =
        platform.start(&Start::Web { url: closed.to_string() }, &environment(), deadline()).unwrap_err();
    assert_eq!(error.code, Code::LaunchFailed);
    assert!(error.message.contains("CONNECTION_REFUSED"), "{error}");
    assert_eq!(platform.targets(&environment(), deadline()).unwrap(), [] as [tapproof_protocol::Target; 0]);
}

#[test]
fn a_bad_address_or_browser_is_named() {
    let mut environment = environment();
    environment.variables.insert("TAPPROOF_BROWSER".into(), "no-such-browser".into());
    let start = |url: &str| {
        WebPlatform::default().start(&Start::Web { url: url.into() }, &environment, deadline()).unwrap_err()
    };
    for url in ["", "./index.html", "javascript:alert(1)", "chrome://settings", "http://"] {
        assert_eq!(start(url).code, Code::BadUsage, "{url}");
    }
    let error = start("localhost:3000");
    assert_eq!(error.code, Code::ToolMissing);
    assert!(error.message.contains("no-such-browser"));
}

#[test]
#[ignore = "needs Chromium"]
fn a_file_in_the_folder_is_opened_by_its_name() {
    let (folder, platform) = (tempfile::tempdir().unwrap(), WebPlatform::default());
    fs::write(folder.path().join("index.html"), "Hello").unwrap();
    let environment = tapproof_protocol::Environment { folder: folder.path().into(), ..environment() };
    let target = platform.start(&Start::Web { url: "index.html".into() }, &environment, deadline()).unwrap();
    let driver = platform.connect(&target, &environment, deadline()).unwrap().driver;
    assert!(driver.read(deadline()).unwrap().shows("Hello"));
}
