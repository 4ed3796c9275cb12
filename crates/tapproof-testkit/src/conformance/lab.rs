//! A freshly launched Lab screen, operated by lines of step text.

use std::sync::Arc;

use tapproof_protocol::{App, Code, Control, Deadline, Launch, Step, Trace};
use tapproof_screen::{Node, Screen, Selector};
use tapproof_surface::{Budget, Connection, Surface};

const PATIENCE_MS: u64 = 60_000;

pub(super) struct Lab<'a> {
    pub surface: Surface,
    pub connection: &'a Connection,
    pub links: &'a str,
    app: &'a App,
}

pub(super) fn budget() -> Budget {
    Budget::ms(PATIENCE_MS)
}

pub(super) fn deadline() -> Deadline {
    Deadline::after_ms(PATIENCE_MS)
}

pub(super) fn launch(screen: &str) -> Launch {
    Launch { env: [("SCREEN".into(), screen.into())].into(), ..Launch::default() }
}

impl<'a> Lab<'a> {
    pub fn open(connection: &'a Connection, app: &'a App, links: &'a str, screen: &str) -> Self {
        let lab = Self { surface: Surface::new(connection.driver.clone()), connection, links, app };
        lab.control(&Control::Launch(Launch { clear_data: true, ..launch(screen) }));
        lab.step("expect --text Lab");
        lab
    }

    #[track_caller]
    pub fn control(&self, control: &Control) {
        if let Err(error) = self.surface.control(&*self.connection.lifecycle, self.app, control, &budget()) {
            panic!("{control:?}: {error:?}");
        }
    }

    /// Performs a step that must succeed.
    #[track_caller]
    pub fn step(&self, line: &str) -> Trace {
        let trace = self.attempt(line);
        assert!(trace.error.is_none(), "`{line}`: {:?}\n{}", trace.error, self.screen());
        trace
    }

    /// Performs a step that must fail with `code`.
    #[track_caller]
    pub fn refused(&self, line: &str, code: Code) -> Trace {
        let trace = self.attempt(line);
        assert_eq!(trace.error.as_ref().map(|error| error.code), Some(code), "`{line}`: {:?}", trace.error);
        trace
    }

    pub fn screen(&self) -> Arc<Screen> {
        self.surface.screen(&budget()).expect("the screen can be read")
    }

    /// The one element with this label; a control rather than its caption.
    #[track_caller]
    pub fn node(&self, label: &str) -> Node {
        let screen = self.screen();
        let found = Selector::labelled(label).find_among(&screen, Node::is_control);
        assert_eq!(found.len(), 1, "elements labelled {label:?} in\n{screen}");
        screen.nodes()[found[0]].clone()
    }

    fn attempt(&self, line: &str) -> Trace {
        match line.parse() {
            Ok(Step::Action(action)) => self.surface.act(&action, &budget()),
            Ok(Step::Query(query)) => self.surface.wait(query.wait().expect("a wait"), &budget()),
            other => panic!("`{line}` is no action or wait: {other:?}"),
        }
    }
}
