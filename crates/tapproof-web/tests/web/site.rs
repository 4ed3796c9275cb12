//! A loopback server that gives one page at every path, but for those under `/api/`.

use std::{
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    thread,
    time::Duration,
};

/// Serves until the test ends, and gives the origin.
pub fn serve(html: &str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let html = html.to_owned();
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let html = html.clone();
            thread::spawn(move || answer(&stream, &html));
        }
    });
    origin
}

fn answer(mut stream: &TcpStream, html: &str) -> std::io::Result<()> {
    let head: Vec<String> =
        BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let path = head.first().and_then(|line| line.split([' ', '?']).nth(1)).unwrap_or_default();
    let pause = |ms| thread::sleep(Duration::from_millis(ms));
    let mut begin = |kind: &str, body: &str| {
        write!(
            stream,
            "HTTP/1.1 200 OK\r\ncontent-type: {kind}; charset=utf-8\r\ncache-control: no-store\r\nconnection: close\r\n\r\n{body}"
        )
    };
    if path.starts_with("/api/slow") || path == "/slow" {
        pause(if path == "/slow" { 2500 } else { 700 });
    }
    match path {
        "/api/slow" | "/api/quick" => begin("text/plain", "answered"),
        "/api/slow.js" => begin("text/javascript", "export default 'answered'"),
        "/api/stream" => {
            begin("application/octet-stream", "ans")?;
            pause(700);
            stream.write_all(b"wered")
        }
        "/api/events" => begin("text/event-stream", "data: hello\n\n").map(|()| pause(600_000)),
        "/api/never" => {
            pause(600_000);
            Ok(())
        }
        _ => begin("text/html", html),
    }
}
