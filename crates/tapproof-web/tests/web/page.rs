//! A page in its own browser, operated by lines of step text.

use std::sync::Arc;

use tapproof_host::Home;
use tapproof_protocol::{App, Code, Control, Deadline, Environment, Start, Step, Target, Trace};
use tapproof_screen::{Node, Screen, Selector};
use tapproof_surface::{Budget, Connection, Platform, Surface};
use tapproof_web::WebPlatform;

use crate::site;

pub const HEAD: &str = "<!doctype html><meta name=viewport content='width=device-width, initial-scale=1'>";
/// Gives pages `say(text)`, which shows the text.
const SAY: &str = "<p id=said></p><script>const say = text => void (said.textContent = text)</script>";

pub fn deadline() -> Deadline {
    Deadline::after_ms(60_000)
}

pub fn budget() -> Budget {
    Budget::ms(60_000)
}

pub fn environment() -> Environment {
    Environment::capture(&Home::at("unused"))
}

pub struct Page {
    pub platform: WebPlatform,
    pub target: Target,
    pub connection: Connection,
    pub surface: Surface,
    pub url: String,
}

impl Page {
    /// A page for phones with this body.
    pub fn of(body: &str) -> Self {
        Self::at(&site::serve(&format!("{HEAD}{SAY}{body}")))
    }

    pub fn at(url: &str) -> Self {
        let platform = WebPlatform::default();
        let target = platform.start(&Start::Web { url: url.into() }, &environment(), deadline()).unwrap();
        let connection = platform.connect(&target, &environment(), deadline()).unwrap();
        let surface = Surface::new(connection.driver.clone());
        Self { platform, target, connection, surface, url: url.into() }
    }

    pub fn reconnect(&mut self) {
        self.connection = self.platform.connect(&self.target, &environment(), deadline()).unwrap();
        self.surface = Surface::new(self.connection.driver.clone());
    }

    pub fn attempt(&self, line: &str) -> Trace {
        match line.parse() {
            Ok(Step::Action(action)) => self.surface.act(&action, &budget()),
            Ok(Step::Query(query)) => self.surface.wait(query.wait().unwrap(), &budget()),
            other => panic!("`{line}`: {other:?}"),
        }
    }

    /// Performs steps, one a line, that must all succeed.
    #[track_caller]
    pub fn steps(&self, lines: &str) {
        for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let error = self.attempt(line).error;
            assert!(error.is_none(), "`{line}`: {error:?}\n{}", self.screen());
        }
    }

    #[track_caller]
    pub fn refuses(&self, line: &str, code: Code) {
        let error = self.attempt(line).error;
        assert_eq!(error.as_ref().map(|error| error.code), Some(code), "`{line}`: {error:?}");
    }

    #[track_caller]
    pub fn control(&self, control: &Control) {
        self.surface
            .control(&*self.connection.lifecycle, &App(self.url.clone()), control, &budget())
            .unwrap();
    }

    pub fn screen(&self) -> Arc<Screen> {
        self.surface.screen(&budget()).unwrap()
    }

    #[track_caller]
    pub fn node(&self, label: &str) -> Node {
        let screen = self.screen();
        let found = Selector::labelled(label).find(&screen);
        assert_eq!(found.len(), 1, "{label:?} in\n{screen}");
        screen.nodes()[found[0]].clone()
    }
}
