//! Charts that run alone, beside a hand-written `match` and other libraries.

mod levels;
pub mod source;
mod turnstile;

mod ring {
    include!(concat!(env!("OUT_DIR"), "/ring.rs"));
}

use crate::race::{Lap, Plan, lap};

/// Far more than a branch predictor can learn.
const EVENTS: usize = 5_000_000;

/// One library's machine, given its input as indices of events.
type Side = fn(&[u8]) -> Lap;

/// Makes the events before the clock starts.
fn timed<E: Copy>(input: &[u8], events: &[E], run: fn(&[E]) -> u64) -> Lap {
    let events = Vec::from_iter(input.iter().map(|&index| events[usize::from(index)]));
    lap(|| run(&events))
}

macro_rules! sides {
    ($chart:ident: $($library:ident)*) => {
        &[$((|input| timed(input, &$chart::$library::EVENTS, $chart::$library::run)) as Side),*]
    };
}

pub fn report(plan: &Plan) {
    let charts: [(&str, usize, &[Side]); 3] = [
        (
            "turnstile",
            2,
            sides!(turnstile: with_xactor with_match with_statig with_smlang with_rust_fsm),
        ),
        (
            "50 states",
            source::SIZE,
            sides!(ring: with_xactor with_match with_statig with_smlang with_rust_fsm),
        ),
        ("four levels", 4, sides!(levels: with_xactor with_match with_statig)),
    ];
    let mut table = plan.table("Charts alone, ns for an event", &source::LIBRARIES);
    for (chart, events, sides) in charts {
        for (pattern, is_random) in [("predictable", false), ("unpredictable", true)] {
            let count = plan.size(EVENTS, 1000);
            let sides = Vec::from_iter(
                sides.iter().map(|side| move || side(&input(count, events, is_random))),
            );
            table.race(
                &format!("{chart}, {pattern}"),
                count as u64,
                &Vec::from_iter(sides.iter().map(|side| side as _)),
            );
        }
    }
}

/// The events in turn. If random, half are replaced by any other, and the turn waits.
fn input(count: usize, events: usize, is_random: bool) -> Vec<u8> {
    let (mut random, mut due) = (fastrand::Rng::with_seed(3), 0);
    let mut next = || {
        let event =
            if is_random && random.bool() { (due + random.usize(1..events)) % events } else { due };
        due = (due + usize::from(event == due)) % events;
        event as u8
    };
    (0..count).map(|_| next()).collect()
}
