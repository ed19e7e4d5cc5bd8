//! Round after round, children are spawned, are sent their work, answer and end. The time is for a
//! child, and includes freeing it.

use crate::race::Plan;

pub fn run(plan: &Plan, times: usize) -> Vec<f64> {
    let children = 500 * times as u64;
    let rounds = plan.size(1_000_000, 10_000) / children;
    plan.race(
        children * rounds,
        &[&|| ours::run(children, rounds), &|| theirs::run(children, rounds)],
    )
}

mod ours {
    use xactor::prelude::*;

    use crate::programs::Msg;
    use crate::programs::msg::*;
    use crate::race::{Lap, lap};

    struct Worker(u64);

    #[actor(message = Msg)]
    impl Worker {
        fn work(&mut self, on: On<Work>) -> xactor::Result<()> {
            on.turn.reply(Worked(on.event.0 * self.0))?;
            on.turn.stop()
        }
    }

    struct Parent {
        children: u64,
        sum: u64,
    }

    #[actor(message = Msg)]
    impl Parent {
        fn fork(&mut self, on: On<Fork>) -> xactor::Result<()> {
            for number in 0..self.children {
                let child = on.turn.spawn_child(Worker(number))?;
                on.turn.send(child, Work(3))?;
            }
            Ok(())
        }

        fn worked(&mut self, on: On<Worked>) {
            self.sum += on.event.0;
        }
    }

    pub fn run(children: u64, rounds: u64) -> Lap {
        let mut system = Scheduler::<Msg>::default();
        let parent = system.spawn(Parent { children, sum: 0 });
        lap(|| {
            for _ in 0..rounds {
                system.send(parent, Fork).unwrap();
                system.run_until_idle();
                system.reap();
            }
            system.logic::<Parent>(parent).unwrap().sum
        })
    }
}

mod theirs {
    use std::time::Instant;

    use stakker::*;

    use crate::race::{Lap, lap};

    struct Worker(u64);

    impl Worker {
        fn init(_: CX![], number: u64) -> Option<Self> {
            Some(Self(number))
        }

        fn work(&mut self, cx: CX![], parent: Actor<Parent>, value: u64) {
            call!([parent], worked(value * self.0));
            stop!(cx);
        }
    }

    struct Parent {
        children: u64,
        owned: Vec<ActorOwn<Worker>>,
        sum: u64,
    }

    impl Parent {
        fn init(_: CX![], children: u64) -> Option<Self> {
            Some(Self { children, owned: Vec::new(), sum: 0 })
        }

        fn fork(&mut self, cx: CX![]) {
            self.owned.clear();
            for number in 0..self.children {
                let (child, me) = (actor!(cx, Worker::init(number), ret_nop!()), cx.this().clone());
                call!([child], work(me, 3));
                self.owned.push(child);
            }
        }

        fn worked(&mut self, _: CX![], value: u64) {
            self.sum += value;
        }
    }

    pub fn run(children: u64, rounds: u64) -> Lap {
        let now = Instant::now();
        let s = &mut Stakker::new(now);
        let parent = actor!(s, Parent::init(children), ret_nop!());
        lap(|| {
            for _ in 0..rounds {
                call!([parent], fork());
                s.run(now, false);
            }
            parent.query(s, |parent, _| parent.sum).unwrap()
        })
    }
}
