//! The `shell` and `exec` services, and a strict shell: syntax that it does not know is an error, so a character
//! that reaches it unquoted fails the test.

use std::{
    collections::VecDeque,
    io::{self, Read, Write},
    time::SystemTime,
};

use parking_lot::Mutex;
use tapproof_protocol::Cancel;

use crate::{
    commands,
    device::Shared,
    logcat,
    transport::{Inbound, Outbound, Pipe},
};

/// A process's standard input.
pub struct Stdin {
    stream: Inbound,
    framed: bool,
    buffer: VecDeque<u8>,
}

impl Read for Stdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.framed {
            return self.stream.read(buffer);
        }
        if self.buffer.is_empty() {
            let mut header = [0; 5];
            self.stream.read_exact(&mut header)?;
            let [_, length @ ..] = header;
            // The packet that closes the input is empty, and so reads as the end.
            self.buffer.resize(u32::from_le_bytes(length) as usize, 0);
            self.stream.read_exact(self.buffer.make_contiguous())?;
        }
        self.buffer.read(buffer)
    }
}

/// A process's standard output and error.
pub struct Console {
    stream: Mutex<Outbound>,
    /// Whether it speaks the shell protocol. If not, it is a raw terminal.
    pub framed: bool,
    pub closed: Cancel,
}

impl Console {
    pub fn out(&self, bytes: impl AsRef<[u8]>) {
        self.send(1, bytes.as_ref());
    }

    /// Prints a line to standard error, and gives `status`.
    pub fn fail(&self, status: u8, line: &str) -> u8 {
        self.send(2, format!("{line}\n").as_bytes());
        status
    }

    fn send(&self, id: u8, bytes: &[u8]) {
        let frame = |chunk: &[u8]| [&[id][..], &(chunk.len() as u32).to_le_bytes(), chunk].concat();
        let packets =
            if self.framed { bytes.chunks(32 << 10).flat_map(frame).collect() } else { bytes.to_vec() };
        let _ = self.stream.lock().write_all(&packets);
    }
}

pub fn serve(device: &Shared, service: &str, Pipe { input, output }: Pipe) -> io::Result<()> {
    let (options, line) = service.split_once(':').unwrap_or_default();
    let framed = options.split(',').any(|option| option == "v2");
    let mut stdin = Stdin { stream: input, framed, buffer: VecDeque::new() };
    let console = Console { closed: output.closed.clone(), stream: Mutex::new(output), framed };
    let script = if line == "sh" { io::read_to_string(&mut stdin)? } else { line.into() };
    let mut status = 0;
    match parse(&script) {
        Ok(commands) => {
            for Command { words, after_success } in commands {
                if status == 0 || !after_success {
                    device.note(format!("run {}", words.join(" ")));
                    status = commands::run(
                        device,
                        &words.iter().map(String::as_str).collect::<Vec<_>>(),
                        &mut stdin,
                        &console,
                    );
                }
            }
        }
        Err(c) => status = console.fail(1, &format!("/system/bin/sh: syntax error: unexpected {c:?}")),
    }
    if framed {
        console.send(3, &[status]);
    }
    Ok(())
}

#[derive(Default)]
struct Command {
    words: Vec<String>,
    /// Whether `&&` came before it.
    after_success: bool,
}

fn parse(script: &str) -> Result<Vec<Command>, char> {
    let mut commands = Vec::new();
    let (mut command, mut word) = (Command::default(), None::<String>);
    let mut chars = script.chars();
    while let Some(c) = chars.next() {
        match c {
            ' ' => command.words.extend(word.take()),
            ';' | '\n' | '&' => {
                if c == '&' && chars.next() != Some('&') {
                    return Err(c);
                }
                command.words.extend(word.take());
                commands.push(std::mem::replace(
                    &mut command,
                    Command { words: Vec::new(), after_success: c == '&' },
                ));
            }
            '\'' | '"' => {
                let word = word.get_or_insert_default();
                loop {
                    match chars.next().ok_or(c)? {
                        end if end == c => break,
                        special @ ('$' | '`') if c == '"' => return Err(special),
                        '\\' if c == '"' => {
                            word.push(chars.next().filter(|next| "\"\\$`".contains(*next)).ok_or('\\')?);
                        }
                        plain => word.push(plain),
                    }
                }
            }
            '\\' => word.get_or_insert_default().push(chars.next().ok_or(c)?),
            '$' => {
                chars = chars.as_str().strip_prefix("EPOCHREALTIME").ok_or(c)?.chars();
                word.get_or_insert_default()
                    .extend([&*logcat::stamp(logcat::on_device(SystemTime::now())), "000"]);
            }
            _ if c.is_ascii_alphanumeric() || "-_./:=,+@%]".contains(c) => {
                word.get_or_insert_default().push(c);
            }
            _ => return Err(c),
        }
    }
    command.words.extend(word);
    commands.push(command);
    commands.retain(|command| !command.words.is_empty());
    Ok(commands)
}
