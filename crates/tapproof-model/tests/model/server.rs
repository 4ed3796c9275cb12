//! A server that gives canned responses in order and keeps the requests.

use std::sync::mpsc::{Receiver, channel};

use serde_json::Value;
use tapproof_testkit::{JsonResponse, JsonServer};

pub struct Server {
    pub url: String,
    requests: Receiver<(String, Value)>,
}

impl Server {
    pub fn start(responses: Vec<JsonResponse>) -> Self {
        let (sender, requests) = channel();
        let mut responses = responses.into_iter();
        let server = JsonServer::start(move |path, request| {
            sender.send((path.to_owned(), request)).ok();
            responses.next().unwrap()
        });
        Self { url: server.url, requests }
    }

    /// The path and body of each request so far.
    pub fn requests(&self) -> Vec<(String, Value)> {
        self.requests.try_iter().collect()
    }
}
