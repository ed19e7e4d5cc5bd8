use xactor::sim::{Link, Simulation, Size, Violation};

use crate::support::*;

#[test]
fn forty_inputs_and_many_faults_shrink_to_the_two_inputs_that_matter() {
    let simulation = Simulation::new(|world| {
        let ((far, _, log), (near, relay)) = (sink(world, "far"), relay(world, "near", "far"));
        (0..40).for_each(|number| world.send(0..=100, near, relay, Msg::Number(number)));
        world.links(Link::lossy(1..=10, 20));
        world.may_partition(0..=100, 1..=50);
        world.may_crash(far, 0..=100, 1..=50);
        world.invariant("7 comes before 31", move |_| {
            log.borrow().last() != Some(&7) || !log.borrow().contains(&31)
        });
    });
    for first_seed in (0..50).step_by(10) {
        let failure = simulation.search(first_seed..u64::MAX).unwrap_err();
        assert_eq!(failure.shrunk_to(), Some(Size { inputs: 2, faults: 0 }), "{failure}");
        assert_eq!(failure.trace().len(), 4, "{failure}");
        let seed = failure.seed().unwrap();
        assert_eq!(simulation.search(seed..seed + 1).unwrap_err().to_string(), failure.to_string());
    }
}

#[test]
fn the_one_fault_that_matters_is_kept() {
    let simulation = Simulation::new(|world| {
        let ((far, _, _), (near, relay)) = (sink(world, "far"), relay(world, "near", "far"));
        (0..10).for_each(|number| world.send(0..=100, near, relay, Msg::Number(number)));
        world.links(Link::lossy(1..=10, 20));
        for node in [near, far, near, far] {
            world.may_crash(node, 0..=100, 1..=50);
            world.may_partition(0..=100, 1..=50);
        }
        world.at_end("no mail is in doubt", move |view| {
            let is_loss =
                |it: &_| matches!(it, xactor::remote::NodeIncident::Lost { unconfirmed: 1.., .. });
            !view.incidents(near).iter().any(is_loss)
        });
    });
    for first_seed in (0..50).step_by(10) {
        let failure = simulation.search(first_seed..u64::MAX).unwrap_err();
        assert_eq!(failure.shrunk_to(), Some(Size { inputs: 1, faults: 1 }), "{failure}");
        assert!(failure.to_string().contains("far crashes"), "{failure}");
    }
}

#[test]
fn shrinking_does_not_slip_to_another_failure() {
    let simulation = Simulation::new(|world| {
        let (node, sink, log) = sink(world, "n");
        (0..9).for_each(|number| world.send(0..=9, node, sink, Msg::Number(number)));
        let seen = log.clone();
        world.invariant("at most 4", move |_| seen.borrow().len() <= 4);
        world.at_end("at least 1", move |_| !log.borrow().is_empty());
    });
    let failure = simulation.search(0..1).unwrap_err();
    assert_eq!(failure.violation(), &Violation::Invariant("at most 4".into()));
    assert_eq!(failure.shrunk_to(), Some(Size { inputs: 5, faults: 0 }));
}
