//! Sends each kind of input.

use tapproof_protocol::{Code, Deadline, Key, Result};
use tapproof_screen::{Node, Point, Role, States, Visibility, text::Quoted};
use tapproof_surface::{Aim, Input, TouchPhase};

use crate::{
    client::if_readable,
    companion::{NAME, UPGRADE},
    driver::Simulator,
    hid,
    wire::{self, ActionRequest, Empty, HidEvent},
};

/// Half the width of a slider's thumb, by which its travel falls short of each end.
const THUMB: f64 = 19.0;
/// Further than a finger may wander and still be tapping.
const SLOP: f64 = 30.0;

impl Simulator {
    pub(crate) fn perform(&self, input: Input<'_>, deadline: Deadline) -> Result<()> {
        let place = |at| self.place(at, deadline);
        let events = match input {
            Input::Tap(at) => hid::touch(place(at)?, hid::TAP),
            Input::DoubleTap(at) => hid::double_tap(place(at)?),
            Input::LongPress(at) => hid::touch(place(at)?, hid::LONG_PRESS),
            Input::Swipe { from, to, fling: true } => hid::fling(place(from)?, place(to)?),
            Input::Swipe { from, to, fling: false } => hid::drag(&[place(from)?, place(to)?]),
            Input::Touch(phase, at) => {
                let screen = self.latest(deadline)?.tree.geometry;
                // A finger that has left the screen must still be lifted.
                let at =
                    Point::new(at.x.min(screen.width - 1.0).max(0.0), at.y.min(screen.height - 1.0).max(0.0));
                vec![hid::finger(place(at)?, matches!(phase, TouchPhase::Up | TouchPhase::Cancel))]
            }
            Input::Key(key) => self.key(key, deadline)?,
            Input::Type(text) => match hid::typing(text) {
                Ok(keys) if hid::duration(&keys) > deadline.remaining() => {
                    let error =
                        Code::Unsupported.error("the text is too long to be typed key by key in time");
                    return Err(error.next("Use `fill`, which takes any text."));
                }
                Ok(keys) => keys,
                Err(character) => return self.append(text, character, deadline),
            },
            Input::HideKeyboard => hid::button(wire::BUTTON_EJECT),
            Input::SetText { node, at, text } => return self.fill(node, at, text, deadline),
            Input::SetValue { node, at, value } => return self.set(node, at, value, deadline),
        };
        self.play(events, deadline)
    }

    pub(crate) fn play(&self, events: Vec<HidEvent>, deadline: Deadline) -> Result<()> {
        if hid::duration(&events) > deadline.remaining() {
            return Err(
                Code::Timeout.error("too little time is left to send the input, so none of it was sent")
            );
        }
        let release = hid::release(&events);
        let outcome = self.client.hid(events, deadline);
        self.front.sent_input();
        let Err(error) = outcome else { return Ok(()) };
        self.held.lock().extend(release);
        if error.code != Code::RuntimeFailed {
            return Err(error);
        }
        let _ = self.lift(deadline);
        Err(Code::OutcomeUnknown.error(&error.message))
    }

    /// The runtime plays each event as it arrives, so a call that ends midway, by a rotation or with its
    /// connection, leaves a finger or a key down. The next tap would then be a drag.
    pub(crate) fn lift(&self, deadline: Deadline) -> Result<()> {
        let mut held = self.held.lock();
        if !held.is_empty() {
            if_readable(self.client.hid(held.clone(), deadline))?;
            held.clear();
        }
        Ok(())
    }

    pub(crate) fn write(&self, at: wire::Point, value: &str, deadline: Deadline) -> Result<()> {
        let request = ActionRequest::set_value(at, value, self.backend);
        let outcome = self.client.call("accessibility_action", request, deadline);
        self.front.sent_input();
        outcome.map(|Empty {}| ())
    }

    /// Touches take the tree's own coordinates in every orientation, so nothing is turned here.
    pub(crate) fn place(&self, at: Point, deadline: Deadline) -> Result<wire::Point> {
        let tree = &self.latest(deadline)?.tree;
        let screen = tree.geometry;
        if screen.width > screen.height && screen.display.is_none() {
            return Err(Code::Unsupported
                .error(format!("this {NAME} misplaces touches in landscape"))
                .next(UPGRADE));
        }
        if !tree.viewport().rect().contains(at) {
            let message =
                format!("{at} is outside the screen of {} by {} points", screen.width, screen.height);
            return Err(Code::InvalidValue
                .error(message)
                .next("Give points, which are pixels over `screenshotScale`."));
        }
        Ok(at.into())
    }

    fn key(&self, key: Key, deadline: Deadline) -> Result<Vec<HidEvent>> {
        Ok(match key {
            Key::Back => hid::touch(self.place(self.back_button(deadline)?, deadline)?, hid::TAP),
            Key::Home => hid::button(wire::BUTTON_HOME),
            Key::VolumeUp => hid::button(wire::BUTTON_VOLUME_UP),
            Key::VolumeDown => hid::button(wire::BUTTON_VOLUME_DOWN),
            Key::Enter => hid::key(hid::RETURN),
            Key::Tab => hid::key(hid::TAB),
            Key::Delete => hid::key(hid::BACKSPACE),
            Key::Escape => hid::key(hid::ESCAPE),
            Key::Space => hid::key(hid::SPACE),
            Key::Up => hid::key(hid::UP),
            Key::Down => hid::key(hid::DOWN),
            Key::Left => hid::key(hid::LEFT),
            Key::Right => hid::key(hid::RIGHT),
            Key::PageUp => hid::key(hid::PAGE_UP),
            Key::PageDown => hid::key(hid::PAGE_DOWN),
            Key::AppSwitch => return Err(Code::Unsupported.error("iOS has no key for the app switcher")),
        })
    }

    fn back_button(&self, deadline: Deadline) -> Result<Point> {
        let tree = self.look(deadline)?.tree;
        let usable = |node: &Node| node.visibility == Visibility::Visible && !node.is(States::DISABLED);
        let button =
            (0..tree.nodes.len()).rfind(|&index| tree.facts[index].back && usable(&tree.nodes[index]));
        match button.map(|index| self.aim_at(&tree, index, deadline)).transpose()? {
            Some(Aim::At(at)) => Ok(at),
            _ => Err(Code::Unsupported
                .error("iOS has no back key, and no navigation bar offers a back button here")
                .next("Tap the control that closes this screen, such as Cancel or Done.")),
        }
    }

    /// A slider is dragged, since writing its value would move the thumb without telling the app.
    fn set(&self, node: &Node, at: Point, value: &str, deadline: Deadline) -> Result<()> {
        let tree = &self.latest(deadline)?.tree;
        let at = self.place(at, deadline)?;
        let slides =
            node.role == Role::Slider && tree.index(node).is_some_and(|index| tree.facts[index].percent);
        let Some(now) = node.value.as_deref().and_then(|now| now.parse().ok()).filter(|_| slides) else {
            return self.write(at, value, deadline).map_err(|error| {
                if error.message.contains("refused the write") {
                    Code::InvalidValue.error(&error.message)
                } else {
                    error
                }
            });
        };
        let wanted = value.trim_end_matches('%').parse().ok().filter(|wanted| (0.0..=100.0).contains(wanted));
        let wanted: f64 = wanted.ok_or_else(|| {
            Code::InvalidValue
                .error(format!("an iOS slider goes from 0 to 100, so it cannot be {}", Quoted(value)))
        })?;
        let bounds = node.bounds;
        let x = |percent: f64| bounds.x + THUMB + (bounds.width - 2.0 * THUMB) * percent / 100.0;
        let detour = x(now) + if now < 50.0 { SLOP } else { -SLOP };
        let path = [x(now), detour, x(wanted)].map(|x| self.place(Point::new(x, at.y), deadline));
        self.play(hid::drag(&path.into_iter().collect::<Result<Vec<_>>>()?), deadline)
    }
}
