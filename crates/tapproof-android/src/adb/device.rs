//! One device behind the server: its shell, its files, and whether it is still there.

use std::{
    io::{self, BufReader, Read, Write},
    sync::{Arc, OnceLock},
    thread,
};

use tapproof_protocol::{Code, Deadline, Error, Result};

use super::{
    Hangup, Listed, Server, State, Stream, listing,
    shell::{self, Output, Process},
    stream::{drain, lost},
};

#[derive(Clone, Debug)]
pub struct Device {
    server: Server,
    pub serial: String,
    transport: u64,
    /// Set for good once the device has left. What comes back at its address may be another one.
    gone: Arc<OnceLock<Error>>,
}

impl Device {
    pub fn new(server: &Server, listed: &Listed) -> Self {
        Self {
            server: server.clone(),
            serial: listed.serial.clone(),
            transport: listed.transport,
            gone: Arc::default(),
        }
    }

    /// Follows the server's list until the guard is dropped, so that [`Self::present`] needs no I/O.
    pub fn follow(&self, deadline: Deadline) -> Result<Hangup> {
        let stream = self.server.open("host:track-devices-l", deadline)?;
        let (device, mut lists) = (self.clone(), stream.listener());
        thread::spawn(move || {
            let error = loop {
                let Ok(list) = lists.text() else {
                    break Code::TargetOffline.error("the adb server has stopped");
                };
                match listing::parse(&list).into_iter().find(|listed| listed.transport == device.transport) {
                    Some(Listed { state: State::Ready, .. }) => {}
                    _ => break Code::TargetOffline.error(format!("{} has been disconnected", device.serial)),
                }
            };
            let _ = device.gone.set(error);
        });
        Ok(Hangup(stream))
    }

    pub fn present(&self) -> Result<()> {
        self.gone.get().cloned().map_or(Ok(()), Err)
    }

    /// The server matches serials loosely, and numbers its connections anew when it restarts. So a service is
    /// asked for only once the serial has led to the very connection that was listed.
    pub fn open(&self, service: &str, deadline: Deadline) -> Result<Stream> {
        self.present()?;
        let mut stream = self.server.open(&format!("host:tport:serial:{}", self.serial), deadline)?;
        if u64::from_le_bytes(stream.array()?) != self.transport {
            return Err(Code::TargetOffline.error(format!("{} has been disconnected", self.serial)));
        }
        stream.request(service)?;
        Ok(stream)
    }

    /// Starts a command line. Read it with [`Process`].
    pub fn spawn(&self, line: &str, deadline: Deadline) -> Result<Stream> {
        self.open(&format!("shell,v2,raw:{line}"), deadline)
    }

    pub fn run(&self, words: &[impl AsRef<str>], deadline: Deadline) -> Result<Output> {
        finish(self.spawn(&shell::quote(words)?, deadline)?)
    }

    /// Runs lines given on the shell's input. adbd logs command lines, so text that may be secret goes this way.
    pub fn script(&self, script: &str, deadline: Deadline) -> Result<Output> {
        let mut stream = self.spawn("sh", deadline)?;
        shell::write_input(&mut stream, format!("{script}\n").as_bytes())
            .and_then(|()| shell::close_input(&mut stream))
            .map_err(|error| lost(&error))?;
        finish(stream)
    }

    /// Runs a command on a raw terminal: errors are mixed into the output, and there is no exit status.
    pub fn exec(&self, line: &str, mut input: impl Read, deadline: Deadline) -> Result<Vec<u8>> {
        let mut stream = self.open(&format!("exec:{line}"), deadline)?;
        let sent = io::copy(&mut input, &mut stream);
        // A command that refuses its input closes the stream, and its output says why.
        let output = drain(stream)?;
        match sent {
            Err(error) if output.is_empty() => Err(lost(&error)),
            _ => Ok(output),
        }
    }

    /// Writes a read-only file.
    pub fn push(&self, path: &str, bytes: &[u8], deadline: Deadline) -> Result<()> {
        const READ_ONLY_FILE: u32 = 0o100_444;
        let message = |id: &[u8], body: &[u8]| [id, &(body.len() as u32).to_le_bytes(), body].concat();
        let mut messages = message(b"SEND", format!("{path},{READ_ONLY_FILE}").as_bytes());
        messages.extend(bytes.chunks(64 << 10).flat_map(|chunk| message(b"DATA", chunk)));
        messages.extend(message(b"DONE", b""));
        let mut stream = self.open("sync:", deadline)?;
        stream.write_all(&messages).map_err(|error| lost(&error))?;
        let (status, length) = (stream.array::<4>()?, u32::from_le_bytes(stream.array()?));
        if &status == b"OKAY" {
            let _ = stream.write_all(&message(b"QUIT", b""));
            return Ok(());
        }
        let why = drain(stream.take(length.min(1024).into()))?;
        Err(Code::RuntimeFailed
            .error(format!("{path} could not be written: {}", String::from_utf8_lossy(&why))))
    }
}

fn finish(stream: Stream) -> Result<Output> {
    let mut process = Process::new(BufReader::new(stream));
    let text = String::from_utf8_lossy_owned(drain(&mut process)?);
    Ok(Output { status: process.status.unwrap_or_default(), text, errors: process.errors() })
}
