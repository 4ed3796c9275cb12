//! A web app on loopback whose server knows which orders really arrived.

use std::{
    io::{self, BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use crate::project::Project;

pub struct Site {
    url: String,
    pub orders: Arc<Mutex<Vec<String>>>,
}

impl Site {
    /// Serves until the test's process ends.
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site =
            Self { url: format!("http://{}/", listener.local_addr().unwrap()), orders: Arc::default() };
        let orders = site.orders.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let orders = orders.clone();
                thread::spawn(move || answer(&stream, &orders));
            }
        });
        site
    }

    pub fn project(&self, front_matter: &str) -> Project {
        Project::new(&format!("app_url: {}\n{front_matter}", self.url))
    }
}

fn answer(mut stream: &TcpStream, orders: &Mutex<Vec<String>>) -> io::Result<()> {
    let mut head = BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let request = head.next().unwrap_or_default();
    head.for_each(drop);
    let path = request.split(' ').nth(1).unwrap_or_default();
    let (status, body) = if let Some(item) = path.strip_prefix("/order/") {
        orders.lock().unwrap().push(item.into());
        (200, format!("Ordered {item}"))
    } else if path == "/fail" {
        thread::sleep(Duration::from_millis(900));
        (500, String::new())
    } else {
        (200, include_str!("site.html").into())
    };
    write!(
        stream,
        "HTTP/1.1 {status} X\r\ncontent-type: text/html; charset=utf-8\r\nconnection: close\r\n\r\n{body}"
    )
}
