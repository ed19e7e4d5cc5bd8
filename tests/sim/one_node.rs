//! Time, invariants, errors and limits.

use std::cell::Cell;
use std::rc::Rc;

use xactor::prelude::*;
use xactor::sim::{Link, Simulation, Violation, World};

use crate::support::*;
use crate::turnstile::{self, Gate, GateState};

/// One actor, which is given `Go` at time 0.
fn lone(act: fn(&mut Turn<Msg>, Msg) -> Handled) -> Simulation<'static, Msg> {
    Simulation::one_node(move |world| {
        let (node, actor) = world.node("n", move |node| node.spawn(does(act)));
        world.send(0..=0, node, actor, Msg::Go);
    })
}

#[test]
fn a_chart_runs_unchanged_with_messages_that_have_no_serde() {
    let simulation = Simulation::one_node(|world| {
        let (node, gate) = world.node("n", |node| node.spawn(Machine::new(Gate)));
        world.send(0..=50, node, gate, turnstile::Coin(25));
        world.send(0..=100, node, gate, turnstile::Push);
        world.at_end("it locks itself", move |view| {
            view.logic::<Machine<Gate>>(node, gate).unwrap().is_in(GateState::Locked)
        });
    });
    let summary = simulation.search(0..100).unwrap();
    assert_eq!((summary.runs, summary.faults), (100, 0));
    let missed = summary.coverage.missed().into_iter().map(|row| row.info.line);
    assert_eq!(Vec::from_iter(missed), [turnstile::FIRST_ROW + 4, turnstile::FIRST_ROW + 5]);
}

#[test]
fn a_chart_that_fires_nothing_is_still_in_the_coverage() {
    let idle =
        Simulation::one_node(|world| _ = world.node("n", |node| node.spawn(Machine::new(Gate))));
    assert_eq!(idle.search(0..1).unwrap().coverage.missed().len(), 6);
}

#[test]
fn an_invariant_sees_a_state_that_lasts_one_turn() {
    let simulation = Simulation::one_node(|world| {
        let (node, gate) = world.node("n", |node| node.spawn(Machine::new(Gate)));
        world.send(5..=5, node, gate, turnstile::Coin(25));
        world.send(5..=5, node, gate, turnstile::Push);
        world.invariant("never open", move |view| {
            !view.logic::<Machine<Gate>>(node, gate).unwrap().is_in(GateState::Open)
        });
    });
    let failure = simulation.search(7..8).unwrap_err();
    let expected = "\
seed 7 fails: the invariant \"never open\" does not hold
Shrunk from 2 inputs and 0 faults to 1 input and 0 faults:
   1.     5 ms  outside -> n/Gate#1: Coin(25)  [Locked + Coin => Open]
To rerun just this, set XACTOR_SEED=7 and run the";
    assert!(failure.to_string().starts_with(expected), "{failure}");
}

#[test]
fn time_jumps_to_the_next_deadline() {
    let simulation = lone(|turn, message| match message {
        Msg::Go => Ok(turn.wake_after(1 << 60, Msg::Local)?),
        _ => Ok(()),
    });
    let simulation = simulation.step_limit(4);
    assert_eq!(simulation.search(0..1).unwrap().turns, 2);
    assert!(simulation.trace(0).to_string().contains(&format!("{} ms", 1_u64 << 60)));
}

#[test]
fn a_system_that_never_rests_fails_unless_it_is_given_a_time() {
    let ticking = || lone(|turn, _| Ok(turn.wake_after(10, Msg::Go)?)).step_limit(500);
    assert_eq!(ticking().search(0..1).unwrap_err().violation(), &Violation::Restless(500));
    assert_eq!(ticking().run_for(100).search(0..1).unwrap().turns, 11);
}

#[test]
fn errors_and_panics_fail_a_run_unless_they_are_allowed() {
    let (failing, panicking) =
        (lone(|_, _| Err("no luck".into())), lone(|_, _| panic!("oh {}", 1)));
    let error = failing.search(0..1).unwrap_err().violation().to_string();
    assert_eq!(error, "actor 1 of node `n` failed: no luck");
    let panic = panicking.search(0..1).unwrap_err().violation().to_string();
    assert!(panic.contains("one_node.rs") && panic.ends_with("oh 1"), "{panic}");
    for simulation in [failing, panicking] {
        assert_eq!(simulation.allow_errors().search(0..1).unwrap().turns, 1);
    }
}

#[test]
fn only_the_errors_that_are_picked_are_allowed() {
    struct Fragile;
    impl Drop for Fragile {
        fn drop(&mut self) {
            panic!("in a drop");
        }
    }
    let pick = |simulation: Simulation<Msg>| {
        simulation.allow_errors_if(|error| error.is::<xactor::Panicked>()).search(0..1)
    };
    assert_eq!(pick(lone(|_, _| panic!("oh"))).unwrap().turns, 1);

    let failure = pick(lone(|_, _| Err("no\nluck".into()))).unwrap_err().to_string();
    assert!(
        failure.contains(r"Go  [ended: error, no\nluck]") && failure.contains("allow_errors_if"),
        "{failure}"
    );

    let dropping = Simulation::one_node(|world| {
        let (node, actor) = world.node("n", |node| {
            let fragile = Fragile;
            node.spawn(does(move |turn, _| {
                let _ = &fragile;
                Ok(turn.stop()?)
            }))
        });
        world.send(0..=0, node, actor, Msg::Go);
    });
    assert!(pick(dropping).unwrap_err().to_string().contains("in a drop"));
}

#[test]
fn the_budget_is_the_simulations() {
    let spinning = lone(|turn, _| Ok(turn.send(turn.me(), Msg::Go)?)).budgets(Budgets::fuel(5));
    let failure = spinning.search(0..1).unwrap_err();
    assert!(failure.to_string().contains("out of fuel"));
    assert_eq!(failure.trace().len(), 6);
}

#[test]
fn offloaded_work_comes_back_in_any_order_and_not_to_a_later_life() {
    let orders = Log::<Vec<u64>>::default();
    let simulation = Simulation::one_node(|world| {
        let (log, orders) = (Log::default(), orders.clone());
        let written = log.clone();
        let (node, actor) = world.node("n", move |node| {
            let (offload, log) = (node.offload(10..=20), written.clone());
            node.spawn(does(move |turn, message| {
                if let Msg::Number(number) = message {
                    log.borrow_mut().push(number);
                    return Ok(());
                }
                offload.blocking(turn, || Msg::Number(1))?;
                Ok(offload.future(turn, async { Msg::Number(2) })?)
            }))
        });
        world.send(0..=0, node, actor, Msg::Go);
        world.may_crash(node, 5..=5, 1..=1);
        world.at_end("noted", move |view| {
            orders.borrow_mut().push(log.take());
            orders.borrow().last().unwrap().is_empty() == (view.crashes(node) == 1)
        });
    });
    simulation.search(0..40).unwrap();
    let orders = std::collections::BTreeSet::from_iter(orders.take());
    assert_eq!(Vec::from_iter(orders), [vec![], vec![1, 2], vec![2, 1]]);
}

#[test]
fn a_failure_that_does_not_come_again_says_so() {
    let is_first = Rc::new(Cell::new(true));
    let simulation = Simulation::<Msg>::one_node(|world| {
        let is_first = is_first.clone();
        world.node("n", |_| ());
        world.at_end("not the first run", move |_| !is_first.replace(false));
    });
    let failure = simulation.search(0..1).unwrap_err();
    assert!(failure.to_string().contains("did not fail again"), "{failure}");
    assert_eq!(failure.shrunk_to(), None);
}

#[test]
#[expect(clippy::reversed_empty_ranges, reason = "it is one of the mistakes")]
fn a_mistake_in_the_world_is_explained() {
    type Build = fn(&mut World<Msg>);
    let mistakes: [(Build, &str); 8] = [
        (|_| (), "has no node"),
        (|world| _ = [sink(world, "a"), sink(world, "a")], "two nodes are named `a`"),
        (|world| _ = sink(world, "a b"), "not a valid name"),
        (|world| _ = relay(world, "a", "b"), "imports from `b`, and the world has no such node"),
        (|world| world.links(Link::reliable(5..=1)), "no time to choose"),
        (|world| world.links(Link::lossy(1..=5, 101)), "101%"),
        (
            |world| {
                sink(world, "a");
                world.may_partition(0..=1, 0..=1);
            },
            "needs two nodes",
        ),
        (
            |world| {
                let node = sink(world, "a").0;
                world.send(0..=0, node, ActorRef::from_address(9), Msg::Go);
            },
            "address 9 names no actor",
        ),
    ];
    for (build, explanation) in mistakes {
        let failure = Simulation::new(build).search(0..1).unwrap_err();
        assert!(failure.to_string().contains(explanation), "{failure}");
    }
    let failure = Simulation::one_node(|world| _ = sink(world, "a")).search(0..1).unwrap_err();
    assert!(failure.to_string().contains("need `Simulation::new`"), "{failure}");
}

#[test]
fn an_offloaded_future_may_yield_but_fails_the_run_if_it_waits() {
    let search = |yields: u64, waits: bool| {
        let work = move || async move {
            for _ in 0..yields {
                futures_lite::future::yield_now().await;
            }
            if waits { std::future::pending().await } else { Msg::Number(1) }
        };
        let simulation = Simulation::one_node(|world| {
            let (node, actor) = world.node("n", move |node| {
                let offload = node.offload(1..=1);
                node.spawn(does(move |turn, message| match message {
                    Msg::Go => Ok(offload.future(turn, work())?),
                    _ => Ok(()),
                }))
            });
            world.send(0..=0, node, actor, Msg::Go);
        });
        simulation.search(0..1).map(|summary| summary.turns).map_err(|failure| failure.to_string())
    };
    assert_eq!(search(3, false), Ok(2));
    for failure in [search(1, true), search(u64::MAX, false)] {
        assert!(failure.unwrap_err().contains("an offloaded future waits"));
    }
}
