//! An HTTP server that gives canned responses in order and keeps the requests.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use serde_json::Value;

pub struct Server {
    pub url: String,
    requests: Receiver<(String, Value)>,
}

impl Server {
    /// Each response is a status, extra header lines and a body.
    pub fn start(responses: Vec<(u16, &'static str, Value)>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (sender, requests) = channel();
        std::thread::spawn(move || {
            for (status, headers, body) in responses {
                let (mut stream, _) = listener.accept().unwrap();
                let mut reader = BufReader::new(&stream);
                let head: Vec<_> =
                    (&mut reader).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
                let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
                let mut request = vec![0; length.parse().unwrap()];
                reader.read_exact(&mut request).unwrap();
                let path = head[0].split(' ').nth(1).unwrap().to_owned();
                sender.send((path, serde_json::from_slice(&request).unwrap())).ok();
                let body = body.to_string();
                let fixed = "content-type: application/json\r\nconnection: close";
                write!(
                    stream,
                    "HTTP/1.1 {status} X\r\n{fixed}\r\n{headers}content-length: {}\r\n\r\n{body}",
                    body.len()
                )
                .unwrap();
            }
        });
        Self { url, requests }
    }

    /// The path and body of each request so far.
    pub fn requests(&self) -> Vec<(String, Value)> {
        self.requests.try_iter().collect()
    }
}
