//! Two actors return a countdown to each other, and add up what they see.

use crate::race::Plan;
use crate::system::Place;

pub fn one_type(plan: &Plan) -> Vec<f64> {
    run::<0>(plan)
}

pub fn two_types(plan: &Plan) -> Vec<f64> {
    run::<1>(plan)
}

fn run<const OTHER: u8>(plan: &Plan) -> Vec<f64> {
    let balls = plan.size(10_000_000, 100);
    plan.race(balls, &[&|| ours::run::<OTHER>(Place::Bare, balls), &|| theirs::run::<OTHER>(balls)])
}

pub mod ours {
    use xactor::prelude::*;

    use crate::race::{Lap, lap};
    use crate::system::{Place, System};
    use msg::*;

    crate::messages::messages! {
        Serve { to: ActorRef, left: u32 },
        Ball(u64),
    }

    struct Player<const SIDE: u8> {
        sum: u64,
    }

    #[actor(message = Msg)]
    impl<const SIDE: u8> Player<SIDE> {
        fn serve(&mut self, on: On<Serve>) -> xactor::Result<()> {
            on.turn.send(on.event.to, Ball(on.event.left.into()))
        }

        fn hit(&mut self, on: On<Ball>) -> xactor::Result<()> {
            let Ball(left) = on.event;
            self.sum += left;
            if left > 1 { on.turn.reply(Ball(left - 1)) } else { Ok(()) }
        }
    }

    pub fn run<const OTHER: u8>(place: Place, balls: u64) -> Lap {
        let mut system = System::<Msg>::new(place);
        let (a, b) =
            (system.spawn(Player::<0> { sum: 0 }), system.spawn(Player::<OTHER> { sum: 0 }));
        lap(|| {
            system.send(a, Serve { to: b.untyped(), left: balls as u32 }).unwrap();
            system.settle();
            system.logic::<Player<0>>(a).unwrap().sum
                + system.logic::<Player<OTHER>>(b).unwrap().sum
        })
    }
}

mod theirs {
    use std::time::Instant;

    use stakker::*;

    use crate::race::{Lap, lap};

    struct Player<const SIDE: u8, const OTHER: u8> {
        peer: Actor<Player<OTHER, SIDE>>,
        sum: u64,
    }

    impl<const SIDE: u8, const OTHER: u8> Player<SIDE, OTHER> {
        fn init(_: CX![], peer: Actor<Player<OTHER, SIDE>>) -> Option<Self> {
            Some(Self { peer, sum: 0 })
        }

        fn hit(&mut self, _: CX![], left: u64) {
            self.sum += left;
            if left > 1 {
                call!([self.peer], hit(left - 1));
            }
        }
    }

    pub fn run<const OTHER: u8>(balls: u64) -> Lap {
        let now = Instant::now();
        let s = &mut Stakker::new(now);
        let a = actor_new!(s, Player<0, OTHER>, ret_nop!());
        let b = actor_new!(s, Player<OTHER, 0>, ret_nop!());
        call!([a], <Player<0, OTHER>>::init(b.clone()));
        call!([b], <Player<OTHER, 0>>::init(a.clone()));
        s.run(now, false);
        lap(|| {
            call!([b], hit(balls));
            s.run(now, false);
            a.query(s, |a, _| a.sum).unwrap() + b.query(s, |b, _| b.sum).unwrap()
        })
    }
}
