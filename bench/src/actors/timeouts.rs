//! Each message makes its actor put its timeout off to a minute from now. The host brings the
//! time after each round, and at last all time out.

use crate::race::Plan;

const MINUTE: u64 = 60_000;

#[derive(Clone, Copy)]
struct Size {
    actors: u64,
    rounds: u64,
}

pub fn run(plan: &Plan) -> Vec<f64> {
    let size = plan.size(Size { actors: 10_000, rounds: 100 }, Size { actors: 10, rounds: 10 });
    plan.race(size.actors * size.rounds, &[&|| ours::run(size), &|| theirs::run(size)])
}

fn values() -> impl Iterator<Item = u64> {
    let mut random = fastrand::Rng::with_seed(2);
    std::iter::repeat_with(move || random.u64(..1000))
}

mod ours {
    use xactor::prelude::*;

    use super::{MINUTE, Size};
    use crate::actors::Total;
    use crate::race::{Lap, lap};
    use msg::*;

    crate::messages::messages! {
        Touch(u64),
        Expire(u64),
    }

    struct Session(Total);

    #[actor(message = Msg)]
    impl Session {
        fn touch(&mut self, on: On<Touch>) -> xactor::Result<()> {
            on.turn.wake_after_keyed(MINUTE, Expire(on.event.0), "idle")
        }

        fn expire(&mut self, on: On<Expire>) {
            self.0.set(self.0.get() + on.event.0);
        }
    }

    pub fn run(size: Size) -> Lap {
        let (mut system, total, mut values) =
            (crate::actors::scheduler::<Msg>(), Total::default(), super::values());
        let sessions =
            Vec::from_iter((0..size.actors).map(|_| system.spawn(Session(total.clone()))));
        lap(|| {
            for now in 0..size.rounds {
                for (&session, value) in sessions.iter().zip(&mut values) {
                    system.send(session, Touch(value)).unwrap();
                }
                system.advance(now);
                system.run_until_idle();
            }
            system.advance(2 * MINUTE);
            system.run_until_idle();
            total.get()
        })
    }
}

mod theirs {
    use std::time::{Duration, Instant};

    use stakker::*;

    use super::{MINUTE, Size};
    use crate::actors::Total;
    use crate::race::{Lap, lap};

    struct Session {
        total: Total,
        timer: MaxTimerKey,
        value: u64,
    }

    impl Session {
        fn init(_: CX![], total: Total) -> Option<Self> {
            Some(Self { total, timer: MaxTimerKey::default(), value: 0 })
        }

        /// This kind of timer only moves later, and keeps its first payload.
        fn touch(&mut self, cx: CX![], value: u64) {
            self.value = value;
            timer_max!(&mut self.timer, cx.now() + Duration::from_millis(MINUTE), [cx], expire());
        }

        fn expire(&mut self, _: CX![]) {
            self.total.set(self.total.get() + self.value);
        }
    }

    pub fn run(size: Size) -> Lap {
        let (start, total, mut values) = (Instant::now(), Total::default(), super::values());
        let s = &mut Stakker::new(start);
        let sessions = Vec::from_iter(
            (0..size.actors).map(|_| actor!(s, Session::init(total.clone()), ret_nop!())),
        );
        s.run(start, false);
        lap(|| {
            for now in 0..size.rounds {
                for (session, value) in sessions.iter().zip(&mut values) {
                    call!([session], touch(value));
                }
                s.run(start + Duration::from_millis(now), false);
            }
            s.run(start + Duration::from_millis(2 * MINUTE), false);
            total.get()
        })
    }
}
