//! Two nodes on one thread, with the server between them.

use std::time::Duration;

use async_nats::Client;
use futures_lite::FutureExt;
use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::remote::nats;
use xactor::{Handle, Host};

use crate::race::{Lap, lap_async};

crate::messages::messages! {
    #![derive(Serialize, Deserialize)]
    /// Answered with the sum so far.
    Ask(u64),
    Add(u64),
}

struct Adder(u64);

#[actor(message = Msg)]
impl Adder {
    fn add(&mut self, on: On<msg::Add>) {
        self.0 += on.event.0;
    }

    fn ask(&mut self, on: On<msg::Ask>) -> xactor::Result<()> {
        self.0 += on.event.0;
        on.turn.reply(msg::Add(self.0))
    }
}

async fn ask(handle: &Handle<Msg>, adder: ActorRef<Adder>, number: u64) -> u64 {
    let answer = handle.ask(adder, msg::Ask(number), Duration::from_secs(60)).await;
    let Ok(Msg::Add(sum)) = answer else { panic!("the adder did not answer") };
    sum
}

/// Times `work` on the first node, once it has met the second.
async fn between_nodes(
    [first, second]: [Client; 2],
    work: impl AsyncFnOnce(&Handle<Msg>, ActorRef<Adder>) -> u64,
) -> Lap {
    let ((mut a, handle), (mut b, _)) = (Host::new(), Host::<Msg>::new());
    a.join(nats::connect(first, "bench", "a").await.unwrap()).unwrap();
    b.join(nats::connect(second, "bench", "b").await.unwrap()).unwrap();
    // A lap's standard error carries its result.
    [&mut a, &mut b].into_iter().for_each(|host| host.on_incident(drop));
    let adder = b.spawn(Adder(0));
    b.export("adder", adder).unwrap();
    let adder = a.import("b", "adder").unwrap();

    let timed = async {
        ask(&handle, adder, 0).await;
        lap_async(work(&handle, adder)).await
    };
    let hosts = async { panic!("a host ended: {:?}", a.run_tokio().or(b.run_tokio()).await) };
    timed.or(hosts).await
}

/// Each message comes through a handle, in an execution of its own, and is handled before the end.
pub async fn stream(clients: [Client; 2], count: u64) -> Lap {
    between_nodes(clients, async |handle, adder| {
        for number in 1..=count {
            handle.send(adder, msg::Add(number)).await.unwrap();
        }
        ask(handle, adder, 0).await
    })
    .await
}

/// Sends its next number when the last is answered.
struct Caller {
    adder: ActorRef<Adder>,
    left: u64,
}

#[actor(message = Msg)]
impl Caller {
    #[start]
    fn call(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        turn.send(self.adder, msg::Ask(self.left))
    }

    fn answered(&mut self, on: On<msg::Add>) -> xactor::Result<()> {
        self.left -= 1;
        if self.left == 0 { on.turn.finish(on.event) } else { self.call(on.turn) }
    }
}

pub async fn round_trips(clients: [Client; 2], count: u64) -> Lap {
    between_nodes(clients, async |handle, adder| {
        let caller = handle.spawn(move || Caller { adder, left: count }).await.unwrap();
        let output = handle.wait(caller).await.unwrap().output;
        let Some(Msg::Add(sum)) = output else { panic!("the caller did not finish") };
        sum
    })
    .await
}

/// Each has an address of its own, whose end has to be told too.
pub async fn requests(clients: [Client; 2], count: u64) -> Lap {
    between_nodes(clients, async |handle, adder| {
        let mut sum = 0;
        for number in 1..=count {
            sum = ask(handle, adder, number).await;
        }
        sum
    })
    .await
}
