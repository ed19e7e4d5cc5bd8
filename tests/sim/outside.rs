//! Outlets, asks and stops: what a program does through its host.

use std::collections::BTreeSet;

use xactor::prelude::*;
use xactor::sim::{Simulation, World};
use xactor::{AskError, NoAnswer};

use crate::support::*;

/// An actor that passes its mail to an outlet.
fn publisher(world: &mut World<Msg>) -> (xactor::sim::NodeId, (ActorRef, ActorRef)) {
    world.node("n", |node| {
        let outlet = node.outlet();
        (node.spawn(does(move |turn, message| Ok(turn.send(outlet, message)?))), outlet)
    })
}

#[test]
fn an_invariant_sees_an_outlets_mail_in_the_turn_that_brings_it() {
    let simulation = Simulation::one_node(|world| {
        let (node, (actor, outlet)) = publisher(world);
        (0..5).for_each(|number| world.send(0..=0, node, actor, Msg::Number(number)));
        world.invariant("no three", move |view| {
            !view.outlet(node, outlet).iter().any(|mail| matches!(mail, Msg::Number(3)))
        });
    });
    let failure = simulation.search(0..1).unwrap_err();
    let story = "   1.     0 ms  outside -> n/Does#2: Number(3)
   2.     0 ms  n/Does#2 -> n/Outlet#1: Number(3)\n";
    assert_eq!(failure.trace().to_string(), story);
}

#[test]
fn an_outlets_mail_outlives_a_crash_and_ends_with_a_stop() {
    let simulation = Simulation::one_node(|world| {
        let (node, (actor, outlet)) = publisher(world);
        [0, 10, 30].into_iter().for_each(|at| world.send(at..=at, node, actor, Msg::Number(at)));
        world.may_crash(node, 5..=5, 1..=1);
        world.stop(20..=20, node, outlet);
        world.at_end("two came", move |view| {
            matches!(view.outlet(node, outlet), [Msg::Number(0), Msg::Number(10)])
        });
    });
    assert!(simulation.search(0..10).unwrap().faults > 0);
    let story = simulation.trace(0).to_string();
    let stop = "actor 1 of n is stopped from outside  [";
    assert!(story.contains(stop) && story.contains("Outlet#1: dropped Number(30)]"), "{story}");
}

#[test]
fn an_address_that_is_no_outlet_is_not_taken_for_an_empty_one() {
    let simulation = Simulation::one_node(|world| {
        let (node, (actor, outlet)) = publisher(world);
        world.at_end("it is empty", move |view| view.outlet(node, outlet).is_empty());
        world.at_end("so is this", move |view| view.outlet(node, actor).is_empty());
    });
    let failure = simulation.search(0..1).unwrap_err();
    assert!(failure.to_string().contains("actor 2 of node `n` is not an outlet"), "{failure}");
}

#[test]
fn an_ask_has_each_outcome_that_it_has_on_a_host() {
    let outcomes = Log::default();
    let simulation = Simulation::one_node(|world| {
        let (node, actor) = world.node("n", |node| {
            let mut asker = None;
            node.spawn(does(move |turn, message| match (message, asker) {
                (Msg::Number(reply_to), _) => {
                    asker = Some(ActorRef::from_address(reply_to));
                    Ok(turn.wake_after(5 + turn.now() % 2 * 50, Msg::Go)?)
                }
                (_, to) => Ok(turn.send(to.unwrap(), Msg::Number(7))?),
            }))
        });
        let ask = world.ask_with(0..=1, node, actor, |me| Msg::Number(me.address()), 20);
        world.stop(3..=30, node, actor);
        world.may_crash(node, 2..=2, 1..=1);
        world.invariant("open at first", move |view| view.now() > 1 || view.answer(ask).is_none());
        let outcomes = outcomes.clone();
        world.at_end("noted", move |view| {
            outcomes.borrow_mut().push(format!("{:?}", view.answer(ask).unwrap()));
            true
        });
    });
    simulation.search(0..100).unwrap();
    let stopped = NoAnswer::Ended(Some(Status::Stopped));
    let errors = [AskError::Closed, NoAnswer::Timeout.into(), stopped.into()];
    let expected = errors.map(Err).into_iter().chain([Ok(Msg::Number(7))]);
    let expected = expected.map(|outcome| format!("{outcome:?}"));
    assert_eq!(BTreeSet::from_iter(outcomes.take()), BTreeSet::from_iter(expected));
}

#[test]
fn asks_get_their_own_replies_and_are_shrunk_away() {
    let simulation = Simulation::one_node(|world| {
        let (node, echo) =
            world.node("n", |node| node.spawn(does(|turn, message| Ok(turn.reply(message)?))));
        let asks = [0, 1, 2].map(|number| world.ask(0..=9, node, echo, Msg::Number(number), 10));
        world.at_end("no two", move |view| {
            !matches!(view.answer(asks[2]), Some(Ok(Msg::Number(2))))
        });
    });
    let failure = simulation.search(0..1).unwrap_err();
    assert!(failure.to_string().contains("3 inputs and 0 faults to 1 input"), "{failure}");
}
