//! Whatever a device sends, the parsers return.

use std::io::Read;

use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

use crate::{
    adb::{listing, shell::Process},
    crashes::Incident,
    helper::wire::{self, Reply},
    logcat,
    properties::Properties,
    stock::dump,
    tree::{
        self,
        raw::{Display, Flags, Raw, Window, rect},
    },
    windows::Windows,
};

const SAMPLES: &[&str] = &[
    "<?xml version='1.0'?><hierarchy rotation=\"1\"><node class=\"a.ScrollView\" bounds=\"[0,0][90,90]\"><node text=\"é&#10;&amp;\" \
     clickable=\"true\" drawing-order=\"2\" bounds=\"[0,-5][90,40]\"/><node class=\"EditText\" hint=\"h\" bounds=\"[0,40][90,20]\"/></node></hierarchy>",
    "my phone   device usb:1-3 product:p model:M device:d transport_id:4\nZY no permissions (udev); see usb:1 transport_id:7\n",
    "[ro.serialno]: [3A1F]\n[ro.build.version.sdk]: [36]\n",
    "Physical size: 1080x2400\nOverride size: 720x1600\n",
    "\n  Window #0 Window{dc u0 InputMethod}:\n    mAttrs={ fl=#2000 }\n    mFrame=[0,63][1080,2400]\n    touchable region=SkRegion((0,1,2,3))\n    isVisible=true\n",
    " 1700000000.123   560  1201 I am_crash: [4321,0,dev.example,9,java.lang.Error,a, b,Main.kt,12,0]",
];

/// One of the samples, with some of its bytes replaced, inserted or cut off.
fn mutated(samples: Vec<&'static [u8]>) -> impl Strategy<Value = Vec<u8>> {
    let edit =
        (any::<Index>(), 0..3_usize, prop::collection::vec(prop_oneof![any::<u8>(), 0x20..0x60_u8], 0..4));
    (prop::sample::select(samples), prop::collection::vec(edit, 0..6), any::<Option<Index>>()).prop_map(
        |(sample, edits, cut)| {
            let mut bytes = sample.to_vec();
            for (at, removed, added) in edits {
                let at = at.index(bytes.len() + 1);
                bytes.splice(at..(at + removed).min(bytes.len()), added);
            }
            bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len() + 1)));
            bytes
        },
    )
}

fn raw() -> impl Strategy<Value = Raw> {
    let class = prop::sample::select(
        &["View", "Button", "EditText", "Switch", "Spinner", "ScrollView", "WebView", "ListView"][..],
    );
    let edge = prop_oneof![8 => -20..120, 1 => any::<i32>()];
    (0..6_u16, class, any::<u32>(), prop::array::uniform4(edge), "[a ,\n\u{e000}]{0,4}", 0..3).prop_map(
        |(depth, class, flags, edges, text, order)| {
            let flags = Flags::from_bits_truncate(flags);
            let text = if flags.contains(Flags::PASSWORD) && !flags.contains(Flags::SHOWING_HINT) {
                "hunter2".into()
            } else {
                text
            };
            Raw { depth, class: class.into(), flags, bounds: rect(edges), text, order, ..Raw::default() }
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn text_from_a_device_never_panics(bytes in prop_oneof![1 => any::<Vec<u8>>(), 5 => mutated(SAMPLES.iter().map(|text| text.as_bytes()).collect())]) {
        let text = String::from_utf8_lossy(&bytes);
        if let Err(error) = super::read_dump(&text, (90, 90)) {
            prop_assert_eq!(error.code, tapproof_protocol::Code::TreeUnreadable);
        }
        drop((dump::parse_size(&text), listing::parse(&text), Properties::parse(&text), Windows::parse(&text)));
        drop((logcat::parse(&text), Incident::parse(&text)));
    }

    #[test]
    fn a_damaged_stream_never_panics(bytes in prop_oneof![1 => any::<Vec<u8>>(), 5 => mutated(super::recordings::REPLIES.to_vec())]) {
        let mut output = Vec::new();
        let mut process = Process::new(&bytes[..]);
        prop_assert_eq!(process.read_to_end(&mut output).is_ok(), process.status.is_some());
        let mut stream = &bytes[..];
        let _ = wire::skip_to_marker(&mut stream, &mut Vec::new());
        while let Ok((_, reply)) = wire::read_reply(&mut stream) {
            if let Reply::Tree(display) = reply {
                drop(tree::interpret(&display));
            }
        }
    }

    #[test]
    fn any_tree_gives_a_well_formed_screen_without_passwords(nodes in prop::collection::vec(raw(), 1..30)) {
        let window = Window { kind: Window::APPLICATION, bounds: rect([0, 0, 100, 100]), nodes, ..Window::default() };
        let display = Display { width: 100, height: 100, awake: true, windows: vec![window], ..Display::default() };
        let screen = tree::interpret(&display).unwrap().screen;
        prop_assert!(screen.nodes().array_windows().all(|[a, b]| b.depth <= a.depth + 1));
        prop_assert!(screen.nodes().iter().all(|node| node.bounds.width >= 0.0 && node.bounds.height >= 0.0));
        let everything = format!("{screen:?}");
        prop_assert!(!everything.contains("hunter2"));
    }
}

/// A real shell must hand each word on unchanged, and `input text` must get the whole text.
#[cfg(unix)]
mod real_shell {
    use super::*;
    use crate::{adb::shell::quote, stock::typing};

    fn run(script: &str) -> String {
        String::from_utf8(tapproof_host::os::shell(script).output().unwrap().stdout).unwrap()
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn words_stay_data(word in "[-a'\"$`\\\\;&|<>(){}*?~#!= \n\té🥛]{0,12}") {
            prop_assert_eq!(run(&quote(&["printf", "%s", &word]).unwrap()), word);
        }

        #[test]
        fn typed_text_arrives_whole(text in "[%s%s '\"$\\\\;~\n]{0,150}") {
            let input = "input() { if [ \"$1\" = text ]; then printf '%s\\001' \"$2\"; else echo; fi; }; ";
            let typed = run(&(input.to_owned() + &typing(&text).unwrap().join(" && ")));
            prop_assert_eq!(typed.replace("%s", " ").replace('\u{1}', ""), text);
        }
    }
}
