//! Lists Android devices, and connects one on the best runtime that works there.

use std::{sync::Arc, thread, time::Duration};

use tapproof_protocol::{
    Capability, Check, Code, Deadline, Environment, Error, PlatformKind, Result, Target, TargetState,
};
use tapproof_surface::{Connection, Platform};

use crate::{
    adb::{Device, Listed, Server, State},
    crashes::Crashes,
    driver::AndroidDriver,
    helper::Helper,
    lifecycle::Apps,
    properties::Properties,
    runtime::Control,
    stock::Stock,
};

const OLDEST_LEVEL: u32 = 26;
const RUNTIME_VARIABLE: &str = "TAPPROOF_ANDROID_RUNTIME";

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct AndroidPlatform {}

/// A listed device, with its properties if it gave them.
struct Found {
    listed: Listed,
    properties: Properties,
}

impl Found {
    fn read(server: &Server, listed: Listed, deadline: Deadline) -> Self {
        // One device that hangs must not use up the time of those that answer.
        let patience = deadline.within((deadline.remaining() / 2).min(Duration::from_secs(10)));
        let read =
            (listed.state == State::Ready).then(|| Properties::read(&Device::new(server, &listed), patience));
        Self { properties: read.and_then(Result::ok).unwrap_or_default(), listed }
    }

    fn target(&self, server: &Server) -> Target {
        let Self { listed, properties } = self;
        Target {
            id: listed.serial.clone(),
            identity: properties.identity(server, listed),
            name: properties.name(listed),
            platform: PlatformKind::Android,
            kind: properties.kind(listed),
            transport: properties.transport(listed),
            state: match listed.state {
                State::Ready if properties.booted() => TargetState::Online,
                State::Unauthorized | State::NoPermission => TargetState::Unauthorized,
                _ => TargetState::Offline,
            },
            capabilities: if self.obstacle().is_none() { Capability::ALL.to_vec() } else { Vec::new() },
            owner: None,
        }
    }

    /// Why it cannot be connected.
    fn obstacle(&self) -> Option<Error> {
        let serial = &self.listed.serial;
        Some(match &self.listed.state {
            State::Unauthorized => Code::TargetUnauthorized.error(format!("{serial} has not allowed this computer")),
            State::NoPermission => Code::TargetUnauthorized
                .error(format!("this user may not open the USB device of {serial}"))
                .next("Install Android's udev rules (`apt install android-sdk-platform-tools-common`), then plug it in again."),
            State::Other(state) => Code::TargetOffline.error(format!("adb lists {serial} as {state}")),
            State::Ready if !self.properties.booted() => Code::TargetOffline
                .error(format!("{serial} is still starting, or does not answer"))
                .next("Wait until it shows its home screen, then try again."),
            State::Ready if self.properties.level() < OLDEST_LEVEL => Code::Unsupported
                .error(format!("{serial} has API level {}", self.properties.level()))
                .next("Use a device with Android 8 (API level 26) or later."),
            State::Ready => return None,
        })
    }
}

fn find_all(server: &Server, deadline: Deadline) -> Result<Vec<Found>> {
    let devices = server.devices(deadline)?;
    Ok(thread::scope(|scope| {
        let readers: Vec<_> = devices
            .into_iter()
            .map(|listed| scope.spawn(move || Found::read(server, listed, deadline)))
            .collect();
        readers.into_iter().filter_map(|reader| reader.join().ok()).collect()
    }))
}

impl Platform for AndroidPlatform {
    fn kind(&self) -> PlatformKind {
        PlatformKind::Android
    }

    fn targets(&self, environment: &Environment, deadline: Deadline) -> Result<Vec<Target>> {
        let server = Server::reach(environment, deadline)?;
        Ok(find_all(&server, deadline)?.iter().map(|found| found.target(&server)).collect())
    }

    fn connect(&self, target: &Target, environment: &Environment, deadline: Deadline) -> Result<Connection> {
        let choice = Choice::of(environment)?;
        let server = Server::reach(environment, deadline)?;
        let listed = server.devices(deadline)?.into_iter().find(|listed| listed.serial == target.id);
        let listed =
            listed.ok_or_else(|| Code::TargetOffline.error(format!("adb does not list {}", target.id)))?;
        let device = Device::new(&server, &listed);
        // Before the properties are read, so that the device cannot be swapped unnoticed from then on.
        let following = device.follow(deadline)?;
        let found = Found::read(&server, listed, deadline);
        found.obstacle().map_or(Ok(()), Err)?;
        if found.target(&server).identity != target.identity {
            return Err(Code::TargetOffline
                .error(format!("another device now answers as {}", target.id))
                .next("Run `tapproof app detach`, then attach the one that you mean."));
        }
        let crashes = Arc::new(Crashes::watch(&device, deadline)?);
        let control = choice.start(&device, deadline)?;
        let apps =
            Apps { device: device.clone(), level: found.properties.level(), crashes: Arc::clone(&crashes) };
        Ok(Connection {
            driver: Arc::new(AndroidDriver::new(device, control, crashes, following)),
            lifecycle: Arc::new(apps),
        })
    }

    fn doctor(&self, environment: &Environment, deadline: Deadline) -> Vec<Check> {
        let reached = Server::reach(environment, deadline)
            .and_then(|server| Ok((find_all(&server, deadline)?, server)));
        let (devices, server) = match reached {
            Ok(reached) => reached,
            Err(error) => return vec![Check::failed("adb", &error)],
        };
        let runtime = match Choice::of(environment) {
            Ok(Choice::Best) => Check::fine(
                "android runtime",
                "the built-in helper, or the stock tools where it cannot start",
            ),
            Ok(Choice::Helper) => {
                Check::fine("android runtime", format!("only the helper, as {RUNTIME_VARIABLE} asks"))
            }
            Ok(Choice::Stock) => {
                Check::fine("android runtime", format!("the stock tools, as {RUNTIME_VARIABLE} asks"))
            }
            Err(error) => Check::failed("android runtime", &error),
        };
        let each = devices.iter().map(|found| {
            let name = format!("android {}", found.listed.serial);
            found.obstacle().map_or_else(
                || Check::fine(&name, found.properties.name(&found.listed)),
                |error| Check::failed(&name, &error),
            )
        });
        [Check::fine("adb", format!("the server at {server} answers")), runtime]
            .into_iter()
            .chain(each)
            .collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    Best,
    Helper,
    Stock,
}

impl Choice {
    fn of(environment: &Environment) -> Result<Self> {
        match environment.variable(RUNTIME_VARIABLE) {
            None => Ok(Self::Best),
            Some("helper") => Ok(Self::Helper),
            Some("stock") => Ok(Self::Stock),
            Some(other) => Err(Code::BadUsage
                .error(format!("{RUNTIME_VARIABLE} is {other:?}"))
                .next("Set it to helper or stock, or unset it.")),
        }
    }

    fn start(self, device: &Device, deadline: Deadline) -> Result<Box<dyn Control>> {
        let reason = if self == Self::Stock {
            format!("{RUNTIME_VARIABLE} asks for it")
        } else {
            // The stock tools need time too, should the helper hang.
            match Helper::start(device, deadline.within(deadline.remaining() * 2 / 3)) {
                Ok(helper) => return Ok(Box::new(helper)),
                // `uiautomator dump` needs the same slot and the same cable.
                Err(error) if matches!(error.code, Code::RuntimeBusy | Code::TargetOffline) => {
                    return Err(error);
                }
                Err(error) if self == Self::Helper => {
                    return Err(Code::RuntimeFailed.error(format!("the helper could not start: {error}")));
                }
                Err(error) => format!("the helper could not start: {error}"),
            }
        };
        Ok(Box::new(Stock { device: device.clone(), reason }))
    }
}
