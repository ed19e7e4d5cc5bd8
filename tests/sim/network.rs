//! Links, partitions and crashes do what they are declared to.

use std::collections::BTreeSet;

use xactor::sim::{Link, Simulation, Violation, World};

use crate::support::*;

/// When one message, sent at time 10, arrives in each of 200 runs.
fn arrivals(declare: fn(&mut World<Msg>, [xactor::sim::NodeId; 2])) -> Vec<u64> {
    let times = Log::default();
    let simulation = Simulation::new(|world| {
        let ((far, _, log), (near, relay)) = (sink(world, "far"), relay(world, "near", "far"));
        world.send(10..=10, near, relay, Msg::Number(0));
        world.links(Link::reliable(1..=1));
        declare(world, [near, far]);
        let times = times.clone();
        world.invariant("noted", move |view| {
            times.borrow_mut().extend(log.take().iter().map(|_| view.now()));
            true
        });
    });
    simulation.search(0..200).unwrap();
    Vec::from_iter(BTreeSet::from_iter(times.take()))
}

#[test]
fn a_link_delays_by_its_range() {
    assert_eq!(
        arrivals(|world, [near, far]| world.link(far, near, Link::reliable(3..=6))),
        [13, 14, 15, 16]
    );
}

#[test]
fn a_partition_holds_a_reliable_links_frames_and_loses_a_lossy_ones() {
    assert_eq!(arrivals(|world, _| world.may_partition(5..=5, 95..=95)), [11, 100]);
    let resent = arrivals(|world, _| {
        world.links(Link::lossy(1..=1, 0));
        world.may_partition(5..=5, 95..=95);
    });
    assert!(matches!(resent[..], [11, 500..5000]), "{resent:?}");
}

#[test]
fn an_input_waits_for_a_node_that_is_down() {
    let times = arrivals(|world, [near, _]| world.may_crash(near, 5..=5, 95..=95));
    assert!(matches!(times[..], [11, 101..200]), "{times:?}");
}

#[test]
fn a_lossy_link_loses_repeats_and_reorders_and_a_reliable_one_does_not() {
    let story = |link: Link| {
        let simulation = Simulation::new(|world| {
            let (_, (near, relay)) = (sink(world, "far"), relay(world, "near", "far"));
            (0..50).for_each(|number| world.send(0..=100, near, relay, Msg::Number(number)));
            world.links(link.clone());
        });
        simulation.trace(0).to_string()
    };
    let lossy = story(Link::lossy(1..=10, 50));
    for fate in ["is lost", "is repeated", "falls behind"] {
        assert!(lossy.contains(&format!("a frame from near to far {fate}")), "{lossy}");
    }
    assert!(!story(Link::default()).contains("a frame"));
}

#[test]
fn three_nodes_are_split_in_every_way() {
    let simulation = Simulation::<Msg>::new(|world| {
        ["a", "b", "c"].into_iter().for_each(|name| _ = world.node(name, |_| ()));
        world.may_partition(0..=0, 1..=1);
    });
    let stories = Vec::from_iter((0..50).map(|seed| simulation.trace(seed).to_string()));
    let splits = stories.iter().filter_map(|story| story.lines().next()?.split("parts ").nth(1));
    assert_eq!(
        Vec::from_iter(BTreeSet::from_iter(splits)),
        ["a from b, c", "a, b from c", "b from a, c"]
    );
}

#[test]
fn a_message_that_cannot_leave_its_node_fails_the_run() {
    let simulation = Simulation::new(|world| {
        let (_, (near, relay)) = (sink(world, "far"), relay(world, "near", "far"));
        world.send(0..=0, near, relay, Msg::Local);
    });
    let failure = simulation.search(0..1).unwrap_err();
    assert!(
        matches!(failure.violation(), Violation::Mail { node, .. } if node == "near"),
        "{failure}"
    );
}

#[test]
fn a_trace_shows_one_arrow_and_one_execution_across_nodes() {
    let simulation = Simulation::new(|world| {
        let (_, (near, relay)) = (sink(world, "far"), relay(world, "near", "far"));
        world.links(Link::reliable(2..=2));
        world.send(0..=0, near, relay, Msg::Number(5));
    });
    let trace = simulation.budgets(xactor::Budgets::fuel(100)).trace(0);
    let expected = [
        "   1.     0 ms  outside -> near/Does#2: Number(5)",
        "   2.     2 ms  near/Does#2 -> far/Does#1: Number(5)",
    ];
    assert_eq!(Vec::from_iter(trace.to_string().lines()), expected);
}
