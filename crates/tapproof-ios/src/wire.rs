//! The part of `idb.CompanionService` that tapproof speaks, as of idb 1.7.7. Written out by hand
//! so that building needs no `protoc`; tests hold these bytes to those of idb's own client.

use prost::{Message, Oneof};

/// `format`: one document with the screen's size beside the elements.
pub const FORMAT_COMPLETE: i32 = 2;
/// `backend`: the Mac's own reader. It is flat, and blind to bars and web content.
pub const BACKEND_AX: i32 = 1;
/// `backend`: a reader that stays running inside the Simulator.
pub const BACKEND_BRIDGE: i32 = 3;
pub const BUTTON_HOME: i32 = 1;
pub const BUTTON_VOLUME_UP: i32 = 6;
pub const BUTTON_VOLUME_DOWN: i32 = 7;
/// Toggles the software keyboard.
pub const BUTTON_EJECT: i32 = 8;
pub const IMAGE_JPEG: i32 = 1;
pub const APP_RUNNING: i32 = 2;

#[derive(Clone, Copy, PartialEq, Message)]
pub struct Empty {}

#[derive(Clone, Copy, PartialEq, Message)]
pub struct Point {
    #[prost(double, tag = "1")]
    pub x: f64,
    #[prost(double, tag = "2")]
    pub y: f64,
}

#[derive(Clone, PartialEq, Message)]
pub struct DescribeResponse {
    #[prost(message, optional, tag = "1")]
    pub target: Option<Description>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Description {
    #[prost(string, tag = "1")]
    pub udid: String,
    #[prost(message, optional, tag = "3")]
    pub screen: Option<Dimensions>,
    #[prost(string, tag = "4")]
    pub state: String,
    #[prost(string, tag = "5")]
    pub target_type: String,
}

/// Always those of the upright device.
#[derive(Clone, Copy, PartialEq, Message)]
pub struct Dimensions {
    #[prost(double, tag = "3")]
    pub density: f64,
    #[prost(uint64, tag = "4")]
    pub width_points: u64,
    #[prost(uint64, tag = "5")]
    pub height_points: u64,
}

#[derive(Clone, PartialEq, Message)]
pub struct InfoRequest {
    /// Absent for the whole of the front app.
    #[prost(message, optional, tag = "2")]
    pub point: Option<Point>,
    #[prost(int32, tag = "3")]
    pub format: i32,
    #[prost(string, repeated, tag = "7")]
    pub keys: Vec<String>,
    #[prost(int32, tag = "8")]
    pub backend: i32,
}

impl InfoRequest {
    pub fn tree(backend: i32) -> Self {
        Self { point: None, format: FORMAT_COMPLETE, keys: Vec::new(), backend }
    }

    /// Only the `ax` backend knows placeholders.
    pub fn placeholder(at: Point) -> Self {
        Self { point: Some(at), keys: vec!["placeholder".into(), "frame".into()], ..Self::tree(BACKEND_AX) }
    }
}

#[derive(Clone, PartialEq, Message)]
pub struct InfoResponse {
    #[prost(string, tag = "1")]
    pub json: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct ActionRequest {
    #[prost(message, optional, tag = "2")]
    pub point: Option<Point>,
    #[prost(message, optional, tag = "7")]
    pub set_value: Option<SetValue>,
    #[prost(int32, tag = "11")]
    pub backend: i32,
}

impl ActionRequest {
    pub fn set_value(at: Point, value: &str, backend: i32) -> Self {
        Self { point: Some(at), set_value: Some(SetValue { value: value.into() }), backend }
    }
}

#[derive(Clone, PartialEq, Message)]
pub struct SetValue {
    #[prost(string, tag = "1")]
    pub value: String,
}

#[derive(Clone, Copy, PartialEq, Message)]
pub struct HidEvent {
    #[prost(oneof = "Event", tags = "1, 3")]
    pub event: Option<Event>,
}

#[derive(Clone, Copy, PartialEq, Oneof)]
pub enum Event {
    #[prost(message, tag = "1")]
    Press(Press),
    #[prost(message, tag = "3")]
    Delay(Delay),
}

#[derive(Clone, Copy, PartialEq, Message)]
pub struct Press {
    #[prost(message, optional, tag = "1")]
    pub action: Option<PressAction>,
    /// An enum upstream, whose only members are DOWN (0) and UP (1).
    #[prost(bool, tag = "2")]
    pub up: bool,
}

#[derive(Clone, Copy, PartialEq, Message)]
pub struct PressAction {
    #[prost(oneof = "Control", tags = "1, 2, 3")]
    pub control: Option<Control>,
}

#[derive(Clone, Copy, PartialEq, Oneof)]
pub enum Control {
    #[prost(message, tag = "1")]
    Touch(Touch),
    #[prost(message, tag = "2")]
    Button(Button),
    #[prost(message, tag = "3")]
    Key(Key),
}

#[derive(Clone, Copy, PartialEq, Message)]
pub struct Touch {
    #[prost(message, optional, tag = "1")]
    pub point: Option<Point>,
}

#[derive(Clone, Copy, PartialEq, Message)]
pub struct Button {
    #[prost(int32, tag = "1")]
    pub button: i32,
}

#[derive(Clone, Copy, PartialEq, Message)]
pub struct Key {
    #[prost(uint64, tag = "1")]
    pub keycode: u64,
}

#[derive(Clone, Copy, PartialEq, Message)]
pub struct Delay {
    #[prost(double, tag = "1")]
    pub seconds: f64,
}

/// The default asks for a PNG at full size.
#[derive(Clone, Copy, PartialEq, Message)]
pub struct ScreenshotRequest {
    #[prost(int32, tag = "1")]
    pub format: i32,
    #[prost(double, tag = "2")]
    pub quality: f64,
    #[prost(double, tag = "4")]
    pub scale_factor: f64,
}

impl ScreenshotRequest {
    /// A frame for the mirror.
    pub const FRAME: Self = Self { format: IMAGE_JPEG, quality: 0.7, scale_factor: 0.5 };
}

#[derive(Clone, PartialEq, Message)]
pub struct ScreenshotResponse {
    #[prost(bytes = "vec", tag = "1")]
    pub image: Vec<u8>,
    #[prost(string, tag = "2")]
    pub format: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct AppsResponse {
    #[prost(message, repeated, tag = "1")]
    pub apps: Vec<App>,
}

#[derive(Clone, PartialEq, Message)]
pub struct App {
    #[prost(string, tag = "1")]
    pub bundle_id: String,
    #[prost(string, tag = "2")]
    pub name: String,
    #[prost(int32, tag = "5")]
    pub state: i32,
    #[prost(uint64, tag = "7")]
    pub pid: u64,
}
