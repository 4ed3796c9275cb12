//! The packets between the adb server and a device, and the streams that they carry.

use std::{
    collections::{HashMap, VecDeque},
    io::{self, BufReader, ErrorKind, Read, Write},
    net::TcpStream,
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    thread,
    time::Duration,
};

use parking_lot::Mutex;
use tapproof_protocol::Cancel;

use crate::{Fault, Model, device::Shared, peer, shell, sync};

const VERSION: u32 = 0x0100_0001;
const MAX_DATA: u32 = 256 << 10;
const AUTH_TOKEN: u32 = 1;
const AUTH_SIGNATURE: u32 = 2;

#[derive(Clone)]
struct Cable(Arc<Mutex<TcpStream>>);

impl Cable {
    fn send(&self, command: [u8; 4], first: u32, second: u32, payload: &[u8]) -> io::Result<()> {
        let command = u32::from_le_bytes(command);
        let header = [command, first, second, payload.len() as u32, 0, !command].map(u32::to_le_bytes);
        self.0.lock().write_all(&[header.as_flattened(), payload].concat())
    }
}

/// The device's end of one stream.
pub struct Pipe {
    pub input: Inbound,
    pub output: Outbound,
}

pub struct Inbound {
    packets: Receiver<Vec<u8>>,
    buffer: VecDeque<u8>,
}

pub struct Outbound {
    device: Arc<Shared>,
    cable: Cable,
    ids: (u32, u32),
    acknowledgements: Receiver<()>,
    /// Raised when the host has closed the stream.
    pub closed: Cancel,
}

impl Read for Inbound {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.buffer.is_empty() {
            self.buffer = self.packets.recv().unwrap_or_default().into();
        }
        self.buffer.read(buffer)
    }
}

impl Write for Outbound {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        while self.device.has(&Fault::Stalled) && !self.closed.is_raised() {
            thread::sleep(Duration::from_millis(20));
        }
        let packet = &bytes[..bytes.len().min(MAX_DATA as usize)];
        self.cable.send(*b"WRTE", self.ids.0, self.ids.1, packet)?;
        self.acknowledgements.recv().map_err(|_| ErrorKind::BrokenPipe)?;
        Ok(packet.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Outbound {
    fn drop(&mut self) {
        let _ = self.cable.send(*b"CLSE", self.ids.0, self.ids.1, &[]);
    }
}

/// The transport's end of a stream. Dropping it closes the stream.
struct Open {
    packets: Sender<Vec<u8>>,
    acknowledgements: Sender<()>,
    closed: Cancel,
}

impl Drop for Open {
    fn drop(&mut self) {
        self.closed.raise();
    }
}

pub fn serve(device: &Arc<Shared>, socket: TcpStream) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let cable = Cable(Arc::new(Mutex::new(socket.try_clone()?)));
    let mut socket = BufReader::new(socket);
    let mut streams: HashMap<u32, Open> = HashMap::new();
    for own in 1.. {
        let mut header = [[0; 4]; 6];
        socket.read_exact(header.as_flattened_mut())?;
        let [_, theirs, ours, length, ..] = header.map(u32::from_le_bytes);
        let mut payload = vec![0; length as usize];
        socket.read_exact(&mut payload)?;
        match &header[0] {
            b"CNXN" if *device.model.lock() == Model::Unauthorized => {
                cable.send(*b"AUTH", AUTH_TOKEN, 0, &[7; 20])?;
            }
            // After the server's public key, a phone waits for its owner.
            b"AUTH" if theirs == AUTH_SIGNATURE => cable.send(*b"AUTH", AUTH_TOKEN, 0, &[8; 20])?,
            b"CNXN" => {
                let banner = "device::ro.product.name=pocket;ro.product.model=Test Device;ro.product.device=test;features=shell_v2,cmd";
                cable.send(*b"CNXN", VERSION, MAX_DATA, banner.as_bytes())?;
            }
            b"OPEN" => {
                let service = String::from_utf8_lossy(&payload).trim_end_matches('\0').to_owned();
                device.note(format!("open {service}"));
                if ["shell", "exec:", "sync:", "tcp:"].iter().any(|known| service.starts_with(known)) {
                    cable.send(*b"OKAY", own, theirs, &[])?;
                    streams.insert(own, open(device, &cable, (own, theirs), service));
                } else {
                    cable.send(*b"CLSE", 0, theirs, &[])?;
                }
            }
            b"WRTE" if let Some(stream) = streams.get(&ours) => {
                cable.send(*b"OKAY", ours, theirs, &[])?;
                let _ = stream.packets.send(payload);
            }
            b"OKAY" if let Some(stream) = streams.get(&ours) => _ = stream.acknowledgements.send(()),
            b"CLSE" => drop(streams.remove(&ours)),
            _ => {}
        }
    }
    Ok(())
}

fn open(device: &Arc<Shared>, cable: &Cable, ids: (u32, u32), service: String) -> Open {
    let ((packets, received), (acknowledgements, acknowledged)) = (mpsc::channel(), mpsc::channel());
    let (device, closed) = (Arc::clone(device), Cancel::default());
    let output = Outbound {
        device: Arc::clone(&device),
        cable: cable.clone(),
        ids,
        acknowledgements: acknowledged,
        closed: closed.clone(),
    };
    let pipe = Pipe { input: Inbound { packets: received, buffer: VecDeque::new() }, output };
    thread::spawn(move || match service.split_once(':') {
        Some(("sync", _)) => sync::serve(&device, pipe),
        Some(("tcp", _)) => peer::serve(&device, pipe),
        _ => shell::serve(&device, &service, pipe),
    });
    Open { packets, acknowledgements, closed }
}
