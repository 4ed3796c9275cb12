//! Frames on the daemon's socket: a kind, a little-endian length, and that many bytes.

use std::io::{self, Read, Write};

/// The longest frame that is read.
pub const MAX_FRAME: usize = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    /// An [`crate::Envelope`] as JSON.
    Request,
    /// The answer, in the format asked for.
    Done,
    /// An [`crate::Error`] as JSON.
    Failed,
    /// The daemon is at work on the request. Without these, a client takes it to have hung.
    Working,
    /// The daemon is leaving and has done nothing. Ask its successor.
    Leaving,
}

pub fn write(stream: &mut impl Write, kind: Kind, payload: &[u8]) -> io::Result<()> {
    if payload.len() > MAX_FRAME {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    stream.write_all(&[&[kind as u8][..], &(payload.len() as u32).to_le_bytes(), payload].concat())
}

pub fn read(stream: &mut impl Read) -> io::Result<(Kind, Vec<u8>)> {
    let mut header = [0; 5];
    stream.read_exact(&mut header)?;
    let [kind, length @ ..] = header;
    let kinds = [Kind::Request, Kind::Done, Kind::Failed, Kind::Working, Kind::Leaving];
    let length = u32::from_le_bytes(length) as usize;
    let kind =
        kinds.get(usize::from(kind)).filter(|_| length <= MAX_FRAME).ok_or(io::ErrorKind::InvalidData)?;
    let mut payload = vec![0; length];
    stream.read_exact(&mut payload)?;
    Ok((*kind, payload))
}
