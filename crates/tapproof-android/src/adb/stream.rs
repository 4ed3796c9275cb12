//! One connection to the adb server: requests, their status, and then the bytes of a service.

use std::{
    io::{self, ErrorKind, Read, Write},
    net::{Shutdown, TcpStream},
    sync::Arc,
    time::Duration,
};

use tapproof_protocol::{Code, Deadline, Error, Result};

/// The most that one command may print. A raw screenshot of an 8K display is half of it.
pub const MAX_OUTPUT: usize = 256 << 20;

/// Clones share the connection, and each has its own deadline.
#[derive(Clone, Debug)]
pub struct Stream {
    socket: Arc<TcpStream>,
    pub deadline: Deadline,
}

/// Closes a stream when dropped, which ends the thread that reads it and the process behind it.
#[derive(Debug)]
pub struct Hangup(pub Stream);

impl Drop for Hangup {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl Stream {
    pub fn new(socket: TcpStream, deadline: Deadline) -> Self {
        let _ = socket.set_nodelay(true);
        Self { socket: Arc::new(socket), deadline }
    }

    /// For a thread that listens until a [`Hangup`] ends it. Whoever waits on that thread has the deadline.
    pub fn listener(&self) -> Self {
        Self { deadline: Deadline::after(Duration::MAX), ..self.clone() }
    }

    pub fn close(&self) {
        let _ = self.socket.shutdown(Shutdown::Both);
    }

    /// Sends a request and reads its status.
    pub fn request(&mut self, request: &str) -> Result<()> {
        let length = u16::try_from(request.len())
            .map_err(|_| Code::TooLarge.error("a command for the device is longer than 65,535 bytes"))?;
        self.write_all(format!("{length:04x}{request}").as_bytes()).map_err(|error| lost(&error))?;
        match &self.array()? {
            b"OKAY" => Ok(()),
            b"FAIL" => Err(refusal(&self.text()?)),
            _ => Err(not_adb()),
        }
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.read_exact(&mut bytes).map_err(|error| lost(&error))?;
        Ok(bytes)
    }

    /// Reads a string that follows four hex digits of length.
    pub fn text(&mut self) -> Result<String> {
        let length = u16::from_str_radix(&String::from_utf8_lossy(&self.array::<4>()?), 16);
        let mut text = vec![0; length.map_err(|_| not_adb())?.into()];
        self.read_exact(&mut text).map_err(|error| lost(&error))?;
        Ok(String::from_utf8_lossy_owned(text))
    }

    fn time_left(&self) -> io::Result<Option<Duration>> {
        if self.deadline.passed() {
            Err(ErrorKind::TimedOut.into())
        } else {
            Ok(Some(self.deadline.timeout()))
        }
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.socket.set_read_timeout(self.time_left()?)?;
        (&*self.socket).read(buffer)
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.socket.set_write_timeout(self.time_left()?)?;
        (&*self.socket).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Reads to the end, within [`MAX_OUTPUT`].
pub fn drain(source: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_OUTPUT as u64 + 1).read_to_end(&mut bytes).map_err(|error| lost(&error))?;
    if bytes.len() > MAX_OUTPUT {
        return Err(Code::TooLarge.error("a command on the device printed more than 256 MiB"));
    }
    Ok(bytes)
}

/// What a failed read or write says about the device.
pub fn lost(error: &io::Error) -> Error {
    match error.kind() {
        ErrorKind::TimedOut | ErrorKind::WouldBlock => {
            Code::Timeout.error("the device did not answer in time")
        }
        ErrorKind::InvalidData => Code::TargetStale.error(format!("the device sent {error}")),
        _ => Code::TargetOffline.error("the connection to the device was cut"),
    }
}

fn refusal(message: &str) -> Error {
    let line = message.lines().next().unwrap_or_default();
    let code = if line.contains("unauthorized") { Code::TargetUnauthorized } else { Code::TargetOffline };
    code.error(format!("the adb server says: {line}"))
}

fn not_adb() -> Error {
    Code::RuntimeFailed
        .error("what answers on the adb server's port is not an adb server")
        .next("Free that port, or name another in ANDROID_ADB_SERVER_PORT.")
}
