//! What each gRPC call does to the sample phone.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat};
use prost::Message;
use tapproof_ios::wire::{
    ActionRequest, App, AppsResponse, Control, DescribeResponse, Description, Dimensions, Empty, Event,
    HidEvent, InfoRequest, InfoResponse, Press, ScreenshotRequest, ScreenshotResponse,
};
use tapproof_protocol::{Deadline, Key};
use tapproof_sample::{APP_ID, HEIGHT, Phone, WIDTH};
use tapproof_screen::{Keyboard, Point, Role};
use tapproof_surface::{Driver, Input, TouchPhase};
use tonic::Status;

use crate::{Call, Fault, SCALE, State, UDID, tree};

/// Made once the state is unlocked, since drawing is slow.
type Reply = Box<dyn FnOnce() -> Vec<u8> + Send>;

fn reply(message: impl Message + 'static) -> Reply {
    Box::new(move || message.encode_to_vec())
}

fn decode<M: Message + Default>(bytes: &[u8]) -> Result<M, Status> {
    M::decode(bytes).map_err(|error| Status::invalid_argument(error.to_string()))
}

impl State {
    /// `None` is no answer, ever.
    pub(crate) fn answer(&mut self, call: Call) -> Result<Option<Reply>, Status> {
        self.calls.push(call.clone());
        let Call { method, messages } = call;
        if self.has(Fault::Hangs) {
            return Ok(None);
        } else if !self.booted {
            return Err(Status::internal(format!("Cannot run commands against {UDID} as it is not booted")));
        }
        let request = messages.first().map_or(&[][..], Vec::as_slice);
        let pid = self.process();
        Ok(Some(match method.as_str() {
            "connect" => reply(Empty {}),
            "describe" => {
                let screen =
                    Dimensions { density: SCALE, width_points: WIDTH as u64, height_points: HEIGHT as u64 };
                let (udid, state, target_type) = (UDID.into(), "Booted".into(), "simulator".into());
                reply(DescribeResponse {
                    target: Some(Description { udid, screen: Some(screen), state, target_type }),
                })
            }
            "list_apps" => {
                let apps = [("com.apple.Preferences", "Settings", 0), (APP_ID, "Pocket", pid.unwrap_or(0))];
                let apps = apps.map(|(bundle, name, pid)| App {
                    bundle_id: bundle.into(),
                    name: name.into(),
                    state: if pid == 0 { 0 } else { 2 },
                    pid,
                });
                reply(AppsResponse { apps: apps.into() })
            }
            "accessibility_info" => {
                reply(InfoResponse { json: self.read(&decode::<InfoRequest>(request)?)? })
            }
            "accessibility_action" => reply(self.write(decode(request)?)?),
            "screenshot" => {
                let (phone, request) = (self.phone.clone(), decode(request)?);
                Box::new(move || screenshot(&phone, request).encode_to_vec())
            }
            "hid" => {
                let events =
                    messages.iter().map(|event| decode(event)).collect::<Result<Vec<HidEvent>, _>>()?;
                if self.spend(Fault::TurnsOnInput) {
                    self.play(&events[..1]);
                    return Err(Status::internal("Simulator display changed during the operation"));
                }
                if self.spend(Fault::CutOnInput) {
                    self.play(&events[..1]);
                    self.cut_connections();
                    return Ok(None);
                }
                self.play(&events);
                if self.spend(Fault::ShutsDownOnInput) {
                    self.shut_down();
                    return Ok(None);
                } else if self.spend(Fault::DiesOnInput) {
                    self.kill_runtime();
                    return Ok(None);
                }
                reply(Empty {})
            }
            _ => return Err(Status::unimplemented(method)),
        }))
    }

    /// Writes to whatever is at the point.
    fn write(&self, request: ActionRequest) -> Result<Empty, Status> {
        let (Some(at), Some(write)) = (request.point, request.set_value) else {
            return Err(Status::invalid_argument("An action and a target are required"));
        };
        let (at, screen) = (Point::new(at.x, at.y), self.phone.screen());
        let written = match tree::hit(&screen, at).map(|node| node.role) {
            _ if self.has(Fault::IgnoresWrites) => Ok(()),
            Some(Role::Textbox) => self.phone.set_text(at, &write.value),
            _ => self.phone.set_value(at, &write.value),
        };
        written
            .map_err(|error| Status::internal(format!("The axbridge guest refused the write: {error}")))?;
        Ok(Empty {})
    }

    /// Pauses are counted and not slept, so that a loaded machine turns no tap into a long press.
    fn play(&mut self, events: &[HidEvent]) {
        let (mut resting, mut held, mut modifiers) = (None, 0.0, Vec::new());
        for event in events.iter().filter_map(|event| event.event) {
            let (control, up) = match event {
                Event::Delay(delay) => {
                    held += delay.seconds;
                    continue;
                }
                Event::Press(Press { action, up }) => (action.and_then(|action| action.control), up),
            };
            match control {
                Some(Control::Touch(touch)) => {
                    let at = touch.point.map_or_default(|at| Point::new(at.x, at.y));
                    match (resting.take(), up) {
                        (Some(down), true) => self.tap(down, held >= 0.5),
                        (None, false) if !self.finger_down => (resting, held) = (Some(at), 0.0),
                        (down, _) => {
                            if let Some(down) = down {
                                self.send(Input::Touch(TouchPhase::Down, down));
                            }
                            self.send(Input::Touch(if up { TouchPhase::Up } else { TouchPhase::Move }, at));
                        }
                    }
                    self.finger_down = !up;
                }
                Some(Control::Key(key)) if key.keycode >= 224 && up => {
                    modifiers.retain(|held| *held != key.keycode);
                }
                Some(Control::Key(key)) if key.keycode >= 224 => modifiers.push(key.keycode),
                Some(Control::Key(key)) if !up => self.key(key.keycode, &modifiers),
                Some(Control::Button(button)) if !up => self.button(button.button),
                _ => {}
            }
        }
        if let Some(down) = resting {
            self.send(Input::Touch(TouchPhase::Down, down));
        }
    }

    fn send(&self, input: Input<'_>) {
        let _ = self.phone.send(&input, Deadline::after_ms(1000));
    }

    /// Only the knob at the end of a switch's row responds.
    fn tap(&self, at: Point, long: bool) {
        let screen = self.phone.screen();
        if !tree::hit(&screen, at)
            .is_some_and(|node| node.role == Role::Switch && at.x < node.bounds.right() - 63.0)
        {
            self.send(if long { Input::LongPress(at) } else { Input::Tap(at) });
        }
    }

    fn button(&self, button: i32) {
        let screen = self.phone.screen();
        match (button, screen.focused()) {
            (1, _) => self.send(Input::Key(Key::Home)),
            // EJECT toggles the keyboard of the field being edited.
            (8, Some(_)) if screen.keyboard == Keyboard::Shown => self.send(Input::HideKeyboard),
            (8, Some(field)) => self.send(Input::Tap(screen.nodes()[field].bounds.center())),
            _ => {}
        }
    }

    fn key(&self, code: u64, modifiers: &[u64]) {
        const SYMBOLS: &str = "1!2@3#4$5%6^7&8*9(0)            -_=+[{]}\\|  ;:'\"`~,<.>/?";
        let (shift, code) = (modifiers.contains(&225), code as u8);
        let typed = match code {
            // Select-all is only ever followed by a deletion, so it deletes.
            4 if modifiers.contains(&227) => {
                return (0..200).for_each(|_| self.send(Input::Key(Key::Delete)));
            }
            4..=29 => Some(char::from(code - 4 + if shift { b'A' } else { b'a' })),
            40 => Some('\n'),
            41 => return self.send(Input::Key(Key::Escape)),
            42 => return self.send(Input::Key(Key::Delete)),
            43 => return self.send(Input::Key(Key::Tab)),
            44 => Some(' '),
            30..=39 => SYMBOLS.chars().nth(usize::from(code - 30) * 2 + usize::from(shift)),
            45..=56 => SYMBOLS.chars().nth(usize::from(code - 45) * 2 + 32 + usize::from(shift)),
            _ => None,
        };
        if let Some(typed) = typed {
            self.send(Input::Type(&typed.to_string()));
        }
    }
}

fn screenshot(phone: &Phone, request: ScreenshotRequest) -> ScreenshotResponse {
    let scale = if request.scale_factor > 0.0 { SCALE * request.scale_factor } else { SCALE };
    if request.format == 0 {
        return ScreenshotResponse { image: phone.png(scale), format: "png".into() };
    }
    let mut image = Vec::new();
    let pixels = DynamicImage::from(phone.pixels(scale));
    pixels.write_to(Cursor::new(&mut image), ImageFormat::Jpeg).expect("a picture encodes");
    ScreenshotResponse { image, format: "jpeg".into() }
}
