//! xactor beside stakker. Each workload has a file with both sides.

mod fan_in;
mod idle;
mod ping_pong;
mod ring;
mod timeouts;
mod timers;
mod tree;

use std::cell::Cell;
use std::rc::Rc;

use xactor::{Budgets, Message, Scheduler};

use crate::race::Plan;

/// Where a workload's actors leave their sum.
type Total = Rc<Cell<u64>>;

/// Gives xactor's time, then stakker's.
type Workload = fn(&Plan) -> Vec<f64>;

fn scheduler<M: Message>() -> Scheduler<M> {
    Scheduler::new(Budgets::fuel(u32::MAX))
}

pub fn report(plan: &Plan) {
    let six: [(&str, Workload); 6] = [
        ("ping-pong", ping_pong::one_type),
        ("ring", ring::run),
        ("fan-in", fan_in::large),
        ("tree", tree::run),
        ("arm and fire timers", timers::run),
        ("replace a timeout", timeouts::run),
    ];
    let others: [(&str, Workload); 2] =
        [("ping-pong, two types", ping_pong::two_types), ("fan-in, in cache", fan_in::small)];

    println!("{:<28} {:>9} {:>9} {:>14}", "actors, ns", "xactor", "stakker", "times as fast");
    let ratios = rows(plan, &six);
    if ratios.len() == six.len() {
        let mean = ratios.iter().product::<f64>().powf(1.0 / six.len() as f64);
        println!("{:<48} {mean:>14.2}", "geometric mean of the six");
    }
    rows(plan, &others);
    if plan.wants("bytes per idle actor") {
        let [ours, theirs] = idle::bytes(plan);
        println!("{:<28} {ours:>9.1} {theirs:>9.1}", "bytes per idle actor");
    }
}

fn rows(plan: &Plan, workloads: &[(&str, Workload)]) -> Vec<f64> {
    let wanted = workloads.iter().filter(|(name, _)| plan.wants(name));
    let ratios = wanted.map(|(name, run)| {
        let times = run(plan);
        println!("{name:<28} {:>9.2} {:>9.2} {:>14.2}", times[0], times[1], times[1] / times[0]);
        times[1] / times[0]
    });
    ratios.collect()
}
