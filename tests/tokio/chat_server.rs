//! The examples that need a host, as real processes.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::thread;
use std::time::Duration;

use crate::support::example;

struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn start(idle_milliseconds: &str) -> Self {
        let mut process = example("chat_server")
            .args(["127.0.0.1:0", idle_milliseconds])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let first_line = BufReader::new(process.stdout.take().unwrap()).lines().next();
        let mut server = Self { process, address: String::new() };
        server.address =
            first_line.unwrap().unwrap().strip_prefix("listening on ").unwrap().to_owned();
        server
    }

    fn connect(&self) -> Client {
        let socket = TcpStream::connect(&self.address).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        Client(BufReader::new(socket))
    }

    /// Clients that can all hear each other, with nothing left to read.
    fn clients<const N: usize>(&self, names: [&str; N]) -> [Client; N] {
        let mut witness = self.connect();
        witness.say("witness");
        let mut clients = names.map(|name| {
            let mut client = self.connect();
            client.say(&format!("{name}\r"));
            // The first to speak may be quicker than the witness is to join.
            witness.0.get_ref().set_read_timeout(Some(Duration::from_millis(200))).unwrap();
            let heard = (0..300).any(|_| {
                client.say("here");
                (&mut witness.0)
                    .lines()
                    .map_while(Result::ok)
                    .any(|line| line == format!("{name}: here"))
            });
            assert!(heard);
            client
        });
        witness.say("begin");
        clients.iter_mut().for_each(|client| while client.hear() != "witness: begin" {});
        clients
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

struct Client(BufReader<TcpStream>);

impl Client {
    fn say(&mut self, line: &str) {
        self.0.get_mut().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    fn hear(&mut self) -> String {
        (&mut self.0).lines().next().expect("the server hung up").unwrap()
    }

    /// Reads until the server hangs up, and says how many bytes came first.
    fn drain(&mut self) -> usize {
        let mut rest = Vec::new();
        if let Err(error) = self.0.read_to_end(&mut rest) {
            assert_eq!(error.kind(), ErrorKind::ConnectionReset);
        }
        rest.len()
    }
}

#[test]
fn a_line_reaches_every_other_client() {
    let server = Server::start("600000");
    let [mut ada, mut bob, mut cy] = server.clients(["ada", "bob", "cy"]);
    ada.say("héllo\r");
    assert_eq!([bob.hear(), cy.hear()], ["ada: héllo"; 2]);
    drop(cy);
    bob.0.get_mut().write_all(b"bad \xff byte\n").unwrap();
    assert_eq!(ada.hear(), "bob: bad \u{fffd} byte");
}

#[test]
fn a_line_past_the_limit_drops_only_its_sender() {
    let server = Server::start("600000");
    let [mut ada, mut bob, mut cy] = server.clients(["ada", "bob", "cy"]);
    ada.say(&"a".repeat(4096));
    ada.say(&"a".repeat(4097));
    assert_eq!(ada.drain(), 0);
    bob.say("still here");
    assert_eq!(
        [cy.hear(), cy.hear()],
        [format!("ada: {}", "a".repeat(4096)), "bob: still here".into()]
    );
}

#[test]
fn a_silent_client_is_dropped_with_or_without_a_name() {
    let server = Server::start("50");
    let (mut nameless, mut named) = (server.connect(), server.connect());
    named.say("ada");
    assert_eq!([nameless.drain(), named.drain()], [0; 2]);
}

#[test]
fn a_client_that_stops_reading_is_dropped_and_the_rest_miss_nothing() {
    const LINES: usize = 20_000;
    let server = Server::start("600000");
    let [mut talker, mut reader, mut stalled] = server.clients(["talker", "reader", "stalled"]);
    let line = |number: usize| format!("{number:02000}");
    thread::scope(|scope| {
        scope.spawn(|| (0..LINES).for_each(|number| talker.say(&line(number))));
        (0..LINES)
            .for_each(|number| assert_eq!(reader.hear(), format!("talker: {}", line(number))));
    });
    assert!(stalled.drain() < LINES * 2000);
}

#[test]
fn the_long_job_finishes() {
    let output = example("long_job").output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().ends_with("17984 primes below 200000\n"));
}
