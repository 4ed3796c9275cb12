//! What the page and the server say to each other. `page/messages.d.ts` is the other side.

use serde::{Deserialize, Serialize};
use tapproof_protocol::{Error, Key};
use tapproof_screen::Point;

use crate::inspect::Inspected;
use crate::room::State;

/// Points are in the target's coordinates.
#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum Command {
    /// The last frame is on screen.
    Drawn,
    Down {
        at: Point,
    },
    Move {
        at: Point,
    },
    Up {
        at: Point,
    },
    Cancel,
    Scroll {
        from: Point,
        to: Point,
    },
    Key {
        key: Key,
    },
    Text {
        text: String,
    },
    /// Sets the select, date or slider here, if it is still the one with this label.
    Set {
        at: Point,
        label: String,
        value: String,
    },
    Inspect {
        at: Point,
    },
    /// Inspects the visible element at this place, going round at either end.
    Walk {
        place: isize,
    },
    Record {
        on: bool,
    },
    Expect {
        at: Point,
    },
    Remove {
        line: usize,
    },
    Save {
        title: String,
    },
    Discard,
    Reconnect,
    Decide {
        identity: String,
        approve: bool,
    },
    Unhide,
}

#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum Reply {
    State(Box<State>),
    Element { element: Option<Inspected> },
    Saved { path: String },
    Failed { error: Error },
}

impl Reply {
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every key is a string")
    }
}
