//! Each message makes its actor replace its timeout, with a random deadline. The host brings the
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

fn delays() -> impl Iterator<Item = u64> {
    let mut random = fastrand::Rng::with_seed(2);
    std::iter::repeat_with(move || random.u64(1000..MINUTE))
}

mod ours {
    use xactor::prelude::*;

    use super::{MINUTE, Size};
    use crate::actors::Total;
    use crate::race::{Lap, lap};
    use msg::*;

    #[derive(Message)]
    enum Msg {
        Touch(u64),
        Expire(u64),
    }

    struct Session(Total);

    #[actor(message = Msg)]
    impl Session {
        fn touch(&mut self, on: On<Touch>) -> xactor::Result<()> {
            on.turn.wake_after_keyed(on.event.0, Expire(on.event.0), "idle")
        }

        fn expire(&mut self, on: On<Expire>) {
            self.0.set(self.0.get() + on.event.0);
        }
    }

    pub fn run(size: Size) -> Lap {
        let (mut system, total, mut delays) =
            (crate::actors::scheduler::<Msg>(), Total::default(), super::delays());
        let sessions =
            Vec::from_iter((0..size.actors).map(|_| system.spawn(Session(total.clone()))));
        lap(|| {
            for now in 0..size.rounds {
                for (&session, delay) in sessions.iter().zip(&mut delays) {
                    system.send(session, Touch(delay)).unwrap();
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
        timer: FixedTimerKey,
    }

    impl Session {
        fn init(_: CX![], total: Total) -> Option<Self> {
            Some(Self { total, timer: FixedTimerKey::default() })
        }

        /// stakker's cheaper timers move only one way, and keep their first payload.
        fn touch(&mut self, cx: CX![], delay: u64) {
            cx.timer_del(self.timer);
            self.timer = after!(Duration::from_millis(delay), [cx], expire(delay));
        }

        fn expire(&mut self, _: CX![], value: u64) {
            self.total.set(self.total.get() + value);
        }
    }

    pub fn run(size: Size) -> Lap {
        let (start, total, mut delays) = (Instant::now(), Total::default(), super::delays());
        let s = &mut Stakker::new(start);
        let sessions = Vec::from_iter(
            (0..size.actors).map(|_| actor!(s, Session::init(total.clone()), ret_nop!())),
        );
        s.run(start, false);
        lap(|| {
            for now in 0..size.rounds {
                for (session, delay) in sessions.iter().zip(&mut delays) {
                    call!([session], touch(delay));
                }
                s.run(start + Duration::from_millis(now), false);
            }
            s.run(start + Duration::from_millis(2 * MINUTE), false);
            total.get()
        })
    }
}
