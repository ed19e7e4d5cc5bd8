//! Timer keys, watching, requests, restarts, topics and handles.

use std::task::Waker;

use xactor::prelude::*;
use xactor::{Ended, Host, Name, Next, NoAnswer, Restart, Strategy, Supervisor, Topic};

use self::msg::*;
use super::{Workload, populate};
use crate::actors::Total;
use crate::race::{Lap, lap};

pub const ALL: &[(&str, Workload)] = &[
    ("re-arm by a String, one key an actor", |size, operations| {
        rounds(size, operations, |_| Rearm(1))
    }),
    ("re-arm by a String, all keys in one actor", many_keys),
    ("spawn, watch, stop and be told", |size, operations| rounds(size, operations, |_| Hire)),
    ("request and answer", |size, operations| rounds(size, operations, Ask)),
    ("fail and be restarted", restarts),
    ("publish, for each subscriber", topic),
    ("a handle on the host's thread", handle),
];

crate::messages::messages! {
    #![message(derive(Clone))]
    Rearm(u64),
    Hire,
    Quit,
    Ask(ActorRef),
    Question,
    Count,
    Unanswered(NoAnswer),
    Fail,
    Subscribe(ActorRef<Clerk>),
    Publish,
}

#[derive(Default)]
pub struct Clerk {
    total: Total,
    topic: Topic<Count>,
}

#[actor(message = Msg)]
impl Clerk {
    fn new(total: &Total) -> Self {
        Self { total: total.clone(), topic: Topic::new() }
    }

    fn add(&self, count: u64) {
        self.total.set(self.total.get() + count);
    }

    fn rearm(&mut self, on: On<Rearm>) -> xactor::Result<()> {
        self.add(on.event.0);
        (0..on.event.0)
            .try_for_each(|key| on.turn.wake_after_keyed(1000, Fail, format!("session {key}")))
    }

    fn hire(&mut self, on: On<Hire>) -> xactor::Result<()> {
        let child = on.turn.spawn_child(Self::new(&self.total))?;
        on.turn.watch(child)?;
        on.turn.send(child, Quit)
    }

    fn quit(&mut self, on: On<Quit>) -> xactor::Result<()> {
        on.turn.stop()
    }

    fn ended(&mut self, _: On<Ended>) {
        self.add(1);
    }

    fn ask(&mut self, on: On<Ask>) -> xactor::Result<()> {
        on.turn.request(on.event.0, Question, 1000, Unanswered)
    }

    fn question(&mut self, on: On<Question>) -> xactor::Result<()> {
        on.turn.reply(Count)
    }

    fn count(&mut self, _: On<Count>) {
        self.add(1);
    }

    fn fail(&mut self, _: On<Fail>) -> Handled {
        self.add(1);
        Err(std::fmt::Error.into())
    }

    fn subscribe(&mut self, on: On<Subscribe>) {
        self.topic.subscribe(on.turn, on.event.0);
    }

    fn publish(&mut self, on: On<Publish>) -> xactor::Result<()> {
        self.topic.publish(on.turn, Count).map(drop)
    }
}

/// Repeats a round that does `size` operations.
fn repeat(
    system: &mut Scheduler<Msg>,
    total: &Total,
    rounds: u64,
    mut round: impl FnMut(&mut Scheduler<Msg>),
) -> Lap {
    lap(|| {
        for _ in 0..rounds {
            round(system);
            system.run_until_idle();
            system.reap();
        }
        total.get()
    })
}

/// Each round sends every actor one event, made from its neighbour's address.
fn rounds<E: Into<Msg>>(size: u64, operations: u64, event: impl Fn(ActorRef) -> E) -> Lap {
    let total = Total::default();
    let (mut system, clerks) = populate(size, |_| Clerk::new(&total));
    repeat(&mut system, &total, operations / size, |system| {
        for (clerk, neighbour) in clerks.iter().zip(clerks.iter().cycle().skip(1)) {
            system.send(clerk.untyped(), event(neighbour.untyped())).unwrap();
        }
    })
}

fn many_keys(size: u64, operations: u64) -> Lap {
    let total = Total::default();
    let (mut system, clerks) = populate(1, |_| Clerk::new(&total));
    repeat(&mut system, &total, operations / size, |system| {
        system.send(clerks[0], Rearm(size)).unwrap()
    })
}

fn restarts(size: u64, operations: u64) -> Lap {
    let (total, mut system) = (Total::default(), crate::actors::scheduler());
    let names = Vec::from_iter((0..size).map(|_| Name::new()));
    system.spawn(names.iter().fold(
        Supervisor::new(Strategy::OneForOne).backoff(0, 0).restart_limit(u32::MAX, 0),
        |supervisor, name| {
            let total = total.clone();
            supervisor.named_child(name, Restart::OnFailure, move || Clerk::new(&total))
        },
    ));
    repeat(&mut system, &total, operations / size, |system| {
        names.iter().for_each(|name| system.send(name.get().unwrap(), Fail).unwrap());
        for _ in 0..2 {
            system.run_until_idle();
            system.advance(0);
        }
    })
}

fn topic(size: u64, operations: u64) -> Lap {
    let total = Total::default();
    let (mut system, clerks) = populate(size, |_| Clerk::new(&total));
    clerks.iter().for_each(|&clerk| system.send(clerks[0], Subscribe(clerk)).unwrap());
    system.run_until_idle();
    repeat(&mut system, &total, operations / size, |system| {
        system.send(clerks[0], Publish).unwrap()
    })
}

fn handle(size: u64, operations: u64) -> Lap {
    let (total, (mut host, handle)) = (Total::default(), Host::new());
    let clerks = Vec::from_iter((0..size).map(|_| host.spawn(Clerk::new(&total))));
    let mut drain = || while host.step(0, Waker::noop()) == Next::Now {};
    lap(|| {
        for &clerk in clerks.iter().cycle().take(operations as usize) {
            while handle.try_send(clerk, Count).is_err() {
                drain();
            }
        }
        drain();
        total.get()
    })
}
