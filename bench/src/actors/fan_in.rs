//! Many actors each send a burst to one.

use crate::race::Plan;
use crate::system::Place;

#[derive(Clone, Copy)]
pub struct Size {
    pub senders: u64,
    pub burst: u64,
    pub rounds: u64,
}

pub const LARGE: Size = Size { senders: 1000, burst: 1000, rounds: 1 };
pub const TINY: Size = Size { senders: 10, burst: 10, rounds: 2 };

pub fn large(plan: &Plan) -> Vec<f64> {
    run(plan, plan.size(LARGE, TINY))
}

pub fn small(plan: &Plan) -> Vec<f64> {
    run(plan, plan.size(Size { senders: 100, burst: 100, rounds: 300 }, TINY))
}

fn run(plan: &Plan, size: Size) -> Vec<f64> {
    plan.race(
        size.senders * size.burst * size.rounds,
        &[&|| ours::run(Place::Bare, size), &|| theirs::run(size)],
    )
}

pub mod ours {
    use xactor::prelude::*;

    use super::Size;
    use crate::race::{Lap, lap};
    use crate::system::{Place, System};
    use msg::*;

    crate::messages::messages! {
        Go(u64),
        Add(u64),
    }

    struct Sink(u64);

    #[actor(message = Msg)]
    impl Sink {
        fn add(&mut self, on: On<Add>) {
            self.0 += on.event.0;
        }
    }

    struct Sender(ActorRef<Sink>);

    #[actor(message = Msg)]
    impl Sender {
        fn go(&mut self, on: On<Go>) -> xactor::Result<()> {
            for value in 0..on.event.0 {
                on.turn.send(self.0, Add(value))?;
            }
            Ok(())
        }
    }

    pub fn run(place: Place, size: Size) -> Lap {
        let mut system = System::<Msg>::new(place);
        let sink = system.spawn(Sink(0));
        let senders = Vec::from_iter((0..size.senders).map(|_| system.spawn(Sender(sink))));
        lap(|| {
            for _ in 0..size.rounds {
                senders.iter().for_each(|&sender| system.send(sender, Go(size.burst)).unwrap());
                system.settle();
            }
            system.logic::<Sink>(sink).unwrap().0
        })
    }
}

mod theirs {
    use std::time::Instant;

    use stakker::*;

    use super::Size;
    use crate::race::{Lap, lap};

    struct Sink(u64);

    impl Sink {
        fn init(_: CX![]) -> Option<Self> {
            Some(Self(0))
        }

        fn add(&mut self, _: CX![], value: u64) {
            self.0 += value;
        }
    }

    struct Sender(Actor<Sink>);

    impl Sender {
        fn init(_: CX![], sink: Actor<Sink>) -> Option<Self> {
            Some(Self(sink))
        }

        fn go(&mut self, _: CX![], burst: u64) {
            for value in 0..burst {
                call!([self.0], add(value));
            }
        }
    }

    pub fn run(size: Size) -> Lap {
        let now = Instant::now();
        let s = &mut Stakker::new(now);
        let sink = actor!(s, Sink::init(), ret_nop!());
        let senders = Vec::from_iter(
            (0..size.senders).map(|_| actor!(s, Sender::init(sink.clone()), ret_nop!())),
        );
        s.run(now, false);
        lap(|| {
            for _ in 0..size.rounds {
                senders.iter().for_each(|sender| call!([sender], go(size.burst)));
                s.run(now, false);
            }
            sink.query(s, |sink, _| sink.0).unwrap()
        })
    }
}
