//! The server's list of devices, in its long form.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    Ready,
    Unauthorized,
    /// The computer's user may not open the USB device.
    NoPermission,
    /// Offline, connecting, or in recovery or the bootloader.
    Other(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    pub serial: String,
    pub state: State,
    pub model: Option<String>,
    /// The server names a USB path. It does not on Windows.
    pub usb: bool,
    /// The server's number for this very connection.
    pub transport: u64,
}

const STATES: &str = "device offline unauthorized authorizing connecting detached recovery rescue sideload bootloader host unknown";

pub fn parse(text: &str) -> Vec<Listed> {
    text.lines().filter_map(parse_line).collect()
}

/// A serial may hold spaces, so a line is read from the right.
fn parse_line(line: &str) -> Option<Listed> {
    let field = |name: &str| line.rsplit(' ').find_map(|word| word.strip_prefix(name));
    let (serial, state) = if let Some((serial, _)) = line.split_once(" no permissions") {
        (serial, State::NoPermission)
    } else {
        let mut rest = line;
        loop {
            let (before, word) = rest.rsplit_once(' ')?;
            match word {
                "device" => break (before, State::Ready),
                "unauthorized" | "authorizing" => break (before, State::Unauthorized),
                _ if STATES.split(' ').any(|state| state == word) => {
                    break (before, State::Other(word.into()));
                }
                _ => rest = before,
            }
        }
    };
    Some(Listed {
        serial: serial.trim_end().into(),
        state,
        model: field("model:").map(|model| model.replace('_', " ")),
        usb: field("usb:").is_some(),
        transport: field("transport_id:")?.trim().parse().ok()?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn serials_with_spaces_and_every_kind_of_state_are_read() {
        let listed = parse(
            "my device 1            device usb:1-3 product:p model:Pixel_8 device:shiba transport_id:4\n\
             10.0.0.5:5555          offline transport_id:5\n\
             R58M                   unauthorized usb:2-1 transport_id:6\n\
             ZY22                   no permissions (missing udev rules? user is in the plugdev group); see [help] usb:1-1 transport_id:7\n",
        );
        let brief: Vec<_> =
            listed.iter().map(|d| (d.serial.as_str(), d.state.clone(), d.usb, d.transport)).collect();
        assert_eq!(
            brief,
            [
                ("my device 1", State::Ready, true, 4),
                ("10.0.0.5:5555", State::Other("offline".into()), false, 5),
                ("R58M", State::Unauthorized, true, 6),
                ("ZY22", State::NoPermission, true, 7),
            ]
        );
        assert_eq!(listed[0].model.as_deref(), Some("Pixel 8"));
    }
}
