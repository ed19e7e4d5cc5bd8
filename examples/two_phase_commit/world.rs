//! A coordinator and three participants, what may befall them, and what must hold.

use super::charts::{Begin, Coordinator, Disk, Msg, Participant, Record, Trouble};
use xactor::prelude::*;
use xactor::sim::{Link, World};

const PARTICIPANTS: [&str; 3] = ["a", "b", "c"];

pub fn build(world: &mut World<Msg>, has_bug: bool) {
    let disks: [Disk; 4] = Default::default();

    let disk = disks[3].clone();
    let (hub, coordinator) = world.node("hub", move |node| {
        let participants = PARTICIPANTS.map(|name| node.follow(name, "participant")).into();
        let actor = node.spawn(Machine::new(Coordinator { disk: disk.clone(), participants }));
        node.export("coordinator", actor);
        actor
    });
    world.send(0..=50, hub, coordinator, Begin);
    world.may_crash(hub, 0..=100, 10..=300);

    for (name, disk) in PARTICIPANTS.into_iter().zip(disks.clone()) {
        let is_reckless = has_bug && name == "a";
        let (node, participant) = world.node(name, move |node| {
            let (disk, coordinator) = (disk.clone(), node.follow("hub", "coordinator"));
            let actor = node.spawn(Machine::new(Participant { disk, coordinator, is_reckless }));
            node.export("participant", actor);
            actor
        });
        world.send(0..=300, node, participant, Trouble);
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
