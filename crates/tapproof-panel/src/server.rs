//! The loopback server: the page's files and its socket, each behind a task's secret.

use std::collections::HashMap;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use axum::Router;
use axum::extract::{Path, State, WebSocketUpgrade};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use parking_lot::Mutex;
use tapproof_host::digest;
use tapproof_protocol::TaskId;
use tokio::runtime::Runtime;

use crate::room::Room;
use crate::{Host, guard, socket};

/// Twice the longest text that a field takes, which leaves room for JSON's escapes.
const MAX_MESSAGE: usize = 2 << 20;

macro_rules! page {
    ($($name:literal,)*) => { &[$(($name, include_str!(concat!("../page/", $name)))),*] };
}

const PAGE: &[(&str, &str)] = page![
    "index.html",
    "icon.svg",
    "theme.css",
    "stage.css",
    "cards.css",
    "main.js",
    "dom.js",
    "draft.js",
    "hands.js",
    "inspector.js",
    "mirror.js",
    "socket.js",
    "status.js",
    "timeline.js",
];

/// By the digest of each one's secret, so that the time of a look-up says nothing about the secret.
type Rooms = Arc<Mutex<HashMap<String, Arc<Room>>>>;

/// The panels of all tasks. Dropping it ends the server.
pub struct Panel {
    host: Arc<dyn Host>,
    port: u16,
    rooms: Rooms,
    _runtime: Runtime,
}

/// What `show` has left to do.
pub enum Shown {
    /// A tab is open, and shows the panel again.
    InOpenTab,
    /// A browser must open this address. It holds the secret.
    At(String),
}

impl Panel {
    pub fn start(host: Arc<dyn Host>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let (port, rooms) = (listener.local_addr()?.port(), Rooms::default());
        let router = Router::new()
            .route("/{secret}/", get(index))
            .route("/{secret}/socket", get(connect))
            .route("/{secret}/{file}", get(file))
            .fallback(async || guard::refusal())
            .layer(axum::middleware::from_fn_with_state(port, guard::check))
            .with_state(rooms.clone());
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        // Frames and touches are small and late ones are useless, so nothing waits to be bundled.
        let listener = axum::serve::ListenerExt::tap_io(listener, |stream| _ = stream.set_nodelay(true));
        runtime.spawn(axum::serve(listener, router).into_future());
        Ok(Self { host, port, rooms, _runtime: runtime })
    }

    /// Shows the task's panel. Recorded cases are saved under `folder`.
    pub fn show(&self, task: &TaskId, folder: &std::path::Path) -> io::Result<Shown> {
        let mut rooms = self.rooms.lock();
        let room = if let Some(room) = rooms.values().find(|room| room.task.name == task.name) {
            room.clone()
        } else {
            let mut random = [0; 32];
            getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
            let room = Arc::new(Room::new(self.host.clone(), task.clone(), digest(random)));
            rooms.insert(digest(&room.secret), room.clone());
            room
        };
        *room.folder.lock() = folder.into();
        room.hidden.store(false, Relaxed);
        let address = format!("http://127.0.0.1:{}/{}/", self.port, room.secret);
        Ok(if room.has_viewers() { Shown::InOpenTab } else { Shown::At(address) })
    }

    pub fn hide(&self, task: &str) {
        self.rooms
            .lock()
            .values()
            .filter(|room| room.task.name == task)
            .for_each(|room| room.hidden.store(true, Relaxed));
    }

    /// Whether a person may be looking: some tab is open and not hidden.
    pub fn is_watched(&self) -> bool {
        self.rooms.lock().values().any(|room| room.has_viewers() && !room.hidden.load(Relaxed))
    }
}

fn room(rooms: &Rooms, secret: &str) -> Option<Arc<Room>> {
    rooms.lock().get(&digest(secret)).cloned()
}

async fn index(rooms: State<Rooms>, Path(secret): Path<String>) -> Response {
    file(rooms, Path((secret, "index.html".into()))).await
}

async fn file(State(rooms): State<Rooms>, Path((secret, name)): Path<(String, String)>) -> Response {
    let Some(&(_, text)) = room(&rooms, &secret).and_then(|_| PAGE.iter().find(|file| file.0 == name)) else {
        return guard::refusal();
    };
    let media_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    ([(header::CONTENT_TYPE, media_type)], text).into_response()
}

async fn connect(
    State(rooms): State<Rooms>,
    Path(secret): Path<String>,
    upgrade: WebSocketUpgrade,
) -> Response {
    match room(&rooms, &secret) {
        Some(room) => upgrade.max_message_size(MAX_MESSAGE).on_upgrade(|socket| socket::serve(socket, room)),
        None => guard::refusal(),
    }
}
