//! The `DevTools` protocol on a pair of pipes: JSON messages, each ended by a zero byte.

use std::{
    collections::HashMap,
    io::{BufRead, BufReader, Read, Write},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
        mpsc::{self, Sender},
    },
    thread,
};

use parking_lot::{Condvar, Mutex};
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};
use tapproof_protocol::{Code, Deadline, Error};

use super::{frames::Frames, state::State};

/// The session of the browser itself, as opposed to a tab's.
pub const BROWSER: &str = "";

/// Why a command gave no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    Closed,
    Timeout,
    /// The tab crashed, closed or opened a dialog, so no reply is coming.
    Interrupted,
    Refused(String),
}

pub type Reply = Result<Value, Failure>;

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Closed => Code::TargetOffline
                .error("the browser has exited")
                .next("Run `tapproof app reconnect`, which starts it again."),
            Failure::Timeout => Code::TargetStale.error("the page does not answer"),
            Failure::Interrupted => {
                Code::TreeUnreadable.error("the page closed or opened a dialog meanwhile")
            }
            Failure::Refused(reason) => Code::TreeUnreadable.error(format!("the browser answered: {reason}")),
        }
    }
}

/// Sends commands without ever blocking, even when the browser has stopped reading.
pub struct Outbox {
    messages: Sender<Vec<u8>>,
    last_id: AtomicU64,
}

impl Outbox {
    /// Sends a command whose reply nobody waits for.
    pub fn post(&self, session: &str, method: &str, params: &Value) {
        self.send(self.next_id(), session, method, params);
    }

    fn next_id(&self) -> u64 {
        self.last_id.fetch_add(1, Ordering::Relaxed) + 1
    }

    fn send(&self, id: u64, session: &str, method: &str, params: &Value) {
        let session =
            if session == BROWSER { String::new() } else { format!(r#""sessionId":{},"#, json!(session)) };
        // A closed pipe is noticed by the reader.
        let _ = self
            .messages
            .send(format!(r#"{{"id":{id},{session}"method":"{method}","params":{params}}}{}"#, '\0').into());
    }
}

#[derive(Default)]
struct Inbox {
    /// A slot for each command that is waited for. A reply comes with the count of changes at its arrival.
    replies: HashMap<u64, Option<(Reply, u64)>>,
    closed: bool,
    state: State,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message<'a> {
    id: Option<u64>,
    result: Option<Value>,
    error: Option<Value>,
    method: Option<&'a str>,
    session_id: Option<&'a str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

pub struct Wire {
    pub outbox: Outbox,
    pub frames: Frames,
    inbox: Mutex<Inbox>,
    arrived: Condvar,
}

/// A command that has been sent, and whose reply is kept until this is dropped.
pub struct Pending {
    wire: Arc<Wire>,
    session: String,
    id: u64,
}

impl Pending {
    /// For a command that the browser answers even if the tab opens a dialog meanwhile.
    pub fn despite_dialogs(mut self) -> Self {
        self.session = BROWSER.into();
        self
    }

    pub fn is_answered(&self) -> bool {
        self.wire.inbox.lock().replies.get(&self.id).is_some_and(Option::is_some)
    }

    /// The reply, and [`State::changes`] as it was when the reply arrived.
    pub fn reply(self, deadline: Deadline) -> Result<(Value, u64), Failure> {
        let (reply, changes) = self.wire.wait_inbox(deadline, |inbox| {
            let interrupted = self.session != BROWSER && !inbox.state.answers(&self.session);
            inbox.replies.get_mut(&self.id)?.take().or(interrupted.then_some((Err(Failure::Interrupted), 0)))
        })?;
        Ok((reply?, changes))
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        self.wire.inbox.lock().replies.remove(&self.id);
    }
}

impl Wire {
    pub fn open(mut commands: impl Write + Send + 'static, replies: impl Read + Send + 'static) -> Arc<Self> {
        let (messages, queue) = mpsc::channel::<Vec<u8>>();
        let outbox = Outbox { messages, last_id: AtomicU64::new(0) };
        let wire = Arc::new(Self {
            outbox,
            frames: Frames::default(),
            inbox: Mutex::default(),
            arrived: Condvar::new(),
        });
        thread::spawn(move || {
            // Commands posted together go out in one write, and wake the browser once.
            while let Ok(mut bytes) = queue.recv() {
                bytes.extend(queue.try_iter().flatten());
                if commands.write_all(&bytes).is_err() {
                    return;
                }
            }
        });
        let reader = Arc::clone(&wire);
        thread::spawn(move || {
            for message in BufReader::with_capacity(1 << 16, replies).split(0).map_while(Result::ok) {
                reader.receive(&message);
            }
            reader.inbox.lock().closed = true;
            reader.arrived.notify_all();
        });
        wire
    }

    fn receive(&self, bytes: &[u8]) {
        let Ok(message) = serde_json::from_slice::<Message<'_>>(bytes) else { return };
        let mut inbox = self.inbox.lock();
        if let Some(id) = message.id {
            let changes = inbox.state.changes;
            let Some(slot) = inbox.replies.get_mut(&id) else { return };
            let refusal =
                |error: Value| Failure::Refused(error["message"].as_str().unwrap_or_default().into());
            let reply =
                message.error.map_or(Ok(message.result.unwrap_or_default()), |error| Err(refusal(error)));
            *slot = Some((reply, changes));
        } else if let (Some(method), Some(params)) = (message.method, message.params) {
            inbox.state.apply(
                message.session_id.unwrap_or(BROWSER),
                method,
                params,
                &self.outbox,
                &self.frames,
            );
        }
        drop(inbox);
        self.arrived.notify_all();
    }

    pub fn begin(self: &Arc<Self>, session: &str, method: &str, params: &Value) -> Pending {
        let id = self.outbox.next_id();
        self.inbox.lock().replies.insert(id, None);
        self.outbox.send(id, session, method, params);
        Pending { wire: Arc::clone(self), session: session.into(), id }
    }

    /// Sends a command and waits for its reply.
    pub fn call(self: &Arc<Self>, session: &str, method: &str, params: &Value, deadline: Deadline) -> Reply {
        Ok(self.begin(session, method, params).reply(deadline)?.0)
    }

    /// Waits until `ready` gives something.
    pub fn wait<T>(
        &self,
        deadline: Deadline,
        mut ready: impl FnMut(&mut State) -> Option<T>,
    ) -> Result<T, Failure> {
        self.wait_inbox(deadline, |inbox| ready(&mut inbox.state))
    }

    fn wait_inbox<T>(
        &self,
        deadline: Deadline,
        mut ready: impl FnMut(&mut Inbox) -> Option<T>,
    ) -> Result<T, Failure> {
        let mut inbox = self.inbox.lock();
        loop {
            if inbox.closed {
                return Err(Failure::Closed);
            }
            if let Some(found) = ready(&mut inbox) {
                return Ok(found);
            }
            if deadline.passed() {
                return Err(Failure::Timeout);
            }
            self.arrived.wait_until(&mut inbox, deadline.instant());
        }
    }

    pub fn state<T>(&self, look: impl FnOnce(&mut State) -> T) -> T {
        look(&mut self.inbox.lock().state)
    }

    pub fn is_closed(&self) -> bool {
        self.inbox.lock().closed
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, sink};

    use super::*;

    const METHODS: &str = "Target.attachedToTarget Target.detachedFromTarget Runtime.executionContextCreated \
        Runtime.consoleAPICalled Runtime.exceptionThrown Runtime.bindingCalled Log.entryAdded Page.frameNavigated \
        Page.screencastFrame Page.javascriptDialogOpening Network.requestWillBeSent Network.é Network.";
    const KEYS: &str = "args type value preview properties entry level frame id context name data sessionId";

    fn pick<'a>(random: &mut fastrand::Rng, words: &'a str) -> &'a str {
        random.choice(words.split_whitespace().collect::<Vec<_>>()).unwrap()
    }

    fn any_json(random: &mut fastrand::Rng, depth: u8) -> Value {
        match random.u8(..if depth == 0 { 3 } else { 6 }) {
            0 => Value::Null,
            1 => json!(random.i64(..)),
            2 => json!(pick(random, "tapproof error 東京")),
            3 => (0..3).map(|_| any_json(random, depth - 1)).collect(),
            _ => (0..5).map(|_| (pick(random, KEYS), any_json(random, depth - 1))).collect(),
        }
    }

    #[test]
    fn messages_of_any_shape_are_read_to_the_end() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut stream = Vec::new();
        for _ in 0..2000 {
            let message = json!({ "method": pick(&mut random, METHODS), "params": any_json(&mut random, 3) });
            let mut bytes = message.to_string().into_bytes();
            if random.u8(..4) == 0 {
                let at = random.usize(..bytes.len());
                bytes[at] = random.u8(..);
            }
            stream.extend(bytes.into_iter().chain([0]));
        }
        let wire = Wire::open(sink(), Cursor::new(stream));
        // A reader that had panicked would never report the end.
        assert_eq!(wire.wait(Deadline::after_ms(60_000), |_| None::<()>), Err(Failure::Closed));
    }
}
