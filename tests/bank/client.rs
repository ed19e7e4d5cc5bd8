//! Just enough HTTP: one request on each connection, so that sending and waiting are apart.

use std::io::{ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{PATIENCE, eventually};

#[derive(Clone)]
pub struct Request {
    line: String,
    headers: String,
    body: String,
}

impl Request {
    pub fn new(method: &str, path: &str, body: impl ToString) -> Self {
        Self { line: format!("{method} {path}"), headers: String::new(), body: body.to_string() }
    }

    pub fn key(self, key: &str) -> Self {
        Self { headers: format!("Idempotency-Key: {key}\r\n"), ..self }
    }
}

fn path(account: &str) -> String {
    format!("/accounts/{}", String::from_iter(account.bytes().map(|byte| format!("%{byte:02X}"))))
}

pub fn read(account: &str) -> Request {
    Request::new("GET", &path(account), "")
}

pub fn post(account: &str, action: &str, body: impl ToString) -> Request {
    Request::new("POST", &format!("{}/{action}", path(account)), body)
}

pub fn deposit(account: &str, cents: u64) -> Request {
    post(account, "deposit", json!({ "cents": cents }))
}

pub fn transfer(from: &str, to: &str, cents: u64) -> Request {
    post(from, "transfer", json!({ "to": to, "cents": cents }))
}

pub fn freeze(account: &str, ms: u64) -> Request {
    post(account, "freeze", json!({ "ms": ms }))
}

/// Longer than any test.
pub const DAY: u64 = 24 * 60 * 60 * 1000;

/// A status and a body.
pub type Answer = (u16, String);

pub fn balance(cents: u64) -> Answer {
    (200, format!(r#"{{"cents":{cents}}}"#))
}

pub fn statement(cents: u64, state: &str) -> Answer {
    (200, format!(r#"{{"cents":{cents},"state":"{state}"}}"#))
}

#[track_caller]
pub fn is_refused((status, body): Answer, expected: u16, reason: &str) {
    assert_eq!(status, expected, "{body}");
    let body: Value = serde_json::from_str(&body).unwrap_or_else(|_| panic!("not JSON: {body:?}"));
    assert!(body["error"].as_str().unwrap().contains(reason), "{reason:?} is not in {body}");
}

#[derive(Clone, Copy)]
pub struct Client(pub SocketAddr);

impl Client {
    pub fn send(self, Request { line, headers, body }: &Request) -> Pending {
        let mut stream = TcpStream::connect(self.0).unwrap();
        let length = body.len();
        let text = format!(
            "{line} HTTP/1.1\r\nHost: bank\r\nConnection: close\r\nContent-Length: {length}\r\n\
             {headers}\r\n{body}"
        );
        stream.write_all(text.as_bytes()).unwrap();
        Pending(stream)
    }

    /// Sends it again after a 503, which a slow machine can cause at any time. So only a request
    /// with a key, or a read, can be sure to outlast that.
    #[track_caller]
    pub fn ask(self, request: Request) -> Answer {
        eventually(|| match self.send(&request).answer().expect("the bank hung up") {
            (503, why) => Err(why),
            answer => Ok(answer),
        })
    }

    /// Waits for it, since a transfer is acknowledged before its credit arrives.
    #[track_caller]
    pub fn comes_to(self, account: &str, cents: u64) {
        eventually(|| match self.ask(read(account)) {
            found if found == statement(cents, "Open") => Ok(()),
            found => Err(format!("{account:?} should be open with {cents} cents: {found:?}")),
        });
    }
}

pub struct Pending(TcpStream);

impl Pending {
    /// `None` if the bank hangs up.
    pub fn answer(mut self) -> Option<Answer> {
        self.0.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut text = String::new();
        if let Err(error) = self.0.read_to_string(&mut text) {
            assert_eq!(error.kind(), ErrorKind::ConnectionReset);
        }
        let (head, body) = text.split_once("\r\n\r\n")?;
        Some((head.split(' ').nth(1)?.parse().unwrap(), body.into()))
    }

    /// Gives a wrong answer a moment to come, and leaves it to be read.
    pub fn is_acknowledged(&self) -> bool {
        self.0.set_read_timeout(Some(Duration::from_millis(200))).unwrap();
        let mut start = [0; 12];
        self.0.peek(&mut start).is_ok() && start == *b"HTTP/1.1 200"
    }
}
