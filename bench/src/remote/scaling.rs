//! The same two actors on two threads, and on one.
//!
//! Tokens hop from an actor to itself, and now and then to the other. Each turn does a little
//! arithmetic.

use std::hint::black_box;
use std::sync::mpsc;

use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::remote::InProcess;
use xactor::{Handle, Host};

use crate::race::{Lap, lap};

pub const TOKENS: u64 = 1000;

/// The steps of arithmetic in a turn.
const WORK: usize = 64;

crate::messages::messages! {
    #![derive(Serialize, Deserialize)]
    Meet(ActorRef),
    Token { hops: u64, value: u64 },
}

#[derive(Clone)]
struct Hopper {
    other: Option<ActorRef>,
    stride: u64,
    done: mpsc::Sender<u64>,
}

impl ActorLogic<Msg> for Hopper {
    fn handle(&mut self, turn: &mut Turn<Msg>, cause: Envelope<Msg>) -> Handled {
        let (hops, value) = match cause.payload {
            Msg::Token { hops, value } => (hops - 1, (0..WORK).fold(value, |it, _| stir(it))),
            Msg::Meet(other) => {
                self.other = Some(other);
                return Ok(());
            }
            _ => return Ok(()),
        };
        if hops == 0 {
            return Ok(self.done.send(value)?);
        }
        let to = self.other.filter(|_| hops % self.stride == 0).unwrap_or(turn.me());
        Ok(turn.send(to, Msg::Token { hops, value })?)
    }
}

fn stir(value: u64) -> u64 {
    black_box((value ^ value >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

/// A hopper, its host, and its address for the other.
type Place = (Handle<Msg>, [ActorRef; 2]);

fn run(hops: u64, stride: u64, place: impl FnOnce(Hopper) -> [Place; 2]) -> Lap {
    let (done, results) = mpsc::channel();
    let places = place(Hopper { other: None, stride, done });
    for (handle, [hopper, other]) in &places {
        handle.blocking_send(*hopper, Msg::Meet(*other)).unwrap();
    }
    lap(|| {
        for (value, (handle, [hopper, _])) in (0..TOKENS).zip(places.iter().cycle()) {
            handle.blocking_send(*hopper, Msg::Token { hops, value }).unwrap();
        }
        results.iter().take(TOKENS as usize).fold(0, u64::wrapping_add)
    })
}

pub fn two_nodes(hops: u64, stride: u64) -> Lap {
    let network = InProcess::new();
    run(hops, stride, |hopper| {
        [("a", "b"), ("b", "a")].map(|(name, other)| {
            let (connection, hopper) = (network.connect(name).unwrap(), hopper.clone());
            let set_up = move |host: &mut Host<Msg>| {
                host.on_incident(drop);
                host.join(connection).unwrap();
                let hopper = host.spawn(hopper);
                host.export("hopper", hopper).unwrap();
                [hopper, host.import(other, "hopper").unwrap()]
            };
            Host::on_thread(set_up).unwrap()
        })
    })
}

pub fn one_host(hops: u64, stride: u64) -> Lap {
    run(hops, stride, |hopper| {
        let set_up = |host: &mut Host<Msg>| [host.spawn(hopper.clone()), host.spawn(hopper)];
        let (handle, [a, b]) = Host::on_thread(set_up).unwrap();
        [(handle.clone(), [a, b]), (handle, [b, a])]
    })
}
