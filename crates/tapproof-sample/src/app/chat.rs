//! The Chat tab: a reply that streams in word by word.

use super::App;
use crate::bugs::Quirk;
use crate::page::{Entry, Kind, Look, Page, Part, Row, Tone};

const REPLY: &str = "Your order ships today and arrives on Friday.";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Act {
    Send,
    /// This many words of the reply have arrived.
    Streamed(usize),
}

impl App {
    pub(super) fn chat_page(&self) -> Page {
        let cards = self.run.messages.iter().map(|(author, text)| {
            Row::Card(vec![Part::text(Tone::Muted, *author), Part::text(Tone::Body, text)], Vec::new())
        });
        let ready = !self.value("message").is_empty() && !self.is_loading();
        Page::new("Chat")
            .row(self.control(Kind::Field(Entry::Line), "Message", "message"))
            .row(Part::button(Look::Filled, "Send", Act::Send).id("send").enabled(ready))
            .rows(cards)
    }

    pub(super) fn on_chat(&mut self, act: &Act) {
        match *act {
            Act::Send => {
                let text = self.run.values.remove("message").unwrap_or_default();
                self.run.messages.extend([("You", text), ("Assistant", "…".into())]);
                self.request(100, Act::Streamed(1));
            }
            Act::Streamed(count) => {
                let words: Vec<_> = REPLY.split(' ').collect();
                if let Some((_, reply)) = self.run.messages.last_mut() {
                    *reply = words[..count].join(" ");
                }
                if count < if self.has(Quirk::CutReply) { words.len() / 2 } else { words.len() } {
                    self.request(40, Act::Streamed(count + 1));
                }
            }
        }
    }
}
