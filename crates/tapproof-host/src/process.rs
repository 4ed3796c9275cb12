//! Child processes that cannot outstay a deadline or leave children behind.

use std::{
    io::{self, Read, Write},
    process::{Command, ExitStatus, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use process_wrap::std::ChildWrapper;

use crate::{Cancel, Deadline, os};

/// How much of each output is kept. Past it the start is dropped, since the end tells what went wrong.
pub const OUTPUT_LIMIT: usize = 32 << 20;

/// How long output may go on arriving after the process has exited.
const LINGER: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    Cancelled,
}

#[derive(Clone, Debug)]
pub struct Finished {
    pub ending: Ending,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        matches!(self.ending, Ending::Exited(status) if status.success())
    }

    pub fn stdout_text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    pub fn stderr_text(&self) -> String {
        String::from_utf8_lossy(&self.stderr).into_owned()
    }
}

/// A running process. Dropping it ends the process and its children.
#[derive(Debug)]
pub struct Child(Option<Box<dyn ChildWrapper>>);

impl Child {
    pub fn spawn(command: Command) -> io::Result<Self> {
        Ok(Self(Some(os::grouped(command).spawn()?)))
    }

    /// Its pipes, id and state.
    pub fn process(&mut self) -> &mut dyn ChildWrapper {
        self.0.as_deref_mut().expect("a child is released only by value")
    }

    /// Lets whatever it started live on.
    fn release(mut self) {
        self.0 = None;
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill();
        }
    }
}

/// Runs a command to its end with `input` on its standard input. At the deadline, or when cancelled, it is
/// killed with its children. One that exits by itself may leave a server running, as a setup command does.
pub fn run(mut command: Command, input: &[u8], deadline: Deadline, cancel: &Cancel) -> io::Result<Finished> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = Child::spawn(command)?;
    let _tether = os::Tether::new(child.process().id());
    if let Some(mut stdin) = child.process().stdin().take().filter(|_| !input.is_empty()) {
        let input = input.to_vec();
        thread::spawn(move || stdin.write_all(&input));
    }
    let (sender, chunks) = mpsc::sync_channel(16);
    forward(child.process().stdout().take(), 0, sender.clone());
    forward(child.process().stderr().take(), 1, sender);

    let mut outputs = [Vec::new(), Vec::new()];
    let mut exit: Option<(ExitStatus, Deadline)> = None;
    let ending = loop {
        let closed = match chunks.recv_timeout(Duration::from_millis(20)) {
            Ok((stream, bytes)) => {
                keep_tail(&mut outputs[stream], &bytes);
                false
            }
            Err(error) => error == mpsc::RecvTimeoutError::Disconnected,
        };
        if exit.is_none() {
            exit = child.process().inner_mut().try_wait()?.map(|status| (status, Deadline::after(LINGER)));
        }
        match exit {
            Some((status, linger)) if closed || linger.passed() => {
                child.release();
                break Ending::Exited(status);
            }
            None if cancel.is_raised() => break Ending::Cancelled,
            None if deadline.passed() => break Ending::TimedOut,
            None if closed => thread::sleep(Duration::from_millis(1)),
            _ => {}
        }
    };
    let [stdout, stderr] = outputs;
    Ok(Finished { ending, stdout, stderr })
}

/// Reads the pipe until it closes, even once nobody listens: a server left running must not block on it.
fn forward(
    pipe: Option<impl Read + Send + 'static>,
    stream: usize,
    sender: mpsc::SyncSender<(usize, Vec<u8>)>,
) {
    let Some(mut pipe) = pipe else { return };
    thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(read @ 1..) = pipe.read(&mut buffer) {
            let _ = sender.send((stream, buffer[..read].to_vec()));
        }
    });
}

fn keep_tail(output: &mut Vec<u8>, bytes: &[u8]) {
    if output.len() + bytes.len() > OUTPUT_LIMIT {
        output.drain(..OUTPUT_LIMIT / 2);
    }
    output.extend_from_slice(bytes);
}
