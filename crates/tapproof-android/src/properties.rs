//! What a device's properties say about it. They are all that is read from a phone before approval.

use std::collections::HashMap;

use tapproof_protocol::{Deadline, Result, TargetKind, Transport};

use crate::adb::{Device, Listed, Server};

#[derive(Clone, Debug, Default)]
pub struct Properties(HashMap<String, String>);

impl Properties {
    pub fn read(device: &Device, deadline: Deadline) -> Result<Self> {
        // Not the shell protocol, which a device too old for us lacks: it is to be listed all the same.
        Ok(Self::parse(&String::from_utf8_lossy(&device.exec("getprop", std::io::empty(), deadline)?)))
    }

    /// Values that span lines are passed over; none of those we read does.
    pub fn parse(text: &str) -> Self {
        let pair = |line: &str| {
            let (name, value) = line.trim().strip_prefix('[')?.strip_suffix(']')?.split_once("]: [")?;
            Some((name.to_owned(), value.to_owned()))
        };
        Self(text.lines().filter_map(pair).collect())
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn level(&self) -> u32 {
        self.get("ro.build.version.sdk").and_then(|level| level.parse().ok()).unwrap_or_default()
    }

    pub fn booted(&self) -> bool {
        self.get("sys.boot_completed") == Some("1")
    }

    /// The serial proves nothing: adb calls whatever answers on certain loopback ports `emulator-N`.
    pub fn kind(&self, listed: &Listed) -> TargetKind {
        let qemu = ["ro.kernel.qemu", "ro.boot.qemu"].iter().any(|name| self.get(name) == Some("1"));
        let hardware = matches!(self.get("ro.hardware"), Some("ranchu" | "goldfish"));
        if qemu && hardware && !listed.usb { TargetKind::Emulator } else { TargetKind::Physical }
    }

    pub fn transport(&self, listed: &Listed) -> Transport {
        let networked = listed.serial.contains(':') || listed.serial.contains("._adb");
        match self.kind(listed) {
            TargetKind::Emulator => Transport::Local,
            _ if !listed.usb && (networked || listed.serial.starts_with("emulator-")) => Transport::Wifi,
            _ => Transport::Usb,
        }
    }

    pub fn name(&self, listed: &Listed) -> String {
        let avd = self.get("ro.boot.qemu.avd_name").or_else(|| self.get("ro.kernel.qemu.avd_name"));
        let name = avd.or_else(|| self.get("ro.product.model")).or(listed.model.as_deref());
        let name = name.unwrap_or("Android device").replace('_', " ").replace(char::is_control, "");
        match self.get("ro.build.version.release").filter(|release| !release.contains(char::is_control)) {
            Some(release) => format!("{name} (Android {release})"),
            None => name,
        }
    }

    /// The same for one piece of hardware over USB and Wi-Fi, and different for any two.
    pub fn identity(&self, server: &Server, listed: &Listed) -> String {
        if self.kind(listed) == TargetKind::Emulator {
            // Emulators share one hardware serial. `emulator-5554` is what listens on loopback port 5555.
            let console = listed.serial.strip_prefix("emulator-").and_then(|port| port.parse::<u16>().ok());
            let address = console.map_or_else(
                || listed.serial.replace("localhost:", "127.0.0.1:"),
                |port| format!("127.0.0.1:{}", u32::from(port) + 1),
            );
            return format!("android:emulator:{server}/{address}");
        }
        let model = self.get("ro.product.model").unwrap_or("unknown");
        // Cheap phones and virtual devices leave the factory with a placeholder.
        let placeholder = |serial: &str| {
            "0123456789ABCDEF".starts_with(&serial.to_uppercase())
                || serial.chars().all(|c| c == '0')
                || serial.eq_ignore_ascii_case("unknown")
        };
        match self.get("ro.serialno").filter(|serial| !placeholder(serial)) {
            Some(serial) => format!("android:{model}:{serial}"),
            None => format!("android:{model}:{server}/{}", listed.serial),
        }
    }
}

#[cfg(test)]
mod tests {
    use tapproof_protocol::Environment;

    use super::*;
    use crate::adb::State;

    const EMULATOR: &str = "[ro.boot.qemu]: [1]\n[ro.hardware]: [ranchu]\n[ro.serialno]: [EMULATOR35X]\n";
    const PHONE: &str =
        "[ro.hardware]: [shiba]\r\n[ro.product.model]: [Pixel 8]\r\n[ro.serialno]: [3A1F]\r\n";

    fn listed(serial: &str, usb: bool) -> Listed {
        Listed { serial: serial.into(), state: State::Ready, model: None, usb, transport: 1 }
    }

    fn identity(properties: &str, serial: &str) -> String {
        Properties::parse(properties)
            .identity(&Server::named(&Environment::default()).unwrap(), &listed(serial, false))
    }

    #[test]
    fn only_properties_make_an_emulator() {
        let kind = |properties, serial, usb| Properties::parse(properties).kind(&listed(serial, usb));
        assert_eq!(kind(EMULATOR, "10.0.0.5:5555", false), TargetKind::Emulator);
        assert_eq!(kind(EMULATOR, "3A1F", true), TargetKind::Physical);
        assert_eq!(kind(PHONE, "emulator-5554", false), TargetKind::Physical);
        assert_eq!(kind("", "emulator-5554", false), TargetKind::Physical);
    }

    #[test]
    fn identity_follows_the_hardware() {
        assert_eq!(identity(PHONE, "3A1F"), identity(PHONE, "10.0.0.5:41234"));
        assert_eq!(identity(EMULATOR, "emulator-5554"), identity(EMULATOR, "localhost:5555"));
        assert_ne!(identity(EMULATOR, "emulator-5554"), identity(EMULATOR, "emulator-5556"));
        let cheap = "[ro.serialno]: [0123456789ABCDEF]";
        assert_ne!(identity(cheap, "10.0.0.5:5555"), identity(cheap, "10.0.0.6:5555"));
    }
}
