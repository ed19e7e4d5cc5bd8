//! Typed questions between nodes.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::remote::InProcess;
use xactor::{AskError, Forwarded, Handle, Host, NoAnswer, Pool, Reply};

use self::maths::*;
use self::msg::*;

const LONG: Duration = Duration::from_secs(60);

#[derive(Message, Serialize, Deserialize)]
enum Maths {
    #[message(reply = Half)]
    Halve(u32),
    Half(u32),
}

#[derive(Message, Serialize, Deserialize)]
enum Msg {
    Delegated(u32, Reply<Half>),
    #[message(include)]
    Maths(Maths),
}

struct Halver;

#[actor(message = Msg)]
impl Halver {
    fn halve(on: On<Halve>) -> Result<Half, &'static str> {
        on.event.0.is_multiple_of(2).then_some(Half(on.event.0 / 2)).ok_or("odd")
    }

    fn delegated(on: On<Delegated>) -> xactor::Result<()> {
        on.event.1.send(on.turn, Half(on.event.0 / 2))
    }
}

struct Forwarder(ActorRef<Halver>);

#[actor(message = Msg)]
impl Forwarder {
    fn halve(&self, on: On<Halve>) -> xactor::Result<Forwarded<Half>> {
        on.turn.forward(self.0, on.event)
    }
}

struct Delegator(ActorRef<Halver>);

#[actor(message = Msg)]
impl Delegator {
    fn halve(&self, on: On<Halve>, reply: Reply<Half>) -> xactor::Result<()> {
        on.turn.send(self.0, Delegated(on.event.0, reply))
    }
}

fn node(
    network: &InProcess,
    name: &str,
    set_up: fn(&mut Host<Msg>) -> ActorRef,
) -> (Handle<Msg>, ActorRef) {
    let connection = network.connect(name).unwrap();
    let started = Host::on_thread(move |host| {
        host.on_incident(drop);
        host.join(connection).unwrap();
        set_up(host)
    });
    started.unwrap()
}

/// Asks through the actor on the middle node, which knows a pool on the last.
fn assert_answers_come_back(middle: fn(&mut Host<Msg>) -> ActorRef) -> Result<u32, AskError> {
    let network = InProcess::new();
    let (back, _) = node(&network, "back", |host| {
        let pool = host.spawn(Pool::when_idle(1, || Halver));
        host.export("pool", pool).map(|()| pool.untyped()).unwrap()
    });
    let (middle, _) = node(&network, "middle", middle);
    let (front, desk) = node(&network, "front", |host| host.import("middle", "desk").unwrap());
    let halve =
        |number, timeout| front.blocking_ask(desk, Halve(number), timeout).map(|half| half.0);
    assert_eq!([2, 4, 6].map(|number| halve(number, LONG)), [Ok(1), Ok(2), Ok(3)]);
    let odd = halve(7, LONG);
    assert_eq!(halve(8, LONG), Ok(4));
    [front, middle, back].iter().for_each(Handle::shutdown_now);
    odd
}

#[test]
fn a_question_is_forwarded_from_node_to_node_and_fails_with_its_last_receiver() {
    let odd = assert_answers_come_back(|host| {
        let pool = host.import("back", "pool").unwrap();
        let desk = host.spawn(Forwarder(pool));
        host.export("desk", desk).map(|()| desk.untyped()).unwrap()
    });
    assert_eq!(odd, Err(NoAnswer::Ended(Some(Status::Error)).into()));
}

#[test]
fn a_reply_travels_in_a_message() {
    let odd = assert_answers_come_back(|host| {
        let pool = host.import("back", "pool").unwrap();
        let desk = host.spawn(Delegator(pool));
        host.export("desk", desk).map(|()| desk.untyped()).unwrap()
    });
    assert_eq!(odd, Ok(3));
}
