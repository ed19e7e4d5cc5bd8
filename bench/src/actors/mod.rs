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

use crate::programs;
use crate::race::Plan;

/// Where a workload's actors leave their sum.
pub type Total = Rc<Cell<u64>>;

/// Gives xactor's time, then stakker's, with so many times the usual number of actors.
pub type Workload = fn(&Plan, usize) -> Vec<f64>;

pub fn scheduler<M: Message>() -> Scheduler<M> {
    Scheduler::default()
}

pub fn report(plan: &Plan) {
    let six: [(&str, Workload); 6] = [
        ("ping-pong", |plan, _| ping_pong::one_type(plan)),
        ("ring", |plan, _| ring::run(plan)),
        ("fan-in", |plan, _| fan_in::large(plan)),
        ("tree", |plan, _| tree::run(plan)),
        ("arm and fire timers", |plan, _| timers::run(plan)),
        ("replace a timeout", |plan, _| timeouts::run(plan)),
    ];
    let mut table = plan.table("Beside stakker, ns", &["xactor", "stakker"]);
    let headline = programs::ALL.iter().chain(&six);
    let ratios = Vec::from_iter(
        headline.clone().filter_map(|(name, run)| Some((table.row(name, || run(plan, 1))?, name))),
    );
    if ratios.len() == headline.count() {
        let mean = ratios.iter().map(|it| it.0).product::<f64>().powf(1.0 / ratios.len() as f64);
        let (ratio, worst) = ratios.iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        println!("| **geometric mean**; the worst is {worst}, at {ratio:.2} | | | **{mean:.2}** |");
    }

    let mut table = plan.table("Other shapes and sizes, ns", &["xactor", "stakker"]);
    for (name, run) in programs::ALL {
        table.row(&format!("{name}, ten times the actors"), || run(plan, 10));
    }
    table.row("ping-pong, two types", || ping_pong::two_types(plan));
    table.row("fan-in, in cache", || fan_in::small(plan));
    table.row("bytes per idle actor", || {
        if plan.is_one_lap() { Vec::new() } else { idle::bytes(plan).into() }
    });
    programs::enums::report(plan);
    requests::report(plan);
}
