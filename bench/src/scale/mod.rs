//! xactor by itself: each interface and feature at three sizes. The cost should stay flat, until
//! the system outgrows the cache.

mod charts;
mod features;
mod machines;
mod rings;

use xactor::prelude::*;

use crate::race::{Lap, Plan};

/// Does about `operations` operations on a system of `size` actors or items. Its sum is how many
/// it did.
type Workload = fn(size: u64, operations: u64) -> Lap;

pub fn report(plan: &Plan) {
    let mut table =
        plan.plain_table("At scale, ns for an operation", &["1,000", "10,000", "100,000"]);
    let (sizes, operations) =
        (plan.size([1000, 10_000, 100_000], [10, 20, 50]), plan.size(1_000_000, 100));
    for (name, workload) in
        rings::ALL.iter().chain(charts::ALL).chain(machines::ALL).chain(features::ALL)
    {
        let sides = sizes.map(|size| move || checked(workload(size, operations), operations));
        table.race(&format!("scale: {name}"), operations, &sides.each_ref().map(|side| side as _));
    }
}

fn checked(lap: Lap, operations: u64) -> Lap {
    assert_eq!(lap.sum, operations, "the workload did not do its work");
    lap
}

/// Spawns `size` actors, which get the addresses from 1.
fn populate<M: Message, L: ActorLogic<M, P>, P: 'static>(
    size: u64,
    logic: impl FnMut(u64) -> L,
) -> (Scheduler<M>, Vec<ActorRef<P>>) {
    let mut system = crate::actors::scheduler();
    let actors = (0..size).map(logic).map(|logic| system.spawn(logic)).collect();
    (system, actors)
}
