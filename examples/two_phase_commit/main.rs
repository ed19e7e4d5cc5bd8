//! Checks two-phase commit over 10,000 seeds, with crashes, partitions and lossy links.
//!
//! `cargo run --release --example two_phase_commit --features sim -- [--bug] [--seeds COUNT] [--page FILE]`
//!
//! `--bug` has one participant commit by itself on a timeout. `--page` writes the failing run, or
//! that of the first seed, as an HTML page.

mod charts;
mod world;

use std::ffi::OsString;
use std::process::ExitCode;

use xactor::sim::Simulation;

fn number(argument: Option<OsString>) -> Option<u64> {
    argument?.to_str()?.parse().ok()
}

fn main() -> ExitCode {
    let (mut has_bug, mut seeds, mut page) = (false, 10_000, None);
    let mut arguments = std::env::args_os().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.to_str() {
            Some("--bug") => has_bug = true,
            Some("--seeds") if let Some(count) = number(arguments.next()) => seeds = count,
            Some("--page") if arguments.len() > 0 => page = arguments.next(),
            _ => {
                eprintln!("usage: two_phase_commit [--bug] [--seeds COUNT] [--page FILE]");
                return ExitCode::from(2);
            }
        }
    }

    let simulation = Simulation::new(|world| world::build(world, has_bug));
    let (trace, status) = match simulation.search(0..seeds) {
        Ok(summary) => {
            print!("{summary}\n{}", summary.coverage);
            (simulation.trace(0), ExitCode::SUCCESS)
        }
        Err(failure) => {
            println!("{failure}");
            (failure.trace().clone(), ExitCode::FAILURE)
        }
    };
    if let Some(page) = page
        && let Err(error) = std::fs::write(&page, trace.html())
    {
        eprintln!("cannot write {}: {error}", page.display());
        return ExitCode::from(2);
    }
    status
}
