//! idb's own client works against the test server, and sends the same bytes as the driver.

use std::{collections::BTreeSet, process::Command, sync::Arc};

use serde_json::Value;
use tapproof_ios_stand_in::{Call, UDID};
use tapproof_protocol::Key;
use tapproof_sample::APP_ID;
use tapproof_screen::Point;
use tapproof_surface::Input;
use tapproof_testkit::eventually;

use crate::{Rig, deadline};

/// Runs `idb` against the test server. Gives its output, and its call after the opening `connect`.
fn idb(rig: &Rig, arguments: &str) -> (String, Call) {
    let program = std::env::var("TAPPROOF_TEST_IDB").unwrap_or_else(|_| "idb".into());
    let socket = rig.mac.state().sockets[0].clone();
    let mut command = Command::new(program);
    command.current_dir(rig.mac.folder()).arg("--companion").arg(socket).args(arguments.split(' '));
    let output = command.output().expect("idb runs; install fb-idb, or name it in TAPPROOF_TEST_IDB");
    assert!(output.status.success(), "idb {arguments}: {}", String::from_utf8_lossy(&output.stderr));
    (String::from_utf8(output.stdout).unwrap(), rig.mac.state().calls.pop().unwrap())
}

/// idb's client leaves no pause between keys.
fn without_pauses(mut call: Call) -> Call {
    call.messages.retain(|message| message[0] != 0x1a);
    call
}

#[test]
#[ignore = "needs fb-idb"]
fn idbs_client_operates_the_test_server() {
    let rig = Rig::on("lab", &[]);
    let described: Value = serde_json::from_str(&idb(&rig, "describe --json").0).unwrap();
    assert_eq!((&described["udid"], &described["state"]), (&UDID.into(), &"Booted".into()));
    let size = &described["screen_dimensions"];
    assert_eq!(
        (&size["density"], &size["width_points"], &size["height_points"]),
        (&3.0.into(), &390.into(), &844.into())
    );

    let apps = idb(&rig, "list-apps --fetch-process-state --json").0;
    let app: Value = serde_json::from_str(apps.lines().find(|line| line.contains(APP_ID)).unwrap()).unwrap();
    let count = rig
        .mac
        .state()
        .phone
        .screen()
        .nodes()
        .iter()
        .find(|node| node.label == "Count")
        .unwrap()
        .bounds
        .center();
    idb(&rig, &format!("ui tap {:.0} {:.0}", count.x, count.y));
    let tree = idb(&rig, "ui describe-all --api axbridge --format complete").0;
    assert!(tree.contains("Taps: 1"), "{tree}");
    assert_eq!(serde_json::from_str::<Value>(&tree).unwrap()["elements"][0]["pid"].to_string(), app["pid"]);

    idb(&rig, "screenshot shot.png");
    assert_eq!(image::image_dimensions(rig.mac.folder().join("shot.png")).unwrap(), (1170, 2532));
}

#[test]
#[ignore = "needs fb-idb"]
fn each_of_our_requests_is_one_that_idbs_client_sends() {
    let rig = Rig::on("lab/fields", &[]);
    let driver = &rig.connection.driver;
    let screen = driver.read(deadline()).unwrap();
    let name = screen.nodes().iter().find(|node| node.label == "Name").unwrap();
    let Point { x, y } = name.bounds.center();
    assert!(x.fract() == 0.0 && y.fract() == 0.0, "idb takes whole numbers, not {x},{y}");
    driver.aim(&screen, name, deadline()).unwrap();
    let (at, blank) = (Point::new(x, y), Point::new(5.0, 20.0));
    let inputs = [
        Input::SetText { node: name, at, text: "é" },
        Input::SetText { node: name, at, text: "" },
        Input::Type("aZ?"),
    ];
    let keys = [Key::Enter, Key::Delete, Key::VolumeUp, Key::VolumeDown, Key::Home].map(Input::Key);
    for input in inputs
        .iter()
        .chain(&[Input::LongPress(blank), Input::DoubleTap(blank), Input::HideKeyboard])
        .chain(&keys)
    {
        driver.send(input, deadline()).unwrap();
    }
    assert_eq!(driver.crash(deadline()), Ok(None));
    driver.screenshot(deadline()).unwrap();
    let mirror = driver.mirror(Arc::new(drop)).unwrap();
    eventually("a frame", || rig.calls("screenshot") > 1);
    drop(mirror);
    let ours = rig.mac.state().calls.clone();

    let rig = Rig::on("lab/fields", &[]);
    let mut compared = BTreeSet::new();
    for arguments in [
        "describe",
        "list-apps --fetch-process-state",
        "ui describe-all --api axbridge --format complete",
        &format!("ui describe-point --api axbridge --format complete {x} {y}"),
        &format!("ui describe-point --api ax --format complete --key placeholder --key frame {x} {y}"),
        &format!("ui tap --duration 0.05 {x} {y}"),
        &format!("ui set-value --api axbridge --value é {x} {y}"),
        &format!("ui set-value --api axbridge --value= {x} {y}"),
        "ui text aZ?",
        "ui tap --duration 0.8 5 20",
        "ui multi-tap --duration 0.05 5 20",
        "ui button EJECT",
        "ui key 40",
        "ui key 42",
        "ui button VOLUME_UP",
        "ui button VOLUME_DOWN",
        "ui button HOME",
        "screenshot shot.png",
        "screenshot --format jpeg --compression-quality 0.7 --scale-factor 0.5 shot.jpg",
    ] {
        let theirs = idb(&rig, arguments).1;
        let typed = |call: &Call| {
            arguments.starts_with("ui text") && call.method == "hid" && without_pauses(call.clone()) == theirs
        };
        assert!(
            ours.iter().any(|call| *call == theirs || typed(call)),
            "we never sent that of `idb {arguments}`: {theirs:02x?}"
        );
        compared.insert(theirs.method);
    }
    assert_eq!(compared, ours.into_iter().map(|call| call.method).collect());
}
