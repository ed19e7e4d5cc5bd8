//! The example, as real processes.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use futures_lite::StreamExt;

use crate::office::PATIENCE;
use crate::rig::Rig;

static EXAMPLE: LazyLock<Command> = LazyLock::new(|| crate::support::example("two_nodes"));

/// Dropping it is `kill -9`.
struct Example(Child);

impl Example {
    fn start(address: &str, arguments: &[&str]) -> Self {
        let mut command = Command::new(EXAMPLE.get_program());
        command.arg(address).args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self(command.spawn().unwrap())
    }

    fn echo(rig: &Rig) -> Self {
        let mut echo = Self::start(&rig.server.address, &["echo"]);
        let line = BufReader::new(echo.0.stdout.as_mut().unwrap()).lines().next();
        assert_eq!(line.expect("the echo starts").unwrap(), "serving echo");
        echo
    }

    /// Returns once the asker's mail is flowing.
    fn ask(rig: &Rig, total: &str) -> Self {
        LazyLock::force(&EXAMPLE);
        let client = rig.client();
        let mut frames = rig.runtime.block_on(client.subscribe("xactor.two_nodes.mail.*")).unwrap();
        // A round trip, so that the subscription is in place.
        assert!(rig.runtime.block_on(client.request("nobody", "".into())).is_err());
        let ask = Self::start(&rig.server.address, &["ask", total]);
        let answer = frames.find(|frame| frame.payload.windows(6).any(|word| word == b"Answer"));
        rig.runtime.block_on(async { tokio::time::timeout(PATIENCE, answer).await }).unwrap();
        ask
    }

    /// What it printed if it succeeded, or else its errors.
    fn outcome(mut self) -> Result<String, String> {
        let start = Instant::now();
        while self.0.try_wait().unwrap().is_none() {
            assert!(start.elapsed() < PATIENCE, "the example did not end");
            std::thread::sleep(Duration::from_millis(10));
        }
        let read = |pipe: &mut dyn Read| std::io::read_to_string(pipe).unwrap();
        if self.0.wait().unwrap().success() {
            Ok(read(self.0.stdout.as_mut().unwrap()))
        } else {
            Err(read(self.0.stderr.as_mut().unwrap()))
        }
    }
}

impl Drop for Example {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}

#[test]
fn askers_get_their_answers_even_if_they_start_first() {
    let rig = Rig::new();
    let totals = ["0", "1", "10000"];
    let askers = totals.map(|total| Example::start(&rig.server.address, &["ask", total]));
    let _echo = Example::echo(&rig);
    for (asker, total) in askers.into_iter().zip(totals) {
        assert_eq!(asker.outcome(), Ok(format!("{total} answers, in order\n")));
    }
}

#[test]
fn the_answers_survive_a_killed_server() {
    let mut rig = Rig::new();
    let _echo = Example::echo(&rig);
    let asker = Example::ask(&rig, "100000");
    rig.server.kill();
    rig.server.revive();
    assert_eq!(asker.outcome(), Ok("100000 answers, in order\n".into()));
}

#[test]
fn a_killed_echo_frees_its_name_and_its_watcher_is_told() {
    let rig = Rig::new();
    let echo = Example::echo(&rig);
    let twin = Example::start(&rig.server.address, &["echo"]);
    assert_eq!(twin.outcome(), Err("a live node is already named `echo`\n".into()));

    let asker = Example::ask(&rig, "1000000000000");
    drop(echo);
    let _echo = Example::echo(&rig);
    let errors = asker.outcome().unwrap_err();
    assert!(errors.contains("node `echo` has restarted"), "{errors}");
    assert!(errors.contains("the echo ended after"), "{errors}");
    assert_eq!(Example::ask(&rig, "5").outcome(), Ok("5 answers, in order\n".into()));
}

#[test]
fn with_no_server_it_says_how_to_start_one() {
    // Bound and not listening, so the port is this test's and refuses connections.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = socket.local_addr().unwrap().to_string();
    let errors = Example::start(&address, &["ask", "1"]).outcome().unwrap_err();
    assert!(errors.contains("Start one with: nats-server --jetstream"), "{errors}");
}
