//! The bytes that the Java helper read and wrote under Robolectric. Its `SessionTest` holds it to the same files.

use tapproof_screen::{Keyboard, Point, Screen};

use crate::{
    helper::{
        gesture,
        wire::{self, Reply, Request},
    },
    tree,
};

pub const REPLIES: [&[u8]; 2] = [
    include_bytes!("../../tests/recordings/replies-api26.bin"),
    include_bytes!("../../tests/recordings/replies-api37.bin"),
];

fn replies(mut bytes: &[u8]) -> Vec<Reply> {
    wire::skip_to_marker(&mut bytes, &mut Vec::new()).unwrap();
    let mut replies = Vec::new();
    while !bytes.is_empty() {
        let (id, reply) = wire::read_reply(&mut bytes).unwrap();
        assert_eq!(id, replies.len() as u64);
        replies.push(reply);
    }
    replies
}

fn screen(reply: &Reply) -> Screen {
    let Reply::Tree(display) = reply else { panic!("{reply:?}") };
    tree::interpret(display).unwrap().screen
}

#[test]
fn the_helper_was_given_what_we_send() {
    let screen = screen(&replies(REPLIES[0])[1]);
    let handle =
        |label: &str| screen.nodes().iter().find(|node| node.label == label).unwrap().handle.cast_signed();
    let requests = [
        Request::Tree,
        Request::SetText { handle: handle("Note"), text: "牛乳 🥛\n'two' é" },
        Request::SetProgress { handle: handle("Volume"), value: 40.0 },
        Request::Touch { steps: &gesture::press(Point::new(15.0, 25.0), 0, gesture::TAP_MS) },
        Request::Key { code: 4 },
        Request::Tree,
        Request::Picture { jpeg: false },
        Request::SetProgress { handle: handle("Volume"), value: 101.0 },
    ];
    let bytes: Vec<u8> = requests.iter().zip(1..).flat_map(|(request, id)| request.encode(id)).collect();
    assert_eq!(
        bytes.escape_ascii().to_string(),
        include_bytes!("../../tests/recordings/requests.bin").escape_ascii().to_string()
    );
}

#[test]
fn the_oldest_and_the_newest_android_give_the_same_screens() {
    let form = |note: &str, volume: u8| {
        format!(
            "textbox \"Note\"{note} focused\ntextbox \"Password\" value=•••• secure\nswitch \"Wi-Fi\" checked\n\
             slider \"Volume\" value=\"{volume}\"\nbutton \"Save \\\"\\u{{1}}?\" disabled\n"
        )
    };
    for bytes in REPLIES {
        let [
            Reply::Ready,
            before,
            Reply::Done,
            Reply::Done,
            Reply::Done,
            Reply::Done,
            after,
            Reply::Picture(png),
            Reply::Failed { code, .. },
        ] = &replies(bytes)[..]
        else {
            panic!("{:?}", replies(bytes))
        };
        let (before, after) = (screen(before), screen(after));
        assert_eq!(before.to_string(), form("", 0));
        assert_eq!(after.to_string(), form(" value=\"牛乳 🥛\\n'two' é\"", 40));
        assert_eq!(
            (after.app.as_deref(), after.keyboard, after.viewport.width),
            (Some("dev.example.form"), Keyboard::Shown, 320.0)
        );
        assert_eq!(image::load_from_memory(png).unwrap().into_rgb8()[(0, 0)].0, [0, 0, 255]);
        assert_eq!(code, "out_of_range");
    }
}
