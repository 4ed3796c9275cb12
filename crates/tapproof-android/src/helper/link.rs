//! The stream to a running helper: requests from several threads, replies by id, and change events.

use std::{
    collections::HashMap,
    io::{self, BufReader},
    sync::Arc,
    thread,
    time::Duration,
};

use parking_lot::{Condvar, Mutex};
use tapproof_protocol::{Code, Deadline, Error, Result};
use tapproof_screen::text::{Quoted, shorten};

use super::wire::{self, Reply, Request};
use crate::adb::{
    Stream, lost,
    shell::{self, Process},
};

#[derive(Debug)]
pub struct Link {
    stream: Stream,
    /// Held while a request is written, so that two do not interleave.
    writing: Mutex<()>,
    state: Mutex<State>,
    news: Condvar,
}

#[derive(Debug, Default)]
struct State {
    last_id: u64,
    /// Only the requests that somebody still waits for, so that a late reply answers nobody else.
    awaited: HashMap<u64, Option<Reply>>,
    changed: bool,
    ended: Option<Error>,
}

impl Link {
    /// Listens to the helper on `stream`, and returns its first reply: that it is ready, or why not.
    pub fn open(stream: Stream, deadline: Deadline) -> (Arc<Self>, Result<Reply>) {
        let state = State { awaited: HashMap::from([(0, None)]), ..State::default() };
        let link = Arc::new(Self {
            stream,
            writing: Mutex::new(()),
            state: Mutex::new(state),
            news: Condvar::new(),
        });
        let listener = Arc::clone(&link);
        thread::spawn(move || listener.listen());
        let first = link.reply(0, deadline);
        (link, first)
    }

    pub fn call(&self, request: &Request<'_>, deadline: Deadline) -> Result<Reply> {
        self.alive()?;
        let late = || Code::Timeout.error("there was no time left to ask the device");
        let writing = self
            .writing
            .try_lock_until(deadline.instant())
            .filter(|_| !deadline.passed())
            .ok_or_else(late)?;
        let id = {
            let mut state = self.state.lock();
            state.last_id += 1;
            let id = state.last_id;
            state.awaited.insert(id, None);
            state.changed &= !matches!(request, Request::Tree);
            id
        };
        let mut stream = self.stream.clone();
        // Half a request would spoil the stream, so a write that has begun gets a moment to finish.
        stream.deadline = deadline.max(Deadline::after(Duration::from_millis(250)));
        if let Err(error) = shell::write_input(&mut stream, &request.encode(id)) {
            self.end(Code::TargetStale.error(lost(&error).message.clone()));
        }
        drop(writing);
        self.reply(id, deadline)
    }

    fn reply(&self, id: u64, deadline: Deadline) -> Result<Reply> {
        let mut state = self.state.lock();
        let pending =
            |state: &mut State| state.ended.is_none() && matches!(state.awaited.get(&id), Some(None));
        self.news.wait_while_until(&mut state, pending, deadline.instant());
        let reply = state.awaited.remove(&id).flatten();
        reply.ok_or_else(|| state.ended.clone().unwrap_or_else(|| lost(&io::ErrorKind::TimedOut.into())))
    }

    pub fn wait_for_change(&self, deadline: Deadline) {
        let unchanged = |state: &mut State| !state.changed && state.ended.is_none();
        self.news.wait_while_until(&mut self.state.lock(), unchanged, deadline.instant());
    }

    pub fn alive(&self) -> Result<()> {
        self.state.lock().ended.clone().map_or(Ok(()), Err)
    }

    fn end(&self, error: Error) {
        self.state.lock().ended.get_or_insert(error);
        self.news.notify_all();
        self.stream.close();
    }

    fn listen(&self) {
        let mut output =
            BufReader::with_capacity(64 << 10, Process::new(BufReader::new(self.stream.listener())));
        let mut noise = Vec::new();
        let Err(error) =
            wire::skip_to_marker(&mut output, &mut noise).and_then(|()| self.deliver(&mut output));
        let process = output.get_ref();
        self.end(match process.status {
            Some(status) => {
                let said = format!("{} {}", process.errors(), String::from_utf8_lossy(&noise));
                let said = Quoted(&shorten(said.trim(), 300)).to_string();
                Code::TargetStale.error(format!("the helper exited with status {status}, saying {said}"))
            }
            None => lost(&error),
        });
    }

    fn deliver(&self, output: &mut impl io::Read) -> io::Result<std::convert::Infallible> {
        loop {
            let (id, reply) = wire::read_reply(output)?;
            let mut state = self.state.lock();
            match (reply, state.awaited.get_mut(&id)) {
                (Reply::Changed, _) => state.changed = true,
                (reply, Some(slot @ None)) => *slot = Some(reply),
                (Reply::Failed { message, .. }, _) if id == 0 => {
                    state.ended = Some(Code::TargetStale.error(format!("the helper crashed: {message}")));
                }
                _ => {}
            }
            self.news.notify_all();
        }
    }
}
