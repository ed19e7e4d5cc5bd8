//! Runs xactor beside its peers, and prints how many times as fast it is.
//!
//! `cargo run --release -- [--tiny] [WORD]…` runs the rows and tables whose names have a word.
//! With `CHART=file.svg` it draws the ratios too. Durable entities need `--features sqlite`.

mod actors;
mod charts;
mod compile_time;
#[cfg(feature = "sqlite")]
mod entities;
mod heap;
mod messages;
mod programs;
mod race;
mod remote;
mod runtimes;
mod scale;
mod sim;
mod system;
mod table;

use race::Plan;

fn main() {
    let plan = Plan::from_arguments(std::env::args().skip(1));
    actors::report(&plan);
    runtimes::report(&plan);
    charts::report(&plan);
    compile_time::report(&plan);
    scale::report(&plan);
    remote::report(&plan);
    sim::report(&plan);
    #[cfg(feature = "sqlite")]
    entities::report(&plan);
    if let Some(path) = std::env::var_os("CHART") {
        std::fs::write(path, table::svg(&plan.ratios.borrow()))
            .expect("the chart's file can be written");
    }
}
