//! Landscape, where touches take the tree's coordinates but pictures come upright to the device.

use image::imageops::{rotate90, rotate270};
use prost::Message;
use serde_json::{Value, json};
use tapproof_ios::wire::{Control, Event, HidEvent};
use tapproof_protocol::Code;
use tapproof_screen::CoordinateSpace;

use crate::{Rig, deadline};

fn showing(width: u32, height: u32, display: &Value) -> Rig {
    let rig = Rig::on("lab", &[]);
    let corner = json!({"x": width - 60, "y": height - 50, "width": 40, "height": 40});
    let root = json!({
        "type": "Other", "label": "Pocket", "pid": 7001, "frame": {"x": 0, "y": 0, "width": width, "height": height},
        "children": [{"type": "Button", "label": "Corner", "frame": corner}],
    });
    let screen = json!({"width": width, "height": height, "display": display});
    rig.mac.state().canned_tree =
        Some(json!({"backend": "axbridge", "screen": screen, "elements": [root]}).to_string());
    rig
}

#[test]
fn touches_are_not_turned_on_a_phone_or_an_ipad() {
    for (width, height, scale) in [(844, 390, 3.0), (1376, 1032, 2.0)] {
        let rig = showing(width, height, &json!({"rotation": 90, "scale": scale}));
        let viewport = rig.connection.driver.read(deadline()).unwrap().viewport;
        assert_eq!((viewport.width, viewport.screenshot_scale), (f64::from(width), scale));
        assert_eq!(viewport.coordinate_space, CoordinateSpace::Points);
        rig.step("tap --label Corner");
        let down =
            rig.mac.state().calls.iter().rfind(|call| call.method == "hid").unwrap().messages[0].clone();
        let Some(Event::Press(press)) = HidEvent::decode(&*down).unwrap().event else { panic!("no press") };
        let Some(Control::Touch(touch)) = press.action.unwrap().control else { panic!("no touch") };
        assert_eq!(touch.point.map(|at| (at.x, at.y)), Some((f64::from(width - 40), f64::from(height - 30))));
    }
}

#[test]
fn screenshots_are_turned_clockwise_by_the_displays_rotation() {
    for rotation in [90, 270] {
        let rig = showing(844, 390, &json!({"rotation": rotation, "scale": 3}));
        let taken =
            image::load_from_memory(&rig.connection.driver.screenshot(deadline()).unwrap().bytes).unwrap();
        let portrait = image::load_from_memory(&rig.mac.state().phone.png(3.0)).unwrap().into_rgba8();
        assert_eq!((taken.width(), taken.height()), (2532, 1170));
        assert!(
            taken.into_rgba8() == if rotation == 90 { rotate90(&portrait) } else { rotate270(&portrait) }
        );
    }
}

#[test]
fn a_runtime_that_does_not_tell_the_rotation_is_not_trusted_in_landscape() {
    let rig = showing(844, 390, &Value::Null);
    let before = rig.calls("hid");
    assert!(rig.refused("tap --label Corner", Code::Unsupported).next_action.contains("brew upgrade"));
    assert_eq!(rig.calls("hid"), before);
    assert_eq!(rig.connection.driver.screenshot(deadline()).unwrap_err().code, Code::Unsupported);
}
