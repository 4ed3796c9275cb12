//! One test device: what it claims to be, what is wrong with it, and a journal of what it was asked.

use std::{
    collections::HashMap,
    io::Cursor,
    net::{Shutdown, TcpListener, TcpStream},
    sync::Arc,
    thread,
    time::Duration,
};

use image::{DynamicImage, ImageFormat};
use parking_lot::Mutex;
use tapproof_protocol::{Cancel, Deadline};
use tapproof_sample::Phone;
use tapproof_surface::{Driver, Input};

use crate::{logcat::Log, transport};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Model {
    Emulator,
    /// A phone with this hardware serial.
    Phone(&'static str),
    /// A phone whose owner has not allowed this computer.
    Unauthorized,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// `app_process` aborts.
    NoHelper,
    /// The vendor's framework lacks a call that the helper needs for a tree.
    HelperCannotRead,
    /// Another tool has `UiAutomation`.
    Held,
    Locked,
    Asleep,
    SecureWindow,
    NeverIdle,
    /// `uiautomator dump` stops half way.
    CutDump,
    /// `uiautomator dump` takes this long.
    SlowDump(Duration),
    /// `uiautomator dump` names no hints, as up to Android 14.
    HintlessDump,
    /// The framework prints a stack trace before any program's output.
    Chatty,
    InjectionDenied,
    /// A field takes the helper's click, and then no text.
    FieldRefusesText,
    /// The cable is pulled as soon as an input has arrived.
    UnplugOnInput,
    Unplugged,
    /// The connection stays up, and nothing is answered.
    Stalled,
    /// The helper is killed before its next reply.
    HelperDies,
    /// The panel has twice the display's pixels, and the display is turned by a quarter.
    ScaledAndTurned,
    Toast(&'static str),
}

/// Listens on a free loopback port until it is dropped.
pub struct Device {
    pub(crate) shared: Arc<Shared>,
    /// Its address, which is its serial once the server has connected to it.
    pub serial: String,
    stop: Cancel,
}

pub(crate) struct Shared {
    pub phone: Phone,
    pub model: Mutex<Model>,
    pub faults: Mutex<Vec<Fault>>,
    pub journal: Mutex<Vec<String>>,
    pub files: Mutex<HashMap<String, Vec<u8>>>,
    pub log: Mutex<Log>,
    /// Locked by the running helper.
    pub automation: Mutex<()>,
    pub installs: Mutex<u32>,
    cables: Mutex<Vec<TcpStream>>,
}

impl Device {
    pub fn start(model: Model) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
        let serial = listener.local_addr().expect("its address").to_string();
        let shared = Arc::new(Shared {
            phone: Phone::default(),
            model: Mutex::new(model),
            faults: Mutex::default(),
            journal: Mutex::default(),
            files: Mutex::default(),
            log: Mutex::default(),
            automation: Mutex::default(),
            installs: Mutex::default(),
            cables: Mutex::default(),
        });
        let (device, stop) = (Arc::clone(&shared), Cancel::default());
        let stopped = stop.clone();
        thread::spawn(move || {
            for cable in listener.incoming().flatten().take_while(|_| !stopped.is_raised()) {
                if !device.has(&Fault::Unplugged) {
                    device.cables.lock().extend(cable.try_clone());
                    let device = Arc::clone(&device);
                    thread::spawn(move || transport::serve(&device, cable));
                }
            }
        });
        Self { shared, serial, stop }
    }

    pub fn phone(&self) -> &Phone {
        &self.shared.phone
    }

    pub fn suffer(&self, fault: Fault) {
        self.shared.suffer(fault);
    }

    pub fn recover(&self) {
        self.shared.faults.lock().clear();
    }

    /// Makes other hardware answer at this address.
    pub fn swap(&self, model: Model) {
        *self.shared.model.lock() = model;
    }

    /// Every service opened (`open …`), command run (`run …`) and helper request (`helper …`), in order.
    pub fn journal(&self) -> Vec<String> {
        self.shared.journal.lock().clone()
    }

    pub fn files(&self) -> HashMap<String, Vec<u8>> {
        self.shared.files.lock().clone()
    }

    pub fn helper_is_running(&self) -> bool {
        self.shared.automation.is_locked()
    }

    /// Logs that an app has stopped responding.
    pub fn hang(&self, package: &str) {
        self.shared.log.lock().hang(package);
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.stop.raise();
        self.suffer(Fault::Unplugged);
        // Wakes the listener.
        let _ = TcpStream::connect(&self.serial);
    }
}

impl Shared {
    pub fn has(&self, fault: &Fault) -> bool {
        self.faults.lock().contains(fault)
    }

    fn suffer(&self, fault: Fault) {
        let unplugged = fault == Fault::Unplugged;
        self.faults.lock().push(fault);
        if unplugged {
            self.cables.lock().drain(..).for_each(|cable| _ = cable.shutdown(Shutdown::Both));
        }
    }

    pub fn note(&self, entry: String) {
        self.journal.lock().push(entry);
    }

    pub fn inject(&self, input: &Input<'_>) {
        let _ = self.phone.send(input, Deadline::after_ms(0));
        if self.has(&Fault::UnplugOnInput) {
            self.suffer(Fault::Unplugged);
        }
    }

    pub fn picture(&self, format: ImageFormat) -> Vec<u8> {
        let scale = if self.has(&Fault::ScaledAndTurned) { 2.0 } else { 1.0 };
        let black = self.has(&Fault::SecureWindow) || self.has(&Fault::Asleep);
        if format == ImageFormat::Png && !black {
            return self.phone.png(scale);
        }
        let mut pixels = DynamicImage::from(self.phone.pixels(scale)).into_rgb8();
        if black {
            pixels.fill(0);
        }
        let mut bytes = Cursor::new(Vec::new());
        pixels.write_to(&mut bytes, format).expect("a picture encodes");
        bytes.into_inner()
    }
}
