//! The iOS driver against stand-ins for Xcode's tools and the runtime.
#![cfg(unix)]

mod faults;
mod fields;
mod idb_client;
mod life;
mod setup;
mod turned;

use tapproof_ios::IosPlatform;
use tapproof_ios_stand_in::{Fault, Mac};
use tapproof_protocol::{App, Code, Control, Deadline, Error, Launch, Result, Step, Trace};
use tapproof_sample::APP_ID;
use tapproof_surface::{Budget, Connection, Platform, Surface};

fn deadline() -> Deadline {
    Deadline::after_ms(60_000)
}

fn connect(mac: &Mac) -> Result<Connection> {
    let platform = IosPlatform::default();
    platform.connect(&platform.targets(&mac.environment(), deadline())?[0], &mac.environment(), deadline())
}

/// A connected Simulator whose app has been launched.
struct Rig {
    surface: Surface,
    connection: Connection,
    mac: Mac,
}

impl Rig {
    fn on(screen: &str, faults: &[Fault]) -> Self {
        let mac = Mac::default();
        mac.state().faults.extend(faults);
        let connection = connect(&mac).unwrap();
        let rig = Self { surface: Surface::new(connection.driver.clone()), connection, mac };
        rig.control(&Control::Launch(Launch {
            env: [("SCREEN".into(), screen.into())].into(),
            ..Launch::default()
        }))
        .unwrap();
        rig
    }

    fn control(&self, control: &Control) -> Result<()> {
        self.connection.lifecycle.control(&App(APP_ID.into()), control, deadline())
    }

    fn attempt(&self, line: &str) -> Trace {
        match line.parse().unwrap() {
            Step::Action(action) => self.surface.act(&action, &Budget::ms(60_000)),
            Step::Query(query) => self.surface.wait(query.wait().unwrap(), &Budget::ms(60_000)),
            other => panic!("{other:?} is no action or wait"),
        }
    }

    #[track_caller]
    fn step(&self, line: &str) {
        assert_eq!(self.attempt(line).error, None, "`{line}`");
    }

    #[track_caller]
    fn refused(&self, line: &str, code: Code) -> Error {
        let error = self.attempt(line).error.unwrap_or_else(|| panic!("`{line}` succeeded"));
        assert_eq!(error.code, code, "`{line}`: {error:?}");
        error
    }

    fn calls(&self, method: &str) -> usize {
        self.mac.state().calls.iter().filter(|call| call.method == method).count()
    }
}

#[test]
fn the_driver_conforms() {
    let mac = Mac::default();
    tapproof_testkit::conformance::run(tapproof_testkit::conformance::Subject {
        connection: connect(&mac).unwrap(),
        app: App(APP_ID.into()),
        links: "pocket://".into(),
        except: &[],
    });
}
