//! The helper's frames: two big-endian lengths, a JSON object and a blob. Its side is `Wire.java`.

use std::io::{self, BufRead, ErrorKind, Read};

use serde::{Deserialize, Serialize};

use crate::tree::raw::Display;

/// Ends whatever the runtime printed before the helper got to speak.
const MARKER: &[u8] = b"\0tapproof-helper 1\0";
const MAX_NOISE: usize = 64 << 10;
const MAX_PART: u32 = 128 << 20;

/// A `MotionEvent` action, a position, and the milliseconds from the gesture's start.
pub type Step = (u8, f64, f64, u32);

#[derive(Debug, Serialize)]
#[serde(tag = "op", rename_all = "camelCase")]
pub enum Request<'a> {
    Tree,
    Picture { jpeg: bool },
    Touch { steps: &'a [Step] },
    Key { code: u16 },
    Type { text: &'a str },
    SetText { handle: i64, text: &'a str },
    SetProgress { handle: i64, value: f32 },
}

impl Request<'_> {
    pub fn encode(&self, id: u64) -> Vec<u8> {
        #[derive(Serialize)]
        struct Numbered<'a> {
            id: u64,
            #[serde(flatten)]
            request: &'a Request<'a>,
        }
        let text = serde_json::to_vec(&Numbered { id, request: self }).expect("a request is plain data");
        [&(text.len() as u32).to_be_bytes()[..], &[0; 4], &text].concat()
    }
}

#[derive(Debug)]
pub enum Reply {
    Ready,
    /// The screen has changed since the last read began.
    Changed,
    Done,
    Tree(Display),
    Picture(Vec<u8>),
    Failed {
        code: String,
        message: String,
    },
}

/// Reads up to the end of the marker. What came before it, or in its place, is left in `noise`.
pub fn skip_to_marker(stream: &mut impl BufRead, noise: &mut Vec<u8>) -> io::Result<()> {
    while !noise.ends_with(MARKER) {
        if (&mut *stream).take((MAX_NOISE - noise.len()) as u64).read_until(0, noise)? == 0 {
            return Err(ErrorKind::UnexpectedEof.into());
        }
    }
    noise.truncate(noise.len() - MARKER.len());
    Ok(())
}

/// The next reply, with the id of the request that it answers, or 0.
pub fn read_reply(stream: &mut impl Read) -> io::Result<(u64, Reply)> {
    #[derive(Deserialize)]
    struct Head {
        r#type: String,
        id: u64,
        #[serde(default)]
        code: String,
        #[serde(default)]
        message: String,
    }
    let garbled = || io::Error::new(ErrorKind::InvalidData, "a garbled frame");
    let mut lengths = [[0; 4]; 2];
    stream.read_exact(lengths.as_flattened_mut())?;
    let mut parts = [Vec::new(), Vec::new()];
    for (part, length) in parts.iter_mut().zip(lengths.map(u32::from_be_bytes)) {
        if length > MAX_PART {
            return Err(garbled());
        }
        if (&mut *stream).take(length.into()).read_to_end(part)? < length as usize {
            return Err(ErrorKind::UnexpectedEof.into());
        }
    }
    let [text, blob] = parts;
    let Head { r#type, id, code, message } = serde_json::from_slice(&text).map_err(|_| garbled())?;
    let reply = match &*r#type {
        "ready" => Reply::Ready,
        "changed" => Reply::Changed,
        "done" => Reply::Done,
        "tree" => Reply::Tree(serde_json::from_slice(&text).map_err(|_| garbled())?),
        "picture" => Reply::Picture(blob),
        "failed" => Reply::Failed { code, message },
        _ => return Err(garbled()),
    };
    Ok((id, reply))
}
