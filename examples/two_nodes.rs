//! Two processes whose actors talk over NATS JetStream.
//!
//! ```text
//! nats-server --jetstream --addr 127.0.0.1
//! cargo run --example two_nodes --features nats -- 127.0.0.1:4222 echo
//! cargo run --example two_nodes --features nats -- 127.0.0.1:4222 ask 100000
//! ```

use std::process::ExitCode;

use msg::*;
use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::remote::nats;
use xactor::{BoxError, Ended, Handle, Host};

#[derive(Message, Serialize, Deserialize)]
enum Msg {
    Ask(u64),
    Answer(u64),
    /// It never leaves its node.
    #[serde(skip)]
    Next,
    #[serde(skip)]
    Answered(u64),
}

struct Echo;

#[actor(message = Msg)]
impl Echo {
    fn ask(&mut self, on: On<Ask>) -> xactor::Result<()> {
        on.turn.reply(Answer(on.event.0))
    }
}

/// Nothing here knows that the echo is in another process.
struct Asker {
    echo: ActorRef<Echo>,
    total: u64,
    asked: u64,
    answered: u64,
}

const IN_FLIGHT: u64 = 4096;

#[actor(message = Msg)]
impl Asker {
    #[start]
    fn start(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        turn.watch(self.echo)?;
        turn.send(turn.me(), Next)
    }

    fn next(&mut self, on: On<Next>) -> xactor::Result<()> {
        if self.answered == self.total {
            return on.turn.finish(Answered(self.answered));
        }
        while self.asked < self.total.min(self.answered + IN_FLIGHT) {
            self.asked += 1;
            on.turn.send(self.echo, Ask(self.asked))?;
        }
        Ok(())
    }

    fn answer(&mut self, on: On<Answer>) -> Handled {
        self.answered += 1;
        if on.event.0 != self.answered {
            return Err(format!("expected {}, and got {}", self.answered, on.event.0).into());
        }
        if self.answered.is_multiple_of(IN_FLIGHT / 4) || self.answered == self.total {
            on.turn.send(on.turn.me(), Next)?;
        }
        Ok(())
    }

    fn echo_ended(&mut self, _: On<Ended>) -> Handled {
        Err(format!("the echo ended after {} answers", self.answered).into())
    }
}

const NETWORK: &str = "two_nodes";

async fn connect(url: &str) -> Result<async_nats::Client, String> {
    async_nats::connect(url).await.map_err(|error| {
        format!(
            "no NATS server answers at {url}: {error}\n\
             Start one with: nats-server --jetstream --addr 127.0.0.1"
        )
    })
}

async fn echo(url: &str) -> Result<(), BoxError> {
    let (mut host, _) = Host::<Msg>::new();
    host.join(nats::connect(connect(url).await?, NETWORK, "echo").await?)?;
    let echo = host.spawn(Echo);
    host.export("echo", echo)?;
    println!("serving echo");
    host.run_tokio().await;
    Err("this node is no longer on the network".into())
}

async fn ask(url: &str, total: u64) -> Result<(), BoxError> {
    let name = format!("ask-{}", std::process::id());
    let connection = nats::connect(connect(url).await?, NETWORK, &name).await?;
    let closed = connection.closed();
    let (mut host, handle) = Host::new();
    host.join(connection)?;
    let echo = host.import("echo", "echo")?;
    let asker = host.spawn(Asker { echo, total, asked: 0, answered: 0 });

    let (answered, _) = tokio::join!(outcome(handle, asker), host.run_tokio());
    closed.await;
    println!("{} answers, in order", answered?);
    Ok(())
}

async fn outcome(handle: Handle<Msg>, asker: ActorRef<Asker>) -> Result<u64, BoxError> {
    let ending = handle.wait(asker).await?;
    handle.shutdown();
    match (ending.output, ending.error) {
        (Some(Msg::Answered(answered)), _) => Ok(answered),
        (_, Some(error)) => Err(error.into()),
        _ => Err("the asker was stopped".into()),
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    const USAGE: &str = "usage: two_nodes URL echo | two_nodes URL ask N";
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let result = match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        [url, "echo"] => echo(url).await,
        [url, "ask", total] => match total.parse() {
            Ok(total) => ask(url, total).await,
            Err(_) => Err(format!("{total:?} is not a count\n{USAGE}").into()),
        },
        _ => Err(USAGE.into()),
    };
    result
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
