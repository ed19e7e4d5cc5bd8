//! Checks two-phase commit over 10,000 seeds, with crashes, partitions and lossy links.
//!
//! `cargo run --release --example two_phase_commit --features sim -- [--bug] [--page FILE]`
//!
//! `--bug` has one participant commit by itself on a timeout. `--page` writes the failing run, or
//! that of the first seed, as an HTML page.

mod charts;

use std::process::ExitCode;

use charts::{Begin, Coordinator, Disk, Msg, Participant, Record, Trouble};
use xactor::prelude::*;
use xactor::sim::{Link, Simulation, World};

const PARTICIPANTS: [&str; 3] = ["a", "b", "c"];

fn build(world: &mut World<Msg>, has_bug: bool) {
    let disks: [Disk; 4] = Default::default();

    let disk = disks[3].clone();
    let (hub, coordinator) = world.node("hub", move |node| {
        let participants = PARTICIPANTS.map(|name| node.follow(name, "participant")).into();
        let actor = node.spawn(Machine::new(Coordinator { disk: disk.clone(), participants }));
        node.export("coordinator", actor);
        actor
    });
    world.input(0..=50, hub, coordinator, Begin);
    world.may_crash(hub, 0..=100, 10..=300);

    for (name, disk) in PARTICIPANTS.into_iter().zip(disks.clone()) {
        let is_reckless = has_bug && name == "a";
        let (node, participant) = world.node(name, move |node| {
            let (disk, coordinator) = (disk.clone(), node.follow("hub", "coordinator"));
            let actor = node.spawn(Machine::new(Participant { disk, coordinator, is_reckless }));
            node.export("participant", actor);
            actor
        });
        world.input(0..=300, node, participant, Trouble);
        world.may_crash(node, 0..=300, 10..=300);
    }
    world.links(Link::lossy(1..=10, 5));
    world.may_partition(0..=100, 10..=500);

    let is_written = |disks: &[Disk], record| disks.iter().any(|disk| disk.get() == record);
    let seen = disks.clone();
    world.invariant("nobody commits if anybody aborts", move |_| {
        !(is_written(&seen, Record::Committed) && is_written(&seen, Record::Aborted))
    });
    world.at_end("nobody is left in doubt", move |_| !is_written(&disks, Record::InDoubt));
}

fn main() -> ExitCode {
    let (mut has_bug, mut page) = (false, None);
    let mut arguments = std::env::args_os().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.to_str() {
            Some("--bug") => has_bug = true,
            Some("--page") if arguments.len() > 0 => page = arguments.next(),
            _ => {
                eprintln!("usage: two_phase_commit [--bug] [--page FILE]");
                return ExitCode::from(2);
            }
        }
    }

    let simulation = Simulation::new(|world| build(world, has_bug));
    let (trace, status) = match simulation.search(0..10_000) {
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
