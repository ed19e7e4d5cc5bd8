//! The heap that an idle actor with eight bytes of state takes, spare capacity included.

use std::time::Instant;

use crate::heap::Scale;
use crate::race::Plan;

crate::messages::messages! {
    Add(u64),
}

struct Counter(u64);

#[xactor::actor(message = Msg)]
impl Counter {
    fn add(&mut self, on: xactor::On<msg::Add>) {
        self.0 += on.event.0;
    }
}

/// The most for xactor and for stakker, over a range of sizes.
pub fn bytes(plan: &Plan) -> [f64; 2] {
    let counts = (1..=10).map(|step| step * plan.size(100_000, 1000));
    [ours, theirs].map(|side| {
        counts.clone().map(|count| side(count) as f64 / count as f64).fold(0.0, f64::max)
    })
}

pub fn ours(count: usize) -> isize {
    let (scale, mut system) = (Scale::start(), super::scheduler::<Msg>());
    (0..count).for_each(|_| _ = system.spawn(Counter(0)));
    scale.read()
}

fn theirs(count: usize) -> isize {
    use stakker::*;

    struct Counter(#[expect(dead_code)] u64);

    impl Counter {
        fn init(_: CX![]) -> Option<Self> {
            Some(Self(0))
        }
    }

    let now = Instant::now();
    let (s, mut owners) = (&mut Stakker::new(now), Vec::with_capacity(count));
    let scale = Scale::start();
    for _ in 0..count {
        owners.push(actor!(s, Counter::init(), ret_nop!()));
        s.run(now, false);
    }
    scale.read()
}
