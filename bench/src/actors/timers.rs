//! One actor arms timers at random deadlines within an hour. Then time passes, and all fire.

use crate::race::Plan;

const HOUR: u64 = 3_600_000;

pub fn run(plan: &Plan) -> Vec<f64> {
    let timers = plan.size(1_000_000, 100);
    plan.race(timers, &[&|| ours::run(timers), &|| theirs::run(timers)])
}

fn delays(count: u64) -> impl Iterator<Item = u64> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(move |_| random.u64(1..HOUR))
}

/// The times that the host brings: one for each second.
fn ticks() -> impl Iterator<Item = u64> {
    (0..=HOUR + 1000).step_by(1000)
}

mod ours {
    use xactor::prelude::*;

    use crate::race::{Lap, lap};
    use msg::*;

    crate::messages::messages! {
        Arm(u64),
        Fire(u64),
    }

    struct Alarms(u64);

    #[actor(message = Msg)]
    impl Alarms {
        fn arm(&mut self, on: On<Arm>) -> xactor::Result<()> {
            super::delays(on.event.0).try_for_each(|delay| on.turn.wake_after(delay, Fire(delay)))
        }

        fn fire(&mut self, on: On<Fire>) {
            self.0 += on.event.0;
        }
    }

    pub fn run(timers: u64) -> Lap {
        let mut system = crate::actors::scheduler::<Msg>();
        let alarms = system.spawn(Alarms(0));
        lap(|| {
            system.send(alarms, Arm(timers)).unwrap();
            for now in super::ticks() {
                system.advance(now);
                system.run_until_idle();
            }
            system.logic::<Alarms>(alarms).unwrap().0
        })
    }
}

mod theirs {
    use std::time::{Duration, Instant};

    use stakker::*;

    use crate::race::{Lap, lap};

    struct Alarms(u64);

    impl Alarms {
        fn init(_: CX![]) -> Option<Self> {
            Some(Self(0))
        }

        fn arm(&mut self, cx: CX![], timers: u64) {
            for delay in super::delays(timers) {
                after!(Duration::from_millis(delay), [cx], fire(delay));
            }
        }

        fn fire(&mut self, _: CX![], value: u64) {
            self.0 += value;
        }
    }

    pub fn run(timers: u64) -> Lap {
        let start = Instant::now();
        let s = &mut Stakker::new(start);
        let alarms = actor!(s, Alarms::init(), ret_nop!());
        lap(|| {
            call!([alarms], arm(timers));
            for now in super::ticks() {
                s.run(start + Duration::from_millis(now), false);
            }
            alarms.query(s, |alarms, _| alarms.0).unwrap()
        })
    }
}
