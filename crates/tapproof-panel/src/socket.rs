//! One tab's socket. A tab gets the newest frame when it has drawn the last, so a slow one skips frames and
//! holds nobody up.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use axum::extract::ws::{Message, WebSocket};
use tokio::time::{interval, timeout};

use crate::hands::Hands;
use crate::message::{Command, Reply};
use crate::room::Room;

const PING_EVERY: Duration = Duration::from_secs(1);
/// A tab that is silent for this long counts as closed, which lifts its finger.
const SILENCE: Duration = Duration::from_secs(10);
/// Commands that may wait for a busy target. A person cannot get this far ahead.
const BACKLOG: usize = 4096;

pub(crate) async fn serve(mut socket: WebSocket, room: Arc<Room>) {
    let _seat = room.enter();
    let (mut state, mut frames) = (room.state.subscribe(), room.frame.subscribe());
    state.mark_changed();
    frames.mark_changed();
    let (commands, queue) = mpsc::sync_channel(BACKLOG);
    let (reply, mut replies) = tokio::sync::mpsc::channel(16);
    let hands = Hands::new(room.clone(), reply);
    thread::spawn(move || hands.work(&queue));

    let (mut heard, mut drawn, mut pings) = (Instant::now(), true, interval(PING_EVERY));
    loop {
        let outgoing = tokio::select! {
            biased;
            incoming = socket.recv() => {
                heard = Instant::now();
                let text = match incoming {
                    Some(Ok(Message::Text(text))) => text,
                    Some(Ok(_)) => continue,
                    _ => return,
                };
                match serde_json::from_str(&text) {
                    Ok(Command::Drawn) => drawn = true,
                    Ok(command) => {
                        if commands.try_send((heard, command)).is_err() {
                            return;
                        }
                    }
                    Err(_) => return,
                }
                continue;
            }
            Some(reply) = replies.recv() => Some(Message::text(Reply::to_json(&reply))),
            Ok(()) = state.changed() => state.borrow_and_update().clone().map(Message::Text),
            Ok(()) = frames.changed(), if drawn => {
                let frame = frames.borrow_and_update().clone();
                drawn = frame.is_none();
                frame.map(Message::Binary)
            }
            _ = pings.tick() => {
                if heard.elapsed() > SILENCE {
                    return;
                }
                Some(Message::Ping(Vec::new().into()))
            }
        };
        if let Some(message) = outgoing
            && !matches!(timeout(SILENCE, socket.send(message)).await, Ok(Ok(())))
        {
            return;
        }
    }
}
