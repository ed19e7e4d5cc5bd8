//! Each actor pings another at random, and the next when it has the pong.

use crate::race::Plan;

pub fn run(plan: &Plan, times: usize) -> Vec<f64> {
    let actors = 120 * times;
    let pings = plan.size(3_000_000, 2400) / actors as u64;
    plan.race(
        2 * pings * actors as u64,
        &[&|| ours::run(actors, pings), &|| theirs::run(actors, pings)],
    )
}

mod ours {
    use std::cell::OnceCell;
    use std::rc::Rc;

    use xactor::prelude::*;

    use crate::programs::Msg;
    use crate::programs::msg::*;
    use crate::race::{Lap, lap};

    struct Member {
        all: Rc<OnceCell<Vec<ActorRef<Member>>>>,
        random: fastrand::Rng,
        sum: u64,
    }

    #[actor(message = Msg)]
    impl Member {
        fn ping(&mut self, on: On<Ping>) -> xactor::Result<()> {
            self.sum += on.event.0;
            on.turn.reply(Pong(on.event.0 - 1))
        }

        fn pong(&mut self, on: On<Pong>) -> xactor::Result<()> {
            let (Pong(left @ 1..), Some(all)) = (on.event, self.all.get()) else { return Ok(()) };
            on.turn.send(all[self.random.usize(..all.len())], Ping(left))
        }
    }

    pub fn run(actors: usize, pings: u64) -> Lap {
        let (mut system, all) = (Scheduler::<Msg>::default(), Rc::new(OnceCell::new()));
        let member =
            |seed| Member { all: all.clone(), random: fastrand::Rng::with_seed(seed), sum: 0 };
        let members = Vec::from_iter((0..actors as u64).map(|seed| system.spawn(member(seed))));
        let members = all.get_or_init(|| members);
        members.iter().for_each(|&member| system.send(member, Pong(pings)).unwrap());
        lap(|| {
            system.run_until_idle();
            system.logic::<Member>(members[0]).unwrap().sum
        })
    }
}

mod theirs {
    use std::rc::Rc;
    use std::time::Instant;

    use stakker::*;

    use crate::race::{Lap, lap};

    struct Member {
        all: Rc<[ActorOwn<Member>]>,
        random: fastrand::Rng,
        sum: u64,
    }

    impl Member {
        fn init(_: CX![], all: Rc<[ActorOwn<Member>]>, seed: u64) -> Option<Self> {
            Some(Self { all, random: fastrand::Rng::with_seed(seed), sum: 0 })
        }

        fn ping(&mut self, _: CX![], from: Actor<Self>, left: u64) {
            self.sum += left;
            call!([from], pong(left - 1));
        }

        fn pong(&mut self, cx: CX![], left: u64) {
            if left > 0 {
                let (to, me) = (&self.all[self.random.usize(..self.all.len())], cx.this().clone());
                call!([to], ping(me, left));
            }
        }
    }

    pub fn run(actors: usize, pings: u64) -> Lap {
        let now = Instant::now();
        let s = &mut Stakker::new(now);
        let all: Rc<[_]> = (0..actors).map(|_| actor_new!(s, Member, ret_nop!())).collect();
        for (seed, member) in (0..).zip(&*all) {
            call!([member], Member::init(all.clone(), seed));
        }
        s.run(now, false);
        all.iter().for_each(|member| call!([member], pong(pings)));
        lap(|| {
            s.run(now, false);
            all[0].query(s, |member, _| member.sum).unwrap()
        })
    }
}
