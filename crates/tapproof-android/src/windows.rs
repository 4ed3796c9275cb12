//! What `dumpsys window` says: the keyboard, the lock screen and secure windows.

use tapproof_protocol::{Deadline, Result};
use tapproof_screen::Rect;

use crate::{adb::Device, tree::raw::parse_rect};

const FLAG_SECURE: u32 = 0x2000;

#[derive(Debug, Default, PartialEq)]
pub struct Windows {
    pub awake: bool,
    pub keyguard: bool,
    /// Topmost first.
    pub all: Vec<Managed>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Managed {
    pub title: String,
    pub visible: bool,
    pub secure: bool,
    /// Where it takes touches.
    pub bounds: Rect,
}

impl Windows {
    pub fn read(device: &Device, deadline: Deadline) -> Result<Self> {
        Ok(Self::parse(&device.run(&["dumpsys", "window"], deadline)?.text))
    }

    pub fn parse(dump: &str) -> Self {
        // The dump opens with the state at the last "not responding", which is history.
        let dump = dump.rfind("WINDOW MANAGER POLICY STATE").map_or(dump, |start| &dump[start..]);
        let list = dump.rfind("WINDOW MANAGER WINDOWS").map_or(dump, |start| &dump[start..]);
        let says = |words: &[&str]| words.iter().any(|word| dump.contains(word));
        Self {
            awake: !says(&["screenState=SCREEN_STATE_OFF", "mScreenOnFully=false"]),
            keyguard: says(&["mShowingLockscreen=true", "mDreamingLockscreen=true", "mIsShowing=true"]),
            all: list.split("\n  Window #").skip(1).filter_map(managed).collect(),
        }
    }

    pub fn visible(&self) -> impl Iterator<Item = &Managed> {
        self.all.iter().filter(|window| window.visible)
    }
}

fn managed(block: &str) -> Option<Managed> {
    let (heading, rest) = block.split_once('\n')?;
    let title = heading.split_once("Window{")?.1.splitn(3, ' ').nth(2)?.trim_end().strip_suffix("}:")?;
    let lines = || rest.lines().take_while(|line| line.starts_with("   ") || line.trim().is_empty());
    let after = |key: &str| lines().find_map(|line| Some(line.split_once(key)?.1));
    // Android 8 prints the flags as a number, later versions as names.
    let flags = after(" fl=").unwrap_or_default();
    let secure = match flags.strip_prefix('#') {
        Some(hex) => u32::from_str_radix(hex.split(' ').next()?, 16).ok()? & FLAG_SECURE != 0,
        None => flags.split([' ', '}']).any(|flag| flag == "SECURE"),
    };
    let frame = after(" mFrame=").or_else(|| after(" frame=")).and_then(parse_rect).unwrap_or_default();
    // A keyboard's frame is often the whole screen, of which its insets leave the lower part.
    let inset = after("mGivenContentInsets=").and_then(parse_rect).map_or(0.0, |insets| insets.y);
    let content = Rect::new(frame.x, frame.y + inset, frame.width, frame.height - inset);
    let region =
        after("touchable region=SkRegion(").filter(|region| !region.contains(")(")).and_then(parse_rect);
    Some(Managed {
        title: title.into(),
        // Android 8 has only the second.
        visible: after(" isVisible=")
            .or_else(|| after(" isReadyForDisplay()="))
            .is_some_and(|value| value.starts_with("true")),
        secure,
        bounds: region.and_then(|region| region.intersection(frame)).unwrap_or(content),
    })
}
