//! Sub-charts, tickers, invoked work, async actions and snapshots.

use std::cell::Cell;

use futures_lite::future::block_on;
use serde::{Deserialize, Serialize};
use xactor::prelude::*;

use self::msg::*;
use super::{Workload, populate};
use crate::race::{Lap, lap};

crate::messages::messages! {
    Go,
    Late,
}

pub const ALL: &[(&str, Workload)] = &[
    ("a sub-chart, alone", |size, count| alone(size, count, || Outer, Machine::dispatch)),
    ("a sub-chart, as actors", |size, count| as_actors(size, count, || Machine::new(Outer))),
    ("a sub-chart in a region, alone", |size, count| {
        alone(size, count, || Beside, Machine::dispatch)
    }),
    ("invoke a timer and cancel it", |size, count| {
        as_actors(size, count, || Machine::new(Invoker))
    }),
    ("an async action", async_action),
    ("every, alone", every_alone),
    ("every, as actors", |size, count| ticks(size, count, |_| Machine::new(Ticker))),
    ("wake_every", |size, count| ticks(size, count, |_| Waker)),
    ("save as JSON and restore", save_and_restore),
];

thread_local! {
    static DONE: Cell<u64> = const { Cell::new(0) };
}

fn done() {
    DONE.set(DONE.get() + 1);
}

fn rounds(count: u64, mut round: impl FnMut(u64)) -> Lap {
    lap(|| {
        (1..=count).for_each(&mut round);
        DONE.take()
    })
}

fn alone<T: xactor::Chart>(
    size: u64,
    operations: u64,
    chart: impl Fn() -> T,
    dispatch: impl Fn(&mut Machine<T>, Go) -> xactor::Result<bool>,
) -> Lap {
    let mut machines = Vec::from_iter((0..size).map(|_| Machine::new(chart())));
    rounds(operations / size, |_| {
        machines.iter_mut().for_each(|it| assert!(dispatch(it, Go).unwrap()))
    })
}

fn as_actors<L: ActorLogic<Msg, P>, P: 'static>(
    size: u64,
    operations: u64,
    logic: impl Fn() -> L,
) -> Lap {
    let (mut system, actors) = populate(size, |_| logic());
    rounds(operations / size, |_| {
        actors.iter().for_each(|actor| system.send(actor.untyped(), Go).unwrap());
        system.run_until_idle();
    })
}

#[derive(Default, Serialize, Deserialize)]
struct Inner;

#[state_machine(message = Msg, serde)]
impl Inner {
    states! { initial Left, Right(u64) }
    transitions! { Left + Go / { done() } => Right, Right + Go [{ *right == 0 }] / { done() } => Left }
}

#[derive(Serialize, Deserialize)]
struct Outer;

#[state_machine(message = Msg, serde)]
impl Outer {
    states! { initial chart Working(Inner), Resting }
    transitions! { Working + after(1_u64 << 40) => Resting }
}

struct Beside;

#[state_machine(message = Msg)]
impl Beside {
    states! { initial parallel Both { chart Working(Inner), Lamp { initial Off, On } } }
    transitions! { Off + Go => On, On + Go => Off }
}

struct Invoker;

#[state_machine(message = Msg)]
impl Invoker {
    states! { initial Waiting }
    transitions! { Waiting + entry / invoke(work), Waiting + Go / { done() } => Waiting }

    fn work(turn: &mut Turn<Msg>) -> xactor::Result<()> {
        turn.wake_after(100, Late)
    }
}

struct Awaiting;

#[state_machine(message = Msg)]
impl Awaiting {
    states! { initial Left, Right }
    transitions! { Left + Go / act => Right, Right + Go / act => Left }

    async fn act() {
        std::future::ready(()).await;
        done();
    }
}

fn async_action(size: u64, operations: u64) -> Lap {
    let mut machines = Vec::from_iter((0..size).map(|_| Machine::new(Awaiting)));
    rounds(operations / size, |_| {
        block_on(async {
            for machine in &mut machines {
                assert!(machine.dispatch(Go).await.unwrap());
            }
        });
    })
}

struct Ticker;

#[state_machine(message = Msg)]
impl Ticker {
    states! { initial On }
    transitions! { On + every(10) / { done() } }
}

struct Waker;

#[actor(message = Msg)]
impl Waker {
    #[start]
    fn start(turn: &mut Turn<Msg>) -> xactor::Result<()> {
        turn.wake_every(10, Go)
    }

    fn go(_: On<Go>) {
        done();
    }
}

fn every_alone(size: u64, operations: u64) -> Lap {
    let mut machines = Vec::from_iter((0..size).map(|_| Machine::new(Ticker)));
    machines.iter_mut().for_each(|machine| machine.start().unwrap());
    rounds(operations / size, |round| {
        machines.iter_mut().for_each(|it| it.advance(round * 10).unwrap())
    })
}

fn ticks<L: ActorLogic<Msg, P>, P: 'static>(
    size: u64,
    operations: u64,
    logic: impl FnMut(u64) -> L,
) -> Lap {
    let (mut system, _) = populate(size, logic);
    rounds(operations / size, |round| {
        system.advance(round * 10);
        system.run_until_idle();
    })
}

fn save_and_restore(size: u64, operations: u64) -> Lap {
    let (mut machines, mut bytes) =
        (Vec::from_iter((0..size).map(|_| Machine::new(Outer))), Vec::new());
    rounds(operations / size, |_| {
        for machine in &mut machines {
            machine.dispatch(Go).unwrap();
            bytes.clear();
            serde_json::to_writer(&mut bytes, machine).unwrap();
            *machine = serde_json::from_slice(&bytes).unwrap();
        }
    })
}
