use std::collections::BTreeSet;

use xactor::sim::{Bound, Link, Reach, Simulation};

use crate::support::*;

/// Inputs at times that never meet, so the only choices are their times: 3 × 2 × 4.
fn apart(times: &Log<Vec<u64>>) -> Simulation<'_, Msg> {
    Simulation::new(|world| {
        let (node, sink, _) = sink(world, "n");
        for at in [0..=2, 10..=11, 20..=23] {
            world.send(at, node, sink, Msg::Go);
        }
        let times = times.clone();
        times.borrow_mut().push(Vec::new());
        world.invariant("noted", move |view| {
            times.borrow_mut().last_mut().unwrap().push(view.now());
            true
        });
    })
}

#[test]
fn every_run_is_tried_once() {
    let times = Log::default();
    let summary = apart(&times).explore(Bound::runs(24)).unwrap();
    assert_eq!((summary.runs, summary.reach), (24, Reach::Everything));
    assert_eq!(BTreeSet::from_iter(times.take()).len(), 24);
}

#[test]
fn it_says_which_bound_stopped_it() {
    let explore =
        |bound| apart(&Log::default()).explore(bound).map(|it| (it.runs, it.reach)).unwrap();
    assert_eq!(explore(Bound::runs(23)), (23, Reach::Unfinished));
    assert_eq!(explore(Bound::runs(99).deviations(0)), (1, Reach::Deviations(0)));
    assert_eq!(explore(Bound::runs(99).deviations(1)), (1 + 2 + 1 + 3, Reach::Deviations(1)));
    assert_eq!(explore(Bound::runs(99).deviations(3)), (24, Reach::Everything));
}

#[test]
fn two_senders_interleave_in_every_way_that_keeps_the_order_of_each() {
    let orders = Log::<Vec<u64>>::default();
    let simulation = Simulation::new(|world| {
        let (log, orders) = (sink(world, "sink").2, orders.clone());
        for (name, numbers) in [("a", 1..3), ("b", 3..4)] {
            let (node, relay) = relay(world, name, "sink");
            numbers.for_each(|it| world.send(0..=0, node, relay, Msg::Number(it)));
        }
        world.links(Link::reliable(1..=1));
        world.at_end("noted", move |_| {
            orders.borrow_mut().push(log.take());
            true
        });
    });
    assert_eq!(
        simulation.explore(Bound::runs(5000).deviations(2)).unwrap().reach,
        Reach::Deviations(2)
    );
    let expected = [[1, 2, 3], [1, 3, 2], [3, 1, 2]];
    assert_eq!(Vec::from_iter(BTreeSet::from_iter(orders.take())), expected);
}

#[test]
fn it_finds_the_one_run_that_fails_and_names_it() {
    let simulation = Simulation::new(|world| {
        let (node, sink, log) = sink(world, "n");
        world.send(0..=500, node, sink, Msg::Number(1));
        world.invariant("not at 313", move |view| view.now() != 313 || log.borrow().is_empty());
    });
    let failure = simulation.explore(Bound::runs(1000)).unwrap_err();
    assert_eq!(failure.seed(), None);
    assert!(failure.to_string().contains("set XACTOR_CHOICES=0:313 and"), "{failure}");
}

/// Runs the test above in a process of its own, since the environment is shared by all threads.
#[test]
fn the_environment_names_one_run() {
    let rerun = |choices| {
        let mut test = std::process::Command::new(std::env::current_exe().unwrap());
        test.arg("it_finds_the_one_run_that_fails").env("XACTOR_CHOICES", choices);
        String::from_utf8(test.output().unwrap().stdout).unwrap()
    };
    assert!(rerun("0:313").contains("1 passed"));
    assert!(rerun("calm").contains("runs: 1,"));
    assert!(rerun("0-313").contains("XACTOR_CHOICES is \"0-313\", and must be"));
}
