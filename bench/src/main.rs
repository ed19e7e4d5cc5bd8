//! Runs xactor beside its peers, and prints how many times as fast it is.
//!
//! `cargo run --release -- [--tiny] [WORD]…` runs the workloads whose names have one of the words.

mod actors;
mod heap;
mod race;

use race::Plan;

fn main() {
    let plan = Plan::from_arguments(std::env::args().skip(1));
    actors::report(&plan);
}
