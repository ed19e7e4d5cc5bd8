//! xactor beside stakker. Each workload has a file with both sides.

pub mod fan_in;
pub mod idle;
pub mod ping_pong;
mod requests;
pub mod ring;
mod timeouts;
mod timers;
pub mod tree;

use std::cell::Cell;
use std::rc::Rc;

use xactor::{Message, Scheduler};

use crate::race::Plan;

/// Where a workload's actors leave their sum.
pub type Total = Rc<Cell<u64>>;

/// Gives xactor's time, then stakker's.
type Workload = fn(&Plan) -> Vec<f64>;

pub fn scheduler<M: Message>() -> Scheduler<M> {
    Scheduler::default()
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

    let mut table = plan.table("Beside stakker, ns", &["xactor", "stakker"]);
    let ratios = Vec::from_iter(six.iter().filter_map(|(name, run)| table.row(name, || run(plan))));
    others.iter().for_each(|(name, run)| _ = table.row(name, || run(plan)));
    table.row("bytes per idle actor", || {
        if plan.is_one_lap() { Vec::new() } else { idle::bytes(plan).into() }
    });
    if ratios.len() == six.len() {
        let mean = ratios.iter().product::<f64>().powf(1.0 / six.len() as f64);
        println!("| **geometric mean of the first six** | | | **{mean:.2}** |");
    }
    requests::report(plan);
}
