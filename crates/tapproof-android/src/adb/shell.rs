//! Version 2 of adb's shell protocol, which keeps output, errors and the exit status apart.

use std::io::{self, ErrorKind, Read, Write};

use tapproof_protocol::{Code, Result};

const STDIN: u8 = 0;
const STDOUT: u8 = 1;
const STDERR: u8 = 2;
const EXIT: u8 = 3;
const CLOSE_STDIN: u8 = 4;

/// Below the buffer of the oldest adbd that we serve.
const PACKET: usize = 4000;
const ERRORS_KEPT: usize = 16 << 10;

/// Words as one command line, each of them data to the device's shell whatever it holds.
pub fn quote(words: &[impl AsRef<str>]) -> Result<String> {
    shlex::try_join(words.iter().map(AsRef::as_ref)).map_err(|_| {
        Code::InvalidValue
            .error("text for the device's shell holds a NUL character")
            .next("Remove that character.")
    })
}

pub fn write_input(stream: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    let mut packets = Vec::with_capacity(bytes.len() + 5);
    for chunk in bytes.chunks(PACKET) {
        packets.push(STDIN);
        packets.extend((chunk.len() as u32).to_le_bytes());
        packets.extend(chunk);
    }
    stream.write_all(&packets)
}

pub fn close_input(stream: &mut impl Write) -> io::Result<()> {
    stream.write_all(&[CLOSE_STDIN, 0, 0, 0, 0])
}

/// Reads as the process's standard output, which ends when it exits. A stream that ends sooner is an error.
#[derive(Debug)]
pub struct Process<R> {
    stream: R,
    /// What is left of the current packet of output.
    left: usize,
    errors: Vec<u8>,
    pub status: Option<u8>,
}

impl<R: Read> Process<R> {
    pub fn new(stream: R) -> Self {
        Self { stream, left: 0, errors: Vec::new(), status: None }
    }

    /// The start of what it wrote to standard error.
    pub fn errors(&self) -> String {
        String::from_utf8_lossy(&self.errors).trim().into()
    }

    fn next_packet(&mut self) -> io::Result<()> {
        let mut header = [0; 5];
        self.stream.read_exact(&mut header)?;
        let [id, length @ ..] = header;
        let length = u32::from_le_bytes(length);
        if id == STDOUT {
            self.left = length as usize;
            return Ok(());
        }
        let mut packet = (&mut self.stream).take(length.into());
        if id == EXIT {
            let mut status = [0];
            packet.read_exact(&mut status)?;
            self.status = Some(status[0]);
        } else if id == STDERR {
            (&mut packet).take((ERRORS_KEPT - self.errors.len()) as u64).read_to_end(&mut self.errors)?;
        }
        io::copy(&mut packet, &mut io::sink()).map(drop)
    }
}

impl<R: Read> Read for Process<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.left == 0 && self.status.is_none() {
            self.next_packet()?;
        }
        let most = buffer.len().min(self.left);
        if most == 0 {
            return Ok(0);
        }
        match self.stream.read(&mut buffer[..most])? {
            0 => Err(ErrorKind::UnexpectedEof.into()),
            read => {
                self.left -= read;
                Ok(read)
            }
        }
    }
}

/// What a finished command left.
#[derive(Debug)]
pub struct Output {
    pub status: u8,
    pub text: String,
    pub errors: String,
}

impl Output {
    /// Android's tools print failures to either stream, and often exit with 0 all the same.
    pub fn complaint(&self) -> Option<String> {
        let lines =
            || self.errors.lines().chain(self.text.lines()).map(str::trim).filter(|line| !line.is_empty());
        let telling = |line: &&str| {
            ["Error:", "Failure", "Failed", "Security exception"].iter().any(|start| line.starts_with(start))
                || line.starts_with("java.") && line.contains("Exception")
        };
        let bare = || lines().next().map_or_else(|| format!("exit status {}", self.status), str::to_owned);
        lines().find(telling).map(str::to_owned).or_else(|| (self.status != 0).then(bare))
    }
}
