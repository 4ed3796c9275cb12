//! A loopback HTTP server that answers JSON with JSON, to stand in for a model's provider.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::Value;

/// A status, header lines that each end in CRLF, and a body.
pub type JsonResponse = (u16, &'static str, Value);

pub struct JsonServer {
    pub url: String,
}

impl JsonServer {
    /// `answer` gets each request's path and body, one at a time, until the test's process ends.
    pub fn start(mut answer: impl FnMut(&str, Value) -> JsonResponse + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free loopback port");
        let url = format!("http://{}", listener.local_addr().expect("its address"));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let Some((path, request)) = read(&stream) else { continue };
                let (status, headers, body) = answer(&path, request);
                let body = body.to_string();
                let fixed = format!(
                    "content-type: application/json\r\nconnection: close\r\ncontent-length: {}",
                    body.len()
                );
                let _ = write!(stream, "HTTP/1.1 {status} X\r\n{fixed}\r\n{headers}\r\n{body}");
            }
        });
        Self { url }
    }
}

fn read(stream: &TcpStream) -> Option<(String, Value)> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> =
        (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut body = vec![0; head.iter().find_map(|line| line.strip_prefix("content-length: "))?.parse().ok()?];
    reader.read_exact(&mut body).ok()?;
    Some((head[0].split(' ').nth(1)?.to_owned(), serde_json::from_slice(&body).ok()?))
}
