//! The output of `uiautomator dump` and `wm size`.

use std::borrow::Cow;

use quick_xml::{
    Reader,
    escape::resolve_xml_entity,
    events::{BytesStart, Event},
};
use tapproof_protocol::{Code, Error, Result};

use crate::tree::{
    MAX_DEPTH, MAX_NODES,
    raw::{Flags, Raw, Window, parse_rect},
};

#[derive(Debug)]
pub struct Dump {
    /// Whether the display is turned by a quarter.
    pub sideways: bool,
    pub window: Window,
}

/// The size that nodes and touches use, in the display's natural orientation. An override comes last.
pub fn parse_size(output: &str) -> Option<(u32, u32)> {
    output.lines().rev().find_map(|line| {
        let (width, height) = line.split_once(" size: ")?.1.trim().split_once('x')?;
        Some((width.parse().ok()?, height.parse().ok()?))
    })
}

/// Vendors print stack traces around the XML, and the tool reports its own failures as text.
pub fn parse(output: &str) -> Result<Dump> {
    let Some(start) = output.find("<hierarchy") else { return Err(no_dump(output)) };
    let mut reader = Reader::from_str(&output[start..]);
    let mut dump = Dump {
        sideways: false,
        window: Window { kind: Window::APPLICATION, active: true, ..Window::default() },
    };
    let mut depth = 0;
    loop {
        let event = reader.read_event().map_err(|error| damaged(&error))?;
        match &event {
            Event::Start(tag) | Event::Empty(tag) if tag.name().0 == "node" => {
                if dump.window.nodes.len() >= MAX_NODES || depth > MAX_DEPTH {
                    return Err(Code::TooLarge
                        .error(format!("the screen has over {MAX_NODES} nodes or {MAX_DEPTH} levels")));
                }
                add_node(&mut dump.window, tag, depth)?;
                depth += u16::from(matches!(event, Event::Start(_)));
            }
            Event::Start(tag) if tag.name().0 == "hierarchy" => {
                let rotation = tag.try_get_attribute("rotation").map_err(|error| damaged(&error))?;
                dump.sideways = rotation.is_some_and(|rotation| matches!(&*rotation.value, "1" | "3"));
            }
            Event::End(tag) if tag.name().0 == "node" => depth = depth.saturating_sub(1),
            Event::End(tag) if tag.name().0 == "hierarchy" => return Ok(dump),
            Event::Eof => return Err(damaged(&"it is cut off")),
            _ => {}
        }
    }
}

fn add_node(window: &mut Window, tag: &BytesStart<'_>, depth: u16) -> Result<()> {
    let handle = i64::try_from(window.nodes.len() + 1).unwrap_or_default();
    let mut raw = Raw { depth, handle, flags: Flags::VISIBLE | Flags::HINT_UNKNOWN, ..Raw::default() };
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(|error| damaged(&error))?;
        let value = unescape(&attribute.value);
        match attribute.key.0 {
            "class" => raw.class = value.into(),
            "resource-id" => raw.id = value.into(),
            "text" => raw.text = value.into(),
            "content-desc" => raw.description = value.into(),
            "hint" => (raw.hint, raw.flags) = (value.into(), raw.flags - Flags::HINT_UNKNOWN),
            "drawing-order" => raw.order = value.parse().unwrap_or_default(),
            "bounds" => {
                raw.bounds =
                    parse_rect(&value).ok_or_else(|| damaged(&"a node's bounds are no rectangle"))?;
            }
            "package" if window.nodes.is_empty() => window.package = value.into(),
            "visible-to-user" => raw.flags.set(Flags::VISIBLE, value == "true"),
            name if value == "true" => raw.flags |= flag(name),
            _ => {}
        }
    }
    // An empty field's text is its hint, and the dump has no flag for that.
    if raw.text == raw.hint {
        raw.flags |= Flags::SHOWING_HINT;
    } else if raw.is(Flags::PASSWORD) && raw.hint.is_empty() && !raw.text.contains('•') {
        // Likely a hint, but it is not worth the risk of showing a password as a label.
        raw.text.clear();
    }
    if window.nodes.is_empty() {
        window.bounds = raw.bounds;
    }
    window.nodes.push(raw);
    Ok(())
}

/// Not XML's own rules: Android's serializer has written control characters, and emoji as two surrogates.
fn unescape(value: &str) -> Cow<'_, str> {
    let Some((plain, escaped)) = value.split_once('&') else { return value.into() };
    let mut units: Vec<u16> = plain.encode_utf16().collect();
    for part in escaped.split('&') {
        let (name, rest) = part.split_once(';').unwrap_or(("", part));
        let number = name
            .strip_prefix("#x")
            .map_or_else(|| name.strip_prefix('#')?.parse().ok(), |hex| u32::from_str_radix(hex, 16).ok());
        match (resolve_xml_entity(name), number) {
            (Some(text), _) => units.extend(text.encode_utf16()),
            (_, Some(unit @ 1..=0xffff)) => units.push(unit as u16),
            (_, number) => {
                let character = number.filter(|&number| number > 0).and_then(char::from_u32);
                units.extend(&*character.unwrap_or(char::REPLACEMENT_CHARACTER).encode_utf16(&mut [0; 2]));
            }
        }
        units.extend(rest.encode_utf16());
    }
    String::from_utf16_lossy(&units).into()
}

fn flag(name: &str) -> Flags {
    match name {
        "checkable" => Flags::CHECKABLE,
        "checked" => Flags::CHECKED,
        "clickable" => Flags::CLICKABLE,
        "long-clickable" => Flags::LONG_CLICKABLE,
        "enabled" => Flags::ENABLED,
        "focused" => Flags::FOCUSED,
        "scrollable" => Flags::SCROLLABLE,
        "password" => Flags::PASSWORD,
        "selected" => Flags::SELECTED,
        _ => Flags::empty(),
    }
}

fn damaged(why: &impl std::fmt::Display) -> Error {
    Code::TreeUnreadable.error(format!("the output of `uiautomator dump` is damaged: {why}"))
}

fn no_dump(output: &str) -> Error {
    if output.contains("could not get idle state") {
        return Code::TreeUnreadable
            .error("`uiautomator dump` could not get idle state: something on the screen never stops moving")
            .next("Turn off the animation scales in the developer options, or leave this screen.");
    }
    let said = output.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or("nothing");
    Code::TreeUnreadable
        .error(format!("`uiautomator dump` gave no tree; it said {}", tapproof_screen::text::Quoted(said)))
}
