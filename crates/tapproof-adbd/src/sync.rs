//! The `sync:` service, as far as pushing a file needs it.

use std::io::{self, Read, Write};

use crate::{device::Shared, transport::Pipe};

pub fn serve(device: &Shared, Pipe { mut input, mut output }: Pipe) -> io::Result<()> {
    let (mut path, mut content) = (String::new(), Vec::new());
    loop {
        let mut header = [[0; 4]; 2];
        input.read_exact(header.as_flattened_mut())?;
        let [id, length] = header;
        // The number after DONE is a time, not a length.
        let mut body = vec![0; if &id == b"DONE" { 0 } else { u32::from_le_bytes(length) as usize }];
        input.read_exact(&mut body)?;
        match &id {
            b"STAT" => output.write_all(&[&b"STAT"[..], &[0; 12]].concat())?,
            b"SEND" => path = String::from_utf8_lossy(&body).rsplit_once(',').unwrap_or_default().0.into(),
            b"DATA" if body.len() <= 64 << 10 => content.extend(body),
            b"DONE" => {
                device.files.lock().insert(path.clone(), std::mem::take(&mut content));
                output.write_all(b"OKAY\0\0\0\0")?;
            }
            _ => return Ok(()),
        }
    }
}
