//! The HTTP example, as a real process.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use crate::support::example;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        drop(self.0.kill());
    }
}

fn get(address: &str, path: &str) -> TcpStream {
    let mut socket = TcpStream::connect(address).unwrap();
    write!(socket, "GET {path} HTTP/1.1\r\nHost: test\r\nConnection: close\r\n\r\n").unwrap();
    socket
}

/// The status and the body.
fn response(mut socket: TcpStream) -> (u16, String) {
    let mut text = String::new();
    socket.read_to_string(&mut text).unwrap();
    let (head, body) = text.split_once("\r\n\r\n").unwrap();
    (head.split(' ').nth(1).unwrap().parse().unwrap(), body.trim_end().into())
}

#[test]
fn it_answers_from_a_pool_and_finishes_its_requests_after_an_interrupt() {
    let server = example("http_service").arg("127.0.0.1:0").stdout(Stdio::piped()).spawn();
    let mut server = Running(server.unwrap());
    let mut printed = BufReader::new(server.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    let address = printed.next().unwrap().strip_prefix("listening on ").unwrap().to_owned();

    let sockets = Vec::from_iter((1..=20).map(|n| get(&address, &format!("/factors/{}", 1 << n))));
    for (socket, n) in sockets.into_iter().zip(1..) {
        assert_eq!(response(socket), (200, vec!["2"; n].join(" ")));
    }
    assert_eq!(response(get(&address, "/factors/1")).0, 400);
    assert_eq!(response(get(&address, "/factors/seven")).0, 400);

    // A slow request holds up no other.
    let slow = get(&address, "/factors/9999999999999937");
    assert_eq!(response(get(&address, "/factors/91")), (200, "7 13".into()));
    let interrupt =
        Command::new("sh").arg("-c").arg(format!("kill -INT {}", server.0.id())).status();
    assert!(interrupt.unwrap().success());
    assert_eq!(response(slow), (200, "9999999999999937".into()));
    assert_eq!(printed.next().unwrap(), "stopped, with 0 messages dropped");
    assert!(server.0.wait().unwrap().success());
}
