//! Lists Simulators and connects to one. It never boots or shuts one down.

use std::sync::Arc;

use tapproof_protocol::{Check, Deadline, Environment, PlatformKind, Result, Target, TargetState};
use tapproof_surface::{Connection, Platform};

use crate::{
    doctor,
    driver::Simulator,
    os,
    simctl::{self, Simctl},
};

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct IosPlatform;

fn can_have_simulators(environment: &Environment) -> bool {
    os::IS_MAC || environment.find("xcrun").is_some()
}

impl Platform for IosPlatform {
    fn kind(&self) -> PlatformKind {
        PlatformKind::Ios
    }

    fn targets(&self, environment: &Environment, deadline: Deadline) -> Result<Vec<Target>> {
        if can_have_simulators(environment) { simctl::targets(environment, deadline) } else { Ok(Vec::new()) }
    }

    fn connect(&self, target: &Target, environment: &Environment, deadline: Deadline) -> Result<Connection> {
        let simctl = Simctl { environment: environment.clone(), udid: target.id.clone() };
        if target.state != TargetState::Online && simctl.is_off(deadline) {
            return Err(simctl.offline());
        }
        let simulator = Arc::new(Simulator::connect(simctl, deadline)?);
        Ok(Connection { driver: simulator.clone(), lifecycle: simulator })
    }

    fn doctor(&self, environment: &Environment, deadline: Deadline) -> Vec<Check> {
        if can_have_simulators(environment) {
            vec![doctor::xcode(environment, deadline), doctor::runtime(environment, deadline)]
        } else {
            vec![Check::fine("iOS", "not checked: the iOS Simulator runs only on macOS")]
        }
    }
}
